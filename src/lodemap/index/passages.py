"""Cut a file into the passages that search ranks, and weigh the terms of each.

In a file of code, passage n is the text of symbol n and the comment above it, without the passages
nested in it. In any other file, it is the nth window of lines. A term's weight in a passage is its
BM25 frequency factor, rounded to a level. That depends on nothing outside the file, so it never has
to be revised.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import add
from typing import Final

from lodemap.index.words import blanked, terms, terms_of_blanked
from lodemap.model.facts import FUNCTION_KINDS, Declaration, Kind
from lodemap.model.files import Role

Passage = tuple[int, str]
"""Its number, and its terms with their levels: "cart_7 total_9"."""

PATH_PASSAGE: Final = (1 << 20) - 1
"""The number of the passage that holds a file's path."""
PATH_LEVEL: Final = 0
TOP_LEVEL: Final = 9
WINDOW_LINES: Final = 40

_NAME_REPEATS: Final = 3
_PARENT_REPEATS: Final = 2
_SATURATION: Final = 1.2
_LENGTH_EFFECT: Final = 0.4
_USUAL_LENGTH: Final = 80

_NAMED_FUNCTIONS: Final = FUNCTION_KINDS - {Kind.TEST}
_SHORT_FUNCTION_LINES: Final = 100
_COMMENT: Final = re.compile(rb"[ \t]*(?://|/?\*|#)")
# What may stand before a declaration on its line, such as `export const`.
_MODIFIERS: Final = re.compile(rb"[\w \t]*")
_LONGEST_MODIFIERS: Final = 200


def passages(path: str, source: bytes, role: Role, declarations: Sequence[Declaration]) -> list[Passage]:
    if role is Role.GENERATED:
        counted = (Counter(terms(name)) for name in ("", *(each.name for each in declarations)))
        found = _weighed(counted)
    else:
        found = _weighed(_symbols(source, declarations) if declarations else _windows(source))
    in_path = " ".join(f"{term}_{PATH_LEVEL}" for term in dict.fromkeys(terms(path)))
    return [*found, (PATH_PASSAGE, in_path)]


def _windows(source: bytes) -> Iterator[Counter[str]]:
    lines = source.split(b"\n")
    for start in range(0, len(lines), WINDOW_LINES):
        yield Counter(terms_of_blanked(blanked(b" ".join(lines[start : start + WINDOW_LINES]))))


def _symbols(source: bytes, declarations: Sequence[Declaration]) -> Iterator[Counter[str]]:
    for number, pieces in enumerate(_own_texts(source, declarations)):
        if number and pieces:
            declaration = declarations[number - 1]
            names = [declaration.parent] * _PARENT_REPEATS + [declaration.name] * _NAME_REPEATS
            pieces.append(blanked(" ".join(names).encode("utf-8", "replace")))
        yield Counter(terms_of_blanked(b" ".join(pieces)))


def _own_texts(source: bytes, declarations: Sequence[Declaration]) -> list[list[bytes]]:
    """Give each byte to the innermost span around it."""
    text = blanked(source)
    pieces: list[list[bytes]] = [[] for _ in range(len(declarations) + 1)]
    spans = [(start, -end, number) for number, start, end in _spans(source, declarations)]
    around = [(len(text) + 1, 0)]
    position = 0
    for start, negated_end, number in [*sorted(spans), (len(text), 0, 0)]:
        while around[-1][0] <= start:
            end, owner = around.pop()
            pieces[owner].append(text[position:end])
            position = max(position, end)
        pieces[around[-1][1]].append(text[position:start])
        position = start
        around.append((-negated_end, number))
    return pieces


def _spans(source: bytes, declarations: Sequence[Declaration]) -> Iterator[tuple[int, int, int]]:
    """List the symbols that stand alone. A field does not, nor what is inside a short function."""
    read_as_one: set[str] = set()
    for number, declaration in enumerate(declarations, 1):
        is_inside = declaration.parent in read_as_one
        is_short = declaration.last_line - declaration.first_line < _SHORT_FUNCTION_LINES
        if is_inside or (is_short and declaration.kind in _NAMED_FUNCTIONS):
            read_as_one.add(declaration.id)
        if not is_inside and declaration.kind is not Kind.FIELD:
            yield number, _start_of_comment(source, declaration.start), declaration.end


def _start_of_comment(source: bytes, start: int) -> int:
    """Move the start of a symbol back over the comment right above it."""
    line_start = source.rfind(b"\n", max(0, start - _LONGEST_MODIFIERS), start) + 1
    if not (line_start and _MODIFIERS.fullmatch(source, line_start, start)):
        return start
    while line_start:
        above = source.rfind(b"\n", 0, line_start - 1) + 1
        if not _COMMENT.match(source, above):
            break
        start = line_start = above
    return start


def _weighed(counted: Iterator[Counter[str]]) -> Iterator[Passage]:
    for number, counts in zip(range(PATH_PASSAGE), counted, strict=False):
        if counts:
            level_of = _levels(sum(counts.values())).__getitem__
            yield number, " ".join(map(add, counts, map(level_of, counts.values())))


class _Levels(dict[int, str]):
    """The ending of a token for each frequency, in passages of one length."""

    def __init__(self, length: int) -> None:
        self._half_way = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / _USUAL_LENGTH)

    def __missing__(self, n: int) -> str:
        ending = self[n] = f"_{round(TOP_LEVEL * n / (n + self._half_way)) or 1}"
        return ending


_levels: Final = lru_cache(2000)(_Levels)
