"""Finding the tests that a report's labels name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Final

from lodemap.analysis.coverage.paths import Paths
from lodemap.analysis.reach import bodies_run_by, called
from lodemap.analysis.usage import Usage
from lodemap.index.records import File, Symbol
from lodemap.index.view import Index
from lodemap.model.facts import FUNCTION_KINDS, symbol_id

_NODE: Final = re.compile(r"([^|]+?)::([^\[|]+)")
"""pytest's `tests/test_a.py::TestB::test_c[1]|setup`, after any static context."""
_NOT_RUN: Final = re.compile(r"^[\w.@]*(?:fixture|skip)")
_SHARED: Final = re.compile(
    r"""^[\w.@]*(?:(?:\b|lru_)cache\b|fixture\b.*\bscope\s*=\s*(?!\s|["'](?:function|class|module)))""",
    re.DOTALL,
)
_HINT: Final = re.compile(rb"@[\w.]*(?:cache|fixture)\b")
_SHARED_DEPTH: Final = 6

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


def run_once(index: Index, files: Iterable[File]) -> set[str]:
    """Give the ids of cached functions, shared fixtures, and what they call.

    These run for the first test that needs them. Later tests get the result and leave no trace.
    """
    ids = (
        symbol_id(file.path, one.id)
        for file in files
        if file.language == "python" and not file.skipped and _HINT.search(index.source(file.path))
        for one in index.facts.declarations(file.digest)
        if any(map(_SHARED.search, one.decorators))
    )
    shared = [symbol for symbol in map(index.symbol, ids) if symbol]
    usage = Usage(index)
    edges = called(index, shared, _SHARED_DEPTH).edges
    return {one.id for one in shared} | {
        body.id for edge in edges for body in bodies_run_by(usage, edge.target)
    }
