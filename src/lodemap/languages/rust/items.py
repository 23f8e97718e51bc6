"""Functions, constants, aliases, traits and impl blocks."""

import re
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from lodemap.languages.rust.annotations import GENERIC, applied, generics, last_name, type_of
from lodemap.languages.rust.expressions import read_block
from lodemap.languages.rust.patterns import bind_pattern
from lodemap.languages.rust.reader import DEREF, FIELD, IMPLS, Reader
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Handlers, set_parameters
from lodemap.model.facts import Definition, Flag, Kind, Passing, Use, WrittenParameter
from lodemap.model.terms import UNKNOWN, Slot, Space

_STANDARD_PATH: Final = re.compile(r"(?:&(?:'\w+ )?(?:mut )?)?(?:::)?(?:std|core|alloc)::")
_TEST_ATTRIBUTE: Final = re.compile(r"(?:\w+::)*(?:\w+_)?(?:test|bench|rstest|test_case|quickcheck)\b")


def read_items(r: Reader, node: Node) -> None:
    for child in r.with_leads(node.named_children):
        r.read(child)


def _function(r: Reader, node: Node) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None or name.type == "metavariable":
        r.read(body)
        return
    kind = Kind.METHOD if r.at.container else Kind.FUNCTION
    definition, declaration = r.item(node, name, kind, Space.VALUE, body)
    declaration.is_test = any(map(_TEST_ATTRIBUTE.match, declaration.decorators))
    if body is None:
        definition.flags |= Flag.ABSTRACT if r.at.container else Flag.SECOND_CHOICE
    with r.block(), r.inside(definition.id):
        r.locals = {}
        definition.type_parameters = generics(r, node)
        written = operands(node.child_by_field_name("parameters"))
        set_parameters(definition, declaration, filter(None, [_parameter(r, one) for one in written]))
        if "self" in r.locals:
            definition.spaces |= Space.METHOD
        elif r.at.container:
            definition.flags |= Flag.STATIC
        returns = node.child_by_field_name("return_type")
        definition.value, declaration.returns = type_of(r, returns), r.text(returns)
        if body:
            read_block(r, body, definition.value)


def _parameter(r: Reader, node: Node) -> tuple[WrittenParameter, Slot] | None:
    pattern, annotation = node.child_by_field_name("pattern"), node.child_by_field_name("type")
    if node.type == "variadic_parameter":
        return WrittenParameter("...", passing=Passing.VARIADIC), UNKNOWN
    if node.type == "self_parameter" or (pattern and pattern.type == "self"):
        r.bind("self", r.at.receiver)
        return None
    if node.type != "parameter":
        return None
    value = type_of(r, annotation)
    bind_pattern(r, pattern, value)
    passing = Passing.BY_REFERENCE if annotation and annotation.type == "reference_type" else 0
    return WrittenParameter(r.name_of(pattern), r.text(annotation), passing=passing), value


def _constant(r: Reader, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        value = node.child_by_field_name("value")
        definition, _ = r.item(
            node, name, Kind.FIELD if r.at.container else Kind.VARIABLE, Space.VALUE, value
        )
        with r.inside(definition.id):
            definition.value = type_of(r, node.child_by_field_name("type"))
            r.read(value)


def _alias(r: Reader, node: Node) -> None:
    name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
    if name is None:
        return
    definition, _ = r.item(node, name, Kind.TYPE, Space.TYPE)
    with r.block(), r.inside(definition.id):
        definition.type_parameters = generics(r, node)
        definition.value = type_of(r, written or node.child_by_field_name("bounds"))
    if r.at.container:
        # Like a field, an associated type depends on the type arguments of what it is found on.
        definition.kind = Kind.PROPERTY
        definition.value = r.terms.type_of(r.type_variables.get(f"Self::{definition.name}", UNKNOWN))
    elif written:
        r.other_names[definition.name] = r.text(last_name(written))


def _associated_types(r: Reader, body: Node | None, are_open: bool) -> list[tuple[str, Slot]]:
    """Settle `Self::Item` before the members that use it. In a trait it is one more type parameter."""
    found = []
    was_muted, r.is_muted = r.is_muted, True
    for node in operands(body):
        if node.type in ("associated_type", "type_item"):
            name = r.text(node.child_by_field_name("name"))
            value = type_of(r, node.child_by_field_name("bounds" if are_open else "type"))
            value = r.type_variables[f"Self::{name}"] = r.terms.variable(name, value) if are_open else value
            found.append((name, value))
    r.is_muted = was_muted
    return found


def _trait(r: Reader, node: Node) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None:
        return
    definition, _ = r.item(node, name, Kind.INTERFACE, Space.TYPE, body)
    own = r.terms.self_of(r.term_of(definition))
    # `Self` in the header cannot be the receiver, whose type is made from the header.
    with r.block(), r.inside(definition.id), r.within(self_type=r.terms.variable(definition.opens)):
        parameters = generics(r, node)
        associated = _associated_types(r, body, are_open=True)
        definition.type_parameters = (*parameters, *[slot for _, slot in associated])
        bounds = operands(node.child_by_field_name("bounds"))
        definition.bases = tuple(filter(None, [type_of(r, one, Use.EXTEND) for one in bounds]))
        with r.within(scope=definition.opens, container="trait", parent=None, self_type=own, receiver=own):
            r.read(body)


def _impl(r: Reader, node: Node) -> None:
    written, trait, body = map(node.child_by_field_name, ("type", "trait", "body"))
    if written is None or written.has_error:
        r.read(body)
        return
    name_node = last_name(written)
    name = "Slice" if name_node.type == "array_type" else r.one_line(name_node.start_byte, name_node.end_byte)
    title = f"impl {r.text(last_name(trait))} for {name}" if trait else f"impl {name}"
    definition, declaration = r.extend(node, name_node, title, IMPLS, name)
    r.describe(declaration, node, body)
    parent, flags = f"{r.owner}.{name}" if r.owner else name, r.build_flags()
    with r.block(), r.inside(definition.id):
        definition.type_parameters = generics(r, node)
        own = definition.value = type_of(r, written)
        receiver = r.terms.self_of(r.term_of(definition))
        if name in r.type_variables:
            _extend_bound(r, definition, node, name)
            receiver = own
        with r.within(
            scope=definition.opens,
            container="trait impl" if trait else "impl",
            parent=parent,
            self_type=own,
            receiver=receiver,
            flags=flags,
        ):
            if trait:
                _implement(r, definition, trait, body)
            first = len(r.definitions)
            r.read(body)
    if trait:
        members = [one for one in r.definitions[first:] if one.scope == definition.opens]
        if trait.type in GENERIC and (name in r.standard_names or _STANDARD_PATH.match(r.text(written))):
            _require_fit(members)
        _qualify(r, members, r.text(last_name(trait)))


def _require_fit(members: list[Definition]) -> None:
    """Beside `impl From<Id> for String` stand impls that we cannot see, so the argument must be an `Id`."""
    for one in members:
        if one.parameters:
            one.parameters = (replace(one.parameters[0], passing=Passing.RECEIVER), *one.parameters[1:])


def _qualify(r: Reader, members: list[Definition], trait: str) -> None:
    """Give the methods of a trait's impl a second name, by which `Display::fmt(x, f)` finds them."""
    for one in members:
        if one.spaces & Space.METHOD:
            r.add(replace(one, name=f"{trait}::{one.name}"))


def _extend_bound(r: Reader, extension: Definition, node: Node, variable: str) -> None:
    """`impl<T: Read> Ext for T` adds to whatever is `Read`."""
    holders = [
        *operands(node.child_by_field_name("type_parameters")),
        *[one for clause in operands(node) if clause.type == "where_clause" for one in operands(clause)],
    ]
    bounds = [
        bound
        for holder in holders
        if r.text(holder.child_by_field_name("name") or holder.child_by_field_name("left")) == variable
        for bound in operands(holder.child_by_field_name("bounds"))
        if bound.type not in ("lifetime", "removed_trait_bound")
    ]
    if bounds:
        was_muted, r.is_muted = r.is_muted, True
        extension.name, extension.value = r.text(last_name(bounds[0])), type_of(r, bounds[0])
        r.is_muted = was_muted


def _implement(r: Reader, extension: Definition, trait: Node, body: Node | None) -> None:
    associated = _associated_types(r, body, are_open=False)
    extension.bases = (applied(r, trait, Use.EXTEND, associated),)
    if r.text(last_name(trait)) == "Deref":
        r.define(extension.opens, DEREF, Kind.FIELD, dict(associated).get("Target", UNKNOWN), FIELD)


HANDLERS: Final[Handlers] = {
    "source_file": read_items,
    "declaration_list": read_items,
    "function_item": _function,
    "function_signature_item": _function,
    "const_item": _constant,
    "static_item": _constant,
    "type_item": _alias,
    "associated_type": _alias,
    "trait_item": _trait,
    "impl_item": _impl,
}
