"""Whether a decision may still be cited."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from lodemap.index.view import Index
from lodemap.memory.decisions.log import DecisionLog
from lodemap.memory.decisions.record import Decision, Status
from lodemap.memory.decisions.ties import tied


class Currency(Struct, frozen=True):
    verdict: Literal["confirmed", "refuted", "unverifiable"]
    reason: str
    cited: Sequence[Decision] = ()
    successors: Sequence[Decision] = ()
    """What binds in its place."""


def currency(index: Index, log: DecisionLog, name: str) -> Currency:
    found = log.find(name)
    if len(found) != 1:
        reason = f"It could be {_ids(found)}." if found else "No decision that can be read has this id."
        return Currency("unverifiable", reason, found)
    decision = found[0]
    status = log.status(decision)
    if status == Status.SUPERSEDED:
        return _superseded(log, decision)
    if status == Status.APPROVED:
        return _approved(index, log, decision)
    if status == Status.DRAFT:
        return Currency("unverifiable", "It is a draft, which binds only once it is approved.", found)
    if status == Status.UNSTATED:
        return Currency("unverifiable", "It states no status, and only an accepted ADR binds.", found)
    why = f": {decision.reason!r}" if decision.reason and not decision.status_path else ""
    return Currency("refuted", f"It was {status}{why}.", found)


def _superseded(log: DecisionLog, decision: Decision) -> Currency:
    cited = list(dict.fromkeys([decision, *log.descendants(decision)]))
    if live := log.live_successors(decision):
        return Currency("refuted", f"It was superseded. Cite {_ids(live)} instead.", cited, live)
    if cycle := log.cycle(decision):
        return Currency("unverifiable", f"{_ids(cycle)} supersede each other.", cited)
    by = f" by {_ids(cited[1:])}" if cited[1:] else ""
    return Currency("refuted", f"It was superseded{by}, and no successor that binds is known.", cited)


def _approved(index: Index, log: DecisionLog, decision: Decision) -> Currency:
    if broken := log.unreadable_about(decision):
        reason = f"It is approved, but {broken[0].path} speaks of it and cannot be read."
        return Currency("unverifiable", reason, [decision])
    [ties] = tied(index, [decision])
    if ties.is_orphaned:
        return Currency("unverifiable", "It is approved, but all the code that it names is gone.", [decision])
    reason = "It is approved, and nothing supersedes it."
    if ties.has_drifted:
        reason += " Its code has changed since."
    if drafts := log.challengers(decision):
        reason += f" Once approved, {_ids(drafts)} would supersede it."
    return Currency("confirmed", reason, [decision])


def _ids(decisions: Sequence[Decision]) -> str:
    return ", ".join(one.id for one in decisions)
