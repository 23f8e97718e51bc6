"""All decisions together: which one an id means, and which of them bind."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from posixpath import basename, dirname
from typing import Final

from msgspec.structs import replace

from lodemap.memory.decisions.record import Decision, Status, Unreadable
from lodemap.memory.decisions.sources import adr_id

_ADR_NUMBER: Final = re.compile(r"(?:adr[-_ #]?)?0*(\d{1,7})")
_HAS_BOUND: Final = (Status.APPROVED, Status.SUPERSEDED, Status.DEPRECATED)


class DecisionLog:
    def __init__(self, decisions: Sequence[Decision], unreadable: Sequence[Unreadable] = ()) -> None:
        self.decisions = decisions
        self.unreadable = unreadable
        self._named: dict[str, list[Decision]] = defaultdict(list)
        for one in decisions:
            aliases = (adr_id(one.adr), basename(one.adr)) if one.adr else ()
            for name in {_plain(name) for name in (one.id, one.path, one.source, *aliases)}:
                self._named[name].append(one)
        self._heirs: dict[str, dict[str, Decision]] = defaultdict(dict)
        self._forebears: dict[str, dict[str, Decision]] = defaultdict(dict)
        for old, new in self._successions():
            if old is not new:
                self._heirs[old.id][new.id] = new
                self._forebears[new.id][old.id] = old

    def find(self, name: str) -> list[Decision]:
        """Look up an id, a path, or an ADR's number, which several folders may have."""
        return self._named.get(_plain(name), [])

    def status(self, decision: Decision) -> Status:
        is_open = decision.status in (Status.APPROVED, Status.DRAFT, Status.UNSTATED)
        return Status.SUPERSEDED if is_open and self.successors(decision) else decision.status

    def binds(self, decision: Decision) -> bool:
        return self.status(decision) == Status.APPROVED

    def predecessors(self, decision: Decision) -> list[Decision]:
        """List what it supersedes, or will once it binds."""
        return list(self._forebears[decision.id].values())

    def successors(self, decision: Decision) -> list[Decision]:
        """A successor that was itself retired since does not bring its predecessor back."""
        return [one for one in self._heirs[decision.id].values() if one.status in _HAS_BOUND]

    def challengers(self, decision: Decision) -> list[Decision]:
        """List the drafts that would supersede it."""
        return [one for one in self._heirs[decision.id].values() if self.status(one) == Status.DRAFT]

    def descendants(self, decision: Decision) -> list[Decision]:
        """Follow the successors, nearest first. In a cycle, the decision itself is among them."""
        found = {one.id: one for one in self.successors(decision)}
        waiting = list(found.values())
        for current in waiting:
            for one in self.successors(current):
                if one.id not in found:
                    found[one.id] = one
                    waiting.append(one)
        return waiting

    def live_successors(self, decision: Decision) -> list[Decision]:
        return [one for one in self.descendants(decision) if self.binds(one)]

    def cycle(self, decision: Decision) -> list[Decision]:
        """List the decisions that supersede each other in a circle with this one."""
        if decision not in (later := self.descendants(decision)):
            return []
        return [one for one in later if decision in self.descendants(one)]

    def unreadable_about(self, decision: Decision) -> list[Unreadable]:
        """List the broken files that name it, and so may hold its ADR or its successor."""
        names = {decision.id, basename(decision.source)}
        return [one for one in self.unreadable if any(name.encode() in one.data for name in names)]

    def without(self, is_later: Callable[[int, str], bool]) -> "DecisionLog":
        """Go back in time, by leaving out what was approved at a later time and commit."""
        kept = {
            one.id: one
            for one in self.decisions
            if not is_later(one.reviewed or one.recorded, one.reviewed_commit or one.commit)
        }

        def as_it_was(one: Decision) -> Decision:
            successors = {successor.id for successor in self.successors(one)}
            is_early = one.status == Status.SUPERSEDED and successors and successors.isdisjoint(kept)
            return replace(one, status=Status.APPROVED) if is_early else one

        return DecisionLog([as_it_was(one) for one in kept.values()], self.unreadable)

    def problems(self) -> tuple[str, ...]:
        cycles = sorted({", ".join(sorted(one.id for one in self.cycle(each))) for each in self.decisions})
        return (
            *map(str, self.unreadable),
            *(f"{ids} supersede each other, so none of them binds." for ids in cycles if ids),
            *(
                f"{one.path} supersedes {name[:100]!r}, which names no single decision here."
                for one in self.decisions
                for name in dict.fromkeys(one.supersedes)
                if not self._meant(one, [name])
            ),
        )

    def _successions(self) -> Iterator[tuple[Decision, Decision]]:
        for one in self.decisions:
            yield from ((old, one) for old in self._meant(one, one.supersedes))
            yield from ((one, new) for new in self._meant(one, one.superseded_by))

    def _meant(self, speaker: Decision, names: Iterable[str]) -> list[Decision]:
        """A number means the ADR in the speaker's own folder, and a link outlives the move of a folder."""
        meant = []
        for name in names:
            found = self.find(name) or self.find(basename(name))
            near = [one for one in found if dirname(one.source) == dirname(speaker.source)] or found
            meant += near if len(near) == 1 else []
        return meant


def _plain(name: str) -> str:
    name = name.strip().lower().replace("\\", "/").removeprefix("./")
    number = _ADR_NUMBER.fullmatch(name)
    return f"adr-{number[1]}" if number else name
