"""Ranks, clusters and layers, computed together and kept until the index changes."""

import posixpath
from collections import Counter, defaultdict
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
_NAMES: Final = 3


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
    called = [one for one in ranked if one.kind in FUNCTION_KINDS and len(graph.callers[one.key]) > 1]
    hubs = sorted(((one.key, len(graph.callers[one.key])) for one in called), key=lambda hub: -hub[1])
    clusters = _clusters(graph, positions, [one for one in ranked if one.key in units])
    return Shape(files, landmarks, hubs[:_HUBS], clusters, *layers(graph))


def _clusters(graph: Graph, positions: dict[str, int], units: list[Symbol]) -> list[Cluster]:
    groups = communities(list(positions), graph.file_uses)
    groups.sort(key=lambda paths: min(positions[path] for path in paths))
    home = {path: number for number, paths in enumerate(groups) for path in paths}
    names: dict[int, list[str]] = defaultdict(list)
    for unit in units:
        if len(known := names[home[unit.path]]) < _NAMES and unit.name not in known:
            known.append(unit.name)
    links: list[Counter[int]] = [Counter() for _ in groups]
    for (user, used), count in sorted(graph.file_uses.items()):
        links[home[user]][home[used]] += count
    return [
        Cluster(
            _name(paths, names[number]),
            sorted(positions[path] for path in paths),
            links[number].pop(number, 0),
            dict(links[number]),
        )
        for number, paths in enumerate(groups)
    ]


def _name(paths: list[str], names: list[str]) -> str:
    """Name a group after the deepest folder that has most of its files, and after its landmarks."""
    folders = Counter(path[:at] for path in paths for at in range(len(path)) if path[at] == "/")
    main = max((name for name, count in folders.items() if count * 2 > len(paths)), key=len, default="")
    place = paths[0] if len(paths) == 1 else main
    contents = ", ".join(names or map(posixpath.basename, paths[:_NAMES]))
    return f"{place}: {contents}" if place else contents
