"""Putting work in order: which goes before which, and what can run at the same time."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from graphlib import TopologicalSorter

from msgspec import Struct


class Precedence:
    """Who goes before whom. A demand that would close a cycle is refused, so give the firmest first."""

    def __init__(self, names: Sequence[str], demands: Iterable[tuple[str, str]]) -> None:
        self.names = names
        """The most urgent first."""
        self.before: dict[str, list[str]] = {name: [] for name in names}
        self.cycles: list[list[str]] = []
        """One for each refused demand. Each name is to go before the next, and the last before the first."""
        for first, second in dict.fromkeys(demands):
            if chain := self._chain(second, first):
                self.cycles.append(chain)
            else:
                self.before[second].append(first)

    def _chain(self, start: str, end: str) -> list[str]:
        chains = {end: [end]}
        for name in (queue := [end]):
            for earlier in self.before[name]:
                if earlier not in chains:
                    chains[earlier] = [earlier, *chains[name]]
                    queue.append(earlier)
        return chains.get(start, [])

    def in_line(self) -> list[str]:
        done: dict[str, None] = {}
        while len(done) < len(self.names):
            done[self.ready(done)[0]] = None
        return list(done)

    def ready(self, done: Collection[str]) -> list[str]:
        waiting = (name for name in self.names if name not in done)
        return [name for name in waiting if all(earlier in done for earlier in self.before[name])]

    def heights(self) -> dict[str, int]:
        """Give the length of the longest line of work that waits for each."""
        heights = dict.fromkeys(self.names, 0)
        for name in reversed(list(TopologicalSorter(self.before).static_order())):
            for earlier in self.before[name]:
                heights[earlier] = max(heights[earlier], heights[name] + 1)
        return heights


class Slot(Struct, frozen=True):
    wave: int
    waits_for: list[str]


def waves(precedence: Precedence, exclusive: Iterable[tuple[str, str]]) -> dict[str, Slot]:
    """Fill one wave after the other, first with what holds up most. The fewest waves are not promised.

    Args:
        exclusive: The pairs that may come in either order, but not together.
    """
    apart = set(map(frozenset, exclusive))
    heights = precedence.heights()
    slots: dict[str, Slot] = {}
    number = 0
    while ready := precedence.ready(slots):
        number += 1
        wave: dict[str, Slot] = {}
        for name in sorted(ready, key=lambda name: -heights[name]):
            if not any({name, other} in apart for other in wave):
                earlier = [one for one in slots if one in precedence.before[name] or {name, one} in apart]
                wave[name] = Slot(number, earlier)
        slots |= wave
    return slots


def critical_path(slots: Mapping[str, Slot]) -> list[str]:
    """Find a line with one task of each wave, in which each waits for the one before."""
    path: list[str] = []
    candidates = list(slots)
    while candidates:
        path.append(max(candidates, key=lambda name: slots[name].wave))
        candidates = slots[path[-1]].waits_for
    return path[::-1]
