"""Lessons that were learned so often that a check should take their place."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from lodemap.memory.catalog import Held
from lodemap.memory.counters import counts_of
from lodemap.memory.note import Note
from lodemap.memory.scopes import Scopes
from lodemap.memory.upkeep.clusters import Recurrence, Settings, by_words

_APPLIES_WHEN: Final = re.compile(r"^[ >*_-]*+applies when[*_]*:[*_]*(.*)", re.IGNORECASE | re.MULTILINE)
# Notes from LoreKit may keep these facts in a comment.
_META: Final = re.compile(r"<!-- *meta:([^>]{0,2000})-->")
_META_FIELD: Final = re.compile(r"""(?<![\w-])([\w-]+)=(?:"([^"]*)"|(\S+))""")


class Candidate(Struct, frozen=True, kw_only=True):
    members: list[Held]
    seen: dict[str, int]
    """By address, so that a note which lies in both stores counts once."""
    scopes: int
    recurrence: Recurrence | None

    @property
    def score(self) -> int:
        return sum(self.seen.values()) * self.scopes


def candidates(notes: Sequence[Held], scopes: Scopes, settings: Settings, min_seen: int) -> list[Candidate]:
    """List the best first. Among equals, one of a declared class is the stronger case."""
    counts = counts_of(held.note for held in notes)
    found = []
    for members in by_words(notes, settings.dedupe_threshold):
        seen = {held.note.address: counts[held.note.address].seen for held in members}
        if sum(seen.values()) >= min_seen or any(
            status_of(one.note) not in ("", "active") for one in members
        ):
            spread = len({scopes.short(held.note.scope) for held in members})
            recurrence = settings.class_of(members)
            found.append(Candidate(members=members, seen=seen, scopes=spread, recurrence=recurrence))
    return sorted(found, key=lambda one: (-one.score, one.recurrence is None))


def status_of(note: Note) -> str:
    tagged = [tag.removeprefix("status::") for tag in note.tags if tag.startswith("status::")]
    return max(tagged, key=lambda status: status != "active") if tagged else _meta(note).get("status", "")


def applies_when(note: Note) -> str:
    line = _APPLIES_WHEN.search(note.text)
    return line[1].strip() if line else _meta(note).get("trigger-context", "")


def _meta(note: Note) -> dict[str, str]:
    comment = _META.search(note.text)
    return {name: quoted or bare for name, quoted, bare in _META_FIELD.findall(comment[1] if comment else "")}
