"""What can be read from and assigned to: variables, properties and the entries of arrays."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.php.annotations import entry_name
from lodemap.languages.php.reader import ARRAY, Reader
from lodemap.languages.syntax import operands
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot

PROPERTIES: Final = frozenset(
    {"member_access_expression", "nullsafe_member_access_expression", "scoped_property_access_expression"}
)


def flow_key(r: Reader, node: Node, value: Slot) -> str:
    """Name an expression in the flow. Its value is part of that, so a new receiver starts afresh."""
    return r.text(node) if node.type == "variable_name" else f"{r.text(node)}.{value}"


def remembered(r: Reader, node: Node, value: Slot) -> Slot:
    """Return an expression's value as a test has narrowed it."""
    return r.frame.flow.now.get(flow_key(r, node, value), value) if r.frame.tests else value


def read_variable(r: Reader, node: Node) -> Slot:
    name = r.text(node)
    return r.frame.flow.now.get(name, r.this if name == "$this" else UNKNOWN)


def read_property(r: Reader, node: Node, use: Use = Use.READ, stored: Slot | None = None) -> Slot:
    is_static = node.type == "scoped_property_access_expression"
    holder, name = (
        node.child_by_field_name("scope" if is_static else "object"),
        node.child_by_field_name("name"),
    )
    receiver = r.read_class(holder) if is_static else r.read(holder)
    if name is None or name.type != ("variable_name" if is_static else "name"):
        r.read(name)
        return UNKNOWN
    written = r.text(name).lstrip("$")
    if stored is not None and r.cls and r.text(holder) in ("$this", "self", "static"):
        r.cls.assigned[written].append((name, stored))
    value = r.refer(use, name, r.terms.member(receiver, written), written)
    if use is Use.WRITE:
        r.frame.flow.now.pop(flow_key(r, node, value), None)
    return remembered(r, node, value)


def entry(r: Reader, array: Slot, key: Node | None) -> Slot:
    terms = r.terms
    if array <= EXTERNAL:
        return array
    any_entry = terms.call(r.method(array, "offsetGet"))
    if key and key.type == "integer" and len(digit := r.text(key)) == 1:
        return terms.item(array, int(digit), any_entry)
    name = r.literal(key)
    return terms.first(terms.member(array, entry_name(name)), any_entry) if name else any_entry


def bind(r: Reader, target: Node | None, value: Slot) -> Slot:
    """Assign to a target, and return what it then holds."""
    if target is None:
        return value
    if target.type == "variable_name":
        name, hints = r.text(target), r.frame.hints
        hint, end = hints.pop(name if name in hints else "$", (UNKNOWN, 0))
        value = hint if hint and target.start_byte < end else r.terms.by(Rule.ASSIGNED, value)
        r.frame.flow.assign(name, value)
    elif target.type in PROPERTIES:
        read_property(r, target, Use.WRITE, value)
    elif target.type == "subscript_expression":
        _store(r, target, value)
    elif target.type == "list_literal":
        _unpack(r, target, value)
    elif target.type == "by_ref":
        bind(r, next(iter(operands(target)), None), value)
    else:
        r.read(target)
    return value


def _store(r: Reader, target: Node, value: Slot) -> None:
    """Read `$array[$key] = $value`, which adds to what the array holds."""
    array, *keys = operands(target)
    for key in keys:
        r.read(key)
    stored = r.builtin(ARRAY, value) if value != UNKNOWN else UNKNOWN
    if array.type != "variable_name":
        bind(r, array, stored)
    elif (name := r.text(array)) != "$this":
        r.frame.flow.assign(name, r.terms.union([read_variable(r, array), r.terms.by(Rule.ASSIGNED, stored)]))


def _unpack(r: Reader, pattern: Node, value: Slot) -> None:
    position, key = 0, None
    for part in pattern.children:
        if part.type == ",":
            position, key = position + 1, None
        elif not part.is_named or part.is_extra:
            continue
        elif (after := part.next_sibling) and after.type == "=>":
            key = part
            r.read(key)
        else:
            bind(r, part, entry(r, value, key) if key else r.terms.item(value, position))
