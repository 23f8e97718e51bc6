"""Following a file through its names."""

import os
from collections.abc import Iterable
from math import inf
from pathlib import Path
from typing import Any, Final

import apsw

from lodemap.index.view import IN_LIST, listed
from lodemap.repo.names import disk_name

_EDITS: Final = "FROM edits JOIN commits USING (number)"


class Renames:
    def __init__(self, db: apsw.Connection, root: Path) -> None:
        self._db, self._root = db, root
        self._known: dict[str, list[tuple[int, float, str]]] = {}

    def name_now(self, path: str, position: int) -> str:
        """Return the last name of the file that was called `path` at a position in history."""
        for start, end, new_path in self._departures(path):
            if position < end:
                return self._follow(new_path, start)
        return path

    def former_names(self, paths: Iterable[str]) -> set[str]:
        """Return these names, and all that lead to them. Other files may have had them too."""
        names = fresh = set(paths)
        while fresh:
            sql = f"SELECT old_path FROM edits WHERE path {IN_LIST} AND +status = 'R'"
            fresh = {name for (name,) in self._rows(sql, listed(fresh))} - names
            names = names | fresh
        return names

    def _follow(self, path: str, position: int) -> str:
        while later := [one for one in self._departures(path) if one[0] > position]:
            position, _, path = later[0]
        return path

    def _departures(self, path: str) -> list[tuple[int, float, str]]:
        """List when a file left this name, until when the name still meant that file, and where it went.

        A branch may go on editing under the old name, so that passes on only when another file takes it.
        """
        if path not in self._known:
            sql = f"SELECT position, path {_EDITS} WHERE old_path = ? AND status = 'R' ORDER BY 1, 2"
            self._known[path] = [(at, self._taken(path, at), new) for at, new in self._rows(sql, path)]
        return self._known[path]

    def _taken(self, path: str, after: int) -> float:
        sql = f"SELECT min(position) {_EDITS} WHERE path = ? AND status IN ('A', 'R') AND position > ?"
        [(taken,)] = self._rows(sql, path, after)
        # A merge can bring a name back without any commit that adds it.
        return float(taken or (after if os.path.lexists(self._root / disk_name(path)) else inf))

    def _rows(self, sql: str, *bindings: str | int) -> list[Any]:
        return self._db.execute(sql, bindings).fetchall()
