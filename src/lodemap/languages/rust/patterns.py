"""Patterns: the names that they bind, each to its part of a value."""

from tree_sitter import Node

from lodemap.languages.rust.annotations import SCOPED, last_name, path
from lodemap.languages.rust.reader import FIELD, Reader
from lodemap.languages.syntax import operands
from lodemap.model.facts import Use
from lodemap.model.terms import UNKNOWN, Slot, Space

_REST = "remaining_field_pattern"


def bind_pattern(r: Reader, node: Node | None, value: Slot) -> None:
    if node is None:
        return
    kind = node.type
    if kind == "identifier" and not r.text(node)[:1].isupper():
        r.bind(r.name_of(node), value)
    elif kind == "identifier" or kind in SCOPED:
        r.refer(Use.READ, last_name(node), path(r, node, Space.VALUE))
    elif kind == "tuple_pattern":
        parts = _parts(node)
        if len(parts) == 1 and node.child_count == 3:
            bind_pattern(r, parts[0], value)
            return
        shift = 0
        for position, part in enumerate(parts):
            shift = len(parts) if part.type == _REST else shift
            bind_pattern(r, part, r.terms.item(value, position - shift, UNKNOWN))
    elif kind in ("tuple_struct_pattern", "struct_pattern"):
        _bind_fields(r, node, value)
    elif kind == "slice_pattern":
        for part in operands(node):
            is_rest = any(one.type == _REST for one in part.named_children)
            bind_pattern(
                r, part, value if is_rest and part.type == "captured_pattern" else r.terms.element(value)
            )
    elif kind == "macro_invocation":
        r.read(node)
    else:
        # Of alternatives, the first is read last and so gives the names their types.
        for part in reversed(operands(node)):
            bind_pattern(r, part, value)


def _parts(node: Node) -> list[Node]:
    """List the patterns in a list. `_` takes a place, though it is not a named node."""
    return [one for one in node.children if (one.is_named and not one.is_extra) or one.type == "_"]


def _bind_fields(r: Reader, node: Node, value: Slot) -> None:
    written = node.child_by_field_name("type")
    if written is None:
        return
    is_tuple, name_node = node.type == "tuple_struct_pattern", last_name(written)
    named, variant = path(r, written, Space.VALUE if is_tuple else Space.TYPE), r.text(name_node)
    made = r.terms.call(r.refer(Use.READ, name_node, named))
    variant = r.other_names.get(variant, variant)
    parts = _parts(node)[1:]
    for position, part in enumerate(parts):
        if is_tuple:
            is_shifted = any(one.type == _REST for one in parts[:position])
            bind_pattern(r, part, UNKNOWN if is_shifted else field_of(r, variant, str(position), value, made))
        elif name := part.child_by_field_name("name"):
            field = r.refer(Use.READ, name, field_of(r, variant, r.name_of(name), value, made))
            if inner := part.child_by_field_name("pattern"):
                bind_pattern(r, inner, field)
            else:
                r.bind(r.name_of(name), field)


def field_of(r: Reader, variant: str, name: str, *owners: Slot) -> Slot:
    """Find a field of what may be a variant or a struct, on the first owner whose type is known."""
    names = (f"{variant}.{name}",) if variant in ("Some", "Ok", "Err") else (f"{variant}.{name}", name)
    return r.terms.first(*[r.terms.member(owner, one, FIELD) for one in names for owner in owners])
