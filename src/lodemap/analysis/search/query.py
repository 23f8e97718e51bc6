"""What a question or a bug report asks for, as weighted terms."""

import re
from collections import Counter
from itertools import pairwise
from math import log
from typing import Final

from msgspec import Struct

from lodemap.index.words import terms, whole_term
from lodemap.model.files import Role

LONGEST_TEXT: Final = 20_000
"""Of a longer query, only the start and the end are read. A log has its cause at one of them."""
_MOST_TERMS: Final = 200
_TITLE_WEIGHT: Final = 3.0
_TITLE_WORDS: Final = 30
_REPEAT_EFFECT: Final = 0.25
"""It is small because pasted code and logs repeat words that do not matter."""
_FRAME_WEIGHT: Final = 0.3
"""Most frames of a stack are the same for any failure. The places that they name count as clues."""
_FRAMES: Final = re.compile(
    r'^[ \t]*(?:File "[^"\n]+", line \d.*(?:\n[ \t]+(?![ \t]|File ").*)?|at \S.*:(?:line )?\d+\)?$)',
    re.MULTILINE,
)

_FILLER: Final = frozenset(
    terms("""
    a about also am an and any are as at be because been being but by can could did do does doing for
    from had has have he here how i if in into is it its just me my no not of on or our please really
    should so some such than that the their them then there these they this those to too very was we
    were what when where which while who why will with would you your
    """)
)

_ROLE_WORDS: Final = {
    Role.TEST: ("tests?", "tested"),
    Role.DOC: ("docs?|documentation|guide|tutorial|readme|changelog", "documented"),
    Role.EXAMPLE: ("examples?|samples?|demos?", "demonstrated"),
}
# "Add a test" and "the test client" are about product code, so a bare mention is not enough.
_WAYS_TO_ASK: Final = (
    r"(?:(?:where|which|what|find|show|list|is|are|do|does|there|me|the|an?|all|unit) )*"
    r"(?:{noun}) (?:for|of|on|about|that|which|cover|check|exercise|say|show|explain)s?\b.*",
    r"(?:[\w.]*\w ){{0,4}}(?<!\ba )(?<!\badd )(?:{noun})\??",
    r"(?:where|how|is|are) .* {verb}\W?",
)


class Query(Struct, frozen=True):
    text: str
    title: str
    """Its first line."""
    weights: dict[str, float]
    roles: frozenset[Role]
    """The kinds of file, besides source, that it asks for."""
    limits: tuple[str, ...] = ()
    details: frozenset[str] = frozenset()
    """The terms that only come after the first line."""


def parse(text: str) -> Query:
    limits: tuple[str, ...] = ()
    if len(text) > LONGEST_TEXT:
        half = LONGEST_TEXT // 2
        text = f"{text[:half]}\n{text[-half:]}"
        limits = (f"only the first and the last {half:,} characters of the query were read",)
    text = "\n".join(text.encode("utf-8", "replace").decode().replace("\0", " ").splitlines())
    text = text.removeprefix("\ufeff").strip()
    title = text.partition("\n")[0]
    details = frozenset(terms(text)).difference(terms(title))
    return Query(text, title, _weights(text, title), _roles_asked_for(title), limits, details)


def _weights(text: str, title: str) -> dict[str, float]:
    counts = Counter(terms(text))
    telling = [term for term in counts if term not in _FILLER] or list(counts)
    emphasis = dict.fromkeys(terms(_FRAMES.sub("", text)), 1.0) | dict.fromkeys(terms(title), _TITLE_WEIGHT)
    weights = {
        term: (1 + _REPEAT_EFFECT * log(counts[term])) * emphasis.get(term, _FRAME_WEIGHT) for term in telling
    }
    # What prose calls a "session cookie", code calls `session_cookie`.
    for pair in pairwise(re.findall(r"\w+", title)[:_TITLE_WORDS]):
        if (joined := whole_term("_".join(pair))) and joined not in _FILLER:
            weights.setdefault(joined, _TITLE_WEIGHT)
    # Long terms are mostly whole identifiers, which are rarer than their parts.
    kept = sorted(weights, key=lambda term: (-weights[term], -len(term)))[:_MOST_TERMS]
    return {term: weights[term] for term in kept}


def _roles_asked_for(title: str) -> frozenset[Role]:
    return frozenset(
        role
        for role, (noun, verb) in _ROLE_WORDS.items()
        if re.search(f"{noun}|{verb}", title, re.IGNORECASE)
        and any(re.fullmatch(way.format(noun=noun, verb=verb), title, re.IGNORECASE) for way in _WAYS_TO_ASK)
    )
