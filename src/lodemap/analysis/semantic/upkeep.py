"""What is embedded of a symbol, and keeping that in step with the index."""

import sys
from typing import TYPE_CHECKING, Final

from msgspec import Struct

from lodemap.index.facts_cache import read_as_indexed
from lodemap.index.records import File, Progress, Symbol
from lodemap.index.schema import key_of
from lodemap.index.vectors import Vectors
from lodemap.index.version import version
from lodemap.index.view import Index
from lodemap.index.words import parts
from lodemap.languages import encoding_of
from lodemap.model.errors import StaleError
from lodemap.model.facts import FUNCTION_KINDS, Kind
from lodemap.model.files import Role, as_utf8

if TYPE_CHECKING:
    from lodemap.providers.embedder import Embedder

_BATCH: Final = 32
_READ_CHARACTERS: Final = 4000
_MOST_CHARACTERS: Final = 800
_LEFT_OUT: Final = frozenset({Kind.MODULE, Kind.FIELD})


class Work(Struct, frozen=True):
    embedded: int
    """Texts that went to the model."""
    behind: int
    """Files that are still not up to date."""


def as_prose(text: str) -> str:
    """Spell identifiers as words and drop punctuation, since small models were trained on sentences."""
    start = text[:_READ_CHARACTERS]
    return (" ".join(parts(start)) or start)[:_MOST_CHARACTERS]


class Upkeep:
    def __init__(self, index: Index, store: Vectors, embedder: "Embedder") -> None:
        self._index = index
        self._store = store
        self._embedder = embedder
        self._embedded = 0

    def catch_up(
        self, most_texts: int = sys.maxsize, most_files: int = sys.maxsize, progress: Progress | None = None
    ) -> Work:
        """Each batch is saved as it is done, so work that is cut short is not lost."""
        stamps = self._store.stamps()
        files = self._index.files("role = ? AND language != '' AND skipped = ''", Role.SOURCE.value)
        if gone := stamps.keys() - {file.path for file in files}:
            self._store.drop_files(gone)
        stale = [file for file in files if stamps.get(file.path) != _stamp(file)]
        done = 0
        for file in stale[:most_files]:
            if progress:
                progress("embedding files", done, len(stale))
            done += self._update(file, most_texts - self._embedded)
            if self._embedded >= most_texts:
                break
        if self._embedded:
            self._store.trim()
        return Work(self._embedded, len(stale) - done)

    def _update(self, file: File, most_texts: int) -> bool:
        """Tell whether the file is now up to date."""
        try:
            texts = self._texts(file)
        except StaleError:
            return False
        contents = {key: key_of(text) for key, text in texts.items()}
        known = self._store.known(contents.values())
        new = list(dict.fromkeys(text for key, text in texts.items() if contents[key] not in known))
        allowed = new[:most_texts]
        for start in range(0, len(allowed), _BATCH):
            batch = allowed[start : start + _BATCH]
            self._store.add(zip(map(key_of, batch), self._embedder.vectors(batch), strict=True))
            self._embedded += len(batch)
        if len(allowed) < len(new):
            return False
        self._store.set_file(file.path, _stamp(file), contents)
        return True

    def _texts(self, file: File) -> dict[int, str]:
        # `Index.lines` would keep the whole repository in memory.
        data = read_as_indexed(self._index.repository, file.path, file.digest)
        lines = as_utf8(data, encoding_of(file.path, data)).decode("utf-8", "replace").split("\n")
        return {
            symbol.key: _text(symbol, lines)
            for symbol in self._index.symbols_in(file.path)
            if symbol.number and symbol.kind not in _LEFT_OUT and not symbol.is_test
        }


def _text(symbol: Symbol, lines: list[str]) -> str:
    """Leave out the path, and the members of a type, so that moving or editing those changes nothing."""
    is_whole = symbol.kind in FUNCTION_KINDS or symbol.kind is Kind.VARIABLE
    code = " ".join(lines[symbol.line - 1 : symbol.last_line]) if is_whole else symbol.signature
    return as_prose(" ".join(f"{symbol.local_id.partition('#')[0]} {symbol.doc} {code}".split()))


def _stamp(file: File) -> bytes:
    """Another version of lodemap may find other symbols in the same bytes."""
    return file.digest + version().encode()
