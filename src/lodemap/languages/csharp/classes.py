"""Classes, structs, records, interfaces, enums and delegates, and the members that hold values."""

from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from lodemap.languages.csharp.calls import apply
from lodemap.languages.csharp.functions import read_accessors, read_parameters
from lodemap.languages.csharp.headers import describe
from lodemap.languages.csharp.names import PART, with_arity
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.csharp.types import bind_type_parameters, read_type, type_field, type_parameter_names
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import set_parameters
from lodemap.model.facts import (
    Declaration,
    Definition,
    Flag,
    Kind,
    Parameter,
    Passing,
    Use,
    inner_scope,
    is_shared,
)
from lodemap.model.terms import CALL_MEMBER, CONSTRUCTOR, EXTERNAL, Slot, Space

KINDS: Final = {
    "class_declaration": Kind.CLASS,
    "struct_declaration": Kind.CLASS,
    "record_declaration": Kind.CLASS,
    "union_declaration": Kind.CLASS,
    "interface_declaration": Kind.INTERFACE,
    "enum_declaration": Kind.ENUM,
    "delegate_declaration": Kind.INTERFACE,
}
_NEVER_CALLED: Final = frozenset({"predefined_type", "array_type"})


def type_declaration(r: Reader, node: Node) -> None:
    name_node = node.child_by_field_name("name")
    if name_node is None:
        r.field(node, "body")
        return
    definition, declaration = _declare_type(r, node, name_node)
    with r.inside(definition.id), r.block(), r.surroundings():
        r.locals.clear()
        definition.type_parameters = bind_type_parameters(r, node, definition.opens)
        bases = operands(child_of_type(node, "base_list"))
        definition.bases = (EXTERNAL,) if definition.kind is Kind.ENUM else _bases(r, bases)
        r.cls = r.term_of(definition)
        r.places = r.terms.places(r.terms.self_of(r.cls), r.places)
        describe(r, node, definition, declaration)
        r.scope, r.enclosing = definition.opens, definition
        if node.type == "delegate_declaration":
            _delegate(r, node, declaration)
        elif parameters := child_of_type(node, "parameter_list"):
            _primary_constructor(r, parameters, declaration, node.type == "record_declaration")
            _call_base(r, bases)
        r.field(node, "body")


def _declare_type(r: Reader, node: Node, name_node: Node) -> tuple[Definition, Declaration]:
    word = r.word(name_node)
    name = with_arity(word, len(type_parameter_names(r, node)))
    is_local = any(child.type == "modifier" and r.text(child) == "file" for child in node.children)
    scope = r.path if is_local else r.scope
    # The parts of a partial type open one scope, and so are one type.
    opens = inner_scope(scope, name) if is_shared(scope) else ""
    definition, declaration = r.declare(node, name_node, KINDS[node.type], scope, name=word, opens=opens)
    definition.name, definition.spaces = name, Space.TYPE
    return definition, declaration


def _bases(r: Reader, bases: list[Node]) -> tuple[Slot, ...]:
    written = [
        b.child_by_field_name("type") if b.type == "primary_constructor_base_type" else b for b in bases
    ]
    return tuple(
        [read_type(r, base, Use.EXTEND) for base in written if base and base.type != "argument_list"]
    )


def _call_base(r: Reader, bases: list[Node]) -> None:
    """Read the arguments in `class Cart(int size) : Bag(size)`."""
    for base in bases:
        if listed := base if base.type == "argument_list" else child_of_type(base, "argument_list"):
            called = apply(r, [(r.terms.super_of(r.cls), None)], operands(listed))
            r.refer(Use.CALL, listed, called, "base")


def _function_member(r: Reader, name: str, kind: Kind, listed: Node | None, of: Declaration) -> Definition:
    """Add a method that is written as part of its type's header."""
    definition = r.define(r.scope, name, kind, spaces=Space.METHOD)
    set_parameters(definition, of, read_parameters(r, listed))
    return definition


def _delegate(r: Reader, node: Node, declaration: Declaration) -> None:
    run = _function_member(r, CALL_MEMBER, Kind.METHOD, node.child_by_field_name("parameters"), declaration)
    run.value = type_field(r, node)
    declaration.returns = r.text(node.child_by_field_name("type"))
    r.add(replace(run, name="Invoke"))


def _primary_constructor(r: Reader, listed: Node, declaration: Declaration, is_record: bool) -> None:
    constructor = _function_member(r, CONSTRUCTOR, Kind.CONSTRUCTOR, listed, declaration)
    constructor.id = declaration.id
    if not is_record:
        return
    for position, parameter in enumerate(operands(listed)):
        if (name_node := parameter.child_by_field_name("name")) and (word := r.word(name_node)) in r.locals:
            value = r.locals.pop(word)
            held, written = r.declare(parameter, name_node, Kind.PROPERTY, r.scope, name=word)
            # The body may declare the property again.
            held.value, held.spaces, held.flags = value, _spaces(parameter), Flag.SECOND_CHOICE
            written.signature = r.first_line(parameter)
            r.define(r.scope, f"{PART}{position}", Kind.PROPERTY, value)


def _spaces(typed: Node) -> int:
    """A call looks past what cannot be a delegate, as `items.Count()` does."""
    if child_of_type(typed, "explicit_interface_specifier"):
        return 0
    written = typed.child_by_field_name("type")
    return Space.VALUE if written and written.type in _NEVER_CALLED else Space.VALUE | Space.METHOD


def field(r: Reader, node: Node) -> None:
    variables = child_of_type(node, "variable_declaration")
    if variables is None:
        return
    value = None
    for declarator in operands(variables):
        if declarator.type == "variable_declarator" and (name_node := declarator.child_by_field_name("name")):
            definition, declaration = r.declare(node, name_node, Kind.FIELD, r.scope, name=r.word(name_node))
            with r.inside(definition.id), r.block():
                describe(r, node, definition, declaration)
                declaration.signature = declaration.signature.partition(" = ")[0]
                definition.value = value = type_field(r, variables) if value is None else value
                definition.spaces = _spaces(variables)
                for initial in operands(declarator)[1:]:
                    r.typed(initial, value)


def property_declaration(r: Reader, node: Node) -> None:
    """Read a property, or an event with accessors."""
    if name_node := node.child_by_field_name("name"):
        definition, declaration = r.declare(node, name_node, Kind.PROPERTY, r.scope, name=r.word(name_node))
        with r.inside(definition.id), r.block():
            describe(r, node, definition, declaration)
            definition.value, definition.spaces = type_field(r, node), _spaces(node)
            declaration.returns = r.text(node.child_by_field_name("type"))
            r.read(child_of_type(node, "explicit_interface_specifier"))
            read_accessors(r, node, definition.value)


def enum_member(r: Reader, node: Node) -> None:
    if name_node := node.child_by_field_name("name"):
        definition, declaration = r.declare(node, name_node, Kind.FIELD, r.scope, name=r.word(name_node))
        definition.value, definition.spaces = r.terms.instance(r.cls), Space.VALUE
        with r.inside(definition.id):
            describe(r, node, definition, declaration)
            r.field(node, "value")


def extension_block(r: Reader, node: Node) -> None:
    with r.block():
        bind_type_parameters(r, node, r.scope)
        if receiver := child_of_type(node, "receiver_parameter"):
            name = r.word(receiver.child_by_field_name("name"))
            r.locals[name] = type_field(r, receiver)
            r.extended = Parameter(name, r.locals[name], Passing.RECEIVER)
        r.read(child_of_type(node, "extension_body"))
        r.extended = None
