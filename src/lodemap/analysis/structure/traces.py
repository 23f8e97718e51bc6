"""What runs from an entry point, as a tree that has each function once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from lodemap.analysis.structure.entries import Entry, entries_of
from lodemap.analysis.structure.graph import span
from lodemap.analysis.structure.shape import Shape, shape_of, symbols_of
from lodemap.analysis.usage import Edge, Usage, with_nested
from lodemap.index.derived import derived
from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.model.facts import CLASS_KINDS, FUNCTION_KINDS, RUNNABLE_KINDS, Kind
from lodemap.model.files import Role
from lodemap.model.links import Rule

MOST_STEPS: Final = 100
MOST_FLOWS: Final = 15
MOST_OVERRIDES: Final = 3
DEPTH: Final = 6
_LEAST_SHARE: Final = 5
_CANDIDATES: Final = 60


class Trace(Struct):
    steps: dict[int, list[Edge]] = {}
    """The first calls of further functions, by the key of the start or the step that makes them."""
    unfollowed: list[Symbol] = []
    """Called, but past the most steps."""
    is_deeper: bool = False
    unknown: int = 0
    """How many calls on the way have no known target, or too many."""

    def walk(self, key: int) -> Iterator[Edge]:
        """Yield each step, followed by those below it."""
        for edge in self.steps.get(key, ()):
            yield edge
            yield from self.walk(edge.target.key)


class Summary(Struct, frozen=True):
    entry: Entry
    functions: int
    files: int
    clusters: int
    is_cut: bool
    spine: list[int]
    """The keys along the chain of calls that leads to most of the rest."""


def trace(index: Index, starts: Sequence[Symbol], depth: int, usage: Usage | None = None) -> Trace:
    """Go a level at a time, so that each function is found at its least depth."""
    usage, found = usage or Usage(index), Trace()
    seen = {symbol.key for symbol in starts}
    level, room = list(starts), MOST_STEPS
    for distance in range(1, depth + 2):
        step_of = {body: symbol.key for symbol in level for body in _bodies(index, usage, symbol, seen)}
        seen.update(body.key for body in step_of)
        calls, unknown = _calls(usage, step_of)
        fresh = _first_calls(calls, seen)
        if distance > depth:
            found.is_deeper = bool(fresh)
            break
        found.unknown += unknown
        # A level leaves room for those below it, and keeps its longest functions.
        share = room if distance in (1, depth) else max(room // 2, min(room, _LEAST_SHARE))
        dropped = sorted(fresh, key=lambda edge: (edge.is_possible, -span(edge.target)))[share:]
        found.unfollowed += [edge.target for edge in dropped]
        left = set(dropped)
        kept = [edge for edge in fresh if edge not in left]
        for edge in kept:
            found.steps.setdefault(step_of[edge.link.owner], []).append(replace(edge, depth=distance))
        seen.update(edge.target.key for edge in fresh)
        room -= len(kept)
        if not (level := [edge.target for edge in kept if not edge.is_possible]):
            break
    return found


def _first_calls(calls: list[Edge], seen: set[int]) -> list[Edge]:
    """Keep one call of each new target: the first sure one, or else the first."""
    first = {edge.target.key: edge for edge in sorted(calls, key=lambda edge: edge.is_possible)[::-1]}
    return [edge for edge in calls if edge.target.key not in seen and first[edge.target.key] is edge]


def _bodies(index: Index, usage: Usage, symbol: Symbol, seen: set[int]) -> list[Symbol]:
    """List the code that a call runs. Of a file, that is its top level alone."""
    if symbol.kind in CLASS_KINDS:
        return with_nested(
            index, [one for one in usage.inheritance.constructors(symbol) if one.key not in seen]
        )
    return with_nested(index, [symbol]) if symbol.kind in FUNCTION_KINDS else [symbol]


def _calls(usage: Usage, step_of: dict[Symbol, int]) -> tuple[list[Edge], int]:
    """List the calls in the order of their steps and lines, and count those that lead nowhere."""
    edges, unknown = usage.calls_in(list(step_of))
    # A call of a variable that holds a class leads to both, and only the class runs.
    runnable = {edge.site for edge in edges if edge.target.kind in RUNNABLE_KINDS}
    edges = [
        edge
        for edge in edges
        if edge.link.rule != Rule.NAME
        and (edge.target.kind in RUNNABLE_KINDS or edge.site not in runnable)
        and not (edge.is_possible and edge.target.role == Role.TEST != edge.link.owner.role)
    ]
    choices = Counter(edge.site for edge in edges if edge.is_possible)
    vague = {site for site, count in choices.items() if count > MOST_OVERRIDES}
    order = {key: place for place, key in enumerate(dict.fromkeys(step_of.values()))}

    def place(edge: Edge) -> tuple[int, int, int, bool, str]:
        link = edge.link
        return order[step_of[link.owner]], link.line, link.column, edge.is_possible, edge.target.id

    kept = (edge for edge in edges if not (edge.is_possible and edge.site in vague))
    return sorted(kept, key=place), len(unknown) + len(vague)


def summaries_of(index: Index) -> list[Summary]:
    return derived(index, _summaries, list[Summary])


def _summaries(index: Index) -> list[Summary]:
    """Trace the programs, and then those handlers and functions of the API that reach furthest."""
    entries, shape, usage = entries_of(index), shape_of(index), Usage(index)
    homes = {shape.files[file]: at for at, cluster in enumerate(shape.clusters) for file in cluster.files}

    def summary(entry: Entry) -> Summary:
        found = trace(index, list(index.symbols_by_key([entry.key]).values()), DEPTH, usage)
        reached = [edge.target for edge in found.walk(entry.key) if not edge.is_possible]
        paths = {symbol.path for symbol in reached}
        clusters = {homes[path] for path in paths if path in homes}
        is_cut = found.is_deeper or bool(found.unfollowed)
        return Summary(entry, len(reached), len(paths), len(clusters), is_cut, _spine(found, entry.key))

    chosen = [summary(entry) for entry in entries.programs[:MOST_FLOWS]]
    offered = _offered(index, shape, entries.api) if len(chosen) < MOST_FLOWS else []
    offered += entries.handlers[: 5 * (MOST_FLOWS - len(chosen))]
    for one in sorted(map(summary, offered), key=lambda one: -one.functions):
        # What lies on the way of a longer flow is already told.
        if one.functions and not any(one.entry.key in longer.spine for longer in chosen):
            chosen.append(one)
    return chosen[:MOST_FLOWS]


def _offered(index: Index, shape: Shape, api: list[Entry]) -> list[Entry]:
    """List the API's most central public functions and methods."""
    evidence = {entry.key: entry.evidence for entry in api}
    landmarks = [one for one in shape.landmarks if one.unit in evidence][: _CANDIDATES * 4]
    return [
        Entry(symbol.key, evidence[landmark.unit])
        for landmark, symbol in zip(landmarks, symbols_of(index, landmarks), strict=True)
        if symbol.kind in (Kind.FUNCTION, Kind.METHOD) and not symbol.private
    ][:_CANDIDATES]


def _spine(found: Trace, key: int) -> list[int]:
    if not (sure := [edge.target for edge in found.steps.get(key, ()) if not edge.is_possible]):
        return []
    heaviest = max(sure, key=lambda symbol: (len(list(found.walk(symbol.key))), span(symbol)))
    return [heaviest.key, *_spine(found, heaviest.key)]
