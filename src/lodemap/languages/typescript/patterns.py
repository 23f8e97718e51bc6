"""Destructuring, and the binding of names to values."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from lodemap.languages.typescript.names import INDEX
from lodemap.languages.typescript.reader import Local, Reader, first_operand
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot

Binder = Callable[[Node, Slot], object]


def names_in(pattern: Node | None) -> Iterator[Node]:
    if pattern is None:
        return
    match pattern.type:
        case "identifier" | "shorthand_property_identifier_pattern":
            yield pattern
        case "object_pattern" | "array_pattern" | "rest_pattern":
            for part in pattern.named_children:
                yield from names_in(part)
        case "pair_pattern":
            yield from names_in(pattern.child_by_field_name("value"))
        case "assignment_pattern" | "object_assignment_pattern":
            yield from names_in(pattern.child_by_field_name("left"))


def destructure(reader: Reader, pattern: Node | None, value: Slot, bind: Binder, use: Use = Use.READ) -> None:
    """Call `bind` with each target in a pattern and its part of the value."""
    if pattern is None:
        return
    match pattern.type:
        case "object_pattern":
            for part in pattern.named_children:
                _property(reader, part, value, bind, use)
        case "array_pattern":
            position = 0
            for part in pattern.children:
                if part.type == ",":
                    position += 1
                elif part.is_named and not part.is_extra:
                    item = value if part.type == "rest_pattern" else reader.terms.item(value, position)
                    destructure(reader, part, item, bind, use)
        case "assignment_pattern":
            default = reader.terms.by(Rule.ASSIGNED, reader.field(pattern, "right", value))
            left = pattern.child_by_field_name("left")
            destructure(reader, left, _or_default(reader, value, default), bind, use)
        case "rest_pattern":
            destructure(reader, first_operand(pattern), value, bind, use)
        case _:
            bind(pattern, value)


def _or_default(reader: Reader, value: Slot, default: Slot) -> Slot:
    return reader.terms.first(value, default) if default > EXTERNAL else value


def _property(reader: Reader, part: Node, value: Slot, bind: Binder, use: Use) -> None:
    if part.type == "rest_pattern":
        destructure(reader, part, value, bind, use)
        return
    key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
    if part.is_extra:
        return
    name = reader.key_name(key)
    if key.type == "computed_property_name":
        member = reader.terms.member(value, INDEX)
    else:
        member = reader.refer(use, key, reader.terms.member(value, name), name)
    if part.type == "object_assignment_pattern":
        default = reader.terms.by(Rule.ASSIGNED, reader.field(part, "right", member))
        member = _or_default(reader, member, default)
    destructure(reader, part.child_by_field_name("value") or key, member, bind, use)


def bind_locals(reader: Reader, pattern: Node | None, value: Slot, *, is_fixed: bool = False) -> None:
    """Bind parameters and the like, which nothing can use before they have a value."""
    names = reader.blocks[-1].locals
    if pattern is not None and pattern.type == "identifier":
        names[reader.text(pattern)] = Local(value, is_fixed, is_parameter=True)
    else:
        destructure(reader, pattern, value, lambda name, part: names.update({reader.text(name): Local(part)}))


def learn(reader: Reader, local: Local, value: Slot) -> None:
    """Take note of an assignment. Without flow analysis, a name holds all that it was ever given."""
    if local.is_fixed or value == UNKNOWN:
        return
    value = reader.terms.by(Rule.ASSIGNED, value)
    if local.holder:
        local.holder.value = merged(reader, local.holder.value, value)
    local.value = merged(reader, local.value, value)
    local.is_pending = False


def merged(reader: Reader, old: Slot, new: Slot) -> Slot:
    """The compiler keeps the type of the first value, where JavaScript allows any other."""
    return reader.terms.first(old, new) if reader.is_typed else reader.terms.union((old, new))
