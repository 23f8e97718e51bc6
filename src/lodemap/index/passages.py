"""Cut a file into the passages that search ranks, and weigh the terms of each.

In a file of code, passage n is the text of symbol n without the symbols nested in it. In any other
file, it is the nth window of lines. A term's weight in a passage is its BM25 frequency factor,
rounded to a level. That depends on nothing outside the file, so it never has to be revised.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import add
from typing import Final

from lodemap.index.words import blanked, terms, terms_of_blanked
from lodemap.model.facts import Declaration, Kind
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
    for number, pieces in enumerate(_own_texts(blanked(source), declarations)):
        if number and pieces:
            declaration = declarations[number - 1]
            names = [declaration.parent] * _PARENT_REPEATS + [declaration.name] * _NAME_REPEATS
            pieces.append(blanked(" ".join(names).encode("utf-8", "replace")))
        yield Counter(terms_of_blanked(b" ".join(pieces)))


def _own_texts(text: bytes, declarations: Sequence[Declaration]) -> list[list[bytes]]:
    """Give each byte to the innermost symbol around it. A field says too little to stand alone."""
    pieces: list[list[bytes]] = [[] for _ in range(len(declarations) + 1)]
    spans = [(d.start, -d.end, n) for n, d in enumerate(declarations, 1) if d.kind is not Kind.FIELD]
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


def _weighed(counted: Iterator[Counter[str]]) -> Iterator[Passage]:
    for number, counts in zip(range(PATH_PASSAGE), counted, strict=False):
        if counts:
            half_way = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * counts.total() / _USUAL_LENGTH)
            levels = {n: f"_{round(TOP_LEVEL * n / (n + half_way)) or 1}" for n in set(counts.values())}
            yield number, " ".join(map(add, counts, map(levels.__getitem__, counts.values())))
