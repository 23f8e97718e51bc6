"""All findings against the repository's policy."""

from collections.abc import Iterator
from typing import Final, Literal

from lodemap.analysis.change.delta import Delta, Span
from lodemap.index.view import Index
from lodemap.operations.calls import checked
from lodemap.operations.change import reports
from lodemap.operations.change.checks import Checked
from lodemap.operations.change.policy import Policy, load_policy
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import DocumentRow, FindingRow, Verdict, finding_row
from lodemap.operations.signatures import load

_WHOLE_REPOSITORY: Final[dict[str, tuple[str, dict[str, str], str]]] = {
    # the start of its codes: an operation, its arguments, and the field that has its findings
    "note-": ("memory_lint", {"store": "shared"}, "findings"),
    "schema-": ("schema", {}, "disagreements"),
    "enum-": ("inconsistencies", {"kind": "enum"}, "findings"),
    "api-unknown-path": ("inconsistencies", {"kind": "api_path"}, "findings"),
    "api-wrong-method": ("inconsistencies", {"kind": "api_path"}, "findings"),
    "config-": ("inconsistencies", {"kind": "config_key"}, "findings"),
    "doc-": ("inconsistencies", {"kind": "doc"}, "findings"),
}
"""These look beyond the change and may take seconds, so each runs only if the policy names its codes."""


class Enforced(Verdict, kw_only=True):
    document: DocumentRow | None = None
    change: str
    blocking: list[FindingRow]
    warnings: list[FindingRow] = []
    silenced: int = 0


@operation(Effect.READ)
def enforce(index: Index, *, span: Span, format: Literal["text", "sarif", "github"] = "text") -> Enforced:
    """Hold all findings on a change against the repository's policy, and fail if one of them blocks.

    Args:
        format: SARIF 2.1.0, or annotations for GitHub Actions. The command prints these whole and alone.

    Example:
        lodemap enforce --base main --format sarif
    """
    delta, policy = Delta(index, span), load_policy(index.repository.root)
    rows = [*map(finding_row, Checked(delta).findings), *_beyond_the_change(index, policy)]
    findings = list(dict.fromkeys(rows))
    blocking, warnings = (
        [one for one in findings if policy.action(one) == action] for action in ("block", "warn")
    )
    report = {"sarif": reports.sarif, "github": reports.github}.get(format)
    return Enforced(
        passed=not blocking,
        document=DocumentRow(text=report(blocking, warnings)) if report else None,
        change=delta.label,
        blocking=blocking,
        warnings=warnings,
        silenced=len(findings) - len(blocking) - len(warnings),
        limits=tuple(delta.limits),
    )


def _beyond_the_change(index: Index, policy: Policy) -> Iterator[FindingRow]:
    for prefix, (name, arguments, field) in _WHOLE_REPOSITORY.items():
        if policy.wants(prefix):
            call = checked(load(name), arguments)
            found: list[FindingRow] = getattr(call.operation.function(index, **call.arguments), field)
            yield from (one for one in found if policy.wants(one.code))
