"""The index's own status, kept in the same transactions as its data."""

import time

import apsw
from msgspec import Struct, json, structs

from lodemap.index.version import version


class Run(Struct, frozen=True):
    """An update that did some work."""

    revision: int
    time: int
    trigger: str
    changed: int
    parsed: int
    linked: int
    seconds: float


class State(Struct, frozen=True):
    version: str
    root: str
    roles: str = ""
    """Stands for the configuration that the files' roles were given under."""
    revision: int = 0
    born: int = 0
    """Tells this index from an earlier one that reached the same revision."""
    written: int = 0
    """Differs after every write, even one that only renews stamps."""
    imported: str = ""
    """The stamp of the imported links that the files were linked with."""
    degraded: tuple[str, ...] = ()
    runs: tuple[Run, ...] = ()
    """The latest first."""


def load_state(db: apsw.Connection) -> State | None:
    """Return None for an index that is new, or that another version of lodemap made."""
    try:
        stored = db.execute("SELECT value FROM state WHERE name = ?", (version(),)).get
    except apsw.SQLError:
        return None
    return json.decode(stored, type=State) if stored else None


def save_state(db: apsw.Connection, state: State) -> State:
    state = structs.replace(state, written=time.time_ns())
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (state.version, json.encode(state)))
    return state
