"""Results that are computed at first use, and kept until the index changes.

Nothing waits for this store. Processes that miss at the same time each compute the result, and a store
that is busy, damaged or cannot be written only costs that time again.
"""

import inspect
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Final, TypeVar
from zlib import crc32

import apsw
from msgspec import DecodeError, msgpack

from lodemap.index.database import DAMAGE, reset
from lodemap.index.state import load_state
from lodemap.index.view import Index

_TABLE: Final = "CREATE TABLE IF NOT EXISTS results (name TEXT PRIMARY KEY, stamp, checksum, value)"
_Result = TypeVar("_Result")


def derived(index: Index, compute: Callable[[Index], _Result], shape: type[_Result]) -> _Result:
    """Return `compute(index)`, which must depend on nothing but the index and the indexed files.

    Args:
        compute: A function at the top of a module. An edit in its folder drops what it has stored.
        shape: The type of the result, which msgspec must be able to decode.
    """
    path = index.places.beside_index("derived")
    name, stamp = f"{compute.__module__}.{compute.__qualname__}", _stamp(index, compute)
    with suppress(apsw.Error, DecodeError), closing(apsw.Connection(str(path))) as db:
        sql = "SELECT checksum, value FROM results WHERE name = ? AND stamp = ?"
        for checksum, value in db.execute(sql, (name, stamp)).fetchall():
            if isinstance(value, bytes) and checksum == crc32(value):
                return msgpack.decode(value, type=shape)
    result = compute(index)
    value = msgpack.encode(result)
    with suppress(apsw.Error), closing(apsw.Connection(str(path))) as db:
        try:
            _store(db, name, stamp, value)
        except DAMAGE:
            reset(db, _TABLE)
            _store(db, name, stamp, value)
    return result


def _store(db: apsw.Connection, name: str, stamp: bytes, value: bytes) -> None:
    db.execute(f"PRAGMA synchronous = OFF; {_TABLE}")
    db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", (name, stamp, crc32(value), value))


def _stamp(index: Index, compute: Callable[..., object]) -> bytes:
    state = load_state(index.db)
    code = _checksum(Path(inspect.getfile(compute)).parent)
    return blake2b(msgpack.encode((state and state.born, index.revision, code)), digest_size=16).digest()


@cache
def _checksum(folder: Path) -> int:
    return crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
