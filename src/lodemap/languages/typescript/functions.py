"""Functions of every form: declarations, methods, overloads, lambdas and function types."""

from collections.abc import Sequence
from typing import Final

from msgspec import Struct, structs
from tree_sitter import Node

from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.typescript import jsdoc
from lodemap.languages.typescript.annotations import type_parameters
from lodemap.languages.typescript.names import RECEIVER
from lodemap.languages.typescript.patterns import bind_locals
from lodemap.languages.typescript.reader import Frame, Handler, Members, Reader, first_operand
from lodemap.model.facts import (
    Declaration,
    Definition,
    Flag,
    Kind,
    Parameter,
    Passing,
    Use,
    WrittenParameter,
)
from lodemap.model.links import Rule
from lodemap.model.terms import CONSTRUCTOR, EXTERNAL, UNKNOWN, Slot, Space

_TYPED_PARAMETERS: Final = frozenset({"required_parameter", "optional_parameter"})


class ParameterNodes(Struct, frozen=True):
    whole: Node
    pattern: Node
    type: Node | None
    default: Node | None

    @property
    def passing(self) -> int:
        if self.pattern.type == "rest_pattern":
            return Passing.VARIADIC
        return Passing.OPTIONAL if self.default or self.whole.type == "optional_parameter" else 0


class Function(Struct, frozen=True):
    type_parameters: tuple[Slot, ...]
    parameters: tuple[Parameter, ...]
    returns: Slot
    this: Slot
    written: list[ParameterNodes]
    values: list[Slot]
    """What each parameter holds, declared or not."""


class Context(Struct, frozen=True):
    """What the surroundings tell about a function."""

    expected: Slot = UNKNOWN
    this: Slot = UNKNOWN
    members: Members | None = None
    tags: jsdoc.Tags = jsdoc.NO_TAGS


def _parameter_nodes(function: Node) -> list[ParameterNodes]:
    parameters = function.child_by_field_name("parameters")
    if parameters is None:
        only = function.child_by_field_name("parameter")
        return [ParameterNodes(only, only, None, None)] if only else []
    found = []
    for node in operands(parameters):
        kind, child = node.type, node.child_by_field_name
        if kind in _TYPED_PARAMETERS:
            found.append(ParameterNodes(node, child("pattern") or node, child("type"), child("value")))
        elif kind == "assignment_pattern":
            found.append(ParameterNodes(node, child("left") or node, None, child("right")))
        else:
            found.append(ParameterNodes(node, node, None, None))
    return found


def _result_node(function: Node) -> Node | None:
    return function.child_by_field_name("return_type") or function.child_by_field_name("type")


def read_function(reader: Reader, node: Node, context: Context) -> Function:
    outer = reader.type_variables, reader.narrowings, reader.frame, reader.in_alias
    reader.enter(is_function=True)
    reader.in_alias = False
    variables = type_parameters(reader, node, f"{reader.builder.owner}()")
    written = _parameter_nodes(node)
    this = reader.read(written.pop(0).type) if written and written[0].pattern.type == "this" else UNKNOWN
    if node.type in ("arrow_function", "function_type", "constructor_type"):
        frame = Frame(reader.frame.this, reader.frame.members)
    else:
        frame = Frame(context.this or reader.terms.member(context.expected, RECEIVER), context.members)
    reader.frame = frame
    read = [_parameter(reader, nodes, at, context) for at, nodes in enumerate(written)]
    returns = reader.read(_result_node(node)) or jsdoc.type_of(reader, context.tags, jsdoc.RETURNS)
    if body := node.child_by_field_name("body"):
        frame.this = reader.terms.first(this, frame.this)
        inferred = _body(reader, node, body, returns or reader.terms.call(context.expected))
        # A comment often names a type that is not in scope, so the code has a say too.
        returns = (returns or inferred) if reader.is_typed else reader.terms.union((returns, inferred))
    reader.leave()
    reader.type_variables, reader.narrowings, reader.frame, reader.in_alias = outer
    return Function(
        variables, tuple(each for each, _ in read), returns, this, written, [value for _, value in read]
    )


def _parameter(
    reader: Reader, nodes: ParameterNodes, position: int, context: Context
) -> tuple[Parameter, Slot]:
    terms, passing = reader.terms, nodes.passing
    name = _parameter_name(reader, nodes)
    if nodes.whole.start_byte < nodes.pattern.start_byte:
        for decorator in nodes.whole.children_by_field_name("decorator"):
            reader.read(decorator)
    declared = value = reader.read(nodes.type) or jsdoc.type_of(reader, context.tags, name)
    if nodes.type is None and not declared:
        value = terms.by(Rule.CALLBACK, terms.parameter(context.expected, position))
        value = reader.builtin("Array", value) if passing == Passing.VARIADIC else value
    if nodes.default:
        default = terms.by(Rule.ASSIGNED, reader.read(nodes.default, value))
        value = value if nodes.type else terms.first(value, default)
    bind_locals(reader, nodes.pattern, value, is_fixed=bool(declared))
    return Parameter(
        name, terms.element(declared) if passing == Passing.VARIADIC else declared, passing
    ), value


def _parameter_name(reader: Reader, nodes: ParameterNodes) -> str:
    pattern = nodes.pattern
    if pattern.type == "identifier":
        return reader.text(pattern)
    return reader.builder.one_line(pattern.start_byte, pattern.end_byte).removeprefix("...")


def _body(reader: Reader, function: Node, body: Node, expected: Slot) -> Slot:
    """Read a function's code, and return what it is seen to return."""
    frame, terms = reader.frame, reader.terms
    is_async = b"async" in reader.builder.source[function.start_byte : body.start_byte] and bool(
        child_of_type(function, "async")
    )
    frame.expected = reader.awaited(expected) if is_async else expected
    value = reader.read(body, frame.expected)
    if frame.yielded:
        return reader.builtin("Generator", terms.by(Rule.RETURNED, terms.union(frame.yielded)))
    result = terms.by(Rule.RETURNED, terms.union((*frame.returned, value)))
    return reader.builtin("Promise", reader.awaited(result)) if is_async and result else result


def define_function(
    reader: Reader, node: Node, symbol: tuple[Definition, Declaration], context: Context
) -> Function:
    """Read the function that a symbol stands for, and fill the symbol in."""
    definition, declaration = symbol
    if not reader.is_typed:
        context = structs.replace(context, tags=jsdoc.tags_before(reader, declaration.start))
    with reader.builder.inside(declaration.id):
        function = read_function(reader, node, context)
    _fill(definition, function)
    if context.expected > EXTERNAL and _result_node(node) is None:
        definition.value = reader.terms.first(reader.terms.call(context.expected), definition.value)
    body = node.child_by_field_name("body")
    describe(reader, declaration, body.start_byte if body else node.end_byte)
    declaration.returns = _type_text(reader, _result_node(node)) or context.tags.get(jsdoc.RETURNS, "")
    declaration.parameters = tuple(
        WrittenParameter(
            parameter.name,
            _type_text(reader, nodes.type) or context.tags.get(parameter.name, ""),
            reader.builder.one_line(nodes.default.start_byte, nodes.default.end_byte)
            if nodes.default
            else "",
            parameter.passing,
        )
        for parameter, nodes in zip(function.parameters, function.written, strict=True)
    )
    return function


def read_signature(reader: Reader, node: Node, definition: Definition, context: Context) -> None:
    _fill(definition, read_function(reader, node, context))


def _fill(definition: Definition, function: Function) -> None:
    definition.type_parameters = function.type_parameters
    definition.parameters = function.parameters
    definition.value = function.returns


def _type_text(reader: Reader, annotation: Node | None) -> str:
    return (
        reader.builder.one_line(annotation.start_byte, annotation.end_byte).lstrip(": ") if annotation else ""
    )


def describe(reader: Reader, declaration: Declaration, end: int, start: int | None = None) -> None:
    text = reader.builder.one_line(declaration.start if start is None else start, end)
    declaration.signature = text.removesuffix("=>").strip(" ;,=")


def add_overloads(
    reader: Reader, symbol: tuple[Definition, Declaration], signatures: Sequence[Node], context: Context
) -> None:
    """Add further signatures under one symbol. Callers never see that of an implementation."""
    definition, declaration = symbol
    with reader.builder.inside(declaration.id):
        for node in signatures:
            overload = reader.builder.define(definition.scope, definition.name, definition.kind)
            overload.id, overload.spaces = definition.id, definition.spaces
            overload.flags = definition.flags & ~Flag.SECOND_CHOICE
            read_signature(reader, node, overload, context)
            if (name := node.child_by_field_name("name")) and definition.name != CONSTRUCTOR:
                # A rename has to edit every signature.
                reader.refer(Use.TYPE, name, reader.builder.term_of(definition))


def main_signature(group: Sequence[Node]) -> int:
    """Pick the one of a function's overloads that is its symbol: the implementation, or else the first."""
    return len(group) - 1 if group[-1].child_by_field_name("body") else 0


def method_kind(marks: set[str]) -> Kind:
    return Kind.PROPERTY if marks & {"get", "set", "static get"} else Kind.METHOD


def declare_function(
    reader: Reader, statement: Node, name_node: Node, node: Node, name: str, expected: Slot = UNKNOWN
) -> tuple[Definition, Declaration]:
    """Add a function to the current block. One that is used with a prototype is a class."""
    scope = reader.scope_for(name)
    local = reader.blocks[-1].locals[name]
    if name not in reader.constructors or node.type == "arrow_function":
        symbol = reader.declare(statement, name_node, Kind.FUNCTION, scope, name)
        local.is_function, local.id = True, symbol[1].id
        define_function(reader, node, symbol, Context(expected))
        return symbol
    cls, declaration = reader.declare(
        statement, name_node, Kind.CLASS, scope, name, reader.opens(scope, name)
    )
    cls.spaces = Space.VALUE | Space.TYPE
    members = Members(cls, declaration.id, reader.terms.self_of(reader.builder.term_of(cls)))
    local.members, local.is_class = members, True
    constructor = reader.builder.define(cls.opens, CONSTRUCTOR, Kind.CONSTRUCTOR)
    constructor.id = cls.id
    define_function(reader, node, (constructor, declaration), Context(this=members.instance, members=members))
    return cls, declaration


def _lambda(reader: Reader, node: Node, expected: Slot) -> Slot:
    if name := node.child_by_field_name("name"):
        reader.enter()
        definition, _ = declare_function(reader, node, name, node, reader.text(name), expected)
        reader.leave()
        return reader.builder.term_of(definition)
    function = read_function(reader, node, Context(expected))
    signature = reader.terms.signature([each.type for each in function.parameters], function.returns)
    if function.this and node.type == "function_type":
        return reader.terms.union((signature, reader.builtin("Receiver$", function.this)))
    return signature


def _return(reader: Reader, node: Node, _expected: Slot) -> Slot:
    frame = reader.frame
    frame.returned.append(reader.read(first_operand(node), frame.expected))
    return UNKNOWN


def _yield(reader: Reader, node: Node, _expected: Slot) -> Slot:
    value = reader.read(first_operand(node))
    reader.frame.yielded.append(reader.terms.element(value) if child_of_type(node, "*") else value)
    return UNKNOWN


HANDLERS: Final[dict[str, Handler]] = {
    "arrow_function": _lambda,
    "function_expression": _lambda,
    "generator_function": _lambda,
    "function_type": _lambda,
    "constructor_type": _lambda,
    "return_statement": _return,
    "yield_expression": _yield,
}
