"""A plan for tasks that have not started."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Final

from msgspec import Struct

from lodemap.analysis.coordination.footprints import Footprint, Hazard, Kind, gravest_first, hazards_between
from lodemap.analysis.coordination.schedule import Precedence, Slot, waves
from lodemap.analysis.coordination.tasks import Task
from lodemap.history import History
from lodemap.model.findings import Evidence, Finding, Severity

_LEAST_TOGETHER: Final = 3
_LEAST_SHARE: Final = 0.5
_PATHS_IN_HISTORY: Final = 30


class Plan(Struct, frozen=True):
    slots: dict[str, Slot]
    hazards: list[Hazard]
    findings: list[Finding]


def plan_of(tasks: Sequence[Task], footprints: Sequence[Footprint]) -> Plan:
    hazards = gravest_first(one for pair in combinations(footprints, 2) for one in hazards_between(*pair))
    names = [task.name for task in tasks]
    declared = [(earlier, task.name) for task in tasks for earlier in task.after]
    reads = {(one.first, one.second): one for one in hazards if one.kind is Kind.READ_AFTER_WRITE}
    precedence = Precedence(names, [*declared, *reads])
    exclusive = [(one.first, one.second) for one in hazards if one.kind is Kind.WRITE_WRITE]
    # Nothing says that a task with an unknown target is safe beside any other.
    exclusive += [(one.name, name) for one in footprints if one.gaps for name in names]
    findings = [_cycle(cycle, declared, reads) for cycle in precedence.cycles]
    return Plan(waves(precedence, exclusive), hazards, findings)


def _cycle(
    names: list[str], declared: list[tuple[str, str]], reads: dict[tuple[str, str], Hazard]
) -> Finding:
    steps = list(zip(names, [*names[1:], names[0]], strict=True))
    reasons = ("declared" if step in declared else reads[step].witnesses[0] for step in steps)
    return Finding(
        code="plan-cycle",
        subject=" ".join(sorted(names)),
        severity=Severity.ERROR if set(steps) <= set(declared) else Severity.WARNING,
        message=f"No order suits {', '.join(names)}. The plan has {names[0]} before {names[-1]}.",
        evidence=tuple(
            Evidence(f"{first} before {second}: {reason}")
            for (first, second), reason in zip(steps, reasons, strict=True)
        ),
        fix="Make them one task, or move what they need of each other into a task that goes first.",
        silence=f"Follow the plan, and check {names[0]} again when {names[-1]} is done.",
    )


def co_changes(history: History, footprints: Sequence[Footprint]) -> Iterator[Hazard]:
    """Find the tasks whose files differ but usually change together. That orders nothing."""
    paths = {one.name: one.paths for one in footprints}
    asked = {path for some in paths.values() for path in sorted(some)[:_PATHS_IN_HISTORY]}
    habits = [
        (path, partner)
        for path in sorted(asked)
        for partner in history.partners(path)
        if partner.together >= _LEAST_TOGETHER and partner.share >= _LEAST_SHARE
    ]
    for one, other in combinations(paths, 2):
        ours, theirs = paths[one] - paths[other], paths[other] - paths[one]
        witnesses = {
            frozenset(both): f"{path} and {partner.path} changed together in {partner.together} commits"
            for path, partner in habits
            if (both := {path, partner.path}) & ours and both & theirs
        }
        if witnesses:
            yield Hazard(Kind.CO_CHANGE, one, other, list(witnesses.values()))
