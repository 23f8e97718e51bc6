"""Declarations of variables and fields, and the statements that bind names."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.c import expressions, functions, types
from lodemap.languages.c.classes import SPECIFIERS
from lodemap.languages.c.reader import Reader
from lodemap.languages.c.types import Declarator
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Flag, Kind, Use
from lodemap.model.terms import UNKNOWN, Slot, Space

_LISTS: Final = ("argument_list", "initializer_list")


def _declaration(reader: Reader, node: Node) -> None:
    context, written = reader.context, node.child_by_field_name("type")
    nodes = node.children_by_field_name("declarator")
    if not nodes and context.members and written and _is_anonymous_record(written):
        reader.field(written, "body")
        return
    is_local = context.in_function and not context.members
    base: Slot | None = None
    for each in nodes:
        declarator = types.take_apart(each)
        if declarator.function and not (is_local and declarator.name and each.type == "init_declarator"):
            if not is_local:
                functions.prototype(reader, node, declarator)
        elif declarator.name and not declarator.name.is_missing:
            read = _local if is_local else _symbol
            base = read(reader, node, each, declarator, base)
    if not nodes:
        types.read_type(reader, written)
    if node.has_error:
        for child in node.named_children:
            if child.is_error:
                reader.read(child)


def _is_anonymous_record(node: Node) -> bool:
    return node.type in SPECIFIERS - {"enum_specifier"} and node.child_by_field_name("name") is None


def _initialise(
    reader: Reader, node: Node, each: Node, declarator: Declarator, base: Slot | None
) -> tuple[Slot, Slot]:
    """Read an initialiser, and the type unless `base` has it. Return the base and the variable's type."""
    written = node.child_by_field_name("type")
    given = each.child_by_field_name("value") or node.child_by_field_name("value")
    if given is None and (following := each.next_named_sibling) and node.type == "field_declaration":
        given = following if following == node.child_by_field_name("default_value") else None
    is_construction = (
        given is not None
        and given.type in _LISTS
        and reader.is_cpp
        and not declarator.layers
        and written is not None
        and written.type in expressions.TYPE_NAMES
        and not any(child.type == "initializer_pair" for child in given.named_children[:1])
    )
    if base is None:
        base = types.read_type(reader, written, None if is_construction else Use.TYPE)
    if written and written.type == "placeholder_type_specifier":
        return base, types.last_value(reader, given) if given and given.type in _LISTS else reader.read(given)
    value = types.derive(reader, base, declarator.layers)
    if is_construction and written:
        expressions.construct(reader, written, base, given)
    else:
        expressions.read_as(reader, given, value)
    return base, value


def _local(reader: Reader, node: Node, each: Node, declarator: Declarator, base: Slot | None) -> Slot:
    base, value = _initialise(reader, node, each, declarator, base)
    if not functions.has_storage(reader, node, "extern"):
        _bind(reader, node, declarator.name, value)
    return base


def _bind(reader: Reader, declaration: Node, name: Node | None, value: Slot) -> None:
    if name and name.type == "structured_binding_declarator":
        names = name.named_children
        for position, part in enumerate(names):
            item = reader.terms.member(value, ("first", "second")[position]) if len(names) == 2 else UNKNOWN
            types.bind(reader, declaration, reader.text(part), item)
    elif name:
        types.bind(reader, declaration, reader.text(name), value)


def _symbol(reader: Reader, node: Node, each: Node, declarator: Declarator, base: Slot | None) -> Slot:
    assert declarator.name
    written = node.child_by_field_name("type")
    if base is None and written and written.child_by_field_name("body"):
        base = reader.read(written)
    name, is_static = types.split_name(declarator.name), functions.is_static(reader, node)
    qualifier = types.qualifier(reader, name)
    is_member = bool(reader.context.members)
    kind = Kind.FIELD if is_member or qualifier else Kind.VARIABLE
    scope = functions.scopes_of(reader, qualifier, is_static)[0]
    whole = functions.extent(reader, node)
    definition, declaration = reader.declare(
        whole, name.last, kind, scope, parent=".".join(qualifier) or None
    )
    reader.describe(declaration, declaration.start, is_static and not is_member)
    declaration.signature = reader.first_line(node).rstrip("; ")
    is_announced = functions.has_storage(reader, node, "extern") and each.type != "init_declarator"
    definition.spaces = Space.VALUE
    # A static member is what its class declares. Its definition only gives it room.
    definition.flags = (
        Flag.STATIC * is_static | Flag.PROTOTYPE * is_announced | Flag.SECOND_CHOICE * bool(qualifier)
    )
    with reader.inside(declaration.id), reader.within(template=None):
        functions.enter_owners(reader, name, qualifier)
        base, definition.value = _initialise(reader, node, each, declarator, base)
    return base


def _range_loop(reader: Reader, node: Node) -> None:
    with reader.block():
        reader.field(node, "initializer")
        declarator = types.take_apart(node.child_by_field_name("declarator"))
        base = types.read_type(reader, node.child_by_field_name("type"))
        element = reader.terms.element(reader.field(node, "right"))
        _bind(
            reader, node, declarator.name, types.derive(reader, base, declarator.layers) if base else element
        )
        reader.field(node, "body")


def _catch(reader: Reader, node: Node) -> None:
    with reader.block():
        types.read_parameters(reader, node.child_by_field_name("parameters"))
        reader.field(node, "body")


def _block(reader: Reader, node: Node) -> Slot:
    # At the top of a file it is the body of a function whose head the parser could not read.
    outer = reader.context
    if not outer.in_function or outer.members:
        reader.change(in_function=True, members="", template=None)
    value = reader.read_block(node)
    reader.context = outer
    return value


HANDLERS: Final[Handlers] = {
    "declaration": _declaration,
    "field_declaration": _declaration,
    "for_range_loop": _range_loop,
    "catch_clause": _catch,
    "compound_statement": _block,
    **dict.fromkeys(
        ("for_statement", "if_statement", "while_statement", "switch_statement"), Reader.read_block
    ),
}
