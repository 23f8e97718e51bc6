"""The elements of markup that may have the tags of any template language in it, even inside a value."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Final

from msgspec import Struct

_DEEPEST: Final = 5
_COMMENTS: Final = (
    r"<!--.*?(?:-->|\Z)|\{\{!?--.*?(?:--\}\}|\Z)|@\*(?:(?!@\*).)*?\*@"
    r"|\{%-?\s*comment\b.*?(?:endcomment\s*-?%\}|\Z)"
)


def _balanced(opening: str, closing: str) -> str:
    pattern = ""
    for _ in range(_DEEPEST):
        pattern = rf"\{opening}(?:[^{opening}{closing}]++{'|' * bool(pattern)}{pattern})*+\{closing}"
    return pattern


BRACES: Final = _balanced("{", "}")
PARENTHESES: Final = _balanced("(", ")")
_SERVER_TAG: Final = (
    rf"(?=\{{[{{%#!]){BRACES}|\${BRACES}|<%(?:(?!<%).)*?%>|<\?(?:(?!<\?).)*?\?>"
    rf"|@(?:(?:if|elseif|unless|isset|foreach) )?[\w.]*+{PARENTHESES}"
)
_HOLES: Final = {"svelte": BRACES, "astro": BRACES, "vue": r"(?!)"}


class Attribute(Struct, frozen=True):
    name: str
    value: str
    """Without its quotes."""
    start: int
    """The offset of the value."""


class Element(Struct, frozen=True):
    name: str
    start: int
    attributes: list[Attribute]
    body: tuple[int, int]
    """What is inside a script or a style."""

    def get(self, name: str) -> str | None:
        return next((one.value for one in self.attributes if one.name.lower() == name), None)


def hole_pattern(dialect: str) -> str:
    """Give the pattern of the code that may stand inside a tag."""
    return _HOLES.get(dialect, _SERVER_TAG)


def without_comments(text: str, dialect: str) -> str:
    pattern = _COMMENTS if dialect in _HOLES else rf"{_COMMENTS}|\{{#\s(?:(?!\{{#).)*?#\}}"
    # A comment that opens inside a script is only a string.
    return re.sub(
        rf"<(script|style)\b.*?(?:</\1|\Z)|{pattern}",
        lambda one: one[0] if one[1] else re.sub(r"[^\n]", " ", one[0]),
        text,
        flags=re.DOTALL,
    )


def elements(text: str, dialect: str) -> Iterator[Element]:
    opening, attribute = _patterns(dialect)
    position = 0
    while tag := opening.search(text, position):
        position, attributes = tag.end(), []
        while one := attribute.match(text, position):
            position = one.end()
            if one[1]:
                group = one.lastindex or 1
                attributes.append(Attribute(one[1], one[group] if group > 1 else "", one.start(group)))
        start = position + 1
        if tag[1].lower() in ("script", "style") and text[position - 1] != "/":
            closing = re.compile(rf"</{tag[1]}|\Z", re.IGNORECASE).search(text, position)
            position = closing.start() if closing else position
        yield Element(tag[1], tag.start(), attributes, (start, max(start, position)))


@cache
def _patterns(dialect: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    hole = hole_pattern(dialect)
    value = rf""""((?:{hole}|[^"])*+)"|'((?:{hole}|[^'])*+)'|((?:{hole}|[^\s<>])++)"""
    attribute = rf"""\s*+(?:{hole}|([^\s<>="'{{/]++)(?:\s*+=\s*+(?:{value}))?|[^<>])"""
    return re.compile(r"<([A-Za-z][\w.:-]*+)"), re.compile(attribute, re.DOTALL)
