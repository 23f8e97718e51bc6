"""A file without its bodies: imports and the heads of definitions."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Final

from lodemap.index.records import File, Symbol
from lodemap.index.view import Index
from lodemap.model.facts import FUNCTION_KINDS, Kind, Use

_WORD: Final = re.compile(r"\w+")
_VALUE_KINDS: Final = frozenset({Kind.FIELD, Kind.VARIABLE, Kind.TYPE})


def without_locals(symbols: Sequence[Symbol]) -> list[Symbol]:
    """Drop what is defined inside functions. Tests that are written as blocks stay, at any depth."""
    functions = {(symbol.file, symbol.local_id) for symbol in symbols if symbol.kind in FUNCTION_KINDS}

    def is_local(symbol: Symbol) -> bool:
        outer = (symbol.local_id[:at] for at, character in enumerate(symbol.local_id) if character == ".")
        return any((symbol.file, local_id) in functions for local_id in outer)

    return [
        symbol for symbol in symbols if symbol.number and (symbol.kind == Kind.TEST or not is_local(symbol))
    ]


def head_end(lines: Sequence[str], symbol: Symbol) -> int:
    """Find the last line of a definition's signature, by counting off its words from the name on."""
    if symbol.kind in _VALUE_KINDS:
        return symbol.line
    wanted = _words_from(symbol.signature, symbol.name)
    last, seen = symbol.line, _words_from(lines[symbol.line - 1], symbol.name)
    while last < symbol.last_line and (seen < wanted or lines[last].lstrip().startswith(")")):
        seen += len(_WORD.findall(lines[last]))
        last += 1
    return last


def skeleton_of(index: Index, file: File) -> Iterator[str]:
    """Yield the lines to show, and for each run of the others a mark with its range."""
    lines = index.lines(file.path)
    symbols = without_locals(index.symbols_in(file.path))
    bodies = [range(one.first_line, one.last_line + 1) for one in symbols if one.kind in FUNCTION_KINDS]
    in_bodies = {number for body in bodies for number in body}
    kept = {link.line for link in index.links_in([file], [Use.IMPORT])} - in_bodies
    for symbol in symbols:
        if symbol.kind not in _VALUE_KINDS or symbol.line not in in_bodies:
            kept.update(range(symbol.first_line, head_end(lines, symbol) + 1))
    for is_kept, run in groupby(enumerate(lines, 1), key=lambda numbered: numbered[0] in kept):
        filled = [(number, text) for number, text in run if text.strip()]
        if is_kept or len(filled) < 2:
            yield from (f"{number}\t{text}" for number, text in filled)
        else:
            first, text = filled[0]
            yield f"{first}-{filled[-1][0]}\t{text.removesuffix(text.lstrip())}…"


def _words_from(text: str, name: str) -> int:
    return len(_WORD.findall(text, max(0, text.find(name))))
