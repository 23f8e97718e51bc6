"""A rough reading of preprocessed text, which is enough to tell where macros stand."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from lodemap.languages.c.preprocessor import Preprocessed

MACRO_NAME: Final = rb"_*[A-Z][A-Z0-9_]+\b|__\w+|_[A-Z]\w+_\b"
QUALIFIERS: Final = frozenset(
    b"static extern inline const volatile register virtual explicit friend typedef mutable constexpr "
    b"consteval constinit thread_local typename restrict __restrict __restrict__ __inline __inline__ "
    b"_Atomic _Noreturn __thread noexcept override final throw try template".split()
)

_IS_MACRO: Final = re.compile(MACRO_NAME)
_TOKEN: Final = re.compile(rb'(?:::\s*)?~?[\w\x80-\xff]+(?:\s*::\s*~?\w+)*|"\.*"|->|\S')
_BRACKETS: Final = re.compile(rb"[()]"), re.compile(rb"[{}]")
_ANGLES: Final = re.compile(rb"[<>]")
_VISIBLE: Final = re.compile(rb"\S")


class Token(NamedTuple):
    text: bytes
    start: int
    end: int
    """After its template arguments and its parentheses, if it has any."""
    opening: int
    """Where its parentheses open, or 0."""

    @property
    def is_word(self) -> bool:
        return self.text[-1:].isalnum() or self.text[-1] == ord("_") or self.text[-1] > 127

    @property
    def is_macro(self) -> bool:
        return bool(_IS_MACRO.fullmatch(self.text)) and self.text not in QUALIFIERS


class Scanner:
    def __init__(self, file: Preprocessed) -> None:
        self.file = file
        self.text = file.text
        self._closings: dict[int, int] = {}
        for brackets in _BRACKETS:
            unclosed = []
            for bracket in brackets.finditer(bytes(file.text)):
                if bracket[0] in b"({":
                    unclosed.append(bracket.start())
                elif unclosed:
                    self._closings[unclosed.pop()] = bracket.end()

    def closing(self, opening: int) -> int:
        """Return the offset after the matching bracket. One that is never closed holds nothing."""
        return self._closings.get(opening, opening + 1)

    def skip_space(self, at: int) -> int:
        visible = _VISIBLE.search(self.text, at)
        return visible.start() if visible else len(self.text)

    def mark_after(self, at: int) -> bytes:
        at = self.skip_space(at)
        return bytes(self.text[at : at + 1])

    def tokens(self, at: int, end: int) -> Iterator[Token]:
        text = self.text
        while token := _TOKEN.search(text, at, end):
            word, at, opening = bytes(token[0]), token.end(), 0
            following = token.start() if word == b"(" else self.skip_space(at)
            if text.startswith(b"<", following) and word[:1].isalpha() and not word.endswith(b"operator"):
                at = self._after_angles(following, end)
                following = self.skip_space(at)
            if text.startswith(b"(", following, end):
                opening, at = following, self.closing(following)
            yield Token(word, token.start(), at, opening)

    def _after_angles(self, opening: int, end: int) -> int:
        depth = 0
        for angle in _ANGLES.finditer(self.text, opening, end):
            depth += 1 if angle[0] == b"<" else -1
            if not depth:
                return angle.end()
        return opening

    def overwrite(self, start: int, end: int, code: bytes = b"") -> None:
        self.text[start:end] = code.ljust(end - start)

    def take_out(self, start: int, end: int, code: bytes = b"") -> None:
        """Overwrite text whose names still count as references."""
        self.file.removed.append((start, bytes(self.text[start:end])))
        self.overwrite(start, end, code)
