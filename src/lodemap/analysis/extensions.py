"""Which extensions belong to which type. Together they are one type that is written in several blocks."""

import re
from collections.abc import Iterable
from typing import Final

from lodemap.index.records import Link, Symbol
from lodemap.index.schema import USES
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import Kind, Use
from lodemap.model.links import Rule

_IN_HEADER: Final = f"""
    l.target {IN_LIST} AND l.use = {USES.index(Use.TYPE)} AND EXISTS (
        SELECT 1 FROM symbols o
        WHERE (o.file, o.number, o.line, o.kind) = (l.file, l.owner, l.line, '{Kind.EXTENSION}')
    )
"""


class Extensions:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._blocks: dict[int, list[Symbol]] = {}

    def blocks(self, symbols: Iterable[Symbol]) -> dict[Symbol, list[Symbol]]:
        """Map each type or extension to the type, if it is ours, followed by all its extensions."""
        symbols = list(symbols)
        if new := [symbol for symbol in symbols if symbol.key not in self._blocks]:
            self._load(new)
        return {symbol: self._blocks[symbol.key] for symbol in symbols}

    def _load(self, symbols: list[Symbol]) -> None:
        index = self._index
        types = {symbol.key: symbol for symbol in symbols if symbol.kind is not Kind.EXTENSION}
        if extensions := [symbol for symbol in symbols if symbol.kind is Kind.EXTENSION]:
            headers = filter(_names_the_type, index.links_from_all(extensions, [Use.TYPE]))
            types |= index.symbols_by_key(link.target for link in headers if link.target not in self._blocks)
        self._blocks.update({symbol.key: [symbol] for symbol in (*symbols, *types.values())})
        for link in filter(_names_the_type, index.links(_IN_HEADER, listed(types))):
            self._blocks[link.target].append(link.owner)
            self._blocks[link.owner.key] = self._blocks[link.target]


def _names_the_type(link: Link) -> bool:
    """The title of an extension ends with the name of its type."""
    is_last = re.split(r"\W", link.owner.name)[-1] == link.name
    return is_last and link.line == link.owner.line and link.rule < Rule.AMBIGUOUS
