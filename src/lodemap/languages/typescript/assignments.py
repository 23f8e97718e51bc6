"""Assignments, which in JavaScript also declare fields, methods and exports."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.syntax import operands
from lodemap.languages.typescript import prototypes
from lodemap.languages.typescript.classes import declare_class
from lodemap.languages.typescript.expressions import read_name
from lodemap.languages.typescript.functions import declare_function
from lodemap.languages.typescript.imports import DEFAULT, export_whole
from lodemap.languages.typescript.objects import Property, add_property, read_object
from lodemap.languages.typescript.patterns import destructure, learn, merged
from lodemap.languages.typescript.reader import FUNCTIONS, Handler, Members, Reader, unwrapped
from lodemap.model.facts import Flag, Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot

_PATTERNS: Final = frozenset({"object_pattern", "array_pattern"})


def _assignment(reader: Reader, node: Node, expected: Slot) -> Slot:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return UNKNOWN
    left = unwrapped(left)
    if left.type in _PATTERNS:
        value = reader.read(right, expected)
        assign(reader, left, value)
        return value
    if prototypes.is_exports(reader, left):
        return reader.read(right) if left.type == "identifier" else replace_exports(reader, node, left, right)
    if left.type == "member_expression" and (declared := _declaring(reader, node, left, right)) is not None:
        return declared
    value = reader.read(right, read_name(reader, left, Use.WRITE))
    _note(reader, left, value)
    return value


def assign(reader: Reader, pattern: Node, value: Slot) -> None:
    """Give a value to the targets in a pattern, which are declared elsewhere."""

    def write(target: Node, part: Slot) -> None:
        read_name(reader, target, Use.WRITE)
        _note(reader, target, part)

    destructure(reader, pattern, value, write)


def _note(reader: Reader, target: Node, value: Slot) -> None:
    text = reader.text(target)
    local = reader.find(text)
    if reader.narrowings:
        reader.narrowings = {key: known for key, known in reader.narrowings.items() if key != (local or text)}
    if local:
        learn(reader, local, value)
    elif text.startswith("this.") and (members := reader.frame.members):
        field = members.fields.get(text.removeprefix("this."))
        if field and value:
            field.value = merged(reader, field.value, reader.terms.by(Rule.ASSIGNED, value))


def replace_exports(reader: Reader, statement: Node, left: Node, right: Node) -> Slot:
    """Read `module.exports = right`. What has no name of its own is the module's default."""
    right = unwrapped(right)
    while right.type == "assignment_expression" and prototypes.is_exports(reader, operands(right)[0]):
        right = unwrapped(operands(right)[-1])
    if right.type == "object":
        note_exported(reader, *(part.child_by_field_name("value") or part for part in operands(right)))
        return read_object(reader, right, prototypes.exported_members(reader), UNKNOWN, names_fields=True)
    if right.type in FUNCTIONS or right.type == "class":
        own = right.child_by_field_name("name")
        name = reader.text(own) or DEFAULT
        if right.type == "class":
            declare_class(reader, statement, own or left, right, name)
        else:
            declare_function(reader, statement, own or left, right, name)
        reader.exported.add((name, ""))
        value = reader.lookup(name)
    else:
        note_exported(reader, right)
        value = reader.read(right)
    export_whole(reader, value)
    return value


def note_exported(reader: Reader, *values: Node) -> None:
    names = ("identifier", "shorthand_property_identifier")
    reader.exported.update((reader.text(value), "") for value in values if value.type in names)


def _declaring(reader: Reader, node: Node, left: Node, right: Node) -> Slot | None:
    """Read an assignment to `owner.key` if it adds a member, or else return None."""
    owner, key = left.child_by_field_name("object"), left.child_by_field_name("property")
    if owner is None or key is None:
        return None
    written = Property(node, key, reader.text(key), right)
    if prototypes.is_exports(reader, owner):
        return _export(reader, written)
    if not reader.is_typed and (cls := prototypes.prototype_of(reader, left)):
        reader.read(owner)
        return _replace_prototype(reader, cls, right)
    members, flags = _extended(reader, owner, written)
    if members is None or written.name in members.fields or written.name == "constructor":
        return None
    reader.read(owner)
    return add_property(reader, members, written, is_symbol=True, flags=flags)


def _export(reader: Reader, written: Property) -> Slot:
    members, last = prototypes.exported_members(reader), written.value
    while last.type == "assignment_expression":
        last = operands(last)[-1]
    # Compilers announce each export with `exports.a = exports.b = void 0`.
    if reader.text(last) in ("void 0", "undefined"):
        return UNKNOWN
    note_exported(reader, written.value)
    return add_property(reader, members, written, is_symbol=True)


def _replace_prototype(reader: Reader, cls: Members, right: Node) -> Slot:
    if right.type == "object":
        return read_object(reader, right, cls, UNKNOWN, names_fields=True)
    prototypes.inherit(cls, reader.read(right))
    return cls.instance


def _extended(reader: Reader, owner: Node, written: Property) -> tuple[Members | None, int]:
    """Find what an assignment to a property of `owner` adds to, and the flags of the new member."""
    is_function = unwrapped(written.value).type in FUNCTIONS
    if owner.type == "identifier" and (local := reader.find(name := reader.text(owner))):
        if reader.is_typed and not local.is_function:
            return None, 0
        if local.is_class:
            return local.members, Flag.STATIC
        is_setup = reader.blocks[-1].is_outer and bool(local.is_function or local.members)
        if is_setup or (is_function and not local.is_parameter):
            return prototypes.extension_of(reader, local, name), 0
    if reader.is_typed:
        return None, 0
    if owner.type == "this" and (members := reader.frame.members):
        if reader.text(written.value).startswith(f"this.{written.name}.bind("):
            return None, 0
        is_static = reader.frame.this == reader.builder.term_of(members.definition)
        return members, Flag.STATIC if is_static else 0
    if cls := prototypes.prototype_of(reader, owner):
        return cls, 0
    # No lookup reaches a method given to an object of another file, but it is still a symbol.
    if is_function and len(reader.blocks) == 1:
        return reader.anonymous(), 0
    return None, 0


def _update(reader: Reader, node: Node, _expected: Slot) -> Slot:
    target = node.child_by_field_name("left") or node.child_by_field_name("argument")
    if target is None:
        return UNKNOWN
    before = read_name(reader, target, Use.WRITE)
    value = reader.field(node, "right", before)
    if reader.text(node.child_by_field_name("operator")) not in ("||=", "??=", "&&="):
        return EXTERNAL
    _note(reader, target, value)
    return reader.terms.first(before, value)


HANDLERS: Final[dict[str, Handler]] = {
    "assignment_expression": _assignment,
    "augmented_assignment_expression": _update,
    "update_expression": _update,
}
