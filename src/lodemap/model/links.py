"""What a reference was found to mean, and on what evidence."""

from enum import IntEnum, StrEnum

from msgspec import Struct

from lodemap.model.facts import Reference


class Tier(StrEnum):
    PROVEN = "proven"
    INFERRED = "inferred"
    POSSIBLE = "possible"
    EXTERNAL = "external"
    UNKNOWN = "unknown"


class Rule(IntEnum):
    """The kinds of evidence, strongest first. A link has the weakest of the steps that led to it."""

    SCOPE = 0
    IMPORT = 1
    SELF = 2
    DECLARED = 3
    CONSTRUCTOR = 4
    NARROWED = 5
    ASSIGNED = 6
    RETURNED = 7
    CALLBACK = 8
    FIXTURE = 9
    AMBIGUOUS = 10
    """One of too many targets, or of overloads that the arguments do not tell apart."""
    DYNAMIC = 11
    """Named by a string."""
    OVERRIDE = 12
    """The call names a method that this one overrides or implements. Found when asked, not stored."""
    NAME = 13
    """An unknown reference with the same name. Found when asked, not stored."""
    EXTERNAL = 14
    UNKNOWN = 15

    @property
    def tier(self) -> Tier:
        if self <= Rule.NARROWED:
            return Tier.PROVEN
        if self <= Rule.FIXTURE:
            return Tier.INFERRED
        return Tier.POSSIBLE if self <= Rule.NAME else Tier(self.label)

    @property
    def label(self) -> str:
        return self.name.lower()


class Binding(Struct, frozen=True, gc=False):
    """The resolver's verdict on a reference. One with several targets has several."""

    reference: Reference
    rule: int
    target: str = ""
    """A symbol id. Empty for the rules EXTERNAL and UNKNOWN."""
