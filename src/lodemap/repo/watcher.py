"""Learning from the kernel which paths were touched, so that a sweep of a huge tree need not stat them all.

This uses inotify directly, and so exists on Linux only. The kernel queues an event before the write that
causes it returns, and says when its queue has overflowed. So reading the queue at a question gives
either every touched path or the news that some are unknown, with no thread and no waiting. Portable
watchers drop the overflow silently.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Final

from inotify_simple import INotify, flags

from lodemap.repo.names import disk_name, stored_name

_LOCAL_FILE_SYSTEMS: Final = frozenset(
    {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"}
)
"""On any other, a change may come from another machine or system, and raise no event."""
_CHANGES_NAMES: Final = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_LOSES_TRACK: Final = flags.Q_OVERFLOW | flags.UNMOUNT
_GOES_AWAY: Final = flags.DELETE_SELF | flags.MOVE_SELF
_MASK: Final = _CHANGES_NAMES | _GOES_AWAY | flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.ONLYDIR


class Watcher:
    """Raises OSError whenever it cannot do its job, such as for lack of handles. Close it then."""

    def __init__(self, root: Path) -> None:
        if not _file_systems(root) <= _LOCAL_FILE_SYSTEMS:
            raise OSError("the file system may not report all changes")
        self._root = root
        self._inotify = INotify()
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}
        self._touched: set[str] = set()
        self._covered: set[str] | None = None

    def close(self) -> None:
        self._inotify.close()

    def touched(self, folders: set[str]) -> set[str]:
        """Return the paths that may have changed since `settle`. A folder stands for all below it.

        Args:
            folders: Those that matter, each "" or with a final "/". Pass a new set whenever they change.
        """
        self._read_events()
        unwatched = set() if folders is self._covered else folders - self._watches.keys()
        for folder in unwatched:
            # It may have changed before its watch began.
            self._touched.add(folder)
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                watch = self._inotify.add_watch(f"{self._root}/{disk_name(folder)}", _MASK)
                self._watches[folder], self._folders[watch] = watch, folder
        if folders is not self._covered and unwatched <= self._watches.keys():
            self._covered = folders
        return self._touched

    def _read_events(self) -> None:
        while events := self._inotify.read(timeout=0):
            for watch, mask, _, name in events:
                folder = self._folders.get(watch)
                if mask & _LOSES_TRACK or (mask & _GOES_AWAY and folder == ""):
                    self._drop("")
                elif folder is not None and not mask & flags.IGNORED:
                    path = folder + stored_name(name)
                    self._touched.add(path)
                    if mask & flags.ISDIR and mask & _CHANGES_NAMES:
                        self._drop(f"{path}/")

    def _drop(self, top: str) -> None:
        """Forget the watches from a folder down, as its path no longer means what they watch."""
        if top in self._watches:
            self._touched.add(top)
            self._covered = None
            for folder in [folder for folder in self._watches if folder.startswith(top)]:
                watch = self._watches.pop(folder)
                self._folders.pop(watch, None)
                with suppress(OSError):
                    self._inotify.rm_watch(watch)

    def settle(self) -> None:
        """Note that the index has all that `touched` named."""
        self._touched = set()


def _file_systems(root: Path) -> set[str]:
    """Name the file system that holds a folder, and those mounted below it."""
    table = [line.split() for line in Path("/proc/self/mounts").read_bytes().splitlines()]
    mounts = {Path(os.fsdecode(point.replace(rb"\040", b" "))): kind.decode() for _, point, kind, *_ in table}
    above = [mounts[folder] for folder in (root, *root.parents) if folder in mounts]
    return {
        *(above or ["unknown"])[:1],
        *(kind for point, kind in mounts.items() if point.is_relative_to(root)),
    }
