"""Which tests ran a symbol, and for which tests that is still the whole truth."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from lodemap.analysis.coverage.ageing import line_hashes, own_hashes, text_hash
from lodemap.analysis.coverage.report import numbers_in
from lodemap.analysis.coverage.store import Recorded, Recording, Store
from lodemap.index.records import Symbol
from lodemap.index.view import Index

_MOST_EDITED_FILES: Final = 200
"""With more files edited since, a recording vouches for no test."""


class Measured(Struct, frozen=True):
    tests: dict[str, set[str]]
    """The tests that ran any of the symbols, by path. Names are as in ids (`TestCart.test_total`)."""
    unmeasured: list[Symbol]
    """Symbols on which other tests may depend too: new, in no report, cached, not a function, or also run
    outside a test, as on import."""
    known_tests: set[str]
    """Test files that were recorded whole, and have run no other code that was edited since. One that is
    here and not in `tests` does not run the measured symbols."""


def tests_running(index: Index, symbols: Sequence[Symbol]) -> Measured:
    """A symbol that was edited keeps its tests: who enters it does not depend on its body."""
    store = Store(index)
    files = store.files({symbol.path for symbol in symbols})
    ran: defaultdict[int, int] = defaultdict(int)
    unmeasured = []
    for symbol in symbols:
        number, file = files.get(symbol.path, (0, None))
        runs = file.symbols.get(symbol.local_id) if file else None
        if runs:
            ran[number] |= int.from_bytes(runs.tests, "little")
        if not (runs and runs.complete):
            unmeasured.append(symbol)
    tests: dict[str, set[str]] = {}
    known = []
    for number, bits in ran.items():
        recording = store.recording(number)
        for path, name in _tests_at(recording, bits):
            tests.setdefault(path, set()).update([name] if name else [])
        known.append(_still_known(index, store, number, recording))
    tests = {path: names for path, names in tests.items() if index.file(path)}
    return Measured(tests, unmeasured, set.intersection(*known) if known else set())


def _tests_at(recording: Recording, bits: int) -> list[tuple[str, str]]:
    return [recording.tests[at] for at in numbers_in(bits)]


def _still_known(index: Index, store: Store, number: int, recording: Recording) -> set[str]:
    """A test can take a new path only if it, or something that it ran, has changed."""
    digests = dict(index.rows("SELECT path, digest FROM files WHERE length(digest)"))
    differing = [path for path, (digest, _) in recording.texts.items() if digests.get(path) != digest]
    if len(differing) > _MOST_EDITED_FILES:
        return set()
    hashes = {path: line_hashes(index.source(path)) if path in digests else [] for path in differing}
    edited = {path for path in differing if text_hash(hashes[path]) != recording.texts[path][1]}
    added = {path for path in digests if path.endswith("conftest.py") and path not in recording.texts}
    files = store.files(edited.intersection(recording.measured))
    holders = {path for path, _ in recording.tests}
    known = set(recording.whole) - edited
    for path in edited | added:
        if path in files and files[path][0] == number:
            bits = _ran_edited(index, path, hashes[path], files[path][1])
            known -= {test for test, _ in _tests_at(recording, bits)}
        elif path not in holders and not path.endswith("conftest.py"):
            # Nothing says who ran it.
            return set()
        if path.endswith("conftest.py"):
            known = {test for test in known if not test.startswith(posixpath.dirname(path))}
    return known


def _ran_edited(index: Index, path: str, hashes: list[int], recorded: Recorded) -> int:
    """For an edit outside any function, that is every test that ran something in the file."""
    now = own_hashes(index.symbols_in(path), hashes)
    # A new method may override another, with no edit to its callers.
    grown = {local_id.rpartition(".")[0] for local_id in now.keys() - recorded.symbols.keys()} - {""}
    bits = 0
    for local_id, runs in recorded.symbols.items():
        if now.get(local_id) != runs.text or local_id in grown:
            tests = runs.tests if runs.tests or runs.complete else recorded.symbols[""].tests
            bits |= int.from_bytes(tests, "little")
    return bits
