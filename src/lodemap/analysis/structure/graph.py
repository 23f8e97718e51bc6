"""The links of the product's own code, gathered by outermost symbol and by file.

Everything is in the order of paths and lines, so that no result depends on the history of the index.
"""

import posixpath
from collections import Counter, defaultdict
from typing import Final

from lodemap.index.records import File, Symbol
from lodemap.index.schema import USES
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import CLASS_KINDS, FUNCTION_KINDS, Kind, Use
from lodemap.model.files import Role
from lodemap.model.links import Rule

_PACKAGE_FILES: Final = ("__init__.py", "lib.rs", "mod.rs")
_SURE: Final = f"rule < {int(Rule.AMBIGUOUS)}"
_IMPORT: Final = USES.index(Use.IMPORT)
_CALL: Final = USES.index(Use.CALL)


class Graph:
    """A *unit* is a symbol that is inside no type or function. It stands for all that is inside it."""

    def __init__(self, index: Index) -> None:
        code = index.files("language != '' AND skipped = ''")
        self.files: list[File] = [file for file in code if file.role == Role.SOURCE]
        ids = listed(file.id for file in self.files)
        found = index.symbols(f"s.file {IN_LIST} AND NOT s.is_test", ids)
        self.symbols = {symbol.key: symbol for symbol in found}
        self.parents = _parents(found)
        self.unit_of = {symbol.key: self._outermost(symbol.key) for symbol in found}
        self.uses: Counter[tuple[int, int]] = Counter()
        """For two units, how many pairs of their symbols are linked."""
        self.file_uses: Counter[tuple[str, str]] = Counter()
        self.first_lines: dict[tuple[str, str], int] = {}
        self.users: dict[int, set[int]] = defaultdict(set)
        """The source files that use each symbol."""
        self.callers: dict[int, set[int]] = defaultdict(set)
        self.callees: Counter[int] = Counter()
        self.outside_users: dict[int, set[int]] = defaultdict(set)
        """The files of tests and examples that use each symbol, or anything in each unit."""
        self._add_links(index, ids)
        self._add_outside(index, [file for file in code if file.role in (Role.TEST, Role.EXAMPLE)])

    def _outermost(self, key: int) -> int:
        seen = {key}
        while (parent := self.parents.get(key, key)) not in seen:
            seen.add(key := parent)
        return key

    def _add_links(self, index: Index, ids: str) -> None:
        owners = {(symbol.file, symbol.number): symbol for symbol in self.symbols.values()}
        sql = f"""SELECT file, owner, target, min(line), min(use = {_IMPORT}), max(use = {_CALL})
            FROM links WHERE file {IN_LIST} AND {_SURE} GROUP BY 1, 2, 3"""
        for file, number, key, line, only_imported, called in index.rows(sql, ids):
            owner, target = owners.get((file, number)), self.symbols.get(key)
            if not owner or not target or _is_package_around(target, owner):
                continue
            if file != target.file:
                pair = owner.path, target.path
                self.file_uses[pair] += 1
                self.first_lines[pair] = min(line, self.first_lines.get(pair, line))
            if not only_imported:
                self.users[key].add(file)
                if called:
                    self.callers[key].add(file)
                    self.callees[owner.key] += 1
                if (user := self.unit_of[owner.key]) != (used := self.unit_of[key]):
                    self.uses[user, used] += 1

    def _add_outside(self, index: Index, files: list[File]) -> None:
        sql = f"SELECT DISTINCT file, target FROM links WHERE file {IN_LIST} AND {_SURE}"
        for file, key in index.rows(sql, listed(file.id for file in files)):
            if key in self.symbols:
                self.outside_users[key].add(file)
                self.outside_users[self.unit_of[key]].add(file)


def _is_package_around(target: Symbol, owner: Symbol) -> bool:
    """`from shop import cart` names the package only on the way to something in it."""
    folder, name = posixpath.split(target.path)
    return not target.number and name in _PACKAGE_FILES and owner.path.startswith(posixpath.join(folder, ""))


def _parents(symbols: list[Symbol]) -> dict[int, int]:
    """Find the type or function around each symbol. In Go, Rust and C++ a type's members lie outside it."""
    types: dict[int, Symbol] = {}
    for symbol in symbols:
        # The longest, since a forward declaration opens the same scope.
        if symbol.kind in CLASS_KINDS and span(symbol) > span(types.get(symbol.opens)):
            types[symbol.opens] = symbol
    holders = {(one.file, one.local_id): one for one in symbols if one.number and one.kind != Kind.MODULE}
    parents = {}
    for symbol in symbols:
        same = (
            types.get(symbol.opens) if symbol.kind in CLASS_KINDS or symbol.kind == Kind.EXTENSION else None
        )
        outer = holders.get((symbol.file, symbol.local_id.rpartition(".")[0]))
        if same and same is not symbol:
            parents[symbol.key] = same.key
        elif parent := outer if outer and outer.kind in FUNCTION_KINDS else types.get(symbol.scope, outer):
            parents[symbol.key] = parent.key
    return parents


def span(symbol: Symbol | None) -> int:
    return symbol.last_line - symbol.line + 1 if symbol else 0
