"""The tags of a docblock, and the syntax of the types in them, as PHPStan and Psalm write it."""

import re
from typing import Final, NamedTuple

from tree_sitter import Node

UNION: Final = "|"
SHAPE: Final = "{"
CALLABLE: Final = "("

_MAX_DEPTH: Final = 12
_MARGIN: Final = re.compile(r"^[ \t]*\*|\*/$", re.MULTILINE)
_TAG: Final = re.compile(r"(?<=[\s*])@(phpstan-|psalm-)?(?:template-(?=[ei]))?([a-zA-Z]+)[\w-]*")
_TOKEN: Final = re.compile(r"""\s*([\w\\$\x80-\xff-]+(?:::[\w*]+)?|'[^'\n]*'|"[^"\n]*"|\S)""")
_KEY: Final = re.compile(r"""\s*('[^'\n]*'|"[^"\n]*"|[\w.-]+)(\??)\s*:(?!:)""")
_JOINER: Final = re.compile(r"[ \t]*(?:\||&(?!\s*[$.]))")
_VARIABLE: Final = re.compile(r"[ \t]*&?(?:\.\.\.)?\$([\w\x80-\xff]+)")
_CONDITION: Final = re.compile(r"\s+is\s[^?]*\?")
_FILLER: Final = re.compile(r"[\s&.=]*(?:\$\w+=?)?\s*,?")
_METHOD: Final = re.compile(r"[ \t]+(\w+)\(")
_STATIC: Final = re.compile(r"[ \t]+static(?=[ \t]+[^\s(]+[ \t])")
_BOUND: Final = re.compile(r"[ \t]+(?:of|as)[ \t]")
_WITH_TYPE: Final = frozenset(
    {"param", "return", "var", "property", "throws", "extends", "implements", "use", "mixin", "dataProvider"}
)


class DocType(NamedTuple):
    """A name with its arguments, or a UNION, a SHAPE or a CALLABLE, whose first part is its result."""

    name: str
    start: int
    end: int
    parts: tuple["DocType", ...] = ()
    key: str = ""
    optional: bool = False


class Tag(NamedTuple):
    type: DocType | None
    subject: str = ""
    """The variable, member or template that it speaks of, without a `$`."""


Docblock = dict[str, list[Tag]]
"""By the tag's name. Those for an analyser are the more exact, and come first."""


def before(source: bytes, node: Node) -> Docblock:
    comment = node.prev_sibling
    while comment and comment.type == "comment" and not source.startswith(b"/**", comment.start_byte):
        comment = comment.prev_sibling
    return parse(source, comment) if comment and comment.type == "comment" else {}


def parse(source: bytes, comment: Node) -> Docblock:
    # One character for each byte keeps the offsets true.
    text = source[comment.start_byte : comment.end_byte].decode("latin-1")
    tags: Docblock = {}
    if "@" in text:
        parser = _Parser(_MARGIN.sub(lambda margin: " " * len(margin[0]), text), comment.start_byte)
        for match in _TAG.finditer(parser.text):
            parser.at = match.end()
            namesakes = tags.setdefault(match[2], [])
            namesakes.insert(
                0 if match[1] and match[2] != "template" else len(namesakes), parser.tag(match[2])
            )
    return tags


def type_in(docblock: Docblock, tag: str, *subjects: str) -> DocType | None:
    return next((one.type for one in docblock.get(tag, ()) if not subjects or one.subject in subjects), None)


def _decoded(text: str) -> str:
    return text.encode("latin-1").decode("utf-8", "replace")


class _Parser:
    def __init__(self, text: str, offset: int) -> None:
        self.text = text
        self.at = 0
        self._offset = offset

    def tag(self, name: str) -> Tag:
        if name == "template":
            subject = self._atom(_MAX_DEPTH).name
            return Tag(self._type(0) if self._take(_BOUND) else None, subject)
        if name == "method":
            self._take(_STATIC)
            method = self._take(_METHOD)
            returns = None if method else self._type(0)
            method = method or self._take(_METHOD)
            return Tag(returns, method[1] if method else "")
        if name not in _WITH_TYPE:
            return Tag(None)
        # Some write `@var $name Type`.
        variable = self._take(_VARIABLE) if name != "return" else None
        written = None if variable and name == "param" else self._type(0)
        variable = variable or self._take(_VARIABLE)
        return Tag(written, _decoded(variable[1]) if variable else "")

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def _skip(self, mark: str, *, spaced: bool = False) -> bool:
        token = _TOKEN.match(self.text, self.at) if spaced else None
        at = token.start(1) if token else self.at
        if found := self.text.startswith(mark, at):
            self.at = at + len(mark)
        return found

    def _made(self, name: str, start: int, parts: list[DocType]) -> DocType:
        return DocType(name, start, self._offset + self.at, tuple(parts))

    def _type(self, depth: int) -> DocType:
        options = [self._atom(depth)]
        while self._take(_JOINER):
            options.append(self._atom(depth))
        return self._made(UNION, options[0].start, options) if len(options) > 1 else options[0]

    def _atom(self, depth: int) -> DocType:
        token = self._take(_TOKEN)
        if token is None:
            return self._made("", self._offset + self.at, [])
        name, start = _decoded(token[1]), self._offset + token.start(1)
        if depth >= _MAX_DEPTH:
            return self._made(name, start, [])
        if name == "?":
            return self._made(UNION, start, [self._atom(depth + 1)])
        if name == "(":
            name, parts = UNION, self._parenthesized(depth + 1)
        elif self._skip("<"):
            parts = self._list(">", depth + 1)
        elif self._skip("{"):
            name, parts = SHAPE, self._list("}", depth + 1)
        elif name.lower().endswith(("callable", "closure")) and self._skip("("):
            name, parts = CALLABLE, self._list(")", depth + 1)
            parts.insert(0, self._atom(depth + 1) if self._skip(":") else DocType("", start, start))
        else:
            parts = []
        found = self._made(name, start, parts)
        while (depth := depth + 1) < _MAX_DEPTH and self._skip("[]"):
            found = self._made("array", start, [found])
        return found

    def _parenthesized(self, depth: int) -> list[DocType]:
        """Read `(A|B)`, or `($x is Y ? A : B)` as either of its results."""
        options = [self._type(depth)]
        if self._take(_CONDITION):
            options = [self._type(depth)]
            if self._skip(":", spaced=True):
                options.append(self._type(depth))
        self._skip(")", spaced=True)
        return options

    def _list(self, closer: str, depth: int) -> list[DocType]:
        items = []
        while not self._skip(closer, spaced=True):
            key = self._take(_KEY)
            item = self._type(depth)
            items.append(
                item._replace(key=_decoded(key[1]).strip("'\""), optional=bool(key[2])) if key else item
            )
            filler = self._take(_FILLER)
            if not (filler and filler[0].endswith(",")):
                self._skip(closer)
                break
        return items
