"""Functions, methods, prototypes, blocks that a macro leads, and lambdas."""

import re
from typing import Final, NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from lodemap.languages.c import types
from lodemap.languages.c.reader import Path, Reader, located
from lodemap.languages.c.types import Declarator, Name
from lodemap.languages.syntax import child_of_type
from lodemap.languages.walker import Handlers, set_parameters
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Use, is_shared
from lodemap.model.terms import CONSTRUCTOR, UNKNOWN, Slot, Space

_TEST_MACRO: Final = re.compile(r"TEST|SCENARIO")
_TITLE: Final = re.compile(r'"((?:\\.|[^"\\])+)"')
_WORD: Final = re.compile(rb"\w+")


class _Head(NamedTuple):
    node: Node
    declarator: Declarator
    function: Node
    name: Name
    qualifier: Path
    written: str


def is_static(reader: Reader, node: Node) -> bool:
    return has_storage(reader, node, "static")


def has_storage(reader: Reader, node: Node, word: str) -> bool:
    return any(one.type == "storage_class_specifier" and reader.text(one) == word for one in node.children)


def extent(reader: Reader, node: Node) -> Node:
    """Return all of a declaration's text, which starts with its `template <...>`."""
    return reader.context.template or node


def _head(reader: Reader, node: Node, declarator: Declarator) -> _Head | None:
    if declarator.name is None or declarator.function is None or declarator.name.is_missing:
        return None
    name = types.split_name(declarator.name)
    written = types.spelling(reader, name.last)
    return _Head(node, declarator, declarator.function, name, types.qualifier(reader, name), written)


def _definition(reader: Reader, node: Node) -> None:
    head = _head(reader, node, types.take_apart(node.child_by_field_name("declarator")))
    if head is None or (reader.context.in_function and not reader.context.members):
        with reader.within(in_function=True, members=""):
            reader.field(node, "body")
    elif macro := reader.file.blocks.get(node.start_byte):
        _macro_block(reader, node, located(*macro))
    else:
        _function(reader, head, True)


def prototype(reader: Reader, node: Node, declarator: Declarator) -> None:
    if (head := _head(reader, node, declarator)) is None:
        return
    state = reader.context, reader.owner, reader.type_variables

    def read() -> None:
        reader.context, reader.owner, reader.type_variables = state
        _function(reader, head, False)

    reader.prototypes.append(read)


def scopes_of(reader: Reader, qualifier: Path, is_internal: bool) -> list[str]:
    """List where a definition belongs. After `using namespace`, its qualifier may mean several scopes."""
    if not qualifier:
        return [reader.home(is_internal)]
    full = reader.full_name(qualifier)
    if full in reader.class_scopes:
        return [reader.class_scopes[full]]
    used = [path + qualifier for path in reader.context.used]
    return list(dict.fromkeys(map(reader.shared_scope, [full, *used])))


def enter_owners(reader: Reader, name: Name, qualifier: Path) -> None:
    """Look names up as inside the class or namespace that a definition's qualifier names."""
    terms, full = reader.terms, reader.full_name(qualifier)
    for depth, owner in enumerate(types.owners(reader, name), len(full) - len(qualifier) + 1):
        this = terms.self_of(owner)
        namespace = terms.scope(reader.shared_scope(full[:depth]))
        reader.change(this=this, places=terms.places(this, namespace, reader.context.places))


def _kind(reader: Reader, head: _Head) -> Kind:
    context, qualifier = reader.context, head.qualifier
    if (qualifier or context.classes * bool(context.members))[-1:] == (head.written,):
        return Kind.CONSTRUCTOR
    if not qualifier:
        return Kind.METHOD if context.members else Kind.FUNCTION
    is_namespace = reader.full_name(qualifier) in reader.namespaces or qualifier in context.used
    return Kind.FUNCTION if is_namespace else Kind.METHOD


def _identity(reader: Reader, head: _Head, scope: str) -> tuple[object, ...]:
    """Return what a prototype and its definition have in common. C has no overloads."""
    listed = head.function.child_by_field_name("parameters")
    if not (reader.is_cpp and listed):
        return (head.written,)
    parameters = [
        (one, types.take_apart(one.child_by_field_name("declarator"))) for one in listed.named_children
    ]
    written = [types.written_type(reader, *parameter).replace(" ", "") for parameter in parameters]
    owner = scope if head.qualifier or reader.context.members else reader.context.namespace
    return owner, head.written, types.is_const(reader, head.function), *written


def _function(reader: Reader, head: _Head, is_definition: bool) -> None:
    node, context = head.node, reader.context
    is_internal = is_static(reader, node)
    scope, *other_scopes = scopes_of(reader, head.qualifier, is_internal)
    bodies = reader.bodies.setdefault(_identity(reader, head, scope), [])
    kind, whole = _kind(reader, head), extent(reader, node)
    if is_definition or not bodies:
        parent = ".".join(head.qualifier) or (reader.owner if context.members else "")
        definition, declaration = reader.declare(
            whole, head.name.last, kind, scope, name=head.written, parent=parent
        )
        _describe(reader, head, declaration, is_internal and not context.members)
    else:
        # Its default arguments count, but the definition is the symbol.
        definition, declaration = reader.define(scope, "", kind), bodies[0][1]
        declaration.doc = declaration.doc or reader.doc_above(whole.start_byte)
        declaration.private |= context.is_private or not (is_shared(scope) or context.members)
    definition.name = CONSTRUCTOR if kind is Kind.CONSTRUCTOR else types.lookup_name(head.written)
    definition.spaces = Space.VALUE
    definition.flags = _flags(reader, head, is_definition) | Flag.STATIC * is_internal
    definition.type_parameters = context.type_parameters
    if is_definition:
        bodies.append((definition, declaration))
        if kind is Kind.FUNCTION and not is_shared(scope):
            reader.private_functions.add(head.written)
        if kind is Kind.FUNCTION and (end := reader.variant_end(node.start_byte)):
            reader.variants[head.written] = definition, end
    with reader.inside(declaration.id), reader.within(template=None, type_parameters=()):
        _signature(reader, head, definition, declaration)
        if is_definition:
            _body(reader, head, definition)
    if not is_definition and has_storage(reader, node, "extern") and reader.variant_end(node.start_byte):
        # It makes up for a system header that some platforms lack, and no lookup should find it.
        definition.spaces = 0
    for other in other_scopes:
        reader.add(replace(definition, scope=other))


def _describe(reader: Reader, head: _Head, declaration: Declaration, is_internal: bool) -> None:
    after = child_of_type(head.node, "field_initializer_list", "compound_statement", "try_statement")
    reader.describe(declaration, after.start_byte if after else head.node.end_byte, is_internal)
    if written := head.node.child_by_field_name("type"):
        qualifiers = "const " * types.is_const(reader, head.node)
        marks = "*" * (len(head.declarator.layers) - 1) + "&" * head.declarator.is_reference
        trailing = child_of_type(head.function, "trailing_return_type")
        returns = reader.text(trailing).removeprefix("->") or qualifiers + reader.text(written) + marks
        declaration.returns = " ".join(returns.split())


def _flags(reader: Reader, head: _Head, is_definition: bool) -> int:
    is_pure = head.node.child_by_field_name("default_value") or child_of_type(
        head.node, "pure_virtual_clause"
    )
    return (
        Flag.PROTOTYPE * (not is_definition)
        | Flag.ABSTRACT * bool(is_pure)
        | Flag.READ_ONLY * types.is_const(reader, head.function)
    )


def _signature(reader: Reader, head: _Head, definition: Definition, declaration: Declaration) -> None:
    typed = head.name.last if head.name.last.type == "operator_cast" else head.node
    returns = types.read_type(reader, typed.child_by_field_name("type"))
    enter_owners(reader, head.name, head.qualifier)
    parameters = types.read_parameters(reader, head.function.child_by_field_name("parameters"))
    set_parameters(definition, declaration, parameters)
    trailing = child_of_type(head.function, "trailing_return_type")
    if trailing or returns:
        definition.value = reader.read(trailing) or types.derive(reader, returns, head.declarator.layers[:-1])


def _body(reader: Reader, head: _Head, definition: Definition) -> None:
    context = reader.context
    is_const = bool(definition.flags & Flag.READ_ONLY)
    bases = (*context.bases, head.written)
    reader.change(in_function=True, members="", is_private=False, is_const=is_const, bases=bases)
    outer, reader.returned = reader.returned, []
    for child in head.node.named_children:
        if child.start_byte >= head.function.end_byte:
            reader.read(child)
    written = head.node.child_by_field_name("type")
    if written and written.type == "placeholder_type_specifier" and not definition.value:
        definition.value = reader.terms.first(*reader.returned)
    reader.returned = outer


def _macro_block(reader: Reader, node: Node, macro: Node) -> None:
    """Read `TEST(Suite, name) { ... }` or the like. A class named first is taken for its fixture."""
    body = node.child_by_field_name("body")
    start, end = macro.end_byte, body.start_byte if body else node.end_byte
    words = list(_WORD.finditer(reader.source, start, end))
    arguments = reader.one_line(start, end)
    is_test = bool(_TEST_MACRO.search(reader.text(macro)))
    if title := _TITLE.search(arguments):
        name = title[1]
    else:
        name = ".".join([word[0].decode() for word in words]) if is_test else ""
    kind = Kind.TEST if is_test else Kind.FUNCTION
    name = name or reader.text(macro) + arguments
    _, declaration = reader.declare(node, macro, kind, f"{reader.path}//", name=name)
    reader.describe(declaration, end)
    declaration.is_test = is_test
    with reader.inside(declaration.id), reader.within(in_function=True, members=""):
        reader.refer(Use.READ, macro, reader.lookup(reader.text(macro), Space.VALUE))
        if reader.is_cpp and words and "," in arguments and not arguments.startswith('("'):
            fixture = reader.lookup(words[0][0].decode(), Space.TYPE)
            reader.refer(Use.TYPE, located(*words[0].span()), fixture)
            this = reader.terms.self_of(fixture)
            reader.change(this=this, places=reader.terms.places(this, reader.context.places))
        reader.read(body)


def read_lambda(reader: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    outer, reader.returned = reader.returned, []
    with reader.within(in_function=True, members="", template=None):
        bind_type_parameters(reader, node.child_by_field_name("template_parameters"))
        reader.field(node, "captures")
        head = node.child_by_field_name("declarator")
        listed = head.child_by_field_name("parameters") if head else None
        parameters = [slot for _, slot in types.read_parameters(reader, listed, expected)]
        declared = reader.read(child_of_type(head, "trailing_return_type")) if head else UNKNOWN
        reader.field(node, "body")
    returns, reader.returned = declared or reader.terms.first(*reader.returned), outer
    signature = reader.terms.signature(parameters, returns)
    reader.lambdas.add(signature)
    return signature


def _capture(reader: Reader, node: Node) -> None:
    reader.locals[reader.text(node.child_by_field_name("left"))] = reader.field(node, "right")


def bind_type_parameters(reader: Reader, listed: Node | None) -> tuple[Slot, ...]:
    variables = []
    for parameter in listed.named_children if listed else ():
        if parameter.type == "template_template_parameter_declaration":
            parameter = parameter.named_children[-1]
        if "type_parameter" in parameter.type:
            name = reader.text(child_of_type(parameter, "type_identifier"))
            reader.type_variables[name] = reader.terms.variable(name)
            reader.field(parameter, "default_type")
        else:
            name = reader.text(types.take_apart(parameter.child_by_field_name("declarator")).name)
            reader.locals[name] = types.read_type(reader, parameter.child_by_field_name("type"))
            # `template <Concept T>` and `template <Size N>` look alike.
            reader.type_variables[name] = reader.terms.variable(name)
        variables.append(reader.terms.variable(name))
    return tuple(variables)


def _template(reader: Reader, node: Node) -> None:
    context = reader.context
    with reader.within(template=context.template or node):
        listed = node.child_by_field_name("parameters")
        reader.change(type_parameters=bind_type_parameters(reader, listed))
        for child in node.named_children:
            if child != listed:
                reader.read(child)


def _return(reader: Reader, node: Node) -> None:
    reader.returned.append(types.last_value(reader, node))


HANDLERS: Final[Handlers] = {
    "function_definition": _definition,
    "template_declaration": _template,
    "lambda_expression": read_lambda,
    "lambda_capture_initializer": _capture,
    "return_statement": _return,
}
