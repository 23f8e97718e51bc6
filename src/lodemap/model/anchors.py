"""A tie from something written by people to a symbol or a file, and what has become of it."""

from enum import StrEnum

from msgspec import Struct


class Anchor(Struct, frozen=True, omit_defaults=True):
    """The code as it was when the tie was made. Users keep this in their files, so fields only get added."""

    target: str
    """A symbol's id, or a path. An anchor that was typed by hand has nothing else."""
    commit: str = ""
    """What was checked out."""
    code: str = ""
    """The version of the fingerprints, a dash, and the fingerprint of all its code."""
    signature: str = ""
    """The fingerprint of its signature."""
    clue: str = ""
    """A few of its words to search by. Code that is trivial or has a twin gets none."""
    parent: str = ""
    """The fingerprint of the type around it, if its own code is too short to be known by."""
    namesake: str = ""
    """Another symbol that its name could be taken for: an overload, or a copy in another file."""


class Freshness(StrEnum):
    FRESH = "fresh"
    DRIFTED = "drifted"
    ORPHANED = "orphaned"


class Placement(Struct, frozen=True, omit_defaults=True):
    """Where an anchor's code is in the working tree."""

    freshness: Freshness
    target: str = ""
    """Its id or path today. Empty if it is orphaned."""
    changes: tuple[str, ...] = ()
    """In a few words each: what differs, or why it is orphaned."""
    carried: str = ""
    """`renamed`, `moved` or both, if `target` is not the anchor's own."""
    candidates: tuple[str, ...] = ()
    """What an orphan may have become."""
