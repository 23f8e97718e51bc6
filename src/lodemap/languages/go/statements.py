"""Statements that bind or assign names."""

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from lodemap.languages.go.expressions import identifier, selector
from lodemap.languages.go.reader import ELEMENT, KEY, Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot


def read_values(r: Reader, expressions: Sequence[Node], count: int) -> list[Slot]:
    """Read the right side of an assignment, and return a value for each of `count` names."""
    values = [r.read(expression) for expression in expressions]
    if len(values) == 1 and count > 1:
        if expressions[0].type in ("call_expression", "type_conversion_expression"):
            return [r.terms.item(values[0], position, values[0]) for position in range(count)]
        values.append(EXTERNAL)  # The `ok` of a lookup, an assertion or a receive.
    return values + [UNKNOWN] * (count - len(values))


def _block(r: Reader, node: Node) -> None:
    with r.block():
        for child in node.named_children:
            r.read(child)


def _if(r: Reader, node: Node) -> None:
    # Each `else if` sees the names of those before it, and a long chain must not recurse.
    with r.block():
        following: Node | None = node
        while following:
            children, following = following.named_children, None
            for child in children:
                if child.type == "if_statement":
                    following = child
                else:
                    r.read(child)


def _short_declaration(r: Reader, node: Node) -> None:
    names = operands(node.child_by_field_name("left"))
    values = read_values(r, operands(node.child_by_field_name("right")), len(names))
    for name, value in zip(names, values, strict=False):
        r.bind(r.text(name), value)


def _assignment(r: Reader, node: Node) -> None:
    for target in operands(node.child_by_field_name("left")):
        _write(r, target)
    r.field(node, "right")


def _step(r: Reader, node: Node) -> None:
    for target in operands(node):
        _write(r, target)


def _write(r: Reader, target: Node) -> None:
    if target.type == "identifier":
        identifier(r, target, Use.WRITE)
    elif target.type == "selector_expression":
        selector(r, target, Use.WRITE)
    else:
        r.read(target)


def _give(r: Reader, clause: Node, values: Sequence[Slot]) -> None:
    """Hand values to the left side of a clause that may have either `:=` or `=`."""
    declares = child_of_type(clause, ":=") is not None
    for target, value in zip(operands(clause.child_by_field_name("left")), values, strict=False):
        if declares:
            r.bind(r.text(target), value)
        else:
            _write(r, target)


def _range(r: Reader, node: Node) -> None:
    terms, over = r.terms, r.field(node, "right")
    yields = terms.parameter(over, 0)
    parts = enumerate((KEY, ELEMENT))
    _give(r, node, [terms.first(terms.parameter(yields, at), terms.member(over, part)) for at, part in parts])


def _receive(r: Reader, node: Node) -> None:
    _give(r, node, [r.field(node, "right"), EXTERNAL])


def _type_switch(r: Reader, node: Node) -> None:
    alias, subject = node.child_by_field_name("alias"), node.child_by_field_name("value")
    value = UNKNOWN
    with r.block():
        for child in node.named_children:
            if child.type in ("type_case", "default_case"):
                _type_case(r, child, operands(alias), value)
            elif child == subject:
                value = r.read(child)
            elif child != alias:
                r.read(child)


def _type_case(r: Reader, case: Node, names: list[Node], value: Slot) -> None:
    written = [one for one in case.children_by_field_name("type") if one.is_named]
    types = [r.read(one) for one in written]
    if len(written) == 1 and r.text(written[0]) != "nil":
        value = r.terms.by(Rule.NARROWED, types[0])
    with r.block():
        for name in names:
            r.bind(r.text(name), value)
        for child in case.named_children:
            if child not in written:
                r.read(child)


_BLOCKS: Final = (
    *("block", "for_statement", "expression_switch_statement"),
    *("expression_case", "default_case", "communication_case"),
)
HANDLERS: Final[Handlers] = {
    **dict.fromkeys(_BLOCKS, _block),
    "if_statement": _if,
    "short_var_declaration": _short_declaration,
    "assignment_statement": _assignment,
    "inc_statement": _step,
    "dec_statement": _step,
    "range_clause": _range,
    "receive_statement": _receive,
    "type_switch_statement": _type_switch,
}
