"""The imports into and out of a file or a folder."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Final, Literal

from lodemap.analysis import targets
from lodemap.analysis.usage import Edge, best_first
from lodemap.index.records import File, Link
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.operations.navigate import shared
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, SiteRow

_OTHER_USES: Final = tuple(use for use in Use if use != Use.IMPORT)


class ImportRow(SiteRow, frozen=True, kw_only=True):
    """The first line at which one file imports from another."""

    target: str
    """The file that defines what is imported, which a re-export may hide."""
    names: tuple[str, ...] = ()


class Dependencies(Answer, frozen=True, kw_only=True):
    path: str
    imports: list[ImportRow] | None = None
    external: list[SiteRow] = []
    unresolved: list[SiteRow] = []
    importers: list[ImportRow] | None = None
    also_uses: list[ImportRow] = []
    """The files whose top-level names it uses with no import of that file, as inside one package."""
    also_used_by: list[ImportRow] = []


@operation(Effect.READ)
def dependencies(
    index: Index, target: str, *, direction: Literal["imports", "importers", "both"] = "both"
) -> Dependencies:
    """List what a file or a folder imports, and who imports it.

    Re-exports are followed to the file that defines each name. Imports within a folder are left out.

    Args:
        target: A file, a folder, or a symbol whose file is meant.
        direction: Which of the two lists to give.

    Example:
        lodemap dependencies shop/cart.py
    """
    path, files, limits = _find(index, target)
    ids = {file.id for file in files}
    imports = importers = None
    links: list[Link] = []
    also_uses: list[ImportRow] = []
    also_used_by: list[ImportRow] = []
    if direction != "importers":
        links = index.links_in(files)
        found = index.symbols_by_key(link.target for link in links if link.rule <= Rule.DYNAMIC)
        edges = (Edge(link, found[link.target]) for link in links if link.target in found)
        imports, also_uses = _imported_and_used([edge for edge in edges if edge.target.file not in ids])
    if direction != "imports":
        own = {symbol.key: symbol for symbol in index.symbols(f"s.file {IN_LIST}", listed(ids))}
        top = [key for key, symbol in own.items() if symbol.local_id == symbol.name]
        incoming = index.links_to_keys(own, [Use.IMPORT]) + index.links_to_keys(top, _OTHER_USES)
        importers, also_used_by = _imported_and_used(
            [Edge(link, own[link.target]) for link in incoming if link.owner.file not in ids]
        )
    quoter = shared.Quoter(index)
    return Dependencies(
        path=path,
        imports=imports,
        external=_distinct_lines(quoter, links, Rule.EXTERNAL),
        unresolved=_distinct_lines(quoter, links, Rule.UNKNOWN),
        importers=importers,
        also_uses=also_uses,
        also_used_by=also_used_by,
        limits=limits,
    )


def _find(index: Index, target: str) -> tuple[str, list[File], tuple[str, ...]]:
    if files := targets.files_below(index, target):
        return index.repository.relative(target) or ".", files, ()
    symbols, limits = shared.find_one(index, target)
    return symbols[0].path, index.files("id = ?", symbols[0].file), limits


def _imported_and_used(edges: list[Edge]) -> tuple[list[ImportRow], list[ImportRow]]:
    imports = [edge for edge in edges if edge.link.use == Use.IMPORT]
    joined = {(edge.link.owner.file, edge.target.file) for edge in imports}
    uses = (
        edge
        for edge in edges
        if edge.target.local_id == edge.target.name
        and not edge.is_possible
        and (edge.link.owner.file, edge.target.file) not in joined
    )
    return _rows(imports), _rows(uses)


def _rows(edges: Iterable[Edge]) -> list[ImportRow]:
    pairs = defaultdict(list)
    for edge in best_first(edges):
        pairs[edge.link.owner.path, edge.target.path].append(edge)
    return [
        ImportRow(
            path=importer,
            line=found[0].link.line,
            target=imported,
            names=tuple(dict.fromkeys(edge.target.name for edge in found if edge.target.number)),
        )
        for (importer, imported), found in pairs.items()
    ]


def _distinct_lines(quoter: shared.Quoter, links: list[Link], rule: Rule) -> list[SiteRow]:
    """In a folder, `import os` is worth one row however many files have it."""
    first: dict[str, SiteRow] = {}
    imports = (link for link in links if link.use == Use.IMPORT and link.rule == rule)
    for row in shared.site_rows(quoter, imports):
        first.setdefault(row.text, row)
    return list(first.values())
