"""Taking comments and directives out of the parser's way, while every offset stays what it was."""

import re
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from lodemap.languages.c import conditions

_COMMENT: Final = rb"//(?:\\\r?\n|[^\n])*|/\*.*?(?:\*/|\Z)"
_STRING: Final = rb'"(?:\\\r?\n|\\.|[^"\\\n])*+"'
_CHARACTER: Final = rb"'(?:\\.[^'\n]{0,8}|[^'\\\n])'(?<!\w'\w')"
_RAW_STRING: Final = rb'"(?<=R")(?P<mark>[^\s()\\"]{0,16})\(.*?\)(?P=mark)"'
_LEXEME: Final = re.compile(b"|".join([_COMMENT, _RAW_STRING, _STRING, _CHARACTER]), re.DOTALL)
_DIRECTIVE: Final = re.compile(rb"^[ \t]*(#)[ \t]*(\w*)((?:\\[ \t\r]*\n|[^\n])*)", re.MULTILINE)
_MACRO: Final = re.compile(rb"\s*(\w+)(\([^)]*\))?")
_INCLUDED: Final = re.compile(rb'"[^"\n]+"|<[^>\n]+>')
_WHOLE_ENDINGS: Final = (b";", b"}", b",", b":", b"else")


class Span(NamedTuple):
    start_byte: int
    end_byte: int


class Macro(NamedTuple):
    whole: Span
    name: Span
    parameters: tuple[bytes, ...] | None
    body: bytes


@dataclass
class _Branch:
    start: int
    is_taken: bool
    is_disabled: bool
    end: int = 0


@dataclass
class Preprocessed:
    text: bytearray
    """What the parser is given."""
    comments: list[Span] = field(default_factory=list)
    includes: list[Span] = field(default_factory=list)
    macros: list[Macro] = field(default_factory=list)
    variants: list[Span] = field(default_factory=list)
    """The outermost branches that a plain build leaves out, in order."""
    blocks: dict[int, Span] = field(default_factory=dict)
    """The names of the macros that lead a block like the head of a function, by where they start."""
    removed: list[tuple[int, bytes]] = field(default_factory=list)
    """The uses of macros that were taken out, each after its offset."""

    def blank(self, start: int, end: int) -> None:
        self.text[start:end] = b" " * (end - start)


def preprocess(source: bytes, is_cpp: bool) -> Preprocessed:
    file = Preprocessed(bytearray(source))
    for lexeme in _LEXEME.finditer(source):
        start, end = lexeme.span()
        if source[start] == ord("/"):
            file.comments.append(Span(start, end))
            file.blank(start, end)
        elif lexeme["mark"] is not None:
            file.text[start - 1 : end] = b'"' + b"." * (end - start - 1) + b'"'
        else:
            file.text[start + 1 : end - 1] = b"." * (end - start - 2)
    _Directives(file, source, is_cpp).read()
    return file


class _Directives:
    def __init__(self, file: Preprocessed, source: bytes, is_cpp: bool) -> None:
        self._file = file
        self._source = source
        self._values = conditions.PREDEFINED | (conditions.CPLUSPLUS if is_cpp else {})
        self._open: list[list[_Branch]] = []

    def read(self) -> None:
        for directive in _DIRECTIVE.finditer(bytes(self._file.text)):
            self._file.blank(*directive.span())
            word = directive[2]
            if word.startswith(b"if"):
                self._open.append([])
            if word.startswith((b"if", b"el")) and self._open:
                self._begin_branch(directive)
            elif word == b"endif" and self._open:
                self._open[-1][-1].end = directive.start()
                self._settle(self._open.pop())
            elif any(branches[-1].is_disabled for branches in self._open):
                continue
            elif word == b"define":
                self._define(directive)
            elif word in (b"include", b"import") and (
                included := _INCLUDED.search(self._source, *directive.span(3))
            ):
                self._file.includes.append(Span(*included.span()))

    def _begin_branch(self, directive: re.Match[bytes]) -> None:
        word, test, earlier = directive[2], directive[3].replace(b"\\", b" ").strip(), self._open[-1]
        if word.endswith(b"def"):
            holds = (test in self._values) != word.endswith(b"ndef")
        else:
            holds = word == b"else" or bool(conditions.evaluate(test, self._values))
        if earlier:
            earlier[-1].end = directive.start()
        is_taken = holds and not any(branch.is_taken for branch in earlier)
        earlier.append(_Branch(directive.end(), is_taken, test == b"0"))

    def _define(self, directive: re.Match[bytes]) -> None:
        if not (head := _MACRO.match(directive.string, *directive.span(3))):
            return
        body = directive.string[head.end() : directive.end()].rstrip()
        parameters = None if head[2] is None else tuple(re.findall(rb"[\w.]+", head[2]))
        whole = Span(directive.start(1), head.end() + len(body))
        self._file.macros.append(Macro(whole, Span(*head.span(1)), parameters, body))
        if all(branches[-1].is_taken for branches in self._open):
            self._values[head[1]] = conditions.evaluate(body, self._values) if len(body) < 40 else 0

    def _settle(self, branches: list[_Branch]) -> None:
        """Keep all branches if they can stand one after the other, and otherwise the likeliest."""
        file = self._file
        kept = [branch for branch in branches if not branch.is_disabled]
        if len(kept) > 1 and not all(_is_whole(file.text[one.start : one.end].strip()) for one in kept):
            kept = [next((branch for branch in kept if branch.is_taken), kept[0])]
        for branch in branches:
            if branch not in kept:
                file.blank(branch.start, branch.end)
            if not branch.is_taken and all(outer[-1].is_taken for outer in self._open):
                file.variants.append(Span(branch.start, branch.end))


def _is_whole(code: bytearray) -> bool:
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return is_balanced and (not code or code.endswith(_WHOLE_ENDINGS) or code.startswith((b"if ", b"if(")))
