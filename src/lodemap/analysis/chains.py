"""Chains of calls, or of uses between files, from some code to other code."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, islice
from typing import Final

from msgspec import Struct, json

from lodemap.analysis.reach import bodies_run_by
from lodemap.analysis.surroundings import FIRM, resolved
from lodemap.analysis.usage import Edge, Usage, best_first, with_nested
from lodemap.index.records import Symbol
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import FUNCTION_KINDS, Kind, Use
from lodemap.model.files import Role
from lodemap.model.links import Rule, Tier

MAX_VISITS: Final = 1000
"""How many functions or files one search looks into."""
_DETOUR: Final = 2
"""How many steps longer than the shortest a chain may be."""
_MAX_PARTIAL_CHAINS: Final = 20_000


class Hop(Struct, frozen=True, gc=False):
    """One step. Its line may be in something nested in `start`, and may name the class that `end` builds."""

    start: Symbol
    end: Symbol
    edge: Edge
    is_passed: bool = False
    """The line hands on a function, which whoever gets it may call."""

    @property
    def tier(self) -> Tier:
        return Tier.POSSIBLE if self.is_passed else self.edge.link.rule.tier

    @property
    def is_possible(self) -> bool:
        return self.is_passed or self.edge.is_possible


Chain = tuple[Hop, ...]
Step = Callable[[Sequence[Symbol]], list[Hop]]


class Search(Struct, frozen=True):
    chains: list[Chain]
    """Shortest first."""
    distances: dict[Symbol, int]
    """All that was reached."""
    stopped_at: str = ""
    """The limit that ended the search while there was more to look into."""


class Calls:
    """The steps that lead on from symbols. It remembers them, so a second search costs less."""

    def __init__(self, index: Index, goals: Collection[Symbol] = (), *, every_use: bool = False) -> None:
        """Follow calls and the uses of properties, and as a last step any use of a goal.

        Args:
            every_use: Follow types, bases and values too.
        """
        self._index = index
        self._usage = Usage(index)
        self._goals = goals
        self._every_use = every_use
        self._stored_hops: dict[Symbol, list[Hop]] = {}
        self._found_hops: dict[Symbol, list[Hop]] = {}
        self._nested: dict[Symbol, list[Symbol]] = {}
        self._bodies: dict[Symbol, list[Symbol]] = {}
        self._wholes: set[Symbol] = set()

    @property
    def code(self) -> dict[Symbol, None]:
        """The symbols whose own lines were read so far, nearest first."""
        return dict.fromkeys(inner for inside in self._nested.values() for inner in inside)

    def starting_at(self, symbols: Iterable[Symbol]) -> "Calls":
        """Let these types and files stand for all inside them. Those that are met on the way do not."""
        self._wholes.update(symbols)
        return self

    def proven(self, level: Sequence[Symbol]) -> list[Hop]:
        return [hop for hop in self._stored(level) if hop.tier == Tier.PROVEN]

    def firm(self, level: Sequence[Symbol]) -> list[Hop]:
        return [hop for hop in self._stored(level) if not hop.is_possible]

    def possible(self, level: Sequence[Symbol]) -> list[Hop]:
        return self._stored(level) + self._loaded(self._found_hops, self._found_edges, level)

    def _stored(self, level: Sequence[Symbol]) -> list[Hop]:
        return self._loaded(self._stored_hops, self._stored_edges, level)

    def _loaded(
        self,
        known: dict[Symbol, list[Hop]],
        load: Callable[[list[Symbol]], Iterable[Edge]],
        level: Sequence[Symbol],
    ) -> list[Hop]:
        starts = defaultdict(list)
        for symbol in (symbol for symbol in level if symbol not in known):
            known[symbol] = []
            for inner in self._inside(symbol):
                starts[inner].append(symbol)
        for edge in best_first(load(list(starts))) if starts else ():
            is_passed = (
                edge.link.use == Use.READ and edge.target.kind in FUNCTION_KINDS and not self._every_use
            )
            for end in self._ends(edge):
                for start in starts[edge.link.owner]:
                    known[start].append(Hop(start, end, edge, is_passed))
        return [hop for symbol in level for hop in known[symbol]]

    def _inside(self, symbol: Symbol) -> list[Symbol]:
        if symbol not in self._nested:
            is_whole = symbol.kind in FUNCTION_KINDS or symbol in self._wholes
            self._nested[symbol] = with_nested(self._index, [symbol]) if is_whole else [symbol]
        return self._nested[symbol]

    def _stored_edges(self, symbols: list[Symbol]) -> Iterator[Edge]:
        uses = [Use.CALL, Use.READ, Use.WRITE, *([Use.TYPE, Use.EXTEND] if self._every_use else [])]
        for edge in resolved(self._index, self._index.links_from_all(symbols, uses)):
            use, kind = edge.link.use, edge.target.kind
            runs = use == Use.CALL or kind == Kind.PROPERTY or (kind in FUNCTION_KINDS and use == Use.READ)
            if (
                self._every_use
                or runs
                or (kind in (Kind.FIELD, Kind.VARIABLE) and edge.target in self._goals)
            ):
                yield edge

    def _found_edges(self, symbols: list[Symbol]) -> Iterator[Edge]:
        """Overrides and namesakes cost more than all else. Product code is not led into a test's doubles."""
        for edge in self._usage.calls_in(symbols)[0]:
            is_double = (
                edge.target.role == Role.TEST != edge.link.owner.role and edge.target not in self._goals
            )
            if edge.link.rule >= Rule.OVERRIDE and not is_double:
                yield edge

    def _ends(self, edge: Edge) -> list[Symbol]:
        target = edge.target
        if target in self._goals or edge.link.use != Use.CALL:
            return [target] if target.number else []
        if target not in self._bodies:
            self._bodies[target] = bodies_run_by(self._usage, target) or [target]
        return self._bodies[target]


def file_hops(
    index: Index, files: Sequence[Symbol], *, backwards: bool = False, proven_only: bool = False
) -> list[Hop]:
    """List the first line by which each file uses each other, or with `backwards` is used by each other."""
    tables = "symbols s CROSS JOIN links l" if backwards else "links l CROSS JOIN symbols s"
    evidence = f"l.rule <= {int(Rule.NARROWED)}" if proven_only else FIRM
    side = "s" if backwards else "l"
    pairs = index.rows(
        f"SELECT l.file, min(l.number) FROM {tables} ON s.key = l.target"
        f" WHERE {side}.file {IN_LIST} AND s.file != l.file AND {evidence} GROUP BY l.file, s.file",
        listed(file.file for file in files),
    )
    at_pairs = "(l.file, l.number) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))"
    edges = resolved(index, index.links(at_pairs, json.encode(pairs).decode()))
    ids = {file for edge in edges for file in (edge.link.owner.file, edge.target.file)}
    whole = {one.file: one for one in index.symbols(f"s.file {IN_LIST} AND s.number = 0", listed(ids))}
    return [Hop(whole[edge.link.owner.file], whole[edge.target.file], edge) for edge in best_first(edges)]


def search(step: Step, sources: Sequence[Symbol], goals: Collection[Symbol], depth: int, most: int) -> Search:
    """Find up to `most` chains, none of which passes a symbol twice. A source may be a goal, by recursion."""
    distances = dict.fromkeys(sources, 0)
    hops: dict[Symbol, dict[Symbol, Hop]] = defaultdict(dict)
    level, visits, arrivals, longest = list(sources), 0, 0, depth
    for distance in range(1, depth + 1):
        visits += len(level)
        found = step(level)
        for hop in found:
            known = hops[hop.start].setdefault(hop.end, hop)
            if known.is_possible and not hop.is_possible:
                hops[hop.start][hop.end] = hop
        if arrived := len({(hop.start, hop.end) for hop in found if hop.end in goals}):
            arrivals += arrived
            longest = min(longest, distance + _DETOUR)
        fresh = [end for end in dict.fromkeys(hop.end for hop in found) if end not in distances]
        distances.update(dict.fromkeys(fresh, distance))
        level = [end for end in fresh if end not in goals]
        if not level or arrivals >= most or distance >= longest or visits + len(level) > MAX_VISITS:
            break
    chains = list(islice(_chains(hops, sources, goals, longest), most))
    if not level or len(chains) == most or (chains and distance >= longest):
        return Search(chains, distances)
    cap = f", before it would pass {MAX_VISITS:,} symbols" if distance < depth else ""
    return Search(chains, distances, f"depth {distance}{cap}")


def weakest_tier(chain: Chain) -> Tier:
    return max((hop.tier for hop in chain), key=list(Tier).index)


def _chains(
    hops: dict[Symbol, dict[Symbol, Hop]], sources: Sequence[Symbol], goals: Collection[Symbol], longest: int
) -> Iterator[Chain]:
    """Always extend the chain that can end soonest, and of those the one with the fewest doubtful steps."""
    remaining = _distances_to(hops, goals)
    order = count()
    queue: list[tuple[int, int, int, int, Chain]] = []

    def extend(chain: Chain, symbol: Symbol) -> None:
        for end, hop in hops.get(symbol, {}).items():
            longer = (*chain, hop)
            is_new = end in goals or (end not in sources and all(end != one.end for one in chain))
            if is_new and end in remaining and (length := len(longer) + remaining[end]) <= longest:
                doubts = sum(one.is_possible for one in longer)
                heappush(queue, (length, doubts, -len(longer), next(order), longer))

    for source in sources:
        extend((), source)
    for _ in range(_MAX_PARTIAL_CHAINS):
        if not queue:
            return
        chain = heappop(queue)[-1]
        if chain[-1].end in goals:
            yield chain
        else:
            extend(chain, chain[-1].end)


def _distances_to(hops: dict[Symbol, dict[Symbol, Hop]], goals: Collection[Symbol]) -> dict[Symbol, int]:
    starts = defaultdict(list)
    for start, ends in hops.items():
        for end in ends:
            starts[end].append(start)
    queue = [symbol for symbol in starts if symbol in goals]
    distances = dict.fromkeys(queue, 0)
    for symbol in queue:
        for start in starts.get(symbol, ()):
            if start not in distances:
                distances[start] = distances[symbol] + 1
                queue.append(start)
    return distances
