"""Ranks, clusters and layers, computed together and kept until the index changes."""

import posixpath
from collections import Counter, defaultdict
from itertools import accumulate
from typing import Final

from msgspec import Struct

from lodemap.analysis.structure.centrality import member_scores, unit_scores
from lodemap.analysis.structure.communities import communities
from lodemap.analysis.structure.graph import Graph
from lodemap.analysis.structure.layers import Dependency, Folder, layers
from lodemap.index.derived import derived
from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.model.facts import FUNCTION_KINDS

_HUBS: Final = 8
_HUBS_PER_TYPE: Final = 2
_NAMES: Final = 3
_MINOR: Final = 0.1
"""With less than this part of the first name's score, a name would only distract."""


class Landmark(Struct, frozen=True, array_like=True, gc=False):
    key: int
    file: int
    """A position in `Shape.files`."""
    unit: int
    """The key of the type that it is a member of, or its own."""
    outside_users: int
    """How many files of tests and examples use it."""


class Cluster(Struct, frozen=True):
    name: str
    files: list[int]
    """Positions in `Shape.files`."""
    inner_links: int
    uses: dict[int, int]
    """How many links lead to each other cluster, by its position."""


class Shape(Struct, frozen=True):
    """Covers source code only. Each list has the most central first."""

    files: list[str]
    contents: list[str]
    """For each file, the names of its main types and functions."""
    landmarks: list[Landmark]
    hubs: list[tuple[int, int]]
    """The key of a function, and the number of files that call it."""
    clusters: list[Cluster]
    folders: list[Folder]
    dependencies: list[Dependency]


def shape_of(index: Index) -> Shape:
    return derived(index, _compute, Shape)


def symbols_of(index: Index, landmarks: list[Landmark]) -> list[Symbol]:
    found = index.symbols_by_key(landmark.key for landmark in landmarks)
    return [found[landmark.key] for landmark in landmarks]


def _compute(index: Index) -> Shape:
    graph = Graph(index)
    units = unit_scores(graph)
    scores = units | member_scores(graph, units)
    ranked = sorted((graph.symbols[key] for key in scores), key=lambda one: (-scores[one.key], one.id))
    # Squares, so that one central class counts for more than a heap of constants.
    weights = dict.fromkeys((file.path for file in graph.files), 0.0)
    for symbol in ranked:
        weights[symbol.path] += scores[symbol.key] ** 2
    files = sorted(weights, key=lambda path: (-weights[path], path))
    positions = {path: position for position, path in enumerate(files)}
    landmarks = [
        Landmark(one.key, positions[one.path], graph.unit_of[one.key], len(graph.outside_users[one.key]))
        for one in ranked
    ]
    by_file = defaultdict(list)
    for symbol in ranked:
        by_file[symbol.path].append(symbol)
    contents = [_contents(graph, by_file[path], scores) for path in files]
    clusters = _clusters(graph, positions, ranked, scores)
    return Shape(files, contents, landmarks, _hubs(graph, ranked), clusters, *layers(graph))


def _hubs(graph: Graph, ranked: list[Symbol]) -> list[tuple[int, int]]:
    called = [one.key for one in ranked if one.kind in FUNCTION_KINDS and len(graph.callers[one.key]) > 1]
    hubs = []
    taken: Counter[int] = Counter()
    for key in sorted(called, key=lambda key: -len(graph.callers[key])):
        taken[graph.unit_of[key]] += 1
        if taken[graph.unit_of[key]] <= _HUBS_PER_TYPE:
            hubs.append((key, len(graph.callers[key])))
    return hubs[:_HUBS]


def _clusters(
    graph: Graph, positions: dict[str, int], ranked: list[Symbol], scores: dict[int, float]
) -> list[Cluster]:
    groups = communities(list(positions), graph.file_uses)
    groups.sort(key=lambda paths: min(positions[path] for path in paths))
    home = {path: number for number, paths in enumerate(groups) for path in paths}
    symbols = defaultdict(list)
    for symbol in ranked:
        symbols[home[symbol.path]].append(symbol)
    links: list[Counter[int]] = [Counter() for _ in groups]
    for (user, used), count in sorted(graph.file_uses.items()):
        links[home[user]][home[used]] += count
    return [
        Cluster(
            _name(graph, paths, symbols[number], scores),
            sorted(positions[path] for path in paths),
            links[number].pop(number, 0),
            dict(links[number]),
        )
        for number, paths in enumerate(groups)
    ]


def _name(graph: Graph, paths: list[str], ranked: list[Symbol], scores: dict[int, float]) -> str:
    """Name a group after the deepest folder that has most of its score, and its landmarks there."""
    folders: dict[str, float] = defaultdict(float)
    for symbol in ranked:
        for folder in accumulate(symbol.path.split("/")[:-1], posixpath.join):
            folders[folder] += scores[symbol.key]
    half = sum(scores[symbol.key] for symbol in ranked) / 2
    place = max((name for name, score in folders.items() if score > half), key=len, default="")
    local = [symbol for symbol in ranked if not place or symbol.path.startswith(f"{place}/")]
    contents = _contents(graph, local, scores) or ", ".join(paths[:_NAMES])
    return f"{place}: {contents}" if place else contents


def _contents(graph: Graph, ranked: list[Symbol], scores: dict[int, float]) -> str:
    """Name the best few. A method stands for its type, which another file may declare."""
    major = (one for one in ranked if scores[one.key] >= scores[ranked[0].key] * _MINOR)
    names = dict.fromkeys(graph.symbols[graph.unit_of[one.key]].name for one in major)
    return ", ".join(list(names)[:_NAMES])
