"""What changes most, and what changes together, over the whole repository."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import Final

from msgspec import Struct

from lodemap.history.records import Touch
from lodemap.history.view import History

WINDOW: Final = 1000
"""How many of the latest commits count. Merges and bulk commits are not among them."""
_FEWEST_TOGETHER: Final = 3
_DOUBT: Final = 10
"""Pairs are ranked as if each had also changed apart so often. Then 30 of 40 ranks above 3 of 3."""


class Volatile(Struct, frozen=True):
    path: str
    commits: int
    churn: int
    fixes: int


class Pair(Struct, frozen=True):
    path: str
    other: str
    together: int
    either: int
    """The commits that changed one or both."""


class Volatility:
    def __init__(self, history: History) -> None:
        by_path: dict[str, list[Touch]] = defaultdict(list)
        for touch in history.latest_touches(WINDOW):
            by_path[touch.path].append(touch)
        self._touches = {path: by_path[path] for path in history.without_noise(by_path)}

    def files(self) -> list[Volatile]:
        """List the files that changed, the most often first."""
        found = []
        for path, touches in self._touches.items():
            is_fix = {one.number: one.is_fix for one in touches}
            found.append(Volatile(path, len(is_fix), sum(one.lines for one in touches), sum(is_fix.values())))
        return sorted(found, key=lambda one: (-one.commits, -one.churn, one.path))

    def pairs(self) -> list[Pair]:
        """List the files that changed together, the strongest first."""
        commits: dict[int, set[str]] = defaultdict(set)
        for path, touches in self._touches.items():
            for touch in touches:
                commits[touch.number].add(path)
        alone = Counter(path for paths in commits.values() for path in paths)
        both = Counter(pair for paths in commits.values() for pair in combinations(sorted(paths), 2))
        found = (
            Pair(path, other, together, alone[path] + alone[other] - together)
            for (path, other), together in both.items()
            if together >= _FEWEST_TOGETHER
        )
        return sorted(found, key=lambda one: (-one.together / (one.either + _DOUBT), one.path, one.other))
