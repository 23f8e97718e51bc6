"""Text to search terms, the same way for what is indexed and for what is asked.

`parseHTTPHeaders` gives `pars`, `http`, `header` and, for the whole, `parsehttphead`. So does
`parse_http_headers`. Scripts that are written without spaces give each character and each pair.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Final

from Stemmer import Stemmer

_LONGEST_WORD: Final = 120
"""Anything longer is encoded data."""
_CACHED_CHUNKS: Final = 200_000

_UNSPACED: Final = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_UNSPACED_RUN: Final = re.compile(f"([{_UNSPACED}]+)")
_WORD: Final = re.compile(r"\w+")
_PART: Final = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![^\W\dA-Z_])|\d+")
_BLANKS: Final = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "_" else 32 for b in range(256))


def blanked(source: bytes) -> bytes:
    """Turn ASCII punctuation into spaces. Splitting the result is several times faster than a regex."""
    return source.translate(_BLANKS)


def terms_of_blanked(text: bytes) -> Iterator[str]:
    return chain.from_iterable(map(_TERMS.__getitem__, text.split()))


def terms(text: str) -> Iterator[str]:
    """List the terms of a text, with repeats. A term has only letters and digits."""
    return terms_of_blanked(blanked(text.encode("utf-8", "replace")))


def whole_term(word: str) -> str:
    """Return the one term that stands for all of a word, or "" if it has none."""
    return "".join(list(terms(word))[-1:])


def parts(text: str) -> list[str]:
    """Split words and identifiers as for terms, but leave the parts as they are written."""
    return _PART.findall(text)


class _Terms(dict[bytes, tuple[str, ...]]):
    """The terms of each chunk of text between spaces that was seen lately."""

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        if len(self) > _CACHED_CHUNKS:
            self.clear()
        text = chunk.decode("utf-8", "replace")
        found = self[chunk] = tuple(_word_terms(text) if text.isascii() else _unicode_terms(text))
        return found


def _word_terms(word: str) -> list[str]:
    if len(word) > _LONGEST_WORD:
        return []
    parts = _PART.findall(word)
    if len(parts) > 1:
        parts.append("".join(parts))
    return [_stem(part.casefold()) for part in parts if len(part) > 1]


def _unicode_terms(text: str) -> Iterator[str]:
    for position, run in enumerate(_UNSPACED_RUN.split(text)):
        if position % 2:
            yield from run
            yield from (run[start : start + 2] for start in range(len(run) - 1))
        else:
            yield from chain.from_iterable(map(_word_terms, _WORD.findall(run)))


_TERMS: Final = _Terms()
# Its own cache is off: that is the part of a stemmer that threads cannot share.
_stem: Final = Stemmer("english", 0).stemWord
