"""The ways in which a public surface can change."""

from enum import StrEnum
from typing import NamedTuple


class Rule(StrEnum):
    """Policies and baselines name these codes, so they never change."""

    REMOVED = "api-removed"
    UNEXPORTED = "api-unexported"
    KIND_CHANGED = "api-kind-changed"
    BASE_REMOVED = "api-base-removed"
    ABSTRACT_ADDED = "api-abstract-added"
    PARAMETER_REMOVED = "api-parameter-removed"
    PARAMETER_MOVED = "api-parameter-moved"
    PARAMETER_RENAMED = "api-parameter-renamed"
    PARAMETER_REQUIRED = "api-parameter-required"
    PARAMETER_KEYWORD_ONLY = "api-parameter-keyword-only"
    PARAMETER_POSITIONAL_ONLY = "api-parameter-positional-only"
    DEFAULT_CHANGED = "api-default-changed"
    TYPE_CHANGED = "api-type-changed"
    VARIANT_ADDED = "api-variant-added"
    ADDED = "api-added"

    @property
    def weight(self) -> int:
        """Give 0 for what breaks nothing, 1 for what may break some users, and 2 for a break."""
        if self in (Rule.DEFAULT_CHANGED, Rule.TYPE_CHANGED, Rule.VARIANT_ADDED):
            return 1
        return 0 if self is Rule.ADDED else 2


class Difference(NamedTuple):
    rule: Rule
    detail: str
    """Follows the public name in a finding's subject, as in `(timeout)`."""
    message: str
    """Follows the public name in a sentence."""
    doubt: str = ""
    """Why it may be no break after all."""
