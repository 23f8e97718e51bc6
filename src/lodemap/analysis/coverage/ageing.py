"""Carrying coverage from the text that was measured to the text as it is now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from zlib import crc32

from rapidfuzz.distance import Indel

from lodemap.analysis.coverage.store import Recorded, State
from lodemap.index.records import Symbol


def line_hashes(source: bytes) -> list[int]:
    """A blank line has the hash 0."""
    return [crc32(line.rstrip()) for line in source.removesuffix(b"\n").split(b"\n")]


def text_hash(hashes: Iterable[int]) -> int:
    return crc32(b"".join(one.to_bytes(4) for one in hashes if one))


def own_hashes(symbols: Sequence[Symbol], hashes: Sequence[int]) -> dict[str, int]:
    """Hash each symbol of a file without the symbols in it, by local id."""
    owners = [""] * len(hashes)
    for symbol in sorted(symbols, key=lambda one: (bool(one.number), one.first_line - one.last_line)):
        for at in range(max(symbol.first_line, 1) - 1, min(symbol.last_line, len(hashes))):
            owners[at] = symbol.local_id
    lines = defaultdict(list)
    for owner, one in zip(owners, hashes, strict=True):
        lines[owner].append(one)
    return {symbol.local_id: text_hash(lines[symbol.local_id]) for symbol in symbols}


def states_now(recorded: Recorded, source: bytes) -> bytes:
    """Give the state of each line, line 1 at position 1. One that is new or edited is unmeasured."""
    hashes = line_hashes(source)
    states = bytearray([State.INERT, *(State.UNMEASURED if one else State.INERT for one in hashes)])
    for old, new, size in Indel.editops(recorded.hashes, hashes).as_matching_blocks():
        states[new + 1 : new + 1 + size] = recorded.states[old : old + size]
    return bytes(states)
