"""What runs from an entry point, as a tree that has each function once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from lodemap.analysis.structure.entries import Entry, entries_of
from lodemap.analysis.structure.graph import span
from lodemap.analysis.structure.shape import shape_of, symbols_of
from lodemap.analysis.usage import Edge, Usage, with_nested
from lodemap.index.derived import derived
from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.model.facts import CLASS_KINDS, FUNCTION_KINDS, Kind
from lodemap.model.files import Role
from lodemap.model.links import Rule

MOST_STEPS: Final = 100
MOST_FLOWS: Final = 15
MOST_OVERRIDES: Final = 3
DEPTH: Final = 6
_CANDIDATES: Final = 40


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
    spine: list[str]
    """The chain of calls that leads to most of the rest."""


def trace(index: Index, starts: Sequence[Symbol], depth: int, usage: Usage | None = None) -> Trace:
    """Go a level at a time, so that each function is found at its least depth."""
    usage, found = usage or Usage(index), Trace()
    seen = {symbol.key for symbol in starts}
    level, room = list(starts), MOST_STEPS
    for distance in range(1, depth + 2):
        step_of = {body.key: symbol.key for symbol in level for body in _bodies(index, usage, symbol, seen)}
        calls, unknown = _calls(usage, list(index.symbols_by_key(step_of).values()))
        fresh = {
            edge.target.key: edge for edge in reversed(calls) if edge.target.key not in seen | step_of.keys()
        }
        if distance > depth:
            found.is_deeper = bool(fresh)
            break
        found.unknown += unknown
        # A level leaves room for those below it, and keeps its longest functions.
        share = room if distance in (1, depth) else max(room // 2, min(room, 5))
        ranked = sorted(fresh.values(), key=lambda e: (e.is_possible, -span(e.target), e.target.id))
        kept = sorted(
            ranked[:share], key=lambda e: (e.link.owner.path, e.link.line, e.link.column, e.target.id)
        )
        found.unfollowed += [edge.target for edge in ranked[share:]]
        for edge in kept:
            found.steps.setdefault(step_of[edge.link.owner.key], []).append(
                Edge(edge.link, edge.target, distance)
            )
        seen.update(fresh, step_of)
        room -= len(kept)
        if not (level := [edge.target for edge in kept if not edge.is_possible]):
            break
    return found


def _bodies(index: Index, usage: Usage, symbol: Symbol, seen: set[int]) -> list[Symbol]:
    """List the code that a call runs. Of a file, that is its top level alone."""
    if symbol.kind in CLASS_KINDS:
        return with_nested(
            index, [one for one in usage.inheritance.constructors(symbol) if one.key not in seen]
        )
    return with_nested(index, [symbol]) if symbol.kind in FUNCTION_KINDS else [symbol]


def _calls(usage: Usage, bodies: list[Symbol]) -> tuple[list[Edge], int]:
    """List the calls, sure ones first, and count those that lead nowhere."""
    edges, unknown = usage.calls_in(bodies)
    edges = [
        edge
        for edge in edges
        if edge.link.rule != Rule.NAME
        and not (edge.is_possible and edge.target.role == Role.TEST != edge.link.owner.role)
    ]
    choices = Counter(edge.site for edge in edges if edge.is_possible)
    vague = {site for site, count in choices.items() if count > MOST_OVERRIDES}
    kept = [edge for edge in edges if not (edge.is_possible and edge.site in vague)]
    return sorted(kept, key=lambda edge: edge.is_possible), len(unknown) + len(vague)


def summaries_of(index: Index) -> list[Summary]:
    return derived(index, _summaries, list[Summary])


def _summaries(index: Index) -> list[Summary]:
    """Trace the programs, and then those functions of the library's API that reach furthest."""
    entries, shape, usage = entries_of(index), shape_of(index), Usage(index)
    homes = {shape.files[file]: at for at, cluster in enumerate(shape.clusters) for file in cluster.files}

    def summary(entry: Entry) -> Summary:
        found = trace(index, list(index.symbols_by_key([entry.key]).values()), DEPTH, usage)
        reached = [edge.target for edge in found.walk(entry.key) if not edge.is_possible]
        paths = {symbol.path for symbol in reached}
        clusters = {homes[path] for path in paths if path in homes}
        is_cut = found.is_deeper or bool(found.unfollowed)
        return Summary(entry, len(reached), len(paths), len(clusters), is_cut, _spine(found, entry.key))

    programs = [summary(entry) for entry in entries.programs[:MOST_FLOWS]]
    if len(programs) == MOST_FLOWS:
        return programs
    evidence = {entry.key: entry.evidence for entry in entries.api}
    offered = defaultdict(list)
    for landmark in shape.landmarks:
        if landmark.unit in evidence:
            offered[landmark.unit].append(landmark)
    # Each type's first method comes before any type's second.
    turns = sorted(
        (at, -one.outside_users, one.key, one) for each in offered.values() for at, one in enumerate(each)
    )
    landmarks = [turn[-1] for turn in turns[: _CANDIDATES * 4]]
    candidates = [
        Entry(symbol.key, evidence[landmark.unit])
        for landmark, symbol in zip(landmarks, symbols_of(index, landmarks), strict=True)
        if symbol.kind in (Kind.FUNCTION, Kind.METHOD) and not symbol.private
    ]
    traced = sorted(map(summary, candidates[:_CANDIDATES]), key=lambda one: -one.functions)
    return (programs + [one for one in traced if one.functions])[:MOST_FLOWS]


def _spine(found: Trace, key: int) -> list[str]:
    if not (sure := [edge.target for edge in found.steps.get(key, ()) if not edge.is_possible]):
        return []
    heaviest = max(sure, key=lambda symbol: (len(list(found.walk(symbol.key))), span(symbol)))
    return [heaviest.local_id, *_spine(found, heaviest.key)]
