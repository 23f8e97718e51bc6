"""Groups of texts that share most of their words. The result is that of comparing all pairs.

A set of texts is an integer with one bit for each. A text can only match one that has one of its rarest
words, which leaves few candidates as a rule. Where many are left, the words that it shares with every
other text are counted at once, in binary, with one integer for each digit.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Final

_UNSPACED: Final = "\u3040-\u30ff\u3400-\u9fff"
_WORD: Final = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_SINGLE_COMPARISONS: Final = 6
"""Counting for all texts at once costs about as much as comparing a few dozen."""

Words = frozenset[str]


def words_of(text: str) -> Words:
    """Chinese and Japanese have no spaces, so each of their characters counts as a word."""
    return frozenset(_WORD.findall(text.casefold()))


def similarity(one: Words, other: Words) -> float:
    return len(one & other) / (len(one | other) or 1)


def similar_groups(texts: Sequence[Words], threshold: float) -> list[list[int]]:
    """Group the positions of texts that a chain of matches joins. The threshold must be above 0."""
    matcher = _Matcher(texts, Fraction(str(threshold)))
    leaders = list(range(len(texts)))
    members: dict[int, int] = {}

    def leader_of(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    for number, words in enumerate(texts):
        group, candidates, tries = 1 << number, matcher.candidates(words), 0
        while candidates:
            other = candidates.bit_length() - 1
            if matcher.is_match(words, texts[other]):
                leader = leader_of(other)
                group |= members.pop(leader)
                leaders[leader] = number
                candidates &= ~group
            else:
                tries += 1
                candidates ^= 1 << other
                if tries == _SINGLE_COMPARISONS:
                    candidates &= matcher.matches(words)
        members[number] = group
        matcher.add(number, words)
    groups = defaultdict(list)
    for number in range(len(texts)):
        groups[leader_of(number)].append(number)
    return list(groups.values())


class _Matcher:
    """Compares a text with those that were added."""

    def __init__(self, texts: Sequence[Words], threshold: Fraction) -> None:
        self._above, self._below = threshold.as_integer_ratio()
        self._frequency = Counter(word for words in texts for word in words)
        self._with_word: dict[str, int] = {}
        self._of_size: dict[int, int] = defaultdict(int)
        self._starts: dict[int, list[int]] = {}
        for number, words in enumerate(texts):
            self._of_size[len(words)] |= 1 << number

    def add(self, number: int, words: Words) -> None:
        bit = 1 << number
        for word in words:
            if self._frequency[word] > 1:
                self._with_word[word] = self._with_word.get(word, 0) | bit

    def is_match(self, one: Words, other: Words) -> bool:
        return len(one & other) >= self._needed(len(one), len(other))

    def candidates(self, words: Words) -> int:
        may_lack = len(words) * (self._below - self._above) // self._below
        found = 0
        for texts in self._having(sorted(words, key=self._frequency.__getitem__)[: may_lack + 1]):
            found |= texts
        return found

    def matches(self, words: Words) -> int:
        """Each text's counter starts so high that it overflows once enough words are shared."""
        digits, overflown = list(self._start(len(words))), 0
        for carry in self._having(words):
            for place, digit in enumerate(digits):
                digits[place], carry = digit ^ carry, digit & carry
                if not carry:
                    break
            overflown |= carry
        return overflown

    def _having(self, words: Iterable[str]) -> Iterable[int]:
        return filter(None, map(self._with_word.get, words))

    def _needed(self, size: int, other_size: int) -> int:
        """Solve shared / (size + other_size - shared) >= threshold, without rounding errors."""
        return -(-self._above * (size + other_size) // (self._above + self._below))

    def _start(self, size: int) -> list[int]:
        if size not in self._starts:
            digits = self._starts[size] = [0] * size.bit_length()
            for other_size, texts in self._of_size.items():
                start = max(0, (1 << len(digits)) - self._needed(size, other_size))
                for place in range(len(digits)):
                    if start >> place & 1:
                        digits[place] |= texts
        return self._starts[size]
