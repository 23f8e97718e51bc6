"""Locals, instance variables and constants: reading them, and assigning to them."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.ruby.reader import ROOT, Field, Reader
from lodemap.languages.ruby.yard import comment_above
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Flag, Kind, Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

_FIELDS: Final = ("instance_variable", "class_variable")
_PATTERNS: Final = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")


def read_constant(r: Reader, node: Node, use: Use = Use.READ) -> Slot:
    """Read `Name` or `A::B::Name`. The ancestors are not searched for what is to become one of them."""
    inherited = not (use is Use.EXTEND and r.nesting and r.nesting[0].owner == r.owner)
    if node.type not in ("constant", "scope_resolution"):
        return r.read(node)
    path = [node]
    while (scope := path[-1].child_by_field_name("scope")) and scope.type == "scope_resolution":
        path.append(scope)
    if node.type == "constant":
        return r.refer(use, node, r.constant(r.text(node), inherited=inherited))
    if scope and scope.type == "constant":
        term = r.refer(Use.READ, scope, r.constant(r.text(scope), inherited=inherited))
    else:
        term = r.read(scope) if scope else r.root
    for step in reversed(path):
        name = step.child_by_field_name("name") or step
        term = r.refer(
            use if step is node else Use.READ, name, r.terms.member(term, r.text(name), Space.TYPE)
        )
    return term


def read_field(r: Reader, node: Node, use: Use = Use.READ) -> Slot:
    name = r.text(node)
    holder = r.self_in(r.body, True) if node.type == "class_variable" else r.frame.this
    return r.refer(use, node, r.terms.member(holder, name), name) if holder else UNKNOWN


def _field(r: Reader, node: Node) -> Field | None:
    return r.fields.get((r.body.scope, r.text(node), r.frame.static or node.type == "class_variable"))


def assign(r: Reader, target: Node | None, value: Slot, statement: Node | None = None) -> None:
    if target is None:
        return
    kind = target.type
    if kind == "identifier":
        held = r.terms.by(Rule.ASSIGNED, value)
        if value in r.containers:
            r.containers[held] = r.containers[value]
        r.bind(r.text(target), held)
    elif kind in _FIELDS:
        _assign_field(r, target, value, statement or target)
    elif kind == "constant":
        _assign_constant(r, target, value, statement or target)
    elif kind in _PATTERNS:
        for position, item in enumerate(operands(target)):
            assign(r, item, r.terms.item(value, position), statement)
    elif kind == "rest_assignment":
        assign(r, next(iter(operands(target)), None), r.builtin("Array"), statement)
    elif kind == "call":
        call_setter(r, target, r.field(target, "receiver"))
    elif kind == "element_reference":
        receiver, *_ = [r.read(part) for part in operands(target)]
        call_operator(r, target, receiver, "[]=")
        store(r, target.child_by_field_name("object"), value)
    else:
        read_constant(r, target, Use.WRITE)


def call_setter(r: Reader, target: Node, receiver: Slot) -> None:
    name = target.child_by_field_name("method") or target
    setter = f"{r.text(name)}="
    r.refer(Use.CALL, name, r.terms.call(r.method(receiver, setter), [UNKNOWN]), setter)


def call_operator(r: Reader, node: Node, receiver: Slot, name: str) -> Slot:
    """Operators on values of no known type are too many to list as candidates."""
    if receiver <= EXTERNAL:
        return receiver
    mark = next((child for child in node.children if not child.is_named), node)
    return r.refer(Use.CALL, mark, r.terms.call(r.method(receiver, name), [UNKNOWN]), name)


def store(r: Reader, holder: Node | None, value: Slot) -> None:
    """Note that a value goes into the Array or the Hash that a variable holds."""
    if holder is None or value == UNKNOWN:
        return
    if holder.type in _FIELDS and (field := _field(r, holder)):
        field.stored.append(value)
    elif holder.type == "identifier" and (known := r.containers.get(r.frame.flow.now.get(r.text(holder), 0))):
        assign(r, holder, r.container(known[0], r.terms.union([known[1], value])))


def _assign_field(r: Reader, node: Node, value: Slot, statement: Node) -> None:
    read_field(r, node, Use.WRITE)
    if not r.body.cls:
        return
    field = _field(r, node)
    if field is None:
        static = r.frame.static or node.type == "class_variable"
        definition, declaration = r.declare(statement, node, Kind.FIELD, r.body.scope, parent=r.body.owner)
        definition.spaces, definition.flags = Space.VALUE, Flag.STATIC * static
        declaration.signature, declaration.private = r.first_line(statement), True
        field = r.fields[r.body.scope, definition.name, static] = Field(definition)
    field.assigned.append(value)


def settle_fields(r: Reader) -> None:
    for field in r.fields.values():
        values = [
            r.builtin(known[0], r.terms.union([known[1], *field.stored]))
            if (known := r.containers.get(value))
            else value
            for value in field.assigned
        ]
        field.definition.value = r.terms.by(Rule.ASSIGNED, r.terms.union(values))


def _assign_constant(r: Reader, node: Node, value: Slot, statement: Node) -> None:
    scope = r.nesting[0].scope if r.nesting else ROOT
    definition, declaration = r.declare(statement, node, Kind.FIELD if r.nesting else Kind.VARIABLE, scope)
    definition.spaces, definition.flags, definition.value = Space.TYPE, Flag.STATIC, value
    declaration.signature, declaration.doc = r.first_line(statement), comment_above(r, statement).summary
    r.body.members[definition.name, True] = definition, declaration


HANDLERS: Final[Handlers] = {
    "constant": read_constant,
    "scope_resolution": read_constant,
    **dict.fromkeys(_FIELDS, read_field),
    "self": lambda r, node: r.frame.this,
}
