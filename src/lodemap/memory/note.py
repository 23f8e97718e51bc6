"""A note, whichever store it lies in."""

from typing import Any, Final

from msgspec import Struct

from lodemap.memory.times import Moment
from lodemap.model.anchors import Anchor

RECORD_TYPES: Final = frozenset({"state", "signal", "bus"})
"""Notes of these types are data for a program. They never come unasked."""


class Earlier(Struct, frozen=True):
    """A text that a later one replaced."""

    text: str
    until: Moment
    commit: str = ""


class Note(Struct, frozen=True, kw_only=True, omit_defaults=True):
    scope: str
    """In full, such as `repo::acme/shop`."""
    key: str
    text: str
    type: str = ""
    tags: tuple[str, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    created: Moment = 0
    updated: Moment = 0
    expires: Moment = 0
    archived: Moment = 0
    protected: bool = False
    supersedes: tuple[str, ...] = ()
    superseded_by: str = ""
    """Set only by a successor in the same scope and store, so that the fact outlives that note."""
    source_agent: str = ""
    host: str = ""
    trigger: str = ""
    origin_repo: str = ""
    origin_branch: str = ""
    origin_commit: str = ""
    origin_pr: int = 0
    allow: tuple[str, ...] = ()
    """The lint rules that it may break."""
    earlier: tuple[Earlier, ...] = ()
    """The oldest first."""
    unknown: dict[str, Any] = {}
    """Fields that someone else added. They go wherever the note goes."""

    @property
    def address(self) -> str:
        return f"{self.scope}::{self.key}"

    @property
    def changed(self) -> Moment:
        return self.updated or self.created

    def has_expired(self, at: Moment) -> bool:
        return 0 < self.expires <= at


def normal_key(key: str) -> str:
    """Keys, tags and types that differ only in case or spacing are the same."""
    return " ".join(key.lower().split())
