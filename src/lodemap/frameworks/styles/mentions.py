"""The places where a class is written."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from enum import StrEnum
from itertools import product
from math import prod
from typing import Final

from msgspec import Struct

from lodemap.frameworks.gaps import Gap

_MOST_SPELLINGS: Final = 256


class How(StrEnum):
    DEFINED = "defined"
    APPLIED = "applied"
    SELECTED = "selected"
    """A script looks for it, which needs no rule."""
    EXTENDED = "extended"


class Mention(Struct, frozen=True, array_like=True):
    name: str
    """It has a `HOLE` where it is built."""
    how: How
    path: str
    line: int
    scope: str = ""
    """The CSS module, or the component with a scoped block, that the class belongs to."""
    is_foreign: bool = False
    """The rule reaches into markup that someone else makes, as `:deep(.x)` does."""


class Styling(Struct, frozen=True):
    mentions: list[Mention] = []
    outside: list[Gap] = []
    """Where rules come in that we cannot read."""
    libraries: set[str] = set()
    """The words in the names of outside packages and scripts, which often start their classes."""
    hooks: set[str] = set()
    """What follows a dot in a string that a script passes on, which may be a selector."""
    gaps: list[Gap] = []

    def add_library(self, name: str) -> None:
        self.libraries.update(re.findall(r"[a-z][a-z\d]{2,}", name.lower()))


class Passage:
    """Text from a file, which may start on any line of it."""

    def __init__(self, path: str, text: str, line: int = 1) -> None:
        self.path, self.text, self._first_line = path, text, line
        self._line_starts = [found.end() for found in re.finditer("\n", text)]

    def line_at(self, offset: int) -> int:
        return self._first_line + bisect_right(self._line_starts, offset)

    def part(self, start: int, end: int) -> "Passage":
        return Passage(self.path, self.text[start:end], self.line_at(start))


def joined(pieces: Iterable[list[str]]) -> list[str]:
    """Spell all that a row of pieces can be, given the choices for each."""
    choices = [list(dict.fromkeys(piece)) for piece in pieces]
    if prod(map(len, choices)) > _MOST_SPELLINGS:
        # Taking the choices side by side still shows each of them once.
        turns = range(max(map(len, choices)))
        return ["".join(piece[turn % len(piece)] for piece in choices) for turn in turns]
    return ["".join(one) for one in product(*choices)]
