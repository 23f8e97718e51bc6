"""Taking macros out of the heads of declarations.

Their definitions are in other files, so they are known by their place: a declaration has room for one
type and one name, and any further word is a macro.
"""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import Final

from lodemap.languages.c.preprocessor import Span
from lodemap.languages.c.tokens import MACRO_NAME, QUALIFIERS, Scanner, Token

_PRIMITIVES: Final = frozenset(b"void char short int long float double signed unsigned bool auto".split())
_TAGS: Final = frozenset(b"struct class union enum".split())
_OPENERS: Final = frozenset(b"namespace template using typedef extern".split())
_LEFT_ALONE: Final = frozenset(b"namespace using decltype requires concept".split())
_HAS_MACRO: Final = re.compile(rb"\b(?:%s)" % MACRO_NAME)
_DECORATION: Final = re.compile(rb"API|EXPORT|EXTERN|INLINE|CALL|DECL|ATTR|UNUSED|STATIC|CONST|PUBLIC|FAR")
_WHOLE_HEAD: Final = re.compile(rb"\(\s*(?:\w+[\s*]+)+\w+\(")
_LABEL: Final = re.compile(rb"\b(?:public|protected|private|(signals|Q_SIGNALS))(\s+\w*(?i:slots))?\s*:(?!:)")


class Heads:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._text = scanner.text
        self._around = [b""]
        """The name of each class whose brace is open, or nothing for a namespace."""

    def enter(self, head: list[Token]) -> bool:
        """Tell whether the brace after a head holds declarations, and if so go inside."""
        words = [token.text for token in head]
        before_bases = _before_colon(head)
        if b"namespace" in words or (words[:1] == [b"extern"] and words[-1].startswith(b'"')):
            self._around.append(b"")
        elif _TAGS.isdisjoint(words) or {b"enum", b"="} & {*words} or any(t.opening for t in before_bases):
            return False
        else:
            names = [token.text for token in before_bases if token.text != b"final"]
            self._around.append(names[-1].rpartition(b":")[2] if names else b"")
        return True

    def leave(self) -> None:
        if len(self._around) > 1:
            self._around.pop()

    def repair(self, start: int, end: int) -> list[Token]:
        """Repair what stands between two delimiters outside functions, and return what is left of it."""
        tokens = list(self._scanner.tokens(self._after_labels(start, end), end))
        is_unfinished = self._scanner.mark_after(end) in (b"}", b"")
        for index, first in enumerate(tokens):
            following = tokens[index + 1] if index + 1 < len(tokens) else None
            if not ((is_unfinished and first.is_macro) or self._is_invocation(first, following)):
                self._declaration(tokens[index:])
                break
            if first.opening and not following and _WHOLE_HEAD.match(self._text, first.opening):
                self._unwrap(first)
            elif not following and first.opening and self._text.startswith(b"{", end):
                self._as_function(first)
            elif following and self._wraps_type(first, following):
                self._unwrap(first)
                break
            else:
                self._remove(first)
        return [token for token in tokens if self._text[token.start] != ord(" ")]

    def _after_labels(self, start: int, end: int) -> int:
        for label in list(_LABEL.finditer(self._text, start, end)) if self._around[-1] else ():
            for token in list(self._scanner.tokens(start, label.start())):
                self._remove(token)
            if label.lastindex:
                self._scanner.overwrite(*(label.span() if label[1] else label.span(2)))
            start = label.end()
        return start

    def _remove(self, token: Token) -> None:
        erase = self._scanner.take_out if token.opening else self._scanner.overwrite
        erase(token.start, token.end)

    def _unwrap(self, token: Token) -> None:
        self._scanner.overwrite(token.start, token.opening + 1)
        self._scanner.overwrite(token.end - 1, token.end)

    def _as_function(self, macro: Token) -> None:
        """Turn `TEST("any", thing)` into `T fT()`. Names are read from the source, so none is lost."""
        self._scanner.overwrite(macro.opening + 1, max(macro.end - 1, macro.opening + 1))
        if len(macro.text) > 2:
            self._scanner.overwrite(macro.start, macro.start + 3, b"T f")
            self._scanner.file.blocks[macro.start] = Span(macro.start, macro.start + len(macro.text))

    def _is_invocation(self, first: Token, second: Token | None) -> bool:
        """Tell whether a macro stands by itself, and is neither a type nor a constructor."""
        if not first.is_macro or first.text == self._around[-1]:
            return False
        if second is None:
            return bool(first.opening)
        if first.opening:
            return self._scanner.mark_after(first.opening + 1) != b"*" and second.text != b":"
        is_apart = self._text.count(b"\n", first.end, second.start) > 1
        return second.text in _OPENERS or (is_apart and second.is_macro and bool(second.opening))

    def _wraps_type(self, macro: Token, name: Token) -> bool:
        """Tell whether this is `EXPORT(int) name(...)`."""
        inside = self._text[macro.opening + 1 : macro.end - 1].strip() if macro.opening else b""
        if not inside or b'"' in inside or b"," in inside or self._around[-1]:
            return False
        is_name = name.is_word and not name.is_macro and name.text not in _PRIMITIVES | QUALIFIERS
        return is_name and (bool(name.opening) or self._scanner.mark_after(name.end) == b";")

    def _declaration(self, tokens: list[Token]) -> None:
        """Leave one word before a `*` and one after it, or two where there is none."""
        words: list[Token] = []
        room = 2
        for index, token in enumerate(tokens):
            text = token.text
            if text == b"namespace" or (text in _TAGS and self._is_class_head(tokens[index:])):
                return self._named_block(words, tokens[index + 1 :])
            if text.endswith(b"operator") or b"~" in text:
                self._thin(words, 0 if b"~" in text else room - 1)
                return self._operator(tokens, index)
            if text in (b"*", b"&"):
                self._thin(words, room - 1)
                words, room = [], 1
            elif text in _LEFT_ALONE or not (token.is_word or text.startswith(b'"')):
                break
            elif _is_further_word(token, words):
                words.append(token)
            if token.opening and token.is_macro and len(words) < room and self._leads_name(token):
                self._remove(words.pop() if words else token)
            elif token.opening:
                return self._function(words, room, token, tokens[index + 1 :])
        return self._thin(words, room)

    def _function(self, words: list[Token], room: int, last: Token, rest: list[Token]) -> None:
        if last.is_macro and len(words) > room and self._text.startswith(b"((", last.opening):
            # The `OF((int a))` of code that also serves compilers without prototypes.
            self._unwrap(words.pop())
        self._thin(words, room)
        self._trailer(rest)
        if _HAS_MACRO.search(self._text, last.opening, last.end):
            parameter: list[Token] = []
            for token in list(self._scanner.tokens(last.opening + 1, last.end)):
                if token.text in (b",", b")"):
                    self._declaration(parameter)
                    parameter = []
                else:
                    parameter.append(token)

    def _operator(self, tokens: list[Token], name: int) -> None:
        listed = next((index for index in range(name, len(tokens)) if tokens[index].opening), len(tokens))
        self._trailer(token for token in tokens[listed + 1 :] if token.text != b"(")
        if tokens[name].text.endswith(b"::operator"):
            # After `inline`, the grammar takes the start of `Box::operator bool` for a type.
            for token in tokens[:name]:
                if token.text in (b"inline", b"constexpr"):
                    self._remove(token)

    def _leads_name(self, macro: Token) -> bool:
        name = next(self._scanner.tokens(macro.end, len(self._text)), None)
        is_word = name is not None and name.text[:1].isalpha() and name.text not in QUALIFIERS
        return is_word and macro.text != self._around[-1]

    def _thin(self, words: list[Token], room: int) -> None:
        if len(words) > room:
            spare = [word for word in words if word.text not in _PRIMITIVES]
            spare.sort(key=lambda word: (not word.is_macro, not _DECORATION.search(word.text)))
            for word in spare[: len(words) - room]:
                self._remove(word)

    def _trailer(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            if token.is_macro:
                self._remove(token)
            elif token.text not in QUALIFIERS and token.text != b"&":
                break

    def _is_class_head(self, tokens: list[Token]) -> bool:
        is_plain = all(name.is_word and (name.is_macro or not name.opening) for name in _before_colon(tokens))
        return is_plain and self._scanner.mark_after(tokens[-1].end) == b"{"

    def _named_block(self, before: list[Token], after: list[Token]) -> None:
        self._thin(before, 0)
        self._thin([name for name in takewhile(lambda t: t.is_word, after) if _is_further_word(name, [])], 1)


def _before_colon(tokens: list[Token]) -> list[Token]:
    return list(takewhile(lambda token: token.text != b":", tokens))


def _is_further_word(token: Token, words: list[Token]) -> bool:
    """`unsigned int` counts as one word, as does `Box<T>::Item`."""
    text = token.text
    if not token.is_word or text in QUALIFIERS or text in _TAGS or text.startswith(b"::"):
        return False
    return not (text in _PRIMITIVES and words and words[-1].text in _PRIMITIVES)
