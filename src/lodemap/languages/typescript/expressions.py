"""Names, members and the expressions that only pass values on."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.syntax import operands
from lodemap.languages.typescript.names import INDEX, WHOLE
from lodemap.languages.typescript.reader import Handler, Reader, first_operand, read_children
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

MAX_TUPLE: Final = 6
"""A longer array literal is taken for a list, whose items are not told apart."""
_MAX_OPTIONS: Final = 32
_READ: Final = Use.READ
"""Fetching a member of an enum costs as much as a call."""


def named(reader: Reader, node: Node) -> tuple[Slot, Node | None, str]:
    """Read an expression without recording it: its term, and if it ends in a name, that node and text."""
    kind = node.type
    if kind in ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"):
        name = reader.text(node)
        if name == "exports" and reader.find(name) is None:
            return _own_exports(reader), None, ""
        return reader.value_of(name), node, name
    if kind == "member_expression":
        return _member(reader, node)
    if kind == "subscript_expression":
        return _subscript(reader, node)
    return reader.read(node), None, ""


def _own_exports(reader: Reader) -> Slot:
    return reader.terms.member(reader.terms.scope(reader.exports), WHOLE)


def _member(reader: Reader, node: Node) -> tuple[Slot, Node | None, str]:
    name_node = node.child_by_field_name("property")
    name = reader.text(name_node)
    if name == "exports" and is_module_exports(reader, node):
        return _own_exports(reader), None, ""
    receiver = reader.read(node.child(0))
    if name == "prototype":
        return reader.terms.instance(receiver), None, ""
    return reader.terms.member(receiver, name), name_node, name


def is_module_exports(reader: Reader, node: Node) -> bool:
    return node.end_byte - node.start_byte == len("module.exports") and reader.text(node) == "module.exports"


def _subscript(reader: Reader, node: Node) -> tuple[Slot, Node | None, str]:
    terms = reader.terms
    container, index = reader.field(node, "object"), node.child_by_field_name("index")
    kind = index.type if index else ""
    if kind == "number" and (digits := reader.text(index)).isdecimal():
        return terms.first(terms.item(container, int(digits[:9])), terms.member(container, INDEX)), None, ""
    if index and kind == "string":
        name = reader.key_name(index)
        member = terms.by(Rule.DYNAMIC, terms.member(container, name))
        return terms.first(member, terms.member(container, INDEX)), first_operand(index), name
    reader.read(index)
    if kind == "member_expression" and (text := reader.text(index)).startswith("Symbol."):
        return terms.member(container, f"[{text}]"), index, f"[{text}]"
    held = terms.member(container, INDEX)
    if kind == "identifier" and (
        (local := reader.find(key := reader.text(index))) is None or local.is_defined
    ):
        # A constant, such as a symbol, may be the very name of a member.
        held = terms.first(terms.member(container, f"[{key}]"), held)
    return held, None, ""


def read_name(reader: Reader, node: Node, use: Use) -> Slot:
    """Read an expression, and record the name that it ends in unless that is a plain local."""
    term, name_node, name = named(reader, node)
    if name_node is None:
        return term
    local = reader.find(name) if name_node is node else None
    if local is None or local.is_defined:
        reader.refer(use, name_node, term, name)
    if reader.narrowings and use is _READ:
        return reader.narrowings.get(local or reader.text(node), term)
    return term


def _read(reader: Reader, node: Node, _expected: Slot) -> Slot:
    return read_name(reader, node, _READ)


def _identifier(reader: Reader, node: Node, _expected: Slot) -> Slot:
    """Do what `read_name` does for the commonest node of all, with one search of the blocks."""
    name = reader.text(node)
    local = reader.find(name)
    if local is None and name == "exports":
        return _own_exports(reader)
    if local is None or local.is_defined:
        term = reader.refer(_READ, node, reader.lookup(name), name)
    else:
        term = reader.held_by(local)
    return reader.narrowings.get(local or name, term)


def _super(reader: Reader, _node: Node, _expected: Slot) -> Slot:
    members = reader.frame.members
    if members is None:
        return UNKNOWN
    if reader.frame.this != members.instance:
        return members.parent
    return reader.terms.super_of(reader.builder.term_of(members.definition))


def _inner(reader: Reader, node: Node, expected: Slot) -> Slot:
    return reader.read(first_operand(node), expected)


def _non_null(reader: Reader, node: Node, expected: Slot) -> Slot:
    # The grammar reads `a - b!.c` as `(a - b)!.c`.
    inner = first_operand(node)
    while inner and inner.type in ("binary_expression", "unary_expression"):
        *before, inner = operands(inner)
        for part in before:
            reader.read(part)
    return reader.read(inner, expected)


def _last(reader: Reader, node: Node, expected: Slot) -> Slot:
    return [UNKNOWN, *(reader.read(part, expected) for part in operands(node))][-1]


def _assertion(reader: Reader, node: Node, expected: Slot) -> Slot:
    parts = operands(node)
    if len(parts) < 2:
        return _inner(reader, node, expected)
    value, written = (parts[1], first_operand(parts[0])) if node.type == "type_assertion" else parts[:2]
    declared = UNKNOWN if reader.text(written) == "const" else reader.read(written)
    actual = reader.read(value, declared)
    if node.type == "satisfies_expression":
        return actual
    # `as any` silences the compiler, but the value is still what it was.
    return declared or reader.terms.by(Rule.ASSIGNED, actual)


def _array(reader: Reader, node: Node, expected: Slot) -> Slot:
    terms, parts = reader.terms, operands(node)
    wanted = terms.element(expected)
    items = [reader.read(part, wanted) for part in parts]
    if 1 < len(parts) <= MAX_TUPLE and all(part.type != "spread_element" for part in parts):
        return terms.tuple_of(items)
    return reader.builtin("Array", terms.union(items[:_MAX_OPTIONS]))


def _await(reader: Reader, node: Node, expected: Slot) -> Slot:
    return reader.awaited(_inner(reader, node, expected))


def _string(reader: Reader, node: Node, _expected: Slot) -> Slot:
    if node.type == "template_string":
        for part in node.named_children:
            if part.type == "template_substitution":
                read_children(reader, part)
    return reader.string


def _primitive(reader: Reader, node: Node, _expected: Slot) -> Slot:
    read_children(reader, node)
    return EXTERNAL


def _qualified(reader: Reader, node: Node, _expected: Slot) -> Slot:
    qualifier, *rest = operands(node)
    term = reader.terms.member(reader.read(qualifier), reader.text(rest[-1]), Space.ANY) if rest else UNKNOWN
    return reader.refer(Use.READ, rest[-1], term) if rest else term


HANDLERS: Final[dict[str, Handler]] = {
    **dict.fromkeys(("identifier", "shorthand_property_identifier"), _identifier),
    **dict.fromkeys(("member_expression", "subscript_expression"), _read),
    **dict.fromkeys(("parenthesized_expression", "jsx_expression"), _inner),
    **dict.fromkeys(("as_expression", "satisfies_expression", "type_assertion"), _assertion),
    **dict.fromkeys(("string", "template_string"), _string),
    **dict.fromkeys(("number", "true", "false", "regex", "meta_property"), lambda *_: EXTERNAL),
    **dict.fromkeys(("comment", "null", "undefined", "jsx_text"), lambda *_: UNKNOWN),
    "this": lambda reader, *_: reader.frame.this,
    "super": _super,
    "non_null_expression": _non_null,
    "nested_identifier": _qualified,
    "sequence_expression": _last,
    "instantiation_expression": lambda reader, node, _: next(iter([*map(reader.read, operands(node))])),
    "array": _array,
    "spread_element": lambda reader, node, _: reader.terms.element(_inner(reader, node, UNKNOWN)),
    "await_expression": _await,
    "unary_expression": _primitive,
}
