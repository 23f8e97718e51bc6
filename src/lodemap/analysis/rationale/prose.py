"""Telling a reason from a description, and an answer from other text."""

import re
from collections.abc import Iterable
from textwrap import shorten
from typing import Final

from lodemap.analysis.search.query import parse
from lodemap.index.words import parts, terms

_QUOTED: Final = 320
_REASON: Final = re.compile(
    r"\b(?:because|since(?! v?\d| version| then)|so that|or else|in order to|due to|therefore|hence"
    r"|otherwise,? (?:\w+ ){1,4}(?:would|will|could|may|might)|work(?:s|ing)? ?-?around"
    r"|(?:to|this|which|that) (?:avoid|prevent|ensure|guarantee|protect|guard|preserve)s?"
    r"|on purpose|deliberate(?:ly)?|intentional(?:ly)?|by design|the reason|rationale|trade-?off"
    r"|for (?:\w+ )?(?:compat\w*|performance|speed|security|safety|consistency|reasons))\b"
    r"|, (?:so|as) (?:we|it|they|the|this|there|an?|no|don't|do|use)\b|\b(?:WHY|SAFETY|HACK|REASON):",
    re.IGNORECASE,
)
_HINT: Final = re.compile(
    r"\b(?:instead of|rather than|(?:needed|required|necessary) (?:for|to|by|when|as)|in case|so \w+|avoids?"
    r"|prevents?|must|cannot|can't|would|won't|caus(?:e[sd]?|ing)|br(?:eaks|oke)|regression|faster|slower"
    r"|RFC ?\d+|CVE-\d+)\b|https?://|(?<!\w)#\d{2,}|\b(?:NOTE|NB|IMPORTANT):",
    re.IGNORECASE,
)
_LICENCE: Final = re.compile(r"\b(?:copyright|licen[sc]ed? |SPDX-|warrant(?:y|ies))", re.IGNORECASE)
_TRAILER: Final = re.compile(
    r"^(?:[A-Z]\w*(?:-\w+)+: .*|\(cherry picked from .*|(?:Fixes|Closes|Refs?): .*|#.*|[-*] \[[ xX]\] .*)$",
    re.MULTILINE,
)
_TEMPLATE: Final = re.compile(r"<!--.*?-->", re.DOTALL)
_PARAGRAPH_BREAK: Final = re.compile(r"\n\s*\n")
_SENTENCE_END: Final = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_IN_ANY_QUESTION: Final = frozenset(terms("reason rationale use used code exist need instead rather"))

REASON: Final = 2
HINT: Final = 1


def strength(text: str) -> int:
    """Give REASON for words such as `because`, HINT for those such as `must`, and else 0."""
    if _LICENCE.search(text):
        return 0
    return REASON if _REASON.search(text) else HINT if _HINT.search(text) else 0


class Question:
    def __init__(self, text: str = "") -> None:
        self.query = parse(text)
        self.terms = frozenset(terms(self.query.text)).intersection(self.query.weights) - _IN_ANY_QUESTION
        self.words = [word for word in parts(self.query.text) if self.terms.intersection(terms(word))]

    def share(self, text: str) -> float:
        """Tell how many of the question's words the text has, from 0 to 1."""
        return len(self.terms.intersection(terms(text))) / len(self.terms) if self.terms else 0

    def is_about(self, text: str) -> bool:
        """One shared word is chance, unless the question has no other."""
        share = self.share(text)
        return share >= 0.5 and round(share * len(self.terms)) >= min(2, len(self.terms))

    def best(self, texts: Iterable[str]) -> str:
        return max(texts, key=lambda text: self.share(text) + strength(text) / 8, default="")

    def quote(self, text: str) -> str:
        """Fit a paragraph into a row. A long one starts at its most telling sentence."""
        text = " ".join(text.split())
        if len(text) > _QUOTED and (start := text.find(self.best(_SENTENCE_END.split(text)))):
            text = f"…{text[start:]}"
        return shorten(text, _QUOTED, placeholder="…")

    def telling_part(self, body: str) -> str:
        """Quote the paragraph of a commit's message that best answers, without trailers and forms."""
        return self.quote(self.best(paragraphs(_TRAILER.sub("", _TEMPLATE.sub("", body)))))


def paragraphs(text: str) -> list[str]:
    return [" ".join(words) for part in _PARAGRAPH_BREAK.split(text) if (words := part.split())]
