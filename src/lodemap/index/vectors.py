"""The embeddings of one worktree's symbols. That this cache exists is what opts the worktree in."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, Final

import apsw

from lodemap.index.database import DAMAGE, connect, reset, writing
from lodemap.index.places import Places
from lodemap.index.view import IN_LIST, listed
from lodemap.model.errors import UnavailableError

_TABLES: Final = """
CREATE TABLE model (name TEXT NOT NULL, probe BLOB NOT NULL);
-- A file is here once each of its symbols has a vector.
CREATE TABLE files (path TEXT PRIMARY KEY, stamp BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE symbols (path TEXT, key INTEGER, content INTEGER, PRIMARY KEY (path, key)) WITHOUT ROWID;
-- By the key of a text, so that what is moved or brought back is not embedded again.
CREATE TABLE vectors (age INTEGER PRIMARY KEY, content INTEGER NOT NULL UNIQUE, vector BLOB NOT NULL);
"""
_SPARE: Final = 5000
"""How many vectors that no symbol has are kept, for a switch back to another branch."""
_BATCH: Final = 4096


def vectors_path(places: Places) -> Path:
    return places.beside_index("vectors")


class Vectors:
    def __init__(self, db: apsw.Connection) -> None:
        self._db = db

    def model(self) -> tuple[str, bytes]:
        """Return the name of the model, and its vector of a fixed text. Both are empty if unknown."""
        with suppress(apsw.SQLError, *DAMAGE):
            if row := self._db.execute("SELECT name, probe FROM model").get:
                return row[0], row[1]
        return "", b""

    def is_sound(self) -> bool:
        with suppress(*DAMAGE):
            return bool(self._db.execute("PRAGMA quick_check").get == "ok")
        return False

    def start(self, name: str, probe: bytes) -> None:
        reset(self._db, _TABLES)
        self._db.execute("INSERT INTO model VALUES (?, ?)", (name, probe))

    def stamps(self) -> dict[str, bytes]:
        rows: list[Any] = self._db.execute("SELECT path, stamp FROM files").fetchall()
        return dict(rows)

    def known(self, contents: Iterable[int]) -> set[int]:
        sql = f"SELECT content FROM vectors WHERE content {IN_LIST}"
        return {content for (content,) in self._db.execute(sql, (listed(contents),))}

    def add(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        with writing(self._db):
            self._db.executemany("INSERT OR IGNORE INTO vectors (content, vector) VALUES (?, ?)", vectors)

    def set_file(self, path: str, stamp: bytes, contents: Mapping[int, int]) -> None:
        """Record the content of each symbol of a file, by the symbol's key."""
        with writing(self._db):
            self._db.execute("DELETE FROM symbols WHERE path = ?", (path,))
            rows = [(path, key, content) for key, content in contents.items()]
            self._db.executemany("INSERT INTO symbols VALUES (?, ?, ?)", rows)
            self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (path, stamp))

    def drop_files(self, paths: Iterable[str]) -> None:
        gone = (listed(paths),)
        with writing(self._db):
            self._db.execute(f"DELETE FROM symbols WHERE path {IN_LIST}", gone)
            self._db.execute(f"DELETE FROM files WHERE path {IN_LIST}", gone)

    def trim(self) -> None:
        unused = "SELECT age FROM vectors WHERE content NOT IN (SELECT content FROM symbols)"
        oldest = f"{unused} ORDER BY age DESC LIMIT -1 OFFSET {_SPARE}"
        self._db.execute(f"DELETE FROM vectors WHERE age IN ({oldest})")

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM symbols").get)

    def batches(self) -> Iterator[list[tuple[int, bytes]]]:
        """List each symbol's key and vector, a bounded number at a time."""
        rows = self._db.execute("SELECT key, vector FROM symbols JOIN vectors USING (content)")
        while batch := list(islice(rows, _BATCH)):
            yield batch


@contextmanager
def opened(places: Places) -> Iterator[Vectors]:
    """Damage here must not pass for damage of the index, which would be rebuilt to no avail."""
    path = vectors_path(places)
    try:
        with closing(connect(path)) as db:
            yield Vectors(db)
    except apsw.Error as error:
        raise UnavailableError(f"cannot use {path} ({error}), so run `lodemap embed`") from error


def remove(places: Places) -> bool:
    """Tell whether there was anything to delete."""
    path = vectors_path(places)
    existed = path.exists()
    try:
        for ending in ("", "-wal", "-shm"):
            path.with_name(path.name + ending).unlink(missing_ok=True)
    except OSError as error:
        raise UnavailableError(f"cannot delete {path}: {error.strerror}") from error
    return existed
