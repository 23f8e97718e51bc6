"""Opening, emptying and locking the SQLite files of the cache."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Final

import apsw

WAL_BYTES: Final = 4 << 20
"""The size that a write-ahead log is cut back to after a large update."""
_BUSY_MILLISECONDS: Final = 60_000


class DamagedError(Exception):
    """The cache lacks something that the index relies on."""


DAMAGE: Final = (DamagedError, apsw.CorruptError, apsw.NotADBError)


def connect(path: Path) -> apsw.Connection:
    db = apsw.Connection(str(path))
    db.set_busy_timeout(_BUSY_MILLISECONDS)
    with suppress(*DAMAGE):
        _configure(db)
    return db


def _configure(db: apsw.Connection) -> None:
    db.execute(f"PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = {WAL_BYTES}").fetchall()


def reset(db: apsw.Connection, tables: str) -> None:
    """Empty a database in place, even a corrupt one. Windows cannot delete a file that others have open."""
    with suppress(*DAMAGE):
        db.execute("SELECT 1 FROM sqlite_schema").fetchall()
    db.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 1)
    try:
        db.execute("VACUUM")
    finally:
        db.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 0)
    db.execute("PRAGMA journal_mode = WAL").fetchall()
    _configure(db)
    with writing(db):
        db.execute(tables)


def checkpoint(db: apsw.Connection) -> None:
    """Move a long log into the database. Without a short wait for readers, it could grow for ever."""
    with suppress(OSError, apsw.BusyError):
        if os.path.getsize(db.filename_wal) > WAL_BYTES:
            db.set_busy_timeout(2000)
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    db.set_busy_timeout(_BUSY_MILLISECONDS)


@contextmanager
def writing(db: apsw.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


@contextmanager
def locked(path: Path, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold an OS lock, which dies with its holder. SQLite's own costs no further import."""
    with closing(apsw.Connection(str(path))) as lock:
        lock.set_busy_timeout(250)
        while not lock.in_transaction:
            try:
                lock.execute("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE").fetchall()
            except apsw.BusyError:
                waiting()
        yield
