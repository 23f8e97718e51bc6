"""Guarded surfaces, and the paths into them that a change opens."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from msgspec import Struct

from lodemap.analysis import targets
from lodemap.analysis.change.ends import Ends
from lodemap.analysis.usage import Edge, Usage, best_first, with_nested
from lodemap.index.records import Symbol
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import CLASS_KINDS, Use
from lodemap.model.files import Role
from lodemap.model.findings import Severity
from lodemap.model.links import Rule
from lodemap.repo.config import ConfigError, config_section

_USES: Final = (Use.CALL, Use.READ, Use.WRITE)
"""A function that is only read may be called by whoever is handed it."""


class Surface(Struct, frozen=True):
    name: str
    symbols: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    severity: Severity = Severity.WARNING


class _Settings(Struct, frozen=True):
    surfaces: tuple[Surface, ...] = ()


class Opening(Struct, frozen=True):
    surface: Surface
    steps: list[Edge]
    """The shortest path, from the code that gained it to a symbol of the surface."""
    upstream: int
    """How many more symbols reach the surface through this path, and did not before."""
    is_shortcut: bool
    """It did reach the surface before, but only through others."""

    @property
    def subject(self) -> str:
        return f"{self.steps[0].link.owner.id} -> {self.surface.name}"


def declared_surfaces(root: Path) -> tuple[Surface, ...]:
    surfaces = config_section(root, "certify", _Settings).surfaces
    for surface in surfaces:
        if not (surface.symbols or surface.paths) or not all(map(str.strip, surface.symbols + surface.paths)):
            raise ConfigError(f'the surface {surface.name!r} needs symbols = ["charge"] or paths = ["pay/"]')
        if sum(other.name == surface.name for other in surfaces) > 1:
            raise ConfigError(f"two surfaces are called {surface.name!r}")
    return surfaces


def members_of(index: Index, surface: Surface) -> tuple[list[Symbol], list[str]]:
    """List the symbols of a surface, and those of its entries that match none."""
    found = {name: with_nested(index, targets.matches(index, name)) for name in surface.symbols}
    files = index.files("language != ''") if surface.paths else []
    for pattern in surface.paths:
        matches = targets.path_filter(index, pattern)
        found[pattern] = index.symbols(
            f"s.file {IN_LIST}", listed(one.id for one in files if matches(one.path))
        )
    members = dict.fromkeys(symbol for some in found.values() for symbol in some)
    return list(members), [entry for entry, some in found.items() if not some]


def openings(ends: Ends, surface: Surface, members: list[Symbol]) -> list[Opening]:
    """List the paths to a surface's members that the head has and the base had not, shortest first."""
    if not ends.delta.changes or not (now := _ways_in(ends.after, members)):
        return []
    # The settings may follow a rename, so their names alone may find nothing at the base.
    kept = filter(None, (ends.before.symbol(ends.old_id(one.id)) for one in members))
    old_members = list(dict.fromkeys([*members_of(ends.before, surface)[0], *kept]))
    depth_before = {
        ends.new_id(one.id): edge.depth for one, edge in _ways_in(ends.before, old_members).items()
    }
    depth_before |= {ends.new_id(one.id): 0 for one in old_members}
    gained = {one for one in now if one.id not in depth_before}
    existed = {one for one in gained if ends.old_id(one.id)}
    # New code that other code uses opens nothing by itself: it may be a helper taken out of that code.
    used = {edge.target for edge in _users(Usage(ends.after), list(gained - existed)) if _is_outer(edge, now)}
    starts = existed | (gained - used)
    # Of the symbols along one path, the one that is nearest to the surface stands for the others.
    counts = Counter([one for one in _owners(start, now) if one in starts][-1] for start in starts)
    found = [Opening(surface, list(_steps(one, now)), count - 1, False) for one, count in counts.items()]
    found += [
        Opening(surface, [edge], 0, True)
        for one, edge in now.items()
        if edge.depth == 1 and depth_before.get(one.id, 0) > 1
    ]
    return sorted(found, key=lambda one: (len(one.steps), one.subject))


def _ways_in(index: Index, members: list[Symbol]) -> dict[Symbol, Edge]:
    """Map all that reaches the members to the first step of its shortest path."""
    usage, inside = Usage(index), set(members)
    ways: dict[Symbol, Edge] = {}
    level, depth = members, 0
    while level:
        edges, level, depth = _users(usage, level), [], depth + 1
        for edge in edges:
            owner = edge.link.owner
            if owner not in ways and owner not in inside:
                ways[owner] = Edge(edge.link, edge.target, depth)
                # To name a module, or a class, is not to run what its body mentions.
                level += [owner] if owner.number and owner.kind not in CLASS_KINDS else []
    return ways


def _users(usage: Usage, symbols: list[Symbol]) -> list[Edge]:
    edges = usage.linked_to(symbols, _USES) + usage.dispatched_to(symbols, _USES)
    return best_first(
        edge
        for edge in edges
        if edge.link.owner.role != Role.TEST and not edge.link.owner.is_test and edge.target.number
        if not edge.is_possible or edge.link.rule == Rule.OVERRIDE
    )


def _is_outer(edge: Edge, ways: dict[Symbol, Edge]) -> bool:
    """A use from further in is recursion, which does not make a symbol used."""
    return edge.link.owner in ways and edge.link.owner not in _owners(edge.target, ways)


def _steps(start: Symbol, ways: dict[Symbol, Edge]) -> Iterator[Edge]:
    while edge := ways.get(start):
        yield edge
        start = edge.target


def _owners(start: Symbol, ways: dict[Symbol, Edge]) -> list[Symbol]:
    return [edge.link.owner for edge in _steps(start, ways)]
