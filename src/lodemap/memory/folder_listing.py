"""The stamps of the Markdown files in a folder. A server with many notes asks the kernel what changed."""

import os
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Final

from lodemap.model.errors import UnavailableError
from lodemap.repo.names import disk_name, stored_name
from lodemap.repo.stamps import DOUBT, Stamper

if TYPE_CHECKING:
    from lodemap.repo.watcher import Watcher

WATCH_FROM: Final = 500
"""Notes. Below this, looking at each takes a few milliseconds."""


class UnlistedError(UnavailableError):
    """A folder of notes cannot be read."""


def stamps_in(top: Path) -> dict[str, int]:
    """Give each note's path its stamp."""
    try:
        return _listing(top, top.stat().st_ino).stamps() if Path(os.path.realpath(top)) == top else {}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise UnlistedError(f"cannot list the notes in {top}: {error.strerror}") from error


class _Listing:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._lock = Lock()
        self._stamps: dict[str, int] = {}
        self._folders = {""}
        self._in_doubt: set[str] = set()
        self._scans = 0
        self._may_watch = sys.platform == "linux"
        self._watcher: Watcher | None = None

    def stamps(self) -> dict[str, int]:
        with self._lock:
            touched = self._touched()
            if touched is None or not all(_is_note(path.rpartition("/")[2]) for path in touched):
                self._scan()
            elif touched:
                self._look_at(touched)
            if self._watcher:
                self._watcher.settle()
            return self._stamps

    def _touched(self) -> set[str] | None:
        """Return None if anything may have changed. A single command looks too seldom to need a watcher."""
        if not self._may_watch or self._scans < 3 or len(self._stamps) < WATCH_FROM:
            return None
        try:
            if self._watcher is None:
                from lodemap.repo.watcher import Watcher

                self._watcher = Watcher(self._top)
            return {
                path for path in self._watcher.touched(self._folders) if not path.endswith(".tmp")
            } | self._in_doubt
        except OSError:
            self._may_watch, self._watcher = False, None
            return None

    def _scan(self) -> None:
        stamp = Stamper(str(self._top)).of_status
        stamps, folders = {}, [""]
        for folder in folders:
            with suppress(FileNotFoundError), os.scandir(self._top / disk_name(folder)) as entries:
                for entry in entries:
                    name = stored_name(entry.name)
                    if entry.is_dir(follow_symlinks=False):
                        folders += [] if name[0] == "." else [f"{folder}{name}/"]
                    elif _is_note(name):
                        with suppress(FileNotFoundError):
                            stamps[folder + name] = stamp(entry.stat(follow_symlinks=False))
        self._folders, self._scans = set(folders), self._scans + 1
        self._keep(stamps)

    def _look_at(self, paths: set[str]) -> None:
        stamp = Stamper(str(self._top)).of_status
        stamps = {path: known for path, known in self._stamps.items() if path not in paths}
        for path in paths:
            if os.path.isdir(location := self._top / disk_name(path)) or f"{path}/" in self._folders:
                return self._scan()
            with suppress(FileNotFoundError):
                stamps[path] = stamp(location.lstat())
        return self._keep(stamps)

    def _keep(self, stamps: dict[str, int]) -> None:
        self._stamps = stamps
        self._in_doubt = {path for path, stamp in stamps.items() if stamp == DOUBT}


@lru_cache(maxsize=8)
def _listing(top: Path, _inode: int) -> _Listing:
    return _Listing(top)


def _is_note(name: str) -> bool:
    return name[-3:].lower() == ".md" and name[0] != "." and name.lower() != "readme.md"
