"""The drift ledger: which files and symbols each update found changed.

It lies in the user's data folder and outlives the index, so its format must stay readable. Entries and
acknowledgements are only ever appended, until the retention takes the oldest.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Final

import apsw
from msgspec import Struct, json

from lodemap.index.database import connect, writing
from lodemap.model.errors import UnavailableError
from lodemap.model.facts import Declaration

KEEP_DAYS: Final = 90
KEEP_ENTRIES: Final = 20_000
KEEP_SYMBOLS: Final = 50
"""Of each kind of change in one entry."""

_TABLES: Final = """
CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    path TEXT NOT NULL,    -- '' where the index was built anew, and changes may have gone unseen
    change TEXT NOT NULL,  -- added, modified, removed or rebuilt
    symbols TEXT NOT NULL, -- JSON: lists of ids under added, modified and removed, and the count of the rest
    digest BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS entries_by_path ON entries (path);
CREATE TABLE IF NOT EXISTS acknowledgements (
    entry INTEGER NOT NULL, time INTEGER NOT NULL, note TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS acknowledgements_by_entry ON acknowledgements (entry);
PRAGMA user_version = 1;
"""


class SymbolChanges(Struct, frozen=True, omit_defaults=True):
    added: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    more: int = 0


class Change(Struct, frozen=True):
    path: str
    change: str
    symbols: SymbolChanges = SymbolChanges()
    digest: bytes = b""


class Entry(Struct, frozen=True):
    id: int
    time: int
    revision: int
    change: Change
    notes: list[str]
    """One for each acknowledgement."""


def symbol_changes(old: Sequence[Declaration], new: Sequence[Declaration]) -> SymbolChanges:
    """Compare by text, so that moving a symbol is no change. A changed member speaks for its class."""
    before, after = ({one.id: one for one in side} for side in (old, new))
    added = [one for one in new if one.id not in before]
    removed = [one for one in old if one.id not in after]
    differing = [one for one in new if one.id in before and one.checksum != before[one.id].checksum]
    explained = {one.parent for one in (*added, *removed, *differing)}
    groups = added, [one for one in differing if one.id not in explained], removed
    kept = [tuple(one.id for one in group[:KEEP_SYMBOLS]) for group in groups]
    return SymbolChanges(kept[0], kept[1], kept[2], sum(map(len, groups)) - sum(map(len, kept)))


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def _opened(self) -> Iterator[apsw.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(connect(self.path)) as db, writing(db):
                if not db.execute("PRAGMA user_version").get:
                    db.execute(_TABLES)
                yield db
        except (OSError, apsw.Error) as error:
            raise UnavailableError(f"cannot use the drift ledger {self.path}: {error}") from error

    def append(self, revision: int, changes: Sequence[Change]) -> None:
        now = int(time.time())
        last = "SELECT change, digest FROM entries WHERE path = ? ORDER BY id DESC LIMIT 1"
        with self._opened() as db:
            for one in changes:
                # An update that was killed after this step comes again with the same changes.
                if not one.path or db.execute(last, (one.path,)).get != (one.change, one.digest):
                    row = now, revision, one.path, one.change, json.encode(one.symbols).decode(), one.digest
                    db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
            recent = "SELECT id FROM entries WHERE time >= ? ORDER BY id LIMIT 1"
            first = db.execute(recent, (now - KEEP_DAYS * 86_400,)).get or 0
            first = max(first, db.execute("SELECT max(id) FROM entries").get - KEEP_ENTRIES + 1)
            db.execute("DELETE FROM entries WHERE id < ?", (first,))
            db.execute("DELETE FROM acknowledgements WHERE entry < ?", (first,))

    def entries(self, since: int = 0) -> list[Entry]:
        """List the entries after an id, the newest first."""
        if not self.path.exists():
            return []
        sql = """
            SELECT id, time, revision, path, change, symbols,
                (SELECT json_group_array(note) FROM acknowledgements WHERE entry = id)
            FROM entries WHERE id > ? ORDER BY id DESC
        """
        with self._opened() as db:
            return [
                Entry(
                    number,
                    when,
                    revision,
                    Change(path, change, json.decode(symbols, type=SymbolChanges)),
                    json.decode(notes),
                )
                for number, when, revision, path, change, symbols, notes in db.execute(sql, (since,))
            ]

    def acknowledge(self, ids: Sequence[int], note: str) -> None:
        with self._opened() as db:
            rows = [(entry, int(time.time()), note) for entry in ids]
            db.executemany("INSERT INTO acknowledgements VALUES (?, ?, ?)", rows)
