"""The footprint of a change that exists, read from its diff."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

from lodemap import languages
from lodemap.analysis.comparison.changes import Change, Comparison, Side
from lodemap.analysis.coordination.footprints import Footprint, Write, linked_reads
from lodemap.analysis.usage import MAX_NAMESAKES
from lodemap.index.view import Index
from lodemap.model.facts import Use

_BREAKING: Final = frozenset({"removed", "renamed", "moved", "signature"})


def observed_footprint(index: Index, name: str, comparison: Comparison) -> Footprint:
    changes = [*comparison.symbols, *(change for change in comparison.files if change.kinds)]
    footprint = Footprint(name, {region: write for change in changes for region, write in _writes(change)})
    footprint.writes |= dict.fromkeys(comparison.unread, Write(whole=True))
    if code := [path for path in comparison.unread if languages.language_name(path)]:
        footprint.gaps.append(f"{code[0]} is too large, or not in this clone")
    for change in comparison.symbols:
        if (old := change.old) and len(index.symbols_named(old.name)) <= MAX_NAMESAKES:
            footprint.named[old.id] = old.name
    _add_reads(index, footprint, [change.new for change in changes if change.new])
    return footprint


def _writes(change: Change) -> Iterator[tuple[str, Write]]:
    """Give both ids of what is renamed or moved, since others still know it by the old one."""
    old, new = change.old, change.new
    write = Write(
        whole=not new,
        change=change,
        breaks=not _BREAKING.isdisjoint(change.kinds),
        outcome=f"{new.id} {new.fingerprint.signature} {new.fingerprint.body}" if new else "removed",
    )
    return ((side.id, write) for side in (old, new) if side)


def _add_reads(index: Index, footprint: Footprint, written: Sequence[Side]) -> None:
    """Only the working tree is linked. Its links hold for another revision where the name is still used."""
    used = _names_used(written)
    linked = set()
    for name, target, read in linked_reads(index, [one for region in used if (one := index.symbol(region))]):
        if name in used[read.reader]:
            footprint.reads[target.id] = read
            linked.add((read.reader, name))
    footprint.mentions = {
        name: reader for reader, names in used.items() for name in names if (reader, name) not in linked
    }


def _names_used(written: Sequence[Side]) -> dict[str, set[str]]:
    ids = {(side.version, side.local_id): side.id for side in written}
    used = defaultdict(set)
    for version in dict.fromkeys(side.version for side in written):
        for reference in version.facts.references if version.facts else ():
            # An import of the file is seldom what changed in its top-level code.
            if (version, reference.owner) in ids and reference.use is not Use.IMPORT:
                used[ids[version, reference.owner]].add(reference.name)
    return used
