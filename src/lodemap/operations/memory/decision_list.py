from collections.abc import Sequence
from typing import Final, Literal

from lodemap.index.view import Index
from lodemap.memory.decisions.loading import load
from lodemap.memory.decisions.log import DecisionLog
from lodemap.memory.decisions.record import Decision, Status
from lodemap.operations.memory.decision_answers import StatusRow, status_rows
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, NoSuchTarget

_ORDER: Final = list(Status)
Wanted = Literal["all", "draft", "approved", "synced", "rejected", "superseded", "deprecated", "unstated"]


class Decisions(Answer, kw_only=True):
    total: int
    decisions: Sequence[StatusRow] = ()


@operation(Effect.READ)
def decision_list(index: Index, *, id: str = "", status: Wanted = "all") -> Decisions:
    """List the recorded decisions and the repository's ADRs: drafts first, then those that bind.

    Only `approved` binds, and an accepted ADR counts as that. Each draft says whether the code that it
    names has changed since it was recorded.

    Args:
        id: Show this one in full. An ADR also goes by its number or its path.
        status: Only these. `synced` means recorded here and written out as an ADR.

    Example:
        lodemap decision list --status draft
    """
    log = load(index)
    named = log.find(id) if id else log.decisions
    if id and not named:
        hint = " ".join(map(str, log.unreadable[:3])) or "`decision list` shows the ids."
        raise NoSuchTarget(f"There is no decision {id[:80]!r}. {hint}", [])
    found = [one for one in named if _has(log, one, status)]
    found.sort(key=lambda one: (one.reviewed or one.recorded, one.source), reverse=True)
    found.sort(key=lambda one: _ORDER.index(log.status(one)))
    rows = status_rows(index, log, found, is_whole=bool(id))
    return Decisions(total=len(rows), decisions=rows, limits=log.problems())


def _has(log: DecisionLog, decision: Decision, status: Wanted) -> bool:
    if status == "synced":
        return decision.is_recorded and bool(decision.adr)
    return status in ("all", log.status(decision))
