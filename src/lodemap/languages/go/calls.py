"""Calls and conversions. Syntax alone cannot tell them apart, nor `f[T](x)` from `table[key](x)`."""

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from lodemap.languages.go.expressions import identifier, read_receiver, selector
from lodemap.languages.go.reader import ELEMENT, REFLECTED, Reader
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, WILDCARD, Slot

_BARE: Final = frozenset({"identifier", "type_identifier"})
_QUALIFIED: Final = frozenset({"selector_expression", "qualified_type"})
_WRAPPERS: Final = frozenset({"type_elem", "pointer_type", "unary_expression"})
_BY_NAME: Final = {"MethodByName": Use.CALL, "FieldByName": Use.READ}


def _call(r: Reader, node: Node) -> Slot:
    function = node.child_by_field_name("function")
    arguments = operands(node.child_by_field_name("arguments"))
    indexes = operands(node.child_by_field_name("type_arguments"))
    if function and function.type == "index_expression":
        function, *indexes = operands(function)
    return _apply(r, function, indexes, arguments)


def _conversion(r: Reader, node: Node) -> Slot:
    written, operand = node.child_by_field_name("type"), node.child_by_field_name("operand")
    if written and operand and written.type == "generic_type":
        indexes = operands(written.child_by_field_name("type_arguments"))
        return _apply(r, written.child_by_field_name("type"), indexes, [operand])
    r.read(operand)
    return r.read(written)


def _apply(r: Reader, function: Node | None, indexes: Sequence[Node], arguments: Sequence[Node]) -> Slot:
    terms = r.terms
    name: Node | None
    if function and function.type in _QUALIFIED:
        receiver, name = read_receiver(r, function)
        callee = r.member(receiver, r.text(name))
    else:
        receiver, (callee, name) = UNKNOWN, _callee(r, function)
    types = [_type_argument(r, index) for index in indexes]
    values = [r.read(argument) for argument in arguments]
    labels: list[str] = []
    if arguments and arguments[-1].type == "variadic_argument":
        labels = [*[""] * (len(values) - 1), WILDCARD]
    elif len(arguments) == 1 and arguments[0].type == "call_expression":
        # `Must(Open())` passes several results, of which the first is the one that comes back.
        values = [terms.item(values[0], 0, values[0])]
    call = terms.call(callee, values, labels, types)
    if len(indexes) == 1:
        call = terms.first(call, terms.call(terms.member(callee, ELEMENT), values, labels))
    if name:
        text = r.text(name)
        r.refer(Use.CALL, name, call, text)
        if text in _BY_NAME and len(arguments) == 1:
            _reflect(r, receiver, arguments[0], _BY_NAME[text])
    return call


def _callee(r: Reader, function: Node | None) -> tuple[Slot, Node | None]:
    """Return the term of what is called, and the name to record the call at if it can lead anywhere."""
    if function is None or function.type not in _BARE:
        return r.read(function), None
    name = r.text(function)
    if (local := r.locals.get(name)) is not None:
        # A function variable may be given another value later.
        return (local, None) if local in r.closures else (r.terms.by(Rule.ASSIGNED, local), function)
    if name in r.type_variables or name in r.predeclared:
        return identifier(r, function), None
    return r.lookup(name), function


def _type_argument(r: Reader, index: Node) -> Slot:
    while index.type in _WRAPPERS and index.named_child_count == 1:
        index = index.named_children[0]
    return r.terms.instance(_name(r, index)) if index.type in _BARE | _QUALIFIED else r.read(index)


def _name(r: Reader, node: Node) -> Slot:
    """Read a name as a value, which suits a type too, whichever the grammar took it for."""
    return selector(r, node) if node.type in _QUALIFIED else identifier(r, node)


def _instantiation(r: Reader, node: Node) -> Slot:
    values = [_name(r, part) if part.type in _BARE | _QUALIFIED else r.read(part) for part in operands(node)]
    return values[0] if values else UNKNOWN


def _reflect(r: Reader, receiver: Slot, argument: Node, use: Use) -> None:
    """Record what `receiver.MethodByName(argument)` reaches."""
    if argument.type.endswith("string_literal"):
        name = r.text(argument)[1:-1]
        member = r.terms.by(Rule.DYNAMIC, r.terms.member(r.terms.member(receiver, REFLECTED), name))
        r.refer(use, argument, r.terms.call(member) if use is Use.CALL else member, name)
    elif use is Use.CALL:
        r.refer(use, argument, UNKNOWN, "")


HANDLERS: Final[Handlers] = {
    "call_expression": _call,
    "type_conversion_expression": _conversion,
    "type_instantiation_expression": _instantiation,
}
