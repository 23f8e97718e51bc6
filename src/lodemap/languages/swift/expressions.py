"""Literals, casts, assignments and macros."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.swift.chains import LINKS, OPERATORS, chain
from lodemap.languages.swift.closures import closure
from lodemap.languages.swift.reader import Handler, Reader
from lodemap.languages.swift.types import tuple_of
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.terms import UNKNOWN, Slot, Space

_LITERALS: Final = {
    **dict.fromkeys(("integer_literal", "hex_literal", "oct_literal", "bin_literal"), "Int"),
    **dict.fromkeys(("line_string_literal", "multi_line_string_literal", "raw_string_literal"), "String"),
    "real_literal": "Double",
    "boolean_literal": "Bool",
}


def _literal(r: Reader, node: Node) -> Slot:
    for child in node.named_children:
        r.read(child)
    return r.builtin(_LITERALS[node.type])


def _array(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    # The elements of an option set have the type of the set.
    wanted = r.terms.first(r.terms.element(expected), expected)
    items = [r.expect(child, wanted) for child in operands(node)]
    return r.builtin("Array", r.terms.first(*items[:1]))


def _dictionary(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    pair = r.terms.element(expected)
    items = [r.expect(one, r.terms.item(pair, at % 2, UNKNOWN)) for at, one in enumerate(operands(node))]
    return r.builtin("Dictionary", *items[:2])


def _tuple(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    items = node.children_by_field_name("value")
    if len(items) == 1:
        return r.expect(items[0], expected)
    return tuple_of(r, [r.expect(one, r.terms.item(expected, at, UNKNOWN)) for at, one in enumerate(items)])


def _cast(r: Reader, node: Node) -> Slot:
    values = [r.read(child) for child in operands(node)]
    return values[-1] if values and node.type == "as_expression" else r.builtin("Bool")


def _assignment(r: Reader, node: Node) -> None:
    targets = [chain(r, one, use=Use.WRITE) for one in operands(node.child_by_field_name("target"))]
    r.expect(node.child_by_field_name("result"), r.terms.first(*targets))


def _macro(r: Reader, node: Node) -> Slot:
    name_node = child_of_type(node, "simple_identifier")
    if name_node:
        r.refer(Use.CALL, name_node, r.named(r.name_of(name_node), Space.SPECIAL))
    values = []
    for part in operands(child_of_type(node, "call_suffix")):
        if part.type == "value_arguments":
            values += [r.field(argument, "value") for argument in operands(part)]
        elif part.type == "lambda_literal":
            r.read(part)
    return values[0] if values and r.text(name_node) == "require" else UNKNOWN


def _nothing(_: Reader, __: Node) -> None:
    """Skip a node whose names are not code."""


EXPECTING: Final = {
    **dict.fromkeys((*LINKS, *OPERATORS), chain),
    "lambda_literal": closure,
    "array_literal": _array,
    "dictionary_literal": _dictionary,
    "tuple_expression": _tuple,
}
HANDLERS: Final[dict[str, Handler]] = {
    **dict.fromkeys(_LITERALS, _literal),
    **dict.fromkeys(
        ("availability_condition", "value_argument_label", "modifiers", "precedence_group_declaration"),
        _nothing,
    ),
    "simple_identifier": chain,
    "constructor_expression": chain,
    "self_expression": lambda r, _: r.this,
    "super_expression": lambda r, _: r.frame.parent,
    "as_expression": _cast,
    "check_expression": _cast,
    "assignment": _assignment,
    "macro_invocation": _macro,
}
