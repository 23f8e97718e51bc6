"""Functions, constructors, properties and type aliases."""

from typing import Final

from msgspec import structs
from tree_sitter import Node

from lodemap.languages.kotlin import calls, headers
from lodemap.languages.kotlin.expressions import operator
from lodemap.languages.kotlin.headers import Header, declare, header_of
from lodemap.languages.kotlin.reader import EXTENSION, EXTENSION_PROPERTY, Handler, Reader
from lodemap.languages.kotlin.statements import PATTERNS, after, bind_pattern
from lodemap.languages.kotlin.types import type_in, type_name, type_parameters
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import set_parameters
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Parameter, Passing, Use, is_shared
from lodemap.model.links import Rule
from lodemap.model.terms import CALL_MEMBER, CONSTRUCTOR, UNKNOWN, Slot, Space

_MARKS_TEST: Final = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"})


def _function(r: Reader, node: Node) -> None:
    header, body = header_of(r, node), child_of_type(node, "function_body")
    name, extended = node.child_by_field_name("name") or node, headers.receiver_type(node)
    kind = Kind.METHOD if r.frame.cls and not r.is_in_code else Kind.FUNCTION
    definition, declaration = declare(r, node, name, kind, header, body.start_byte if body else node.end_byte)
    definition.spaces = EXTENSION if extended else Space.METHOD
    declaration.is_test = _is_test(r, declaration, header)
    if r.is_in_code:
        # By its name, which brings its overloads along.
        local = r.terms.name(definition.name, r.terms.scope(definition.scope), definition.spaces)
        r.locals[f"{'extension' if extended else 'fun'} {definition.name}"] = local
    with r.inside(definition.id), r.block():
        r.is_in_code = True
        definition.type_parameters = type_parameters(r, node)
        receiver = _receive(r, definition.name, extended)
        set_parameters(definition, declaration, headers.parameters(r, node))
        definition.parameters = receiver + definition.parameters
        declaration.returns = r.text(result := after(node, ":"))
        definition.value = _body(r, body, r.read(result))
        _platforms(r, definition, header, name)
    if body is None and not r.frame.is_expected and not {"expect", "external"}.intersection(header.words):
        definition.flags |= Flag.ABSTRACT
    if definition.name == "invoke" and not extended:
        r.add(structs.replace(definition, name=CALL_MEMBER))


def _is_test(r: Reader, declaration: Declaration, header: Header) -> bool:
    if r.frame.tests_by_name and declaration.name.startswith("test") and not declaration.private:
        return True
    return not _MARKS_TEST.isdisjoint(header.annotation_names(r))


def _receive(r: Reader, label: str, extended: Node | None) -> tuple[Parameter, ...]:
    if extended is None:
        return ()
    r.receive(label, receiver := r.read(extended))
    return (Parameter("this", receiver, Passing.RECEIVER),)


def _body(r: Reader, body: Node | None, declared: Slot) -> Slot:
    """Read a block or `= expression`, and return the type of the result."""
    r.returns = declared
    for part in operands(body):
        value = r.expect(part, declared)
        declared = declared or (UNKNOWN if part.type == "block" else value)
    return declared


def _platforms(r: Reader, definition: Definition, header: Header, name: Node) -> None:
    """An `expect` function possibly runs each of its `actual` functions."""
    twin = f"actual {definition.name}"
    if "actual" in header.words:
        r.add(structs.replace(definition, name=twin))
    elif "expect" in header.words or r.frame.is_expected:
        actual = r.terms.by(Rule.DYNAMIC, r.terms.name(twin, r.terms.scope(definition.scope), Space.ANY))
        r.refer(Use.CALL, name, r.terms.call(actual, [one.type for one in definition.parameters]))


def anonymous_function(r: Reader, node: Node, _: Slot = UNKNOWN) -> Slot:
    with r.block():
        r.is_in_code = True
        _receive(r, "", headers.receiver_type(node))
        types = [slot for _, slot in headers.parameters(r, node)]
        result = _body(r, child_of_type(node, "function_body"), r.read(after(node, ":")))
    return r.terms.signature(types, result)


def _constructor(r: Reader, node: Node) -> None:
    body, keyword = child_of_type(node, "block"), child_of_type(node, "constructor") or node
    end = (child_of_type(node, "function_value_parameters") or keyword).end_byte
    definition, declaration = declare(r, node, keyword, Kind.CONSTRUCTOR, header_of(r, node), end)
    definition.name, definition.spaces = CONSTRUCTOR, Space.METHOD
    with r.inside(definition.id), r.block():
        r.is_in_code = True
        set_parameters(definition, declaration, headers.parameters(r, node))
        if delegation := child_of_type(node, "constructor_delegation_call"):
            word = delegation.children[0]
            callee = calls.only(r.frame.cls if word.type == "this" else r.frame.superclass)
            r.refer(Use.CALL, word, calls.apply(r, callee, calls.arguments_in(r, operands(delegation))))
        r.read(body)


def _initializer(r: Reader, node: Node) -> None:
    with r.block():
        r.is_in_code = True
        r.locals.update(r.frame.parameters)
        r.read(child_of_type(node, "block"))


def _property(r: Reader, node: Node) -> None:
    variable = child_of_type(node, *PATTERNS)
    name = child_of_type(variable, "identifier") if variable else None
    if variable and name and not r.is_in_code:
        _member_property(r, node, variable, name)
    elif variable and name:
        declared = r.read(type_in(variable))
        value = _initial_value(r, node, declared)
        r.bind(r.name(name), declared or value)
    elif variable:
        bind_pattern(r, variable, _initial_value(r, node, UNKNOWN))


def _initial_value(r: Reader, node: Node, declared: Slot) -> Slot:
    delegate = child_of_type(node, "property_delegate")
    if delegate is None:
        return r.expect(after(node, "="), declared)
    value, arguments = r.read(after(delegate, "by")), (UNKNOWN, UNKNOWN)
    value = r.terms.first(operator(r, delegate.children[0], value, "provideDelegate", *arguments), value)
    return operator(r, delegate.children[0], value, "getValue", *arguments)


def _member_property(r: Reader, node: Node, variable: Node, name: Node) -> None:
    header, extended = header_of(r, node), headers.receiver_type(node)
    accessors = [part for part in node.named_children if part.type in ("getter", "setter")]
    is_computed = extended or any(child_of_type(one, "function_body") for one in accessors)
    kind = Kind.PROPERTY if is_computed else Kind.FIELD if r.frame.cls else Kind.VARIABLE
    definition, declaration = declare(r, node, name, kind, header, variable.end_byte)
    definition.spaces, declaration.returns = Space.VALUE, r.text(type_in(variable))
    with r.inside(definition.id), r.block():
        r.is_in_code = True
        definition.type_parameters = type_parameters(r, node)
        receiver = _receive(r, definition.name, extended)
        declared = r.read(type_in(variable))
        with r.block():
            r.locals.update(r.frame.parameters)
            initial = _initial_value(r, node, declared)
        definition.value = declared or initial
        for accessor in accessors:
            with r.block():
                r.bind("field", definition.value)
                r.bind(r.name(child_of_type(accessor, "identifier")), definition.value)
                result = _body(r, child_of_type(accessor, "function_body"), declared)
            definition.value = definition.value or result
    if extended:
        # To the resolver it is a function, since only a call is matched against its receiver.
        definition.kind, definition.spaces, definition.parameters = (
            Kind.FUNCTION,
            EXTENSION_PROPERTY,
            receiver,
        )
    elif "private" not in header.words:
        headers.add_accessors(r, definition, child_of_type(node, "var") is not None)


def _type_alias(r: Reader, node: Node) -> None:
    name, written = node.child_by_field_name("type") or node, after(node, "=")
    if is_shared(r.path) and written and r.text(written).startswith("java."):
        r.define(r.package, r.name(name), Kind.IMPORT, type_name(r, written)[1], Space.TYPE)
        return
    definition, _ = declare(r, node, name, Kind.TYPE, header_of(r, node), node.end_byte)
    definition.spaces = Space.TYPE
    with r.inside(definition.id), r.block():
        definition.type_parameters = type_parameters(r, node)
        definition.value = r.read(written)


HANDLERS: Final[dict[str, Handler]] = {
    "function_declaration": _function,
    "secondary_constructor": _constructor,
    "anonymous_initializer": _initializer,
    "property_declaration": _property,
    "type_alias": _type_alias,
}
