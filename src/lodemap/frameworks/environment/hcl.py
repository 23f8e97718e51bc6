"""Enough of Terraform's language to see its blocks, keys and strings."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from msgspec import Struct

_TOKEN: Final = re.compile(
    r"""(?P<skip> [^\S\n]+ | (?:\#|//).* | /\*[\s\S]*?\*/ )
      | <<-?(?P<tag>\w+)\n (?P<heredoc>[\s\S]*?) ^[ \t]*(?P=tag)[ \t]*$
      | "(?P<string> (?:\\.|\$\$\{|[$%]\{(?:"[^"\n]*"|[^{}]|\{[^{}]*\})*+\}|[^"\\\n])*+ )"
      | (?P<word> [\w.-]+ )
      | (?P<sign> [=!<>]= | => | [\s\S] )""",
    re.VERBOSE | re.MULTILINE,
)
_CLOSERS: Final = {"{": "}", "[": "]", "(": ")"}


class Token(NamedTuple):
    kind: str
    text: str
    line: int


class Entry(Struct):
    """A block, an attribute or an element of a list."""

    keys: list[Token] = []
    """A block's type and labels, or an attribute's name."""
    values: list[Token] = []
    entries: list["Entry"] = []
    """All that is in its brackets, of whichever kind."""

    @property
    def key(self) -> str:
        return self.keys[0].text if self.keys else ""

    def walk(self) -> Iterator["Entry"]:
        for entry in self.entries:
            yield entry
            yield from entry.walk()


class UnbalancedError(ValueError):
    def __init__(self, line: int) -> None:
        self.line = line


def parse(text: str, line: int = 1) -> list[Entry]:
    return _entries(_tokens(text, line), None)


def _tokens(text: str, line: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        if (kind := match.lastgroup) and kind != "skip":
            yield Token(kind, match[kind], line)
        line += match[0].count("\n")


def _entries(tokens: Iterator[Token], opener: Token | None) -> list[Entry]:
    found = [Entry()]
    for token in tokens:
        entry, sign = found[-1], token.text if token.kind == "sign" else ""
        if sign in _CLOSERS.values():
            if not opener or sign != _CLOSERS[opener.text]:
                raise UnbalancedError(token.line)
            break
        if sign in ("\n", ","):
            found.append(Entry())
        elif sign in ("=", ":") and len(entry.values) == 1 and not entry.keys:
            entry.keys, entry.values = entry.values, []
        elif sign in _CLOSERS:
            if sign == "{" and not entry.keys:
                entry.keys, entry.values = entry.values, []
            entry.entries += _entries(tokens, token)
        else:
            entry.values.append(token)
    else:
        if opener:
            raise UnbalancedError(opener.line)
    return [entry for entry in found if entry.keys or entry.values or entry.entries]
