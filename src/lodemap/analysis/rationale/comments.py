"""The comments of a file, a paragraph at a time."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Final

from msgspec import Struct

from lodemap.analysis.rationale.prose import HINT, REASON, strength
from lodemap.index.records import File
from lodemap.index.view import Index
from lodemap.languages.tokens.lexer import tokens_of
from lodemap.model.errors import SkippedError
from lodemap.model.files import Role

_COMMENT: Final = re.compile(
    rb"(?P<run>^[ \t]*(?:#|//).*(?:\n[ \t]*(?:#|//).*)*)|(?<=\s)(?:#|//).*|(?s:/\*.*?\*/|<!--.*?-->)"
    rb"""|^[ \t]*[rR]?(?P<quotes>"{3}|'{3})(?s:.*?)(?P=quotes)""",
    re.MULTILINE,
)
_MARKS: Final = re.compile(
    r"""^\s*(?:#+:?|//[/!]?|/\*+|\*+(?!/)|<!--|[rR]?"{3}|'{3})|(?:\*/|-->|"{3}|'{3})\s*$"""
)
_DOCUMENTATION: Final = (b"/**", b"///", b"#:")


class Comment(Struct, frozen=True):
    path: str
    line: int
    last_line: int
    text: str
    above: int
    """The line after the whole comment."""
    is_documentation: bool
    is_docstring: bool
    """It speaks of the code around it, not of what follows."""

    @property
    def gives_reason(self) -> bool:
        """Documentation is full of `must` and `cannot`, so there they do not count."""
        return strength(self.text) >= (REASON if self.is_documentation else HINT)


def comments_of(index: Index, file: File) -> list[Comment]:
    if file.skipped or (file.role == Role.DOC and not file.language):
        return []
    source = index.source(file.path).replace(b"\r\n", b"\n")
    found: list[Comment] = []
    line, at = 1, 0
    for start, end in _between_tokens(file, source):
        for match in _COMMENT.finditer(source, start, end):
            line, at = line + source.count(b"\n", at, match.start()), match.start()
            found += _paragraphs(file.path, line, match)
    return found


def _between_tokens(file: File, source: bytes) -> Iterator[tuple[int, int]]:
    """A comment is no token, so looking only here keeps a `#` in a string from passing for one."""
    try:
        tokens = tokens_of(file.path, source) if file.language else None
    except SkippedError:
        return
    at = 0
    for text, offset in zip(tokens.texts, tokens.offsets, strict=True) if tokens else ():
        if offset > at + 2:
            yield at, offset
        at = max(at, offset + len(text))
    yield at, len(source)


def _paragraphs(path: str, first: int, match: re.Match[bytes]) -> Iterator[Comment]:
    lines = [_MARKS.sub("", line).strip() for line in match[0].decode(errors="replace").split("\n")]
    is_documentation = bool(match["quotes"]) or match[0].lstrip().startswith(_DOCUMENTATION)
    for has_text, group in groupby(enumerate(lines, first), key=lambda pair: bool(pair[1])):
        if has_text:
            numbers, texts = zip(*group, strict=True)
            yield Comment(
                path,
                numbers[0],
                numbers[-1],
                " ".join(texts),
                first + len(lines),
                is_documentation,
                bool(match["quotes"]),
            )
