"""Symbols and files by their names alone."""

import re
from typing import Final

from lodemap.analysis.targets import full_name, path_filter
from lodemap.index.records import File, Symbol
from lodemap.index.schema import USES
from lodemap.index.view import Index
from lodemap.index.words import parts
from lodemap.model.errors import UsageError
from lodemap.model.facts import Kind, Use
from lodemap.model.files import Role
from lodemap.model.links import Rule

_MOST_PARTS: Final = 16
_SEPARATOR: Final = re.compile(r"::|->|\.")


def symbols_called(index: Index, text: str) -> list[Symbol]:
    """List the symbols with exactly this id, name or qualified name. The same letter case comes first."""
    if symbol := index.symbol(text):
        return [symbol] if symbol.number else []
    names = _SEPARATOR.split(text.removesuffix("()"))
    folded = [name.lower() for name in names]
    found = [
        symbol
        for symbol in index.symbols_named(names[-1])
        if symbol.number and [name.lower() for name in full_name(symbol)[-len(names) :]] == folded
    ]
    return sorted(found, key=lambda symbol: (symbol.name != names[-1], *_standing(symbol)))


def symbols_like(index: Index, text: str) -> list[Symbol]:
    """List exact names, then those that have all parts of the text: `cartTot` finds `Cart.total`."""
    exact = symbols_called(index, text)
    patterns = [f"%{part}%" for part in parts(text)]
    if not 0 < len(patterns) <= _MOST_PARTS:
        return exact
    in_id, in_name = " AND s.local_id LIKE ?" * len(patterns), " OR s.name LIKE ?" * len(patterns)
    similar = index.symbols(f"s.number{in_id} AND (0{in_name})", *patterns, *patterns)
    similar.sort(key=lambda symbol: (*_standing(symbol), len(symbol.name)))
    return list(dict.fromkeys(exact + similar))


def files_like(index: Index, text: str) -> list[File]:
    """List the files that match a glob, or whose paths have all the words of a text."""
    words = text.lower().replace("\\", "/").removeprefix("./").split()
    if not 0 < len(words) <= _MOST_PARTS:
        return []
    if len(words) == 1 and "*" in text:
        try:
            matches = path_filter(index, text)
        except UsageError:
            return []
        return [file for file in index.files() if matches(file.path)]

    def closeness(file: File) -> tuple[bool, bool, bool, int]:
        path = f"/{file.path.lower()}"
        is_exact = path.endswith(f"/{words[-1]}") or path.rpartition(".")[0].endswith(f"/{words[-1]}")
        return not is_exact, file.role is not Role.SOURCE, words[-1] not in path.rpartition("/")[2], len(path)

    found = [file for file in index.files() if all(word in file.path.lower() for word in words)]
    return sorted(found, key=closeness)


def fan_in(index: Index, symbol: Symbol) -> int:
    """Count the symbols with a proven or inferred call to this one."""
    sql = "SELECT DISTINCT file, owner FROM links WHERE target = ? AND use = ? AND rule < ?"
    return len(index.rows(sql, symbol.key, USES.index(Use.CALL), int(Rule.AMBIGUOUS)))


def _standing(symbol: Symbol) -> tuple[bool, bool]:
    return symbol.role is not Role.SOURCE, symbol.kind is Kind.FIELD
