"""Finding the tests that a report's labels name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Final

from lodemap.analysis.coverage.paths import Paths
from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.model.facts import FUNCTION_KINDS

_NODE: Final = re.compile(r"([^|]+?)::([^\[|]+)")
"""pytest's `tests/test_a.py::TestB::test_c[1]|setup`, after any static context."""
_NOT_RUN: Final = re.compile(r"^[\w.@]*(?:fixture|skip)")
_SHARED: Final = re.compile(r"""fixture\b.*\bscope\s*=\s*(?!\s|["'](?:function|class|module))""", re.DOTALL)

Test = tuple[str, str]
"""A path, and a name as in a symbol's id. The name is empty if the label names the whole file."""


def tests_named(index: Index, paths: Paths, labels: Iterable[str]) -> dict[str, Test]:
    """Leave out each label that names no test here, or could name several."""
    nodes = {label: _NODE.search(label) for label in labels if label}
    placed = paths.place({node[1] for node in nodes.values() if node}).paths
    tests = {
        label: (placed[node[1]], node[2].replace("::", "."))
        for label, node in nodes.items()
        if node and node[1] in placed
    }
    if others := [label for label, node in nodes.items() if not node]:
        known = _by_ending(index)
        for label in others:
            if len(found := known.get(_words(label.rpartition("|")[2]), set())) == 1:
                (tests[label],) = found
    return tests


def _by_ending(index: Index) -> dict[str, set[Test]]:
    """Labels such as `tests.test_a.test_c`, `test_c` and `src_a_test_ts` all end like a test's full name."""
    found = defaultdict(set)
    for symbol in index.symbols("s.is_test OR (s.number = 0 AND f.role = 'test')"):
        stem = posixpath.splitext(symbol.path)[0]
        for name in [f"{stem}.{symbol.local_id}"] if symbol.number else [stem, symbol.path]:
            parts = re.split(r"[/.]", name)
            for start in range(len(parts) - (name == symbol.path)):
                found[_words(".".join(parts[start:]))].add((symbol.path, symbol.local_id))
    return found


def _words(name: str) -> str:
    return re.sub(r"\W", "_", name)


def whole_files(index: Index, tests: Iterable[Test]) -> list[str]:
    """List the files whose tests were all seen. A run of a few tests says nothing of their neighbours."""
    seen = defaultdict(set)
    for path, name in tests:
        seen[path].add(name.rpartition(".")[2])
    return sorted(
        path
        for path, names in seen.items()
        if "" in names or all(test.name in names for test in _tests_in(index, path))
    )


def _tests_in(index: Index, path: str) -> list[Symbol]:
    """Leave out what a full run may pass over too: fixtures named like tests, and tests with a skip mark."""
    symbols = index.symbols_in(path)
    declarations = index.facts.declarations(file.digest) if symbols and (file := index.file(path)) else []
    marked = {one.id for one in declarations if any(map(_NOT_RUN.search, one.decorators))}
    return [
        symbol
        for symbol in symbols
        if symbol.is_test and symbol.kind in FUNCTION_KINDS
        if marked.isdisjoint([symbol.local_id, symbol.local_id.partition(".")[0]])
    ]


def serves_many_tests(decorators: Iterable[str]) -> bool:
    """Tell whether a function runs for the first test that needs it, and later ones get its result."""
    return any(_SHARED.search(one) or "cache" in one.partition("(")[0].split("_") for one in decorators)
