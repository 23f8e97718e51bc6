"""The evidence for a claim about the code, and the doubts that stand in the way of refuting it."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from lodemap.analysis import targets
from lodemap.analysis.chains import Calls, Chain, Hop, search
from lodemap.analysis.doubts import MAX_LEADS, Doubt, Doubts, doubt_at, leads_to, unindexed, unreadable
from lodemap.analysis.inheritance import Inheritance
from lodemap.analysis.search.text import occurrences
from lodemap.analysis.surroundings import resolved
from lodemap.analysis.usage import Edge, with_nested
from lodemap.index.records import File, Symbol
from lodemap.index.schema import USES
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.languages import language_name
from lodemap.model.facts import CLASS_KINDS, Kind, Use
from lodemap.model.links import Rule

MAX_STEPS: Final = 50
_LOADERS: Final = frozenset(
    {
        "import_module",
        "__import__",
        "spec_from_file_location",
        "require",
        "require_relative",
        "load",
        "forName",
    }
)
_COMPUTED_IMPORT: Final = re.compile(
    r"""\b(?:import|require)\s*\((?!\s*["'][^"']*["']\s*\))|\b(?:include|require)(?:_once)?\b[^;]*\$"""
)


class Finding(Struct, frozen=True):
    """With neither evidence nor a doubt, the claim is false."""

    evidence: Sequence[Hop] = ()
    doubts: Sequence[Doubt] = ()


def calls(index: Index, callers: list[Symbol], callees: list[Symbol]) -> Finding:
    """A call of a class is one of its constructors. A file stands for all that it defines."""
    goals = _with_constructors(index, callees if callees[0].number else with_nested(index, callees))
    steps = Calls(index, goals).starting_at(callers)
    hops = [hop for hop in steps.possible(callers) if hop.end in goals and _is_call(hop)]
    if hops:
        return Finding([hop for hop in hops if not hop.is_possible] or hops)
    doubts = Doubts(index, steps.code, goals)
    return Finding(doubts=[*doubts.of_direct_use([Use.CALL])] or [*doubts.of_mentions(callees[0])])


def reaches(index: Index, sources: list[Symbol], ends: list[Symbol], *, every_use: bool = False) -> Finding:
    goals = with_nested(index, ends)
    wanted = set(goals)
    steps = Calls(index, wanted, every_use=every_use).starting_at(sources)
    for step in steps.firm, steps.possible:
        found = search(step, sources, wanted, MAX_STEPS, 1)
        if found.chains:
            return Finding(found.chains[0])
    if found.stopped_at:
        return Finding(doubts=[Doubt(f"the search stopped at {found.stopped_at}")])
    uses = USES if every_use else [Use.CALL]
    leads = leads_to(index, goals, uses)
    if leads is None:
        return Finding(doubts=[Doubt(f"more than {MAX_LEADS} symbols, or a hub, may lead to {ends[0].id}")])
    doubts = Doubts(index, steps.code, leads)
    blind = [*doubts.of_direct_use(uses)] or [*doubts.of_calls_back()] or [*doubts.of_mentions(ends[0])]
    joins = (one for one in leads if one in steps.code and one not in wanted)
    return Finding(
        doubts=blind
        or [Doubt(f"{one.local_id} is reached, and may lead on", one.path, one.line) for one in joins]
        or [*unindexed(index, sources[0].language)]
    )


def imports(index: Index, importers: list[File], imported: list[Symbol]) -> Finding:
    """A file counts as imported with any of its names, through any re-export."""
    goals = {
        symbol.key for symbol in with_nested(index, imported) if imported[0].number == 0 or symbol in imported
    }
    links = index.links_in(importers)
    edges = [edge for edge in resolved(index, links) if edge.target.key in goals]
    if named := [edge for edge in edges if edge.link.use == Use.IMPORT]:
        return Finding(_hops([edge for edge in named if not edge.is_possible] or named))
    doubts = [
        doubt_at(edge.link, f"uses {edge.target.id} with no import that names it")
        for edge in edges
        if edge.link.owner.file != edge.target.file
    ]
    homes = {symbol.file for symbol in imported}
    words = {word for symbol in imported for word in _import_words(symbol)}
    for edge in resolved(index, [link for link in links if link.use == Use.IMPORT]):
        is_whole = edge.target.kind == Kind.MODULE
        if is_whole and edge.target.file in homes:
            line = index.lines(edge.link.owner.path)[edge.link.line - 1]
            if "*" in line or not any(one.line == edge.link.line and one != edge.link for one in links):
                doubts.append(doubt_at(edge.link, "imports its whole file"))
    return Finding(doubts=doubts + [*import_doubts(index, importers, words)])


def import_doubts(index: Index, importers: list[File], packages: set[str]) -> Iterator[Doubt]:
    """Find what may import more than its links say. A whole package may be imported by one of these names."""
    for file in importers:
        links = index.links_in([file], [Use.IMPORT])
        known = {(link.line, link.column) for link in links if link.rule != Rule.UNKNOWN}
        to_files = {(edge.link.line, edge.link.column) for edge in resolved(index, links)}
        for reference in index.references(file):
            place, last_word = (reference.line, reference.column), re.findall(r"\w+", reference.name)[-1:]
            if (
                reference.use == Use.CALL
                and reference.name in _LOADERS
                and not any(link.line == reference.line for link in links)
            ):
                yield Doubt(f"`{reference.name}` may load any file", file.path, reference.line)
            elif (
                reference.use == Use.IMPORT
                and place not in known
                and any(link.line == reference.line for link in links)
            ):
                yield Doubt(f"the import `{reference.name}` has no known target", file.path, reference.line)
            elif (
                reference.use == Use.IMPORT
                and packages.intersection(last_word)
                and (place not in to_files or file.language == "go")
            ):
                yield Doubt(f"`{reference.name}` may be the package that it is in", file.path, reference.line)
        for number, line in enumerate(index.lines(file.path), 1):
            if _COMPUTED_IMPORT.search(line) and file.language not in ("python", "go"):
                yield Doubt("the name of this import is computed", file.path, number)
    yield from unreadable(
        index, index.symbols(f"s.file {IN_LIST} AND s.number = 0", listed(one.id for one in importers))
    )


def extends(index: Index, subtypes: list[Symbol], bases: list[Symbol]) -> Finding:
    inheritance = Inheritance(index)
    above = {up.symbol: up for up in inheritance.ancestors(subtypes)}
    if reached := next((above[base] for base in bases if base in above), None):
        edges = [Edge(reached.link, reached.symbol)]
        while (nearer := above.get(edges[0].link.owner)) and nearer.depth < above[edges[0].target].depth:
            edges.insert(0, Edge(nearer.link, nearer.symbol))
        return Finding(_hops(edges))
    return Finding(
        doubts=[*_base_doubts(index, inheritance, [*subtypes, *above]), *_blanket_doubts(index, bases)]
    )


def outside_bases(index: Index, types: list[Symbol]) -> list[tuple[str, int, str]]:
    """List the path, line and name of each base from outside the repository, however far above the types."""
    family = [*types, *(up.symbol for up in Inheritance(index).ancestors(types))]
    return [
        (one.path, reference.line, reference.name)
        for one in family
        for reference in index.references_outside([one], Use.EXTEND)
    ]


def existence_doubts(index: Index, target: str) -> Iterator[Doubt]:
    """Find where something that the index does not define could still come from."""
    if re.search(r"/|\.\w+$", target) and "::" not in target:
        path = index.repository.relative(target)
        if os.path.lexists(index.repository.root / path):
            yield Doubt("is there, but is ignored or not indexed", path)
        if "/" in path or language_name(path):
            return
    *qualifier, name = re.findall(r"\w+", target) or [""]
    holder = target[: target.rfind(name)].rstrip(".:#>-$\\") if qualifier else ""
    holders = targets.matches(index, holder) if holder else []
    types = [one for one in holders if one.kind in CLASS_KINDS]
    inheritance = Inheritance(index)
    family = [*holders, *(up.symbol for up in inheritance.ancestors(types))]
    for path, line, base in outside_bases(index, types):
        yield Doubt(f"the outside base `{base}` may have it", path, line)
    yield from _base_doubts(index, inheritance, [one for one in family if one.kind in CLASS_KINDS])
    for one in (member for each in family for member in index.members(each)):
        if one.name in (
            "__getattr__",
            "__getattribute__",
            "__get",
            "__call",
            "__callStatic",
            "method_missing",
        ):
            yield Doubt(f"`{one.name}` answers for any name", one.path, one.line)
    for path, line, _ in occurrences(index, name):
        is_near = not holders or any(
            one.path == path and one.first_line <= line <= one.last_line for one in family
        )
        if is_near and language_name(path):
            yield Doubt(
                f"has the word `{name}`, which may be a local, made at run time or from outside", path, line
            )
    yield from unindexed(index, holders[0].language if holders else "")


def _base_doubts(index: Index, inheritance: Inheritance, types: list[Symbol]) -> Iterator[Doubt]:
    blocks = [block for some in inheritance.extensions.blocks(types).values() for block in some]
    links = index.links_from_all(blocks, [Use.EXTEND, Use.CALL])
    found = index.symbols_by_key(link.target for link in links)
    bases = {
        (link.owner, link.line)
        for link in links
        if link.use == Use.EXTEND and link.target in found and found[link.target].kind in CLASS_KINDS
    }
    for link in links:
        if link.use == Use.EXTEND and link.rule == Rule.UNKNOWN:
            yield doubt_at(link, f"the base `{link.name}` has no known target")
        elif link.use == Use.EXTEND and (link.owner, link.line) not in bases:
            yield doubt_at(link, f"the base `{link.name}` is computed")
        elif (
            link.use == Use.CALL and f"{link.name}(" in link.owner.signature and link.name != link.owner.name
        ):
            yield doubt_at(link, f"`{link.name}` may compute a base")
    yield from unreadable(index, blocks)


def _blanket_doubts(index: Index, bases: list[Symbol]) -> Iterator[Doubt]:
    """`impl<T> Show for T` extends a type that is declared nowhere."""
    for link in index.links_to(bases, [Use.EXTEND]):
        kinds = {one.kind for one in index.types_opening([link.owner.opens])}
        if link.owner.kind not in CLASS_KINDS and kinds.isdisjoint(CLASS_KINDS):
            yield doubt_at(link, "gives this base to a type that is not known")


def _import_words(symbol: Symbol) -> list[str]:
    return [posixpath.basename(posixpath.dirname(symbol.path))]


def _with_constructors(index: Index, symbols: list[Symbol]) -> list[Symbol]:
    types = (symbol for symbol in symbols if symbol.kind in CLASS_KINDS)
    return [*symbols, *Inheritance(index).own_constructors(types)]


def _is_call(hop: Hop) -> bool:
    return hop.edge.link.use == Use.CALL or hop.is_passed or hop.end.kind == Kind.PROPERTY


def _hops(edges: list[Edge]) -> Chain:
    return tuple(Hop(edge.link.owner, edge.target, edge) for edge in edges)
