"""One consistent snapshot of the index, for one question to read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Final

import apsw
from msgspec import convert, json

from lodemap.index.facts_cache import FactsCache, read_as_indexed
from lodemap.index.places import Places
from lodemap.index.records import File, Link, Symbol, Update
from lodemap.index.schema import USES, key_of, unresolved_key
from lodemap.languages import FAMILIES, encoding_of
from lodemap.model.facts import Declaration, Interface, Reference, Use
from lodemap.model.files import as_utf8
from lodemap.model.links import Rule, Tier
from lodemap.repo.repository import Repository

_SYMBOL: Final = "f.path, f.role, f.language, s.*"
_RULES: Final = tuple(Rule)
_IN_PAIRS: Final = "IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))"
IN_LIST: Final = "IN (SELECT value FROM json_each(?))"
"""Matches against any number of values, bound as one `listed(...)`."""


def listed(values: Iterable[int | str]) -> str:
    return json.encode(list(values)).decode()


class Index:
    def __init__(
        self,
        repository: Repository,
        places: Places,
        db: apsw.Connection,
        facts: FactsCache,
        revision: int,
        update: Update,
        degraded: tuple[str, ...],
    ) -> None:
        self.repository = repository
        self.db = db
        self.places = places
        self.revision = revision
        """Grows with every change to the index."""
        self.update = update
        """What the refresh before this question did."""
        self.degraded = degraded
        self.facts = facts
        self._sources: dict[str, bytes] = {}

    def unread(self) -> Index:
        """Return the same snapshot, with no file read yet."""
        return Index(
            self.repository, self.places, self.db, self.facts, self.revision, self.update, self.degraded
        )

    def rows(self, sql: str, *bindings: apsw.SQLiteValue) -> list[Any]:
        return self.db.execute(sql, bindings).fetchall()

    def files(self, where: str = "1", *bindings: apsw.SQLiteValue) -> list[File]:
        rows = self.rows(f"SELECT * FROM files WHERE {where} ORDER BY path", *bindings)
        return convert(rows, list[File], strict=False)

    def file(self, path: str) -> File | None:
        return next(iter(self.files("path = ?", path)), None)

    def symbols(self, where: str, *bindings: apsw.SQLiteValue) -> list[Symbol]:
        """List symbols by path and position. The condition may use `s` (symbols) and `f` (files)."""
        sql = f"SELECT {_SYMBOL} FROM symbols s JOIN files f ON f.id = s.file WHERE {where}"
        rows = self.rows(f"{sql} ORDER BY f.path, s.line, s.number", *bindings)
        return convert(rows, list[Symbol], strict=False)

    def symbol(self, symbol_id: str) -> Symbol | None:
        return next(iter(self.symbols("s.key = ?", key_of(symbol_id))), None)

    def symbols_by_key(self, keys: Iterable[int]) -> dict[int, Symbol]:
        return {symbol.key: symbol for symbol in self.symbols(f"s.key {IN_LIST}", listed(keys))}

    def symbols_named(self, name: str) -> list[Symbol]:
        """Match without regard to the case of ASCII letters."""
        return self.symbols("s.name = ? COLLATE NOCASE", name)

    def symbols_in(self, path: str) -> list[Symbol]:
        """List a file's symbols, the file's own first."""
        return self.symbols("f.path = ?", path)

    def members(self, symbol: Symbol) -> list[Symbol]:
        """List what is defined in a symbol's scope, in whichever file."""
        return self.symbols("s.scope = ?", symbol.opens)

    def types_opening(self, scopes: Iterable[int]) -> list[Symbol]:
        """List the types and extensions whose members live in these scopes."""
        kinds = "s.kind IN ('class', 'interface', 'enum', 'extension')"
        return self.symbols(f"s.opens {IN_LIST} AND {kinds}", listed(scopes))

    def links(self, where: str, *bindings: apsw.SQLiteValue) -> list[Link]:
        """List links by path and position. The condition may use `l` (links)."""
        columns = "l.file, l.owner, l.line, l.col, l.name, l.use, l.rule, l.target"
        rows = self.rows(f"SELECT {columns} FROM links l WHERE {where}", *bindings)
        if not rows:
            return []
        places = json.encode(list({row[:2] for row in rows})).decode()
        at_places = f"(s.file, s.number) {_IN_PAIRS}"
        owners = {(symbol.file, symbol.number): symbol for symbol in self.symbols(at_places, places)}
        found = [
            Link(owners[file, owner], line, column, name, USES[use], _RULES[rule], target)
            for file, owner, line, column, name, use, rule, target in rows
        ]
        return sorted(found, key=lambda link: (link.owner.path, link.line, link.column, link.target))

    def links_to(self, targets: Iterable[Symbol], uses: Sequence[Use] = USES) -> list[Link]:
        return self.links_to_keys((symbol.key for symbol in targets), uses)

    def links_to_keys(self, keys: Iterable[int], uses: Sequence[Use] = USES) -> list[Link]:
        return self.links(f"l.target {IN_LIST} AND {_any_of(uses)}", listed(keys))

    def count_links_to(self, keys: Iterable[int]) -> dict[int, int]:
        sql = f"SELECT target, count(*) FROM links WHERE target {IN_LIST} GROUP BY 1"
        return dict(self.rows(sql, listed(keys)))

    def links_from(self, symbol: Symbol, uses: Sequence[Use] = USES) -> list[Link]:
        """List the references in a symbol's own code, without those of the symbols nested in it."""
        return self.links(f"l.file = ? AND l.owner = ? AND {_any_of(uses)}", symbol.file, symbol.number)

    def links_from_all(self, symbols: Iterable[Symbol], uses: Sequence[Use] = USES) -> list[Link]:
        """Do `links_from` for many symbols, with one pass over the links of each of their files."""
        places = [(symbol.file, symbol.number) for symbol in symbols]
        where = f"l.file {IN_LIST} AND {_any_of(uses)} AND (+l.file, l.owner) {_IN_PAIRS}"
        return self.links(where, listed({file for file, _ in places}), json.encode(places).decode())

    def links_in(self, files: Iterable[File], uses: Sequence[Use] = USES) -> list[Link]:
        return self.links(f"l.file {IN_LIST} AND {_any_of(uses)}", listed(file.id for file in files))

    def unknown_named(self, name: str, language: str, uses: Sequence[Use] = USES) -> list[Link]:
        """List the references by this name that have no target. An empty name gives computed calls."""
        return self.unknown_among([(FAMILIES[language], name)], uses)

    def unknown_among(self, names: Iterable[tuple[str, str]], uses: Sequence[Use] = USES) -> list[Link]:
        """Do `unknown_named` for many pairs of a language family and a name."""
        keys = listed(unresolved_key(family, name) for family, name in names)
        return self.links(f"l.target {IN_LIST} AND l.rule = ? AND {_any_of(uses)}", keys, int(Rule.UNKNOWN))

    def calls_by_tier(self) -> Iterator[tuple[str, dict[Tier, int]]]:
        """Count the call sites of each language."""
        sums = ", ".join(f"sum({tier})" for tier in Tier)
        sql = f"SELECT language, {sums} FROM linked JOIN files ON id = file GROUP BY 1 ORDER BY 1"
        return ((language, dict(zip(Tier, counts, strict=True))) for language, *counts in self.rows(sql))

    def declaration(self, symbol: Symbol) -> Declaration | None:
        """Load the details that the tables leave out. A whole file has none."""
        file = self.file(symbol.path)
        return self.facts.declarations(file.digest)[symbol.number - 1] if file and symbol.number else None

    def interface(self, file: File) -> Interface:
        return self.facts.interface(file.digest)

    def flags(self, symbol: Symbol) -> int:
        """Load the `Flag` bits of a symbol's definition."""
        file = self.file(symbol.path)
        definitions = self.interface(file).definitions if file else []
        return next((one.flags for one in definitions if one.id == symbol.local_id), 0)

    def references(self, file: File) -> list[Reference]:
        """Load all references of a file of code, including those that leave the repository."""
        return self.facts.references(file.digest)

    def references_outside(self, symbols: Sequence[Symbol], use: Use) -> list[Reference]:
        """List the references in the symbols' own code that leave the repository, and so have no link."""
        links = self.links_from_all(symbols, [use, Use.TYPE] if use is Use.CALL else [use])
        linked = {(link.owner.file, link.line, link.column) for link in links if link.rule != Rule.EXTERNAL}
        owners = {(symbol.file, symbol.local_id) for symbol in symbols}
        return [
            reference
            for file in self.files(f"id {IN_LIST}", listed(symbol.file for symbol in symbols))
            for reference in self.references(file)
            if reference.use == use
            and (file.id, reference.owner) in owners
            and (file.id, reference.line, reference.column) not in linked
        ]

    def raw(self, path: str) -> bytes:
        """Read an indexed file as it is on disk, and make sure that it is the version we indexed."""
        if path not in self._sources:
            sql = "SELECT digest, data FROM files LEFT JOIN texts ON file = id WHERE path = ?"
            digest, kept = self.db.execute(sql, (path,)).get or (b"", None)
            self._sources[path] = read_as_indexed(self.repository, path, digest) if kept is None else kept
        return self._sources[path]

    def source(self, path: str) -> bytes:
        """Return the UTF-8 that the offsets and columns of a file count in."""
        data = self.raw(path)
        return as_utf8(data, encoding_of(path, data))

    def lines(self, path: str) -> list[str]:
        """Return a file's lines without their ends. Line 1 is at position 0."""
        text = self.source(path).decode("utf-8", "replace")
        return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _any_of(uses: Sequence[Use]) -> str:
    return f"l.use IN ({', '.join(str(USES.index(use)) for use in uses)})"
