"""The left side of an assignment, a loop or a `with`."""

from tree_sitter import Node

from lodemap.languages.python.reader import ASSIGNED, WRITE, Frame, Level, Reader, Variable
from lodemap.languages.syntax import operands
from lodemap.model.facts import Kind
from lodemap.model.terms import UNKNOWN, Slot, Space

_SEQUENCES = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_STARRED = frozenset({"list_splat_pattern", "list_splat"})


def bind(
    r: Reader, target: Node | None, value: Slot, statement: Node | None = None, declared: Slot | None = None
) -> None:
    """Assign to a target. Only a `statement` makes a symbol of a name in a module or a class."""
    if target is None:
        return
    kind = target.type
    if kind == "identifier":
        _bind_name(r, target, r.terms.by(ASSIGNED, value), statement, declared)
    elif kind == "attribute":
        _bind_field(r, target, r.terms.by(ASSIGNED, value), statement or target, declared)
    elif kind in _SEQUENCES:
        items = operands(target)
        from_end = 0
        for position, item in enumerate(items):
            if item.type in _STARRED:
                from_end = len(items)
                bind(r, item.named_child(0), r.builtin("list", [r.terms.element(value)]), statement)
            else:
                named = r.terms.member(value, position_name(position - from_end))
                otherwise = r.terms.first(named, r.terms.element(value))
                bind(r, item, r.terms.item(value, position - from_end, otherwise), statement)
    elif kind in ("as_pattern_target", "parenthesized_expression"):
        for inner in operands(target):
            bind(r, inner, value, statement, declared)
    else:
        r.read(target)


def field_key(r: Reader, receiver: Node | None, value: Slot, name: str) -> str:
    """Name a field in the flow. The receiver's slot is part of it, so a new receiver starts afresh."""
    return f"{r.text(receiver)}@{value}.{name}"


def position_name(position: int) -> str:
    """Name the member by which a field of a named tuple is found when it is unpacked."""
    return f"<{position}>"


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def _bind_name(r: Reader, node: Node, value: Slot, statement: Node | None, declared: Slot | None) -> None:
    name, frame = r.text(node), r.frame
    if name in frame.globals:
        _note(r, r.module, node, name, statement or node, value, declared)
        r.refer(WRITE, node, r.terms.name(name, r.globals), name)
    elif frame.level == Level.FUNCTION or statement is None:
        if declared:
            value = frame.declared[name] = declared
        elif name in frame.declared:
            value = r.terms.first(value, frame.declared[name])
        frame.flow.assign(name, value)
    else:
        if frame.is_enum and not name.startswith("_"):
            declared = r.terms.instance(frame.cls)
        if name in frame.variables:
            r.refer(WRITE, node, r.term_of(frame.variables[name].definition), name)
        variable = _note(r, frame, node, name, statement, value, declared)
        if frame.level == Level.CLASS:
            r.bind_named(name, r.term_of(variable.definition))
        else:
            frame.flow.assign(name, variable.declared or value)


def _bind_field(r: Reader, node: Node, value: Slot, statement: Node, declared: Slot | None) -> None:
    owner, name_node = node.child_by_field_name("object"), node.child_by_field_name("attribute")
    receiver, name = r.read(owner), r.text(name_node)
    if name_node is None:
        return
    field = r.refer(WRITE, name_node, r.terms.member(receiver, name), name)
    if cls := r.frame.receivers.get(r.text(owner)):
        # Setting a property, or replacing a method on one instance, declares nothing.
        if name in cls.variables or name not in cls.flow.now:
            _note(r, cls, name_node, name, statement, value, declared)
    elif value != UNKNOWN:
        r.narrowed_fields.add(name)
        r.frame.flow.now[field_key(r, owner, receiver, name)] = r.terms.first(value, field)


def _note(
    r: Reader, frame: Frame, node: Node, name: str, statement: Node, value: Slot, declared: Slot | None
) -> Variable:
    """Add to what a variable holds. Its first assignment is its declaration."""
    variable = frame.variables.get(name)
    if variable is None:
        kind = Kind.FIELD if frame.level == Level.CLASS else Kind.VARIABLE
        definition, declaration = r.declare(statement, node, kind, frame.scope, name=name, parent=frame.owner)
        definition.spaces = Space.VALUE
        declaration.signature = r.first_line(statement)
        declaration.private = is_private(name)
        variable = frame.variables[name] = Variable(definition)
        r.all_variables.append(variable)
    variable.declared = variable.declared or declared
    variable.assigned.append(value)
    return variable
