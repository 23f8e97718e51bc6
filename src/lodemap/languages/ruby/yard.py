"""The comment above a definition, and the types in its YARD tags."""

import re
from typing import Final, NamedTuple

from tree_sitter import Node

from lodemap.languages.builder import summary
from lodemap.languages.ruby.reader import Reader
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, Slot, Space

_DIRECTIVE: Final = re.compile(r"!|-\*-|(frozen_string_literal|rubocop|typed|(en)?coding):|:\w+:")
_TAG: Final = re.compile(
    r"^@(\w+)[ \t]+(?:([*&\w]+):?[ \t]*)?(?:\[([^\]\n]*)\][ \t]*([*&\w]*))?", re.MULTILINE
)
_TOKEN: Final = re.compile(r"=>|[#\w:]+|[<>(){}]")
_OPENERS: Final = ("<", "(", "{")
_SAYS_NOTHING: Final = frozenset({"Object", "BasicObject", "Boolean", "Class", "Module", "NilClass"})
_MAX_TOKENS: Final = 60


class Tag(NamedTuple):
    name: str
    subject: str
    type: str


class Comment(NamedTuple):
    summary: str
    tags: list[Tag]

    def types(self, name: str, subject: str = "") -> list[str]:
        return [tag.type for tag in self.tags if tag.name == name and subject in ("", tag.subject)]


def comment_above(r: Reader, node: Node) -> Comment:
    """Go by lines, since the tree hangs the first comment of a body on another parent."""
    lines = []
    end = r.source.rfind(b"\n", 0, node.start_byte)
    while end > 0:
        start = r.source.rfind(b"\n", 0, end)
        line, end = r.source[start + 1 : end].strip(), start
        if not line.startswith(b"#"):
            break
        lines.append(line.lstrip(b"#").strip().decode("utf-8", "replace"))
    text = "\n".join([line for line in reversed(lines) if not _DIRECTIVE.match(line)])
    tags = [
        Tag(name, (one or other).lstrip("*&"), written) for name, one, written, other in _TAG.findall(text)
    ]
    return Comment("" if text.startswith("@") else summary(text), tags)


def enter_generics(r: Reader, comment: Comment) -> tuple[Slot, ...]:
    """Let the names that `@generic` declares be seen, and return them."""
    own = {tag.subject: r.terms.variable(tag.subject) for tag in comment.tags if tag.name == "generic"}
    r.generics = r.generics | own
    return tuple(own.values())


def documented(r: Reader, written: list[str]) -> Slot:
    """Return the instances of types such as `Array<Shop::Item>, nil`."""
    tokens = _TOKEN.findall(" ".join(written))[:_MAX_TOKENS]
    value = r.terms.union(_types(r, tokens[::-1]))
    return value if r.path.startswith("/") else r.terms.by(Rule.ASSIGNED, value)


def _types(r: Reader, tokens: list[str]) -> list[Slot]:
    """Take types up to a closing bracket. Of `Key => Value` only the value counts."""
    found: list[Slot] = []
    while tokens and (token := tokens.pop()) not in (">", ")", "}"):
        if token == "=>":
            found.clear()
            continue
        if token in _OPENERS:
            tokens.append(token)
            token = "Hash" if token == "{" else "Array"
        opener = tokens.pop() if tokens and tokens[-1] in _OPENERS else ""
        inner = _types(r, tokens) if opener else []
        found.append(r.terms.tuple_of(inner) if opener == "(" else _named(r, token, inner))
    return found


def _named(r: Reader, name: str, inner: list[Slot]) -> Slot:
    terms = r.terms
    if name in r.generics:
        return r.generics[name]
    if name == "self":
        return r.frame.this
    if inner and name in ("generic", "Class"):
        return terms.union(inner) if name == "generic" else terms.type_of(terms.union(inner))
    if name in _SAYS_NOTHING or not name.lstrip(":")[:1].isupper():
        return UNKNOWN
    head, *rest = name.split("::")
    cls = r.constant(head) if head else r.root
    for part in rest:
        cls = terms.member(cls, part, Space.TYPE)
    return terms.instance(cls, [inner[-1] if name == "Hash" else terms.union(inner)] if inner else [])
