"""What one piece of work writes and reads, and the hazards between two of them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from msgspec import Struct
from rapidfuzz.distance import Indel

from lodemap.analysis.comparison.changes import Change
from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.model.facts import Use
from lodemap.model.links import Rule

HUB_USES: Final = 50
"""What is used in this many places is read by nearly any task, so reading it says nothing."""
_READING: Final = tuple(use for use in Use if use is not Use.IMPORT)


class Write(Struct, frozen=True, kw_only=True):
    whole: bool = False
    """It covers all that is inside, and not only the own code of a file or a type."""
    appends: bool = False
    """As declared."""
    change: Change | None = None
    """As observed."""
    breaks: bool = False
    """Its users may have to change too: it is gone, or has another name, place or signature."""
    outcome: str = ""
    """A hash of what it became, if that is known. The same edit on two sides is no hazard."""

    def is_addition(self) -> bool:
        """This lexes both versions of the file, so it is asked only of what two sides write."""
        return only_adds(self.change) if self.change else self.appends


class Read(Struct, frozen=True, kw_only=True):
    reader: str = ""
    """The id of the code that uses it. Empty if the read is declared."""
    is_hub: bool = False


@dataclass
class Footprint:
    """The keys are ids of symbols, and paths of files and folders."""

    name: str
    writes: dict[str, Write] = field(default_factory=dict)
    reads: dict[str, Read] = field(default_factory=dict)
    mentions: dict[str, str] = field(default_factory=dict)
    """Names that its new code uses and that no link explains, each with the id of that code."""
    named: dict[str, str] = field(default_factory=dict)
    """The name of each written id that another's mention could mean."""
    gaps: list[str] = field(default_factory=list)
    """Why it is incomplete."""

    @property
    def paths(self) -> set[str]:
        return {path_of(one) for one in self.writes}

    def write_over(self, region: str) -> Write | None:
        """Find the write of a region, or of all of something around it."""
        outer = (self.writes.get(one) for one in around(region))
        return self.writes.get(region) or next((write for write in outer if write and write.whole), None)

    def reads_from(self, region: str) -> bool:
        outer = (self.reads.get(one) for one in around(region))
        return region in self.reads or any(read and not read.reader for read in outer)


class Kind(StrEnum):
    """The gravest first."""

    WRITE_WRITE = "write_write"
    READ_AFTER_WRITE = "read_after_write"
    POSSIBLE_READ = "possible_read_after_write"
    SHARED_APPEND = "shared_append"
    CO_CHANGE = "co_change"


class Hazard(Struct, frozen=True):
    kind: Kind
    first: str
    """Where one reads what the other writes, the writer."""
    second: str
    witnesses: list[str]


def only_adds(change: Change) -> bool:
    if not (change.old and change.new and change.kinds == ("body",)):
        return False
    old, new = change.old.shape.own, change.new.shape.own
    return bool(Indel.distance(old, new) == len(new) - len(old))


def path_of(region: str) -> str:
    return region.partition("::")[0]


def around(region: str) -> list[str]:
    """List the symbols, the file and the folders that hold a region, innermost first."""
    path, separator, local_id = region.partition("::")
    folders = [path[: found.start()] for found in re.finditer("/", path)]
    symbols = [f"{path}::{local_id[: found.start()]}" for found in re.finditer(r"\.", local_id)]
    return [*folders, *([path] if separator else []), *symbols][::-1]


def linked_reads(index: Index, symbols: Iterable[Symbol]) -> list[tuple[str, Symbol, Read]]:
    """List what the symbols' own code uses: the name as written, its target, and the read."""
    links = [link for link in index.links_from_all(symbols, _READING) if link.rule < Rule.AMBIGUOUS]
    targets = index.symbols_by_key(link.target for link in links)
    uses = index.count_links_to(targets)
    return [
        (link.name, target, Read(reader=link.owner.id, is_hub=uses[link.target] >= HUB_USES))
        for link in links
        if (target := targets.get(link.target)) and target.number
    ]


def hazards_between(one: Footprint, other: Footprint) -> list[Hazard]:
    shared = dict(sorted(_written_by_both(one, other)))
    found = [
        Hazard(kind, one.name, other.name, [region for region in shared if shared[region] is kind])
        for kind in (Kind.WRITE_WRITE, Kind.SHARED_APPEND)
    ]
    for writer, reader in ((one, other), (other, one)):
        found.append(Hazard(Kind.READ_AFTER_WRITE, writer.name, reader.name, _read(writer, reader)))
        found.append(Hazard(Kind.POSSIBLE_READ, writer.name, reader.name, _mentioned(writer, reader)))
    return gravest_first(hazard for hazard in found if hazard.witnesses)


def gravest_first(hazards: Iterable[Hazard]) -> list[Hazard]:
    return sorted(hazards, key=lambda hazard: list(Kind).index(hazard.kind))


def _written_by_both(one: Footprint, other: Footprint) -> Iterator[tuple[str, Kind]]:
    for region in one.writes.keys() | other.writes.keys():
        ours, theirs = one.write_over(region), other.write_over(region)
        if ours and theirs and not (ours.outcome and ours.outcome == theirs.outcome):
            both_add = ours.is_addition() and theirs.is_addition()
            yield region, Kind.SHARED_APPEND if both_add else Kind.WRITE_WRITE


def _read(writer: Footprint, reader: Footprint) -> list[str]:
    found = set()
    # A declared read of a file or a type is a read of all that is in it.
    for region in reader.reads.keys() | filter(reader.reads_from, writer.writes):
        write, read = writer.write_over(region), reader.reads.get(region, Read())
        if not write or reader.write_over(region):
            continue
        if not read.reader:
            found.add(region)
        elif write.breaks or not (read.is_hub or write.appends):
            found.add(f"{read.reader} uses {region}")
    return sorted(found)


def _mentioned(writer: Footprint, reader: Footprint) -> list[str]:
    return sorted(
        f"{reader.mentions[name]} may use {region}"
        for region, name in writer.named.items()
        if name in reader.mentions and region not in reader.reads and not reader.write_over(region)
    )
