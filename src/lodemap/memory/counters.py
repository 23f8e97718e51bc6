"""How often each note was seen and read. This is kept apart, so that counting never touches a note."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Final

import apsw
from msgspec import Struct

from lodemap.index.database import connect, writing
from lodemap.index.view import IN_LIST, listed
from lodemap.memory.note import Note
from lodemap.memory.times import Moment, now
from lodemap.repo.folders import data_folder

_TABLE: Final = """
CREATE TABLE IF NOT EXISTS counts (
    address TEXT PRIMARY KEY,
    seen INTEGER NOT NULL DEFAULT 1, last_seen INTEGER NOT NULL DEFAULT 0,
    read INTEGER NOT NULL DEFAULT 0, opened INTEGER NOT NULL DEFAULT 0, last_read INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
PRAGMA user_version = 1;
"""


class Counts(Struct, frozen=True):
    seen: int = 1
    """How often it was written, the same or anew."""
    last_seen: Moment = 0
    read: int = 0
    """How often an answer included it."""
    opened: int = 0
    """How often it was asked for by its key."""
    last_read: Moment = 0


def counts_of(notes: Iterable[Note]) -> dict[str, Counts]:
    """Give the counts by address."""
    counts = {note.address: Counts() for note in notes}
    with suppress(OSError, apsw.Error), _opened() as db:
        rows = db.execute(f"SELECT * FROM counts WHERE address {IN_LIST}", (listed(counts),))
        counts |= {address: Counts(*values) for address, *values in rows}
    return counts


def count_sighting(note: Note) -> None:
    _set([note], "seen = seen + 1, last_seen = ?", now())


def count_reads(notes: Iterable[Note], *, opened: bool = False) -> None:
    _set(notes, f"{'opened = opened' if opened else 'read = read'} + 1, last_read = ?", now())


def raise_sightings(note: Note, seen: int) -> None:
    """Take over a count from elsewhere. Doing so twice adds nothing."""
    _set([note], "seen = max(seen, ?)", seen)


def forget(notes: Iterable[Note]) -> None:
    with suppress(OSError, apsw.Error), _opened() as db:
        db.execute(f"DELETE FROM counts WHERE address {IN_LIST}", (listed(note.address for note in notes),))


def _set(notes: Iterable[Note], assignments: str, value: int) -> None:
    """A count that cannot be kept is no reason to withhold an answer."""
    if addresses := [note.address for note in notes]:
        with suppress(OSError, apsw.Error), _opened() as db, writing(db):
            db.executemany("INSERT OR IGNORE INTO counts (address) VALUES (?)", zip(addresses))
            db.execute(f"UPDATE counts SET {assignments} WHERE address {IN_LIST}", (value, listed(addresses)))


@contextmanager
def _opened() -> Iterator[apsw.Connection]:
    data_folder().mkdir(parents=True, exist_ok=True)
    with closing(connect(data_folder() / "note-counts.db")) as db:
        if not db.execute("PRAGMA user_version").get:
            with writing(db):
                db.execute(_TABLE)
        yield db
