"""Classes, structs, unions, enums, and other names for types."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.c import functions, types
from lodemap.languages.c.names import NAMESPACE, TAG
from lodemap.languages.c.reader import Reader
from lodemap.languages.syntax import child_of_type
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Definition, Flag, Kind, Use, inner_scope, is_shared
from lodemap.model.terms import UNKNOWN, Slot, Space

SPECIFIERS: Final = frozenset({"class_specifier", "struct_specifier", "union_specifier", "enum_specifier"})


def _specifier(reader: Reader, node: Node, typedef: Node | None = None) -> Slot:
    """Read a type and return an instance. One without a name of its own takes that of its `typedef`."""
    name, body = node.child_by_field_name("name") or typedef, node.child_by_field_name("body")
    if body is None:
        return types.read_tag(reader, name) if name else UNKNOWN
    is_enum = node.type == "enum_specifier"
    kind = Kind.ENUM if is_enum else Kind.CLASS
    outer = reader.context
    with reader.within():
        definition = _declare(reader, node, name, body, kind) if name else reader.anonymous(kind)
        instance = reader.terms.instance(reader.term_of(definition))
        if outer.in_function:
            reader.type_variables[definition.name] = instance
        with reader.inside(definition.id or reader.owner):
            reader.change(template=None, type_parameters=())
            if is_enum:
                _enumerators(reader, node, body, definition)
            else:
                _members(reader, node, body, definition)
    if outer.in_function and name:
        reader.type_variables[definition.name] = instance
    return instance


def _declare(reader: Reader, node: Node, name_node: Node, body: Node, kind: Kind) -> Definition:
    context, name = reader.context, types.split_name(name_node)
    qualifier = types.qualifier(reader, name)
    # A specialisation has members of its own, and is not what the bare name means.
    written = reader.text(name.last) + " ".join(reader.text(name.arguments).split())
    is_local = context.in_function and not context.members
    scope = f"{reader.path}//" if is_local else functions.scopes_of(reader, qualifier, True)[0]
    opens = inner_scope(scope, written) if is_shared(scope) else ""
    whole = functions.extent(reader, node)
    parent = ".".join(qualifier) or None
    definition, declaration = reader.declare(
        whole, name.last, kind, scope, name=written, parent=parent, opens=opens
    )
    reader.describe(declaration, body.start_byte)
    if not declaration.doc and node.parent and node.parent.type == "type_definition":
        declaration.doc = reader.doc_above(node.parent.start_byte)
    definition.spaces = Space.TYPE | TAG
    definition.type_parameters = context.type_parameters
    if not (is_shared(scope) or is_local or qualifier or context.members or context.is_anonymous):
        # A header may have declared it, to hand out pointers to it.
        shared = reader.shared_scope(context.namespace)
        alias = reader.define(shared, written, Kind.IMPORT, reader.term_of(definition), definition.spaces)
        alias.flags = Flag.SECOND_CHOICE
    around = reader.full_name(qualifier) if qualifier else context.namespace + context.classes
    reader.class_scopes[(*around, written)] = definition.opens
    functions.enter_owners(reader, name, qualifier)
    reader.change(classes=(*around[len(context.namespace) :], reader.text(name.last)))
    return definition


def _members(reader: Reader, node: Node, body: Node, definition: Definition) -> None:
    terms, context = reader.terms, reader.context
    clause = child_of_type(node, "base_class_clause")
    bases = [base for base in clause.named_children if base.type != "access_specifier"] if clause else []
    definition.bases = tuple([types.read_type(reader, base, Use.EXTEND) for base in bases])
    if context.namespace:
        namespace = terms.scope(reader.shared_scope(context.namespace))
        reader.define(definition.opens, NAMESPACE, Kind.MODULE, namespace)
    this = terms.self_of(reader.term_of(definition))
    reader.change(
        members=definition.opens,
        this=this,
        # C has no scopes for members, and a field must not hide a function or a type.
        places=terms.places(this, context.places) if reader.is_cpp else context.places,
        bases=tuple([reader.text(types.split_name(base).last) for base in bases]),
        is_private=node.type == "class_specifier",
    )
    reader.read(body)


def _enumerators(reader: Reader, node: Node, body: Node, enum: Definition) -> None:
    is_scoped = child_of_type(node, "class", "struct") is not None
    if not is_scoped:
        enum.bases = (reader.primitive("int"),)
    value = reader.terms.instance(reader.term_of(enum)) if enum.id else reader.primitive("int")
    reader.change(places=reader.terms.places(reader.terms.scope(enum.opens), reader.context.places))
    for enumerator in body.named_children:
        if name := enumerator.child_by_field_name("name"):
            definition, declaration = reader.declare(enumerator, name, Kind.FIELD, enum.opens)
            reader.describe(declaration, enumerator.end_byte)
            definition.value, definition.spaces, definition.flags = value, Space.VALUE, Flag.STATIC
            if not is_scoped:
                home = reader.home(True)
                reader.define(home, definition.name, Kind.IMPORT, reader.term_of(definition), Space.VALUE)
            reader.field(enumerator, "value")


def _access(reader: Reader, node: Node) -> None:
    reader.change(is_private=reader.text(node) == "private")


def _friend(reader: Reader, node: Node) -> None:
    """A friend that is defined in the class belongs to the namespace. Any other is only mentioned."""
    for child in node.named_children:
        if child.type == "function_definition":
            with reader.within(members="", is_private=False):
                reader.read(child)
        elif child.type != "declaration":
            types.read_type(reader, child)


def _typedef(reader: Reader, node: Node) -> None:
    written = node.child_by_field_name("type")
    declarators = [types.take_apart(one) for one in node.children_by_field_name("declarator")]
    plain = next((one for one in declarators if not one.layers), None)
    tag = written.child_by_field_name("name") if written and written.type in SPECIFIERS else None
    has_body = written is not None and written.child_by_field_name("body") is not None
    if written and has_body and plain and (not tag or reader.text(tag) == reader.text(plain.name)):
        declarators.remove(plain)
        base = _specifier(reader, written, plain.name)
    else:
        base = types.read_type(reader, written)
    for declarator in declarators:
        if declarator.name and (alias := _alias(reader, node, declarator.name, base, declarator.layers)):
            alias.flags = Flag.SECOND_CHOICE * (reader.text(tag) == alias.name and not declarator.layers)


def _using_alias(reader: Reader, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        _alias(reader, node, name, reader.field(node, "type"), [])


def _alias(reader: Reader, node: Node, name: Node, base: Slot, layers: list[Node]) -> Definition | None:
    context = reader.context
    if context.in_function and not context.members:
        reader.type_variables[reader.text(name)] = types.derive(reader, base, layers)
        return None
    definition, declaration = reader.declare(
        functions.extent(reader, node), name, Kind.TYPE, reader.home(True)
    )
    reader.describe(declaration, node.end_byte)
    definition.spaces, definition.type_parameters = Space.TYPE, context.type_parameters
    with reader.inside(declaration.id):
        definition.value = types.derive(reader, base, layers)
    return definition


HANDLERS: Final[Handlers] = {
    **dict.fromkeys(SPECIFIERS, _specifier),
    "access_specifier": _access,
    "friend_declaration": _friend,
    "type_definition": _typedef,
    "alias_declaration": _using_alias,
}
