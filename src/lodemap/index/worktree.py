"""One worktree's index, made current for each question."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final, TypeVar

import apsw

from lodemap.index import schema
from lodemap.index.database import DAMAGE, connect, locked
from lodemap.index.facts_cache import FactsCache
from lodemap.index.imported import Imported
from lodemap.index.places import places_of
from lodemap.index.records import Progress, Update
from lodemap.index.state import State, load_state
from lodemap.index.view import Index
from lodemap.model.errors import UnavailableError
from lodemap.repo.repository import Repository
from lodemap.repo.sweep import Sweep, sweep

T = TypeVar("T")

_CANNOT_WRITE: Final = (apsw.FullError, apsw.ReadOnlyError, apsw.CantOpenError, apsw.IOError, apsw.BusyError)


class Worktree:
    def __init__(self, start: Path) -> None:
        self.repository = Repository.find(start)
        self._places = places_of(self.repository)
        self._path = self._places.index
        self.folder = self._path.parent
        self._facts = FactsCache(self._places.facts)
        self._imported = Imported(self._places.imported)
        self._connection: apsw.Connection | None = None
        self._one_at_a_time = threading.Lock()
        self._stamps: tuple[int, dict[str, int]] = 0, {}

    def close(self) -> None:
        with self._one_at_a_time:
            self._disconnect()

    def ask(
        self,
        question: Callable[[Index], T],
        progress: Progress | None = None,
        rebuild: bool = False,
        trigger: str = "",
    ) -> T:
        """Answer from a current index, which is built anew if it turns out to be damaged."""
        with suppress(*DAMAGE), self.open(progress, rebuild, trigger) as index:
            return question(index)
        with self.open(progress, True, trigger) as index:
            return question(index)

    @contextmanager
    def open(
        self, progress: Progress | None = None, rebuild: bool = False, trigger: str = ""
    ) -> Iterator[Index]:
        """Refresh, and hold one snapshot of the index."""
        with self._one_at_a_time:
            try:
                yield self._refresh(progress or (lambda *_: None), rebuild)
            except _CANNOT_WRITE as error:
                raise self._unwritable(error) from error
            finally:
                if self._connection and self._connection.in_transaction:
                    self._connection.execute("ROLLBACK")

    def _unwritable(self, error: Exception) -> UnavailableError:
        advice = "Make room or give write access there, or set LODEMAP_HOME to another folder."
        return UnavailableError(f"cannot write the index in {self.folder}: {error}. {advice}")

    def _disconnect(self) -> None:
        self._facts.close()
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connect(self) -> apsw.Connection:
        # Users may delete the cache under a running server.
        if self._connection is None or not self._path.exists():
            self._disconnect()
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise self._unwritable(error) from error
            self._connection = connect(self._path)
        return self._connection

    def _refresh(self, progress: Progress, rebuild: bool) -> Index:
        db = self._connect()
        db.execute("BEGIN")
        state = None if rebuild else load_state(db)
        swept = self._sweep(db, state) if state else None
        update = Update()
        if state is None or swept is None or swept.changes or self._is_behind(db, state):
            db.execute("ROLLBACK")
            with locked(
                self._path.with_suffix(".lock"), lambda: progress("waiting for another process", 0, 0)
            ):
                current = None if rebuild else load_state(db)
                if current != state:
                    swept = self._sweep(db, current) if current else None
                # Loaded late: most questions find nothing changed, and need neither parser nor resolver.
                from lodemap.index.update import bring_up_to_date

                update, swept = bring_up_to_date(
                    self.repository, self._places, db, self._facts, current, swept, rebuild, progress
                )
                db.execute("BEGIN")
                state = load_state(db)
        assert state is not None
        degraded = (*state.degraded, *filter(None, [swept.degraded]))
        return Index(self.repository, db, self._facts, self._imported, state.revision, update, degraded)

    def _is_behind(self, db: apsw.Connection, state: State) -> bool:
        return bool(db.execute(schema.ANY_PENDING).get) or state.imported != self._imported.stamp()

    def _sweep(self, db: apsw.Connection, state: State) -> Sweep:
        if self._stamps[0] != state.written:
            self._stamps = state.written, dict(db.execute("SELECT path, stamp FROM stamps"))
        return sweep(self.repository, self._stamps[1])
