"""The types that JavaScript states in documentation comments."""

import re
from collections.abc import Mapping
from typing import Final

from tree_sitter import Node

from lodemap.languages.typescript.names import WHOLE
from lodemap.languages.typescript.reader import Reader
from lodemap.model.facts import Kind
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

Tags = Mapping[str, str]
"""Types as written, by the name of their parameter, or RETURNS, or TYPE."""
NO_TAGS: Final[Tags] = {}
RETURNS: Final = "@return"
TYPE: Final = "@type"

_TAG: Final = re.compile(r"@(param|arg|argument|returns?|type)\s+\{([^{}\n]{1,300})\}(?:[ \t]+\[?([\w$.]+))?")
_TYPEDEF: Final = re.compile(rb"@typedef\s+\{([^{}\n]{1,300})\}\s+([\w$]+)")
_IMPORT: Final = re.compile(rb"@import\s+\{([^{}]{1,500})\}\s+from\s+['\"]([^'\"\n]+)")
_NAMED: Final = re.compile(r"""(?:import\(['"]([^'"]+)['"]\)\.?)?([\w$]+(?:\.[\w$]+)*)?(?:\.?<(.*)>)?""")
_PRIMITIVES: Final = frozenset({"number", "boolean", "bigint", "symbol"})
_NO_EVIDENCE: Final = frozenset({"any", "unknown", "object", "Object", "null", "undefined", "void", "T"})


def tags_before(reader: Reader, offset: int) -> Tags:
    source = reader.builder.source
    end = source.rfind(b"*/", max(offset - 200, 0), offset)
    if end < 0 or source[end + 2 : offset].strip():
        return NO_TAGS
    comment = source[max(source.rfind(b"/*", 0, end), 0) : end].decode("utf-8", "replace")
    keys = {"return": RETURNS, "returns": RETURNS, "type": TYPE}
    return {keys.get(tag, name): text.strip() for tag, text, name in _TAG.findall(comment)}


def type_of(reader: Reader, tags: Tags, key: str) -> Slot:
    """Nothing need have checked a comment, so it counts for less than an annotation."""
    return reader.terms.by(Rule.ASSIGNED, _term(reader, tags[key])) if key in tags else UNKNOWN


def declared(reader: Reader, statement: Node) -> Slot:
    return UNKNOWN if reader.is_typed else type_of(reader, tags_before(reader, statement.start_byte), TYPE)


def define_aliases(reader: Reader) -> None:
    """Add the names that `@typedef` and `@import` introduce."""
    builder, terms = reader.builder, reader.terms
    for text, name in _TYPEDEF.findall(builder.source):
        value = _term(reader, text.decode("utf-8", "replace"))
        for scope in (builder.path, reader.exports):
            builder.define(scope, name.decode(), Kind.TYPE, value, Space.TYPE)
    for names, specifier in _IMPORT.findall(builder.source):
        module = terms.module(specifier.decode("utf-8", "replace"))
        for words in filter(None, map(str.split, names.decode("utf-8", "replace").split(","))):
            builder.define(builder.path, words[-1], Kind.IMPORT, terms.member(module, words[0]), Space.TYPE)


def _split(text: str, separators: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for at, character in enumerate(text):
        depth += (character in "<([") - (character in ">)]")
        if depth == 0 and character in separators:
            parts.append(text[start:at])
            start = at + 1
    return [*parts, text[start:]]


def _term(reader: Reader, text: str) -> Slot:
    terms, text = reader.terms, text.strip(" ?!=")
    if len(options := _split(text, "|&")) > 1:
        return terms.union([_term(reader, option) for option in options])
    if text.startswith("..."):
        return reader.builtin("Array", _term(reader, text[3:]))
    if text.endswith("[]"):
        return reader.builtin("Array", _term(reader, text[:-2]))
    if text.startswith("(") and text.endswith(")"):
        return _term(reader, text[1:-1])
    if text in _PRIMITIVES:
        return EXTERNAL
    found = _NAMED.fullmatch(text)
    if found is None or text in _NO_EVIDENCE or not (found[1] or found[2]):
        return UNKNOWN
    specifier, dotted, arguments = found.groups()
    head, *rest = ("String" if dotted == "string" else dotted or WHOLE).split(".")
    named = terms.member(terms.module(specifier), head, Space.TYPE) if specifier else _named(reader, head)
    for name in rest:
        named = terms.member(named, name, Space.TYPE)
    return terms.instance(
        named, [_term(reader, part) for part in _split(arguments, ",")] if arguments else ()
    )


def _named(reader: Reader, name: str) -> Slot:
    return reader.lookup(name, Space.TYPE | Space.VALUE)
