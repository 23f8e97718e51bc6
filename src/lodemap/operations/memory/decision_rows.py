"""The decisions that other answers bring up unasked."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import shorten
from typing import TYPE_CHECKING, Any, Final

from lodemap.index.view import Index
from lodemap.memory.decisions.sources import all_paths
from lodemap.operations.memory.note_rows import AnchoredRow, standing
from lodemap.operations.navigate.shared import excerpt
from lodemap.operations.rows import SiteRow

if TYPE_CHECKING:
    from lodemap.memory.cutoff import Cutoff
    from lodemap.memory.decisions.record import Decision
    from lodemap.memory.decisions.ties import Tied

_GIST: Final = 200
_SHOWN_TARGETS: Final = 5


class DecisionRow(AnchoredRow, kw_only=True):
    source: str
    """Its ADR, or else the file that it is recorded in."""


def decisions_about(
    index: Index, *, targets: Sequence[str] = (), task: str = "", cutoff: Cutoff | None = None
) -> list[DecisionRow]:
    """List the binding decisions that are tied to these ids or paths, or that match the task, best first.

    With neither, all are listed. One whose code is all gone never is.
    """
    if not all_paths(index):
        return []
    # Loaded here because most repositories have no decisions, and every `orient` would pay for it.
    from lodemap.memory.decisions.loading import load
    from lodemap.memory.decisions.ties import bearing_on, tied

    log = load(index)
    if cutoff:
        log = log.without(cutoff.precedes)
    binding = tied(index, [one for one in log.decisions if log.binds(one)])
    return [DecisionRow(**row_fields(one)) for one in bearing_on(binding, targets, task)]


def row_fields(one: Tied, *, is_whole: bool = False) -> dict[str, Any]:
    decision, fields = one.decision, standing(one.placements)
    if one.loose and not one.placements:
        fields["freshness"] = "unchecked"
    elif one.loose and one.has_drifted:
        fields["freshness"] = "drifted"
    return fields | {
        "id": decision.id,
        "text": _whole(one) if is_whole else _gist(one),
        "source": decision.source,
        "anchors": one.targets if is_whole else one.targets[:_SHOWN_TARGETS],
    }


def status_site(index: Index, decision: Decision) -> SiteRow:
    """Cite the line that gives a decision its status. Git may ignore the file, and so the index."""
    path, number = decision.status_path or decision.path, decision.status_line
    lines = index.repository.read(path).decode("utf-8-sig", "replace").split("\n")
    return SiteRow(path=path, line=number, text=excerpt("".join(lines[number - 1 : number])))


def _gist(one: Tied) -> str:
    """What must be obeyed matters more than why."""
    decision = one.decision
    rules = " ".join(filter(None, (decision.requirement, "; ".join(decision.constraints))))
    detail = (rules or decision.outcome or decision.rationale)[: _GIST * 4]
    return f"{decision.title[:_GIST]}\n{shorten(detail, _GIST, placeholder='…')}".strip()


def _whole(one: Tied) -> str:
    decision = one.decision
    parts = {
        "Rationale": decision.rationale,
        "Decision": decision.outcome,
        "Consequences": decision.consequences,
        "Requirement": decision.requirement,
        "Constraints": "; ".join(decision.constraints),
        "Review": decision.reason,
    }
    return "\n\n".join([decision.title, *(f"{name}: {text}" for name, text in parts.items() if text)])
