"""Facts by path and content, shared by all worktrees and branches of a repository."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Final, TypeVar

import apsw
import zstandard
from msgspec import DecodeError, msgpack

from lodemap.index.database import DAMAGE, DamagedError, connect, locked, reset, writing
from lodemap.model.errors import SkippedError, StaleError
from lodemap.model.facts import Declaration, Facts, Interface, Reference
from lodemap.repo.repository import Repository

T = TypeVar("T")
Packed = tuple[bytes, bool, bytes, bytes, bytes]

# The three parts lie apart so that a file which is only looked into costs only its interface.
_TABLES: Final = """
CREATE TABLE facts (digest BLOB NOT NULL UNIQUE, has_errors, interface, declarations, refs);
PRAGMA user_version = 1;
"""


def digest_of(path: str, data: bytes) -> bytes:
    hasher = sha256(path.encode() + b"\0")
    hasher.update(data)
    return hasher.digest()[:16]


def read_as_indexed(repository: Repository, path: str, digest: bytes) -> bytes:
    """Read a file, and make sure that it is still the version with this digest."""
    with suppress(SkippedError):
        if digest_of(path, data := repository.read(path)) == digest:
            return data
    raise StaleError(f"{path} changed while it was being read")


def pack(digest: bytes, facts: Facts) -> Packed:
    compress = zstandard.ZstdCompressor(1).compress
    parts = facts.interface, facts.declarations, facts.references
    interface, declarations, references = (compress(msgpack.encode(part)) for part in parts)
    return digest, facts.has_errors, interface, declarations, references


class FactsCache:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._decompress = zstandard.ZstdDecompressor().decompress
        self._connection: apsw.Connection | None = None

    @property
    def _db(self) -> apsw.Connection:
        self._connection = self._connection or connect(self.path)
        return self._connection

    def make_ready(self, distrust: bool) -> None:
        """Create the tables, or with `distrust` start again from none."""
        with locked(self.path.with_suffix(".lock")):
            try:
                ready = self._db.execute("PRAGMA user_version").get == 1
            except DAMAGE:
                ready = False
            if distrust or not ready:
                reset(self._db, _TABLES)

    def drop_other_versions(self) -> None:
        for file in self.path.parent.glob("facts-*"):
            if file.stem != self.path.stem:
                with suppress(OSError):
                    file.unlink()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def add(self, rows: Iterable[Packed]) -> None:
        with writing(self._db):
            self._db.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?, ?)", rows)

    def trim(self, used: set[bytes], spare: int, dry_run: bool) -> int:
        """Drop the oldest facts that are not in use, down to `spare`, and return their number."""
        rows = self._db.execute("SELECT rowid, digest FROM facts").fetchall()
        unused = sorted(((row,) for row, digest in rows if digest not in used), reverse=True)[spare:]
        if unused and not dry_run:
            with writing(self._db):
                self._db.executemany("DELETE FROM facts WHERE rowid = ?", unused)
            if not spare:
                self._db.execute("VACUUM")
        return len(unused)

    def has_errors(self, digest: bytes) -> bool | None:
        """Return None for facts that are not here."""
        flag = self._db.execute("SELECT has_errors FROM facts WHERE digest = ?", (digest,)).get
        return None if flag is None else bool(flag)

    def interface(self, digest: bytes) -> Interface:
        return self._load("interface", digest, Interface)

    def declarations(self, digest: bytes) -> list[Declaration]:
        return self._load("declarations", digest, list[Declaration])

    def references(self, digest: bytes) -> list[Reference]:
        return self._load("refs", digest, list[Reference])

    def _load(self, column: str, digest: bytes, shape: type[T]) -> T:
        try:
            blob = self._db.execute(f"SELECT {column} FROM facts WHERE digest = ?", (digest,)).get
            return msgpack.decode(self._decompress(blob or b""), type=shape)
        except (apsw.SQLError, zstandard.ZstdError, DecodeError) as error:
            raise DamagedError(f"facts are missing or unreadable: {error}") from error
