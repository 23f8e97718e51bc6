"""Words that stand side by side in both the query and a passage, as in a quoted message or line of code."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from math import fsum
from typing import Final

from lodemap.index.words import blanked

_HALF_WAY: Final = 2
"""So many pairs that no other text has give half of the greatest likeness."""


def likeness(query: str, texts: Iterable[str]) -> list[float]:
    """Score each text from 0 to 1. Texts that have the same pair of the query divide it among them."""
    asked = set(_pairs(query))
    shared = [asked.intersection(_pairs(text)) for text in texts]
    holders = Counter(pair for pairs in shared for pair in pairs)
    amounts = (fsum(1 / holders[pair] for pair in pairs) for pairs in shared)
    return [amount / (amount + _HALF_WAY) for amount in amounts]


def _pairs(text: str) -> Iterable[tuple[bytes, bytes]]:
    """Filler words and endings stay, since they tell a quotation from a text on the same subject."""
    return pairwise(blanked(text.lower().encode("utf-8", "replace")).split())
