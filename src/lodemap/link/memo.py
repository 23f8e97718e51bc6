"""Memoisation that remembers what each result looked up, and that the order of asking cannot change.

A hit must count as if the work had been done again. So each entry keeps its lookups and the entries
it used, and the height of the calls below it. A result that leaned on an unfinished one, in a cycle,
lives only until that cycle is closed.
"""

from collections.abc import Callable, Hashable
from typing import Any, Final, TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MAX_HEIGHT: Final = 120
_NO_CYCLE: Final = MAX_HEIGHT + 2


class TooDeepError(Exception):
    """An answer needs a longer chain of definitions than we follow."""


class _Entry:
    __slots__ = ("cycle", "depth", "height", "keys", "lowest", "used", "value")

    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.height = 0
        self.keys: list[int] = []
        self.used: list[_Entry] = []
        self.value: Any = None
        self.lowest = _NO_CYCLE
        """The depth of the outermost unfinished entry that this one ran into."""
        self.cycle: tuple[Hashable, ...] = ()
        """The entries below this one that lean on it, or on one above it."""


class Memo:
    def __init__(self) -> None:
        self._done: dict[Hashable, _Entry] = {}
        self._active: dict[Hashable, _Entry] = {}
        self._provisional: dict[Hashable, _Entry] = {}
        self._top = _Entry(0)

    def clear(self) -> None:
        self._done.clear()

    def record(self, key: int) -> None:
        self._top.keys.append(key)

    def take_lookups(self) -> set[int]:
        """Return every lookup that was made or replayed since the last call."""
        keys: set[int] = set()
        seen: set[_Entry] = set()
        level = {self._top}
        while level:
            seen |= level
            below: set[_Entry] = set()
            for entry in level:
                keys.update(entry.keys)
                below.update(entry.used)
            level = below - seen
        self._top = _Entry(0)
        return keys

    def get(self, in_cycle: T, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Return `function(*arguments)`, or `in_cycle` if that very call is under way."""
        key = (function, arguments)
        asker = self._top
        entry = self._done.get(key)
        if entry is None or (entry.cycle and not self._active.keys().isdisjoint(entry.cycle)):
            if unfinished := self._active.get(key):
                asker.lowest = min(asker.lowest, unfinished.depth)
                return in_cycle
            if entry := self._provisional.get(key):
                asker.lowest = min(asker.lowest, entry.lowest)
                asker.used.append(entry)
            else:
                entry = self._compute(key, function, arguments)
        else:
            asker.used.append(entry)
        if entry.height >= asker.height:
            asker.height = entry.height + 1
        if asker.depth + entry.height >= MAX_HEIGHT:
            raise TooDeepError
        value: T = entry.value
        return value

    def _compute(self, key: Hashable, function: Callable[..., object], arguments: tuple[Any, ...]) -> _Entry:
        asker = self._top
        if asker.depth >= MAX_HEIGHT:
            raise TooDeepError
        entry = self._top = self._active[key] = _Entry(asker.depth + 1)
        asker.used.append(entry)
        try:
            entry.value = function(*arguments)
        except BaseException:
            self._provisional.clear()
            raise
        finally:
            self._top = asker
            del self._active[key]
        if entry.lowest < entry.depth:
            self._provisional[key] = entry
            for member in entry.cycle:
                self._provisional[member].lowest = entry.lowest
            asker.lowest = min(asker.lowest, entry.lowest)
            asker.cycle += (key, *entry.cycle)
        else:
            for member in entry.cycle:
                del self._provisional[member]
            self._done[key] = entry
        return entry
