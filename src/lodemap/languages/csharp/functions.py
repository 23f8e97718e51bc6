"""Methods, constructors, operators, indexers, local functions and lambdas."""

from collections.abc import Iterable
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from lodemap.languages.csharp.calls import apply
from lodemap.languages.csharp.headers import describe
from lodemap.languages.csharp.names import AWAIT, EXTENSION, INDEXER, NULL, REFERENCE
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.csharp.types import bind_type_parameters, read_type, type_field
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import set_parameters
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Passing, Use, WrittenParameter
from lodemap.model.terms import CONSTRUCTOR, UNKNOWN, Slot, Space

_PASSING: Final = {
    "ref": Passing.BY_REFERENCE,
    "out": Passing.BY_REFERENCE,
    "in": Passing.BY_REFERENCE,
    "this": Passing.RECEIVER,
    "params": Passing.VARIADIC,
}
_Written = tuple[WrittenParameter, Slot]


def method(r: Reader, node: Node) -> None:
    if name_node := node.child_by_field_name("name"):
        definition, declaration = r.declare(node, name_node, Kind.METHOD, r.scope, name=r.word(name_node))
        _function(r, node, definition, declaration)
        _offer_as_extension(r, definition)


def _offer_as_extension(r: Reader, definition: Definition) -> None:
    """An extension method is found through its namespace, and is also a plain method of its class."""
    parameters = (r.extended, *definition.parameters) if r.extended else definition.parameters
    if parameters and parameters[0].passing & Passing.RECEIVER:
        r.add(replace(definition, scope=r.package, spaces=EXTENSION, parameters=parameters))
        definition.parameters = (replace(parameters[0], passing=0), *parameters[1:])


def constructor(r: Reader, node: Node) -> None:
    if name_node := node.child_by_field_name("name"):
        definition, declaration = r.declare(node, name_node, Kind.CONSTRUCTOR, r.scope)
        _function(r, node, definition, declaration)
        definition.name = CONSTRUCTOR
        if definition.flags & Flag.STATIC:
            definition.spaces = 0


def special_method(r: Reader, node: Node) -> None:
    """Read an indexer, an operator or a finalizer."""
    if mark := child_of_type(node, "this", "operator", "~"):
        parts = (node.child_by_field_name(field) for field in ("operator", "name", "type"))
        subject = r.text(next(filter(None, parts), None))
        name = {"this": INDEXER, "~": f"~{subject}"}.get(mark.type, f"operator {subject}")
        _function(r, node, *r.declare(node, mark, Kind.METHOD, r.scope, name=name))


def hoist(r: Reader, statements: Iterable[Node]) -> None:
    for node in statements:
        if node.type == "local_function_statement" and (name_node := node.child_by_field_name("name")):
            scope = f"{r.path}//{r.owner or '<main>'}"
            declared = r.declare(node, name_node, Kind.FUNCTION, scope, name=r.word(name_node))
            r.hoisted[node.start_byte] = declared
            r.locals[declared[0].name] = r.term_of(declared[0])
            r.local_functions.add(r.locals[declared[0].name])


def local_function(r: Reader, node: Node) -> None:
    if node.start_byte not in r.hoisted:
        hoist(r, [node])
    if declared := r.hoisted.pop(node.start_byte, None):
        _function(r, node, *declared)
        declared[1].private = True


def _function(r: Reader, node: Node, definition: Definition, declaration: Declaration) -> None:
    with r.inside(definition.id), r.block():
        modifiers = describe(r, node, definition, declaration)
        definition.type_parameters = bind_type_parameters(r, node, f"{definition.scope} {definition.id}")
        returns = node.child_by_field_name("returns") or node.child_by_field_name("type")
        definition.value, declaration.returns = read_type(r, returns), r.text(returns)
        set_parameters(definition, declaration, read_parameters(r, node.child_by_field_name("parameters")))
        # An explicit implementation is reached only through its interface.
        interface = child_of_type(node, "explicit_interface_specifier")
        definition.spaces = 0 if interface else Space.METHOD
        r.read(interface)
        if definition.kind is Kind.CONSTRUCTOR:
            _chain(r, child_of_type(node, "constructor_initializer"))
        if body := node.child_by_field_name("body"):
            _body(r, body, awaited(r, definition.value) if "async" in modifiers else definition.value)
        elif node.type == "indexer_declaration":
            read_accessors(r, node, definition.value)
        elif "partial" in modifiers:
            definition.flags |= Flag.PROTOTYPE


def _chain(r: Reader, initializer: Node | None) -> None:
    if initializer and (word := child_of_type(initializer, "this", "base")):
        callee = r.cls if word.type == "this" else r.terms.super_of(r.cls)
        arguments = operands(child_of_type(initializer, "argument_list"))
        r.refer(Use.CALL, word, apply(r, [(callee, None)], arguments))


def awaited(r: Reader, task: Slot) -> Slot:
    return r.terms.member(task, AWAIT)


def read_accessors(r: Reader, node: Node, held: Slot) -> None:
    """Read the code of a property, an event or an indexer."""
    r.locals["field"] = held
    _body(r, node.child_by_field_name("value"), held)
    for accessor in operands(node.child_by_field_name("accessors")):
        with r.block():
            if r.text(accessor.child_by_field_name("name")) != "get":
                r.locals["value"] = held
            for part in operands(accessor):
                _body(r, part, held)


def _body(r: Reader, body: Node | None, expected: Slot) -> Slot:
    """Read a block or an expression, and return what it gives back."""
    if body is not None and body.type == "arrow_expression_clause":
        body = next(iter(operands(body)), None)
    if body is None or body.type != "block":
        return r.typed(body, expected)
    with r.returning(expected) as returned:
        r.read(body)
    return r.terms.union(returned) if returned else r.builtin("void")


def read_parameters(r: Reader, listed: Node | None) -> list[_Written]:
    """Read parameters and make them locals."""
    if listed is None:
        return []
    found = [_parameter(r, node, 0) for node in listed.named_children if node.type == "parameter"]
    # The grammar leaves the parts of a `params` parameter in the list itself.
    if listed.child_by_field_name("name"):
        found.append(_parameter(r, listed, Passing.VARIADIC))
    return found


def _parameter(r: Reader, node: Node, passing: int) -> _Written:
    name = r.word(node.child_by_field_name("name"))
    value = r.locals[name] = type_field(r, node)
    written, default = r.text(node.child_by_field_name("type")), ""
    is_reference = False
    for child in node.children:
        if child.type == "modifier":
            passing |= _PASSING.get(word := r.text(child), 0)
            is_reference |= word in ("ref", "out")
        elif child.type == "attribute_list":
            r.read(child)
        elif child.type == "=":
            passing |= Passing.OPTIONAL
        elif passing & Passing.OPTIONAL and not child.is_extra:
            default = r.text(child)
            r.typed(child, value)
    if passing & Passing.VARIADIC:
        # It takes single elements, or all of them as one collection.
        value = r.terms.union([r.terms.element(value), value])
    elif is_reference and not passing & Passing.RECEIVER:
        value = r.builtin(REFERENCE, value)
    elif written.endswith("?"):
        value = r.terms.union([value, r.builtin(NULL)])
    return WrittenParameter(name, written, default, passing), value


def lambda_expression(r: Reader, node: Node, expected: Slot) -> Slot:
    listed = node.child_by_field_name("parameters")
    with r.block():
        if listed is not None and listed.type == "implicit_parameter":
            parameters = [(r.word(listed), UNKNOWN)]
        else:
            parameters = [(written.name, value) for written, value in read_parameters(r, listed)]
        for position, (name, value) in enumerate(parameters):
            if value == UNKNOWN:
                r.locals[name] = r.terms.parameter(expected, position)
        is_async = any(child.type == "modifier" and r.text(child) == "async" for child in node.children)
        wanted = type_field(r, node) or r.terms.call(expected)
        body = node.child_by_field_name("body") or child_of_type(node, "block")
        result = _body(r, body, awaited(r, wanted) if is_async else wanted)
    if is_async:
        result = r.builtin("Task") if result == r.builtin("void") else r.builtin("Task", result)
    return r.terms.signature([value for _, value in parameters], result)
