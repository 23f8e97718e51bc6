"""Calls, closures and struct literals."""

import re
from typing import Final

from tree_sitter import Node

from lodemap.languages.rust.annotations import GENERIC, SCOPED, last_name, path, type_arguments, type_of
from lodemap.languages.rust.patterns import bind_pattern, field_of
from lodemap.languages.rust.reader import PRIMITIVES, Reader
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Expecting, Handlers
from lodemap.model.facts import Use
from lodemap.model.terms import CALL_MEMBER, EXTERNAL, UNKNOWN, Slot, Space

_COPIES: Final = frozenset({"clone", "to_owned", "borrow", "borrow_mut", "as_ref", "as_mut", "by_ref"})
"""Methods that nearly every type has, and that give the same members back."""
_MAKES: Final = re.compile(r"[A-Z]|(?:new|from|try_from)(?:_|$)")
"""The names of variants, and of functions that by convention take no `self`."""
_FILLS: Final = frozenset({"push", "push_back", "push_front", "insert"})


def _call(r: Reader, node: Node) -> Slot:
    function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    given = [_unborrowed(one) for one in operands(arguments) if one.type != "attribute_item"]
    generic = None
    if function and function.type == "generic_function":
        generic, function = function, function.child_by_field_name("function")
    if function is None:
        return UNKNOWN
    if function.type == "field_expression":
        return _method_call(r, function, given, generic)
    is_local = function.type == "identifier" and r.name_of(function) in r.locals
    if is_local or not (function.type == "identifier" or function.type in SCOPED):
        return r.apply(r.read(function), given, _EXPECTING)
    return _path_call(r, function, given, _explicit(r, generic))


def _unborrowed(node: Node) -> Node:
    return (node.type == "reference_expression" and node.child_by_field_name("value")) or node


def _path_call(r: Reader, function: Node, given: list[Node], types: list[Slot]) -> Slot:
    name_node, qualifier = last_name(function), function.child_by_field_name("path")
    name, before = r.name_of(name_node), r.text(last_name(qualifier)) if qualifier else ""
    callee = EXTERNAL if _wraps_primitive(r, before, name) else path(r, function, Space.VALUE)
    may_be_trait = before[:1].isupper() and before != "Self" and not _MAKES.match(name)
    if not (may_be_trait and given) or any(one.type == "closure_expression" for one in given):
        return r.refer(Use.CALL, name_node, r.apply(callee, given, _EXPECTING, types=types), name)
    # `Display::fmt(x, f)` runs the method of the impl for `x`.
    receiver, *rest = [r.read(one) for one in given]
    implemented = r.terms.call(r.terms.member(receiver, f"{before}::{name}", Space.METHOD), rest, (), types)
    # If neither has a target here, the verdict is the first option's: external, unless the path is unknown.
    verdict = r.terms.call(r.terms.member(callee, CALL_MEMBER))
    call = r.terms.first(verdict, implemented, r.terms.call(callee, [receiver, *rest], (), types))
    return r.refer(Use.CALL, name_node, call, name)


def _wraps_primitive(r: Reader, type_name: str, method: str) -> bool:
    """In `impl Float for f32 { fn abs(self) { self.abs() } }`, the type's own method is meant."""
    owner = r.owner.split(".")[-2:] if r.owner.endswith(method) else []
    return (
        len(owner) == 2 and owner[0] in PRIMITIVES and type_name in (owner[0], "Self") and owner[1] == method
    )


def _explicit(r: Reader, generic: Node | None) -> list[Slot]:
    return [slot for _, slot in type_arguments(r, generic)] if generic else []


def _method_call(r: Reader, function: Node, given: list[Node], generic: Node | None) -> Slot:
    holder, name_node = function.child_by_field_name("value"), function.child_by_field_name("field")
    if name_node is None or name_node.type != "field_identifier":
        return r.apply(r.read(function), given, _EXPECTING)
    receiver, name = r.read(holder), r.name_of(name_node)
    if holder and holder.type == "self" and _wraps_primitive(r, "Self", name):
        receiver = EXTERNAL
    method = r.terms.member(receiver, name, Space.METHOD)
    if name == "collect" and generic:
        call = r.refer(Use.CALL, name_node, r.terms.call(method))
        written = operands(generic.child_by_field_name("type_arguments"))
        return filled(r, written[0], call) if written else call
    if name in _FILLS and (local := _unsettled(r, holder)):
        values = [r.read(one) for one in given]
        r.unsettled[local] = r.terms.first(
            r.send(receiver, f"after_{name.partition('_')[0]}", *values), receiver
        )
        return r.refer(Use.CALL, name_node, r.terms.call(method, values))
    call = r.apply(method, given, _EXPECTING, types=_explicit(r, generic))
    r.refer(Use.CALL, name_node, call, name)
    if name == "flatten":
        return r.terms.first(call, r.builtin("Iter", r.terms.element(r.terms.element(receiver))))
    return r.terms.first(call, receiver) if name in _COPIES and not given else call


def _unsettled(r: Reader, node: Node | None) -> tuple[str, Slot] | None:
    name = r.text(node) if node and node.type == "identifier" else ""
    local = name, r.locals.get(name, UNKNOWN)
    return local if r.unsettled.get(local) == local[1] else None


def settle(r: Reader, target: Node | None, value: Slot) -> None:
    """Let the first assignment type a local that started as `None`, or as nothing."""
    if local := _unsettled(r, target):
        r.unsettled[local] = value


def filled(r: Reader, written: Node, value: Slot) -> Slot:
    """Read a type whose `_` stands for the elements of a value, as in `Vec<_>`."""
    if written.type not in GENERIC or "_" not in r.text(written):
        return r.terms.first(type_of(r, written), value)
    element, outer = r.terms.element(value), r.text(last_name(written))
    with r.block():
        if outer in ("Vec", "VecDeque", "HashSet", "BTreeSet") and r.text(written).count("<") == 1:
            r.type_variables["_"] = element
        elif outer in ("Result", "Option") and "Vec<_>" in r.text(written):
            r.type_variables["_"] = r.send(element, "unwrap")
        return type_of(r, written)


def _closure(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    written = node.child_by_field_name("parameters")
    patterns = [one for one in written.children if one.type not in ("|", ",")] if written else []
    parameters = []
    with r.block():
        for position, pattern in enumerate([one for one in patterns if not one.is_extra]):
            value = r.terms.parameter(expected, position)
            if pattern.type == "parameter":
                value = r.terms.first(type_of(r, pattern.child_by_field_name("type")), value)
            bind_pattern(r, pattern.child_by_field_name("pattern") or pattern, value)
            parameters.append(value)
        declared, result = type_of(r, node.child_by_field_name("return_type")), r.field(node, "body")
    return r.terms.signature(parameters, declared or result)


def _struct_literal(r: Reader, node: Node) -> Slot:
    written = node.child_by_field_name("name")
    if written is None:
        return UNKNOWN
    named, name_node = path(r, written, Space.TYPE), last_name(written)
    labels, values = [], []
    for entry in operands(node.child_by_field_name("body")):
        is_short = entry.type == "shorthand_field_initializer"
        label = entry.named_children[-1] if is_short else entry.child_by_field_name("field")
        if label is None:
            is_base = entry.type == "base_field_initializer" and entry.named_child_count
            read_as(r, entry.named_children[-1] if is_base else entry, r.terms.call(named))
            continue
        labels.append(r.name_of(label))
        field = r.refer(Use.WRITE, label, field_of(r, r.text(name_node), labels[-1], r.terms.call(named)))
        values.append(read_as(r, label if is_short else entry.child_by_field_name("value"), field))
    # A literal runs no code, so it is a use of the type and not a call.
    return r.terms.call(r.refer(Use.TYPE, name_node, named), values, labels)


def read_as(r: Reader, node: Node | None, expected: Slot) -> Slot:
    """Read an expression whose type is known from where it stands."""
    if node and node.type == "closure_expression":
        return _closure(r, node, expected)
    if node and node.type == "reference_expression":
        return read_as(r, node.child_by_field_name("value"), expected)
    if (
        node
        and node.type == "call_expression"
        and r.source.startswith(b"Default::default()", node.start_byte)
    ):
        function = node.child_by_field_name("function")
        if function and function.type in SCOPED:
            default = r.terms.member(r.terms.type_of(expected), "default")
            r.refer(Use.CALL, last_name(function), r.terms.call(default))
            return expected
    return r.read(node)


_EXPECTING: Final[Expecting] = {"closure_expression": _closure}
HANDLERS: Final[Handlers] = {
    "call_expression": _call,
    "closure_expression": _closure,
    "struct_expression": _struct_literal,
}
