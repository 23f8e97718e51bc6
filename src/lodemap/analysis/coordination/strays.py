"""Edits outside the footprint that a task declared."""

from collections.abc import Iterator, Sequence

from lodemap.analysis.comparison.changes import Change, Side
from lodemap.analysis.coordination.footprints import Footprint, around, only_adds
from lodemap.model.facts import FUNCTION_KINDS, Kind
from lodemap.model.findings import Evidence, Finding, Severity


def strays(
    own: Footprint, others: Sequence[Footprint], changes: Sequence[Change], unread: Sequence[str]
) -> list[Finding]:
    """List those first that fall in another task's footprint."""
    edits = {
        side.id: (change, side)
        for change in changes
        if (side := change.old or change.new)
        and not (_is_declared(own, change, side) or _is_set_in_method(side))
    }
    whole = {region for region, (change, _) in edits.items() if not (change.old and change.new)}
    findings = [
        _finding(own, others, region, " and ".join(change.kinds), change.new or side)
        for region, (change, side) in edits.items()
        # What is added or removed with its file or its type is told once, unless another task needs it.
        if whole.isdisjoint(around(region)) or any(_claims(others, region))
    ]
    findings += [_finding(own, others, path, "content", None) for path in unread if not own.write_over(path)]
    return sorted(findings, key=lambda one: (not one.evidence, one.path, one.line))


def _is_declared(own: Footprint, change: Change, side: Side) -> bool:
    write = own.write_over(side.id)
    return bool(write and (not write.appends or not change.old or only_adds(change)))


def _is_set_in_method(side: Side) -> bool:
    """The edit of a line such as `self.items = []` is one of its method, whatever the id of the field."""
    if not (side.kind is Kind.FIELD and (field := side.declaration)):
        return False
    methods = (one for one in side.version.declarations.values() if one.kind in FUNCTION_KINDS)
    return any(method.start <= field.start < method.end for method in methods)


def _claims(others: Sequence[Footprint], region: str) -> Iterator[Evidence]:
    for other in others:
        if write := other.write_over(region):
            yield Evidence(f"{other.name} {'appends to' if write.appends else 'writes'} it")
        elif other.reads_from(region):
            yield Evidence(f"{other.name} reads it")


def _finding(
    own: Footprint, others: Sequence[Footprint], region: str, how: str, side: Side | None
) -> Finding:
    claims = tuple(_claims(others, region))
    declared = "may only append to" if own.write_over(region) else "did not declare"
    return Finding(
        code="plan-outside-footprint",
        subject=f"{own.name} {region}",
        severity=Severity.WARNING if claims else Severity.INFO,
        path=side.version.path if side else region,
        line=side.declaration.line if side and side.declaration else 0,
        message=f"{own.name} {declared} {region} ({how}).",
        evidence=claims,
        fix="Take the edit back.",
        silence="Add it to what the task writes, and plan again.",
    )
