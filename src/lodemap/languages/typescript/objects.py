"""Object literals, and members that come to be by assignment."""

from typing import Final, NamedTuple

from tree_sitter import Node

from lodemap.languages.syntax import operands
from lodemap.languages.typescript.functions import Context, define_function, describe, method_kind
from lodemap.languages.typescript.names import INDEX
from lodemap.languages.typescript.reader import (
    FUNCTIONS,
    Handler,
    Members,
    Reader,
    first_operand,
    modifiers,
    unwrapped,
)
from lodemap.model.facts import Flag, Kind, Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, WILDCARD, Slot, Space

_NAMES: Final = frozenset(
    {"identifier", "shorthand_property_identifier", "member_expression", "assignment_expression", "class"}
)


class Property(NamedTuple):
    whole: Node
    key: Node
    name: str
    value: Node
    expected: Slot = UNKNOWN


def add_property(
    reader: Reader, members: Members, written: Property, *, is_symbol: bool, flags: int = 0
) -> Slot:
    """Add `key: value` or `x.key = value`. A function is always a symbol, and data if the caller says so."""
    scope, inner = members.definition.opens, unwrapped(written.value)
    is_export = scope == reader.exports
    if inner.type in FUNCTIONS or inner.type == "method_definition":
        return _add_function(reader, members, written, inner, flags)
    if is_export and (inner.type in _NAMES or reader.text(inner).startswith("require(")):
        value = reader.read(written.value)
        reader.builder.define(scope, written.name, Kind.IMPORT, value)
        return value
    if not is_symbol:
        value = reader.read(written.value, written.expected)
        reader.builder.define(scope, written.name, Kind.FIELD, value, Space.VALUE).flags = flags
        return value
    with reader.builder.inside(members.id):
        kind = Kind.VARIABLE if is_export else Kind.FIELD
        definition, declaration = reader.declare(written.whole, written.key, kind, scope, written.name)
    describe(reader, declaration, written.whole.end_byte)
    value = reader.read(written.value, written.expected)
    definition.value, definition.flags = reader.terms.by(Rule.ASSIGNED, value), flags
    members.fields[written.name] = definition
    return value


def _add_function(reader: Reader, members: Members, written: Property, function: Node, flags: int) -> Slot:
    scope = members.definition.opens
    marks = modifiers(function, written.key) if function.type == "method_definition" else set()
    kind = Kind.FUNCTION if scope == reader.exports else method_kind(marks)
    with reader.builder.inside(members.id):
        symbol = reader.declare(written.whole, written.key, kind, scope, written.name)
    symbol[0].flags = flags | (Flag.SECOND_CHOICE if "set" in marks else 0)
    members.fields[written.name] = None
    asserted = read_assertions(reader, written.value)
    this = reader.builder.term_of(members.definition) if flags & Flag.STATIC else members.instance
    expected = UNKNOWN if kind == Kind.PROPERTY else asserted or written.expected
    define_function(reader, function, symbol, Context(expected, this, members))
    return reader.builder.term_of(symbol[0])


def read_assertions(reader: Reader, node: Node) -> Slot:
    """Read the types around `(value as A) satisfies B`, and return the innermost."""
    inner, asserted = unwrapped(node), UNKNOWN
    while node != inner:
        node, *types = operands(node)
        asserted = reader.read(types[0]) if types else asserted
    return asserted


def read_object(reader: Reader, node: Node, members: Members, expected: Slot, *, names_fields: bool) -> Slot:
    terms, parts = reader.terms, operands(node)
    keys = [part.child_by_field_name("key") or part.child_by_field_name("name") or part for part in parts]
    names = ["" if key.type == "spread_element" else reader.key_name(key) for key in keys]
    members.fields |= dict.fromkeys(names)
    values = []
    for part, key, name in zip(parts, keys, names, strict=True):
        if not name:
            _spread(reader, members, reader.read(first_operand(part)))
        elif part.type == "ERROR":
            reader.read(part)
        else:
            wanted = terms.member(expected, name)
            if wanted > EXTERNAL and key.type != "computed_property_name":
                reader.refer(Use.WRITE, key, wanted, name)
                wanted = terms.first(wanted, terms.member(expected, INDEX))
            written = Property(part, key, name, part.child_by_field_name("value") or part, wanted)
            values.append(add_property(reader, members, written, is_symbol=names_fields))
    if names_fields and members.definition.opens != reader.exports:
        # A table of handlers is called with a computed key.
        held = terms.by(Rule.DYNAMIC, terms.union(values))
        reader.builder.define(members.definition.opens, INDEX, Kind.FIELD, held, Space.VALUE)
    return members.instance


def _spread(reader: Reader, members: Members, value: Slot) -> None:
    if members.definition.opens == reader.exports:
        reader.builder.define(reader.exports, WILDCARD, Kind.IMPORT, value)
    else:
        members.definition.bases = (value, *members.definition.bases)


def _object(reader: Reader, node: Node, expected: Slot) -> Slot:
    if node.named_child_count == 0:
        return UNKNOWN
    return read_object(reader, node, reader.anonymous(), expected, names_fields=False)


HANDLERS: Final[dict[str, Handler]] = {"object": _object}
