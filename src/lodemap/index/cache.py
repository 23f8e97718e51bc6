"""All the indexes on this machine, and keeping their folder within its size."""

import glob
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Final

import apsw
from msgspec import DecodeError, Struct, json

from lodemap.index.database import connect, locked
from lodemap.index.facts_cache import FactsCache
from lodemap.index.places import repositories_folder
from lodemap.index.schema import ANY_PENDING
from lodemap.index.state import State
from lodemap.index.version import version
from lodemap.model.errors import UsageError

DEFAULT_CAP_MB: Final = 4000
SPARE_FACTS: Final = 5000
"""A repository keeps the facts of this many versions that no worktree has, or as many as it has files."""


class _InUseError(Exception):
    """Another process is updating the index."""


class Cached(Struct, frozen=True):
    """One worktree's index."""

    path: Path
    status: str
    state: State | None = None
    files: int = 0

    @property
    def size(self) -> int:
        return _size(_files_of(self.path))


class Pruned(Struct):
    indexes: list[tuple[Cached, str]]
    """Each with the reason."""
    facts: int = 0


def cap_bytes() -> int:
    written = os.environ.get("LODEMAP_CACHE_MB", "").strip() or str(DEFAULT_CAP_MB)
    if not (written.isascii() and written.isdigit()):
        raise UsageError(f"LODEMAP_CACHE_MB: expected a whole number such as 4000, but got {written!r}")
    return int(written) * 1_000_000


def total_size() -> int:
    return _size(list(repositories_folder().glob("*/*")))


def cached_indexes() -> list[Cached]:
    """List the indexes, the one that was used last first."""
    paths = sorted(repositories_folder().glob("*/index-*.db"), key=_last_used, reverse=True)
    return [_describe(path) for path in paths]


def _describe(path: Path) -> Cached:
    try:
        with closing(connect(path)) as db:
            stored = db.execute("SELECT value FROM state").get
            if stored is None:
                return Cached(path, "unfinished")
            state = json.decode(stored, type=State)
            if not Path(state.root).is_dir():
                return Cached(path, "folder deleted", state)
            if state.version != version():
                return Cached(path, "other version", state)
            files = db.execute("SELECT count(*) FROM files").get
            return Cached(path, "unfinished" if db.execute(ANY_PENDING).get else "ready", state, files)
    except (apsw.Error, DecodeError):
        return Cached(path, "unreadable")


def prune(dry_run: bool) -> Pruned:
    """Drop the indexes that no question can use, and all facts that no index has."""
    useless = [
        one
        for one in cached_indexes()
        if one.status != "ready" and (one.status != "unfinished" or not one.state)
    ]
    pruned = Pruned([(one, one.status) for one in useless if dry_run or _drop(one.path)])
    for folder in repositories_folder().glob("*/"):
        pruned.facts += trim_facts(folder, 0, {one.path for one in useless}, dry_run)
    if not dry_run:
        pruned.indexes += [(one, "over the cap") for one in keep_within_cap(None)]
    return pruned


def keep_within_cap(spared: Path | None) -> list[Cached]:
    """Drop the indexes that were used longest ago until the cache fits."""
    dropped, cap = [], cap_bytes()
    for one in reversed(cached_indexes() if total_size() > cap else []):
        if one.path != spared and total_size() > cap and _drop(one.path):
            dropped.append(one)
            trim_facts(one.path.parent, 0)
    return dropped


def trim_facts(
    folder: Path, spare: int, ignored: frozenset[Path] | set[Path] = frozenset(), dry_run: bool = False
) -> int:
    """Drop the oldest facts that no index in a folder has, down to `spare`, and return their number.

    An update that is under way may lose facts by this. It notices, and reads the files again.
    """
    indexes = set(folder.glob("index-*.db")) - ignored
    path = folder / f"facts-{version()}.db"
    count = 0
    with suppress(apsw.Error), closing(FactsCache(path)) as facts:
        if path.exists():
            count = facts.trim({digest for index in indexes for digest in _digests(index)}, spare, dry_run)
    if not dry_run and not indexes:
        for file in folder.glob("facts-*"):
            _unlink(file)
        with suppress(OSError):
            folder.rmdir()
    return count


def _digests(index: Path) -> Iterator[bytes]:
    with closing(connect(index)) as db:
        yield from (digest for (digest,) in db.execute("SELECT digest FROM files"))


def _drop(index: Path) -> bool:
    def give_up() -> None:
        raise _InUseError

    lock = index.with_suffix(".lock")
    try:
        with locked(lock, give_up):
            for file in _files_of(index):
                _unlink(file)
    except (_InUseError, apsw.Error):
        return False
    _unlink(lock)
    return not index.exists()


def _unlink(file: Path) -> None:
    # Windows refuses while a server has the file open.
    with suppress(OSError):
        file.unlink()


def _files_of(index: Path) -> list[Path]:
    """List an index's files: its own, its logs, and those of `Places.beside_index`."""
    return list(index.parent.glob(f"*{glob.escape(index.name.removeprefix('index'))}*"))


def _statuses(files: list[Path]) -> Iterator[os.stat_result]:
    for file in files:
        with suppress(FileNotFoundError):
            yield file.stat()


def _size(files: list[Path]) -> int:
    return sum(status.st_size for status in _statuses(files))


def _last_used(index: Path) -> float:
    """Each process that asks touches the lock."""
    return max((status.st_mtime for status in _statuses([index, index.with_suffix(".lock")])), default=0)
