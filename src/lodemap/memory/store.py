"""The seam between memory and a place that keeps notes."""

from collections.abc import Mapping
from typing import Protocol

from lodemap.memory.note import Note


class UnreadableError(Exception):
    """One note cannot be read, and must be left as it is. The message says why."""


class Store(Protocol):
    """Notes by handle. All searching is done in the catalog, which mirrors each store."""

    name: str

    def stamps(self) -> Mapping[str, int]:
        """Give each handle a number that changes with its note, or 0 if it cannot vouch for that."""

    def load(self, handle: str) -> Note: ...

    def save(self, note: Note, handle: str = "") -> str:
        """Replace the note under a handle, or add one. Return the handle once the note is safe."""

    def erase(self, handle: str) -> None: ...

    def where(self, handle: str) -> str:
        """Name the place of a note for people."""
