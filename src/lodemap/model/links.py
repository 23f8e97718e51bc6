"""What a reference was found to mean, and on what evidence."""

from enum import IntEnum, StrEnum


class Tier(StrEnum):
    PROVEN = "proven"
    INFERRED = "inferred"
    POSSIBLE = "possible"
    EXTERNAL = "external"
    UNKNOWN = "unknown"


class Rule(IntEnum):
    """The kinds of evidence, strongest first. A link has the weakest of the steps that led to it."""

    COMPILER = 0
    """From an imported index."""
    SCOPE = 1
    IMPORT = 2
    SELF = 3
    DECLARED = 4
    CONSTRUCTOR = 5
    NARROWED = 6
    ASSIGNED = 7
    RETURNED = 8
    CALLBACK = 9
    FIXTURE = 10
    AMBIGUOUS = 11
    """One of too many targets, or of overloads that the arguments do not tell apart."""
    DYNAMIC = 12
    """Named by a string."""
    OVERRIDE = 13
    """The call names a method that this one overrides or implements. Found when asked, not stored."""
    NAME = 14
    """An unknown reference with the same name. Found when asked, not stored."""
    EXTERNAL = 15
    UNKNOWN = 16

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


Targets = list[tuple[int, str]]
"""What one reference means: symbol ids, each after its rule. The id is "" for EXTERNAL and UNKNOWN."""
