"""Functions, initialisers, subscripts, properties and enum cases."""

from dataclasses import dataclass
from typing import Final

from tree_sitter import Node

from lodemap.languages.swift.headers import Header, declare, header_of, signature
from lodemap.languages.swift.patterns import bind
from lodemap.languages.swift.reader import SUBSCRIPT, Handler, Reader
from lodemap.languages.swift.statements import read_body
from lodemap.languages.swift.types import TYPES, generics, type_after, type_in
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Declaration, Definition, Kind, Parameter, Passing, WrittenParameter
from lodemap.model.terms import CALL_MEMBER, CONSTRUCTOR, Slot, Space

_KEYWORDS: Final = {
    "init_declaration": "init",
    "deinit_declaration": "deinit",
    "subscript_declaration": SUBSCRIPT,
}
_LOOKED_UP_AS: Final = {"init": CONSTRUCTOR, "callAsFunction": CALL_MEMBER}
_IMPLICIT: Final = {"computed_setter": "newValue", "willset_clause": "newValue", "didset_clause": "oldValue"}
_ACCESSORS: Final = ("computed_property", "willset_didset_block", "protocol_property_requirements")


def _function(r: Reader, node: Node) -> None:
    keyword = _KEYWORDS.get(node.type, "")
    name_node = child_of_type(node, keyword) if keyword else node.child_by_field_name("name")
    body = child_of_type(node, "function_body", "computed_property")
    if name_node is None or not r.name_of(name_node):
        r.read(body)
        return
    header, is_member = header_of(r, node), bool(r.frame.keyword) and not r.in_code
    kind = Kind.CONSTRUCTOR if keyword == "init" else Kind.METHOD if is_member else Kind.FUNCTION
    definition, declaration = declare(r, header, name_node, kind, Space.METHOD)
    declaration.signature = signature(r, header, body)
    if r.in_code:
        # Local functions may be overloaded too.
        r.locals[definition.name] = r.terms.member(
            r.terms.scope(definition.scope), definition.name, Space.METHOD
        )
    definition.name = _LOOKED_UP_AS.get(definition.name, definition.name)
    r.frame.has_initialiser |= keyword == "init"
    with r.member(header.is_static), r.inside(definition.id):
        definition.type_parameters = tuple(generics(r, node).values())
        _parameters(r, node, definition, declaration, is_labelled=keyword != SUBSCRIPT)
        result = type_after(node, "->")
        declaration.returns = r.text(result)
        definition.value = r.frame.this if keyword == "init" else r.read(result)
        if body and body.type == "computed_property":
            _accessors(r, body, definition.value)
        elif body:
            with r.code(definition.value):
                read_body(r, body)
    is_xctest = is_member and r.frame.may_hold_tests and "XCTest" in r.imports and not header.is_static
    declaration.is_test = "Test" in declaration.decorators or (
        is_xctest and declaration.name.startswith("test") and not definition.parameters
    )


def _parameters(
    r: Reader, node: Node, definition: Definition, declaration: Declaration, *, is_labelled: bool
) -> None:
    children = [child for child in node.children if not child.is_extra]
    for position, child in enumerate(children):
        if child.type != "parameter":
            continue
        names = [r.name_of(one) for one in child.named_children if one.type == "simple_identifier"] or ["_"]
        value = type_in(r, child)
        written = r.one_line(child.start_byte, child.end_byte).partition(":")[2].strip()
        following = children[position + 1 : position + 3]
        default = following[1] if len(following) == 2 and following[0].type == "=" else None
        r.expect(default, value)
        label = names[0] if names[0] != "_" and (is_labelled or len(names) > 1) else ""
        passing = (
            Passing.OPTIONAL * bool(default)
            | Passing.VARIADIC * written.endswith("...")
            | Passing.BY_REFERENCE * written.startswith("inout ")
            | Passing.KEYWORD_ONLY * bool(label)
        )
        r.locals[names[-1]] = r.builtin("Array", value) if passing & Passing.VARIADIC else value
        if written.startswith(("@autoclosure", "@escaping @autoclosure")):
            value = r.terms.call(value)
        written = written.removeprefix("inout ").removesuffix("...")
        definition.parameters += (Parameter(label, value, passing),)
        declaration.parameters += (WrittenParameter(" ".join(names), written, r.text(default), passing),)


def _accessors(r: Reader, node: Node, value: Slot) -> None:
    for child in operands(node):
        with r.code(value):
            if implicit := _IMPLICIT.get(child.type):
                r.locals[r.name_of(child_of_type(child, "simple_identifier")) or implicit] = value
            read_body(r, node if child.type == "statements" else child)


@dataclass(slots=True)
class _Binding:
    """One of the variables of a `let` or a `var`."""

    pattern: Node
    annotation: Node | None = None
    value: Node | None = None
    accessors: Node | None = None


def _property(r: Reader, node: Node) -> None:
    bindings: list[_Binding] = []
    previous = ""
    for child in node.children:
        if child.is_extra and not child.is_error:
            continue
        if child.type == "pattern":
            bindings.append(_Binding(child))
        elif bindings and child.type == "type_annotation":
            bindings[-1].annotation = child
        elif bindings and child.type in _ACCESSORS:
            bindings[-1].accessors = child
        elif bindings and previous == "=":
            bindings[-1].value = child
        elif child.is_error:
            r.read(child)
        previous = child.type
    for binding in bindings:
        name_node = child_of_type(binding.pattern, "simple_identifier")
        if name_node and not r.in_code and r.name_of(name_node):
            _declare_property(r, header_of(r, node), name_node, binding)
        else:
            bind(r, binding.pattern, _held(r, binding), binds=True)


def _held(r: Reader, binding: _Binding) -> Slot:
    declared = r.read(binding.annotation)
    given = r.expect(binding.value, declared)
    if binding.accessors:
        _accessors(r, binding.accessors, declared or given)
    return declared or given


def _declare_property(r: Reader, header: Header, name_node: Node, binding: _Binding) -> None:
    is_stored = binding.accessors is None or binding.accessors.type == "willset_didset_block"
    kind = Kind.VARIABLE if not r.frame.keyword else Kind.FIELD if is_stored else Kind.PROPERTY
    definition, declaration = declare(r, header, name_node, kind, Space.VALUE)
    end = binding.annotation or binding.value or binding.pattern
    declaration.signature = r.one_line(header.start, end.end_byte).partition(" {")[0]
    with r.member(header.is_static), r.inside(definition.id):
        definition.value = _held(r, binding)
    is_constant = r.text(child_of_type(header.node, "value_binding_pattern")) == "let"
    if is_stored and not header.is_static and not (is_constant and binding.value):
        is_optional = binding.value or header.attributes or r.text(binding.annotation).endswith(("?", "!"))
        passing = Passing.KEYWORD_ONLY | Passing.OPTIONAL * bool(is_optional)
        r.frame.stored.append(Parameter(definition.name, definition.value, passing))


def _cases(r: Reader, node: Node) -> None:
    """A case with a payload is a function that makes the enum, and any other a static field."""
    header = header_of(r, node)
    header.is_static, header.visibility = True, r.frame.visibility or "public"
    for name_node in node.children_by_field_name("name"):
        payload = name_node.next_sibling
        if payload and payload.type != "enum_type_parameters":
            payload = None
        kind, space = (Kind.CONSTRUCTOR, Space.METHOD) if payload else (Kind.FIELD, Space.VALUE)
        definition, declaration = declare(r, header, name_node, kind, space)
        definition.value = r.frame.this
        declaration.signature = f"case {r.one_line(name_node.start_byte, (payload or name_node).end_byte)}"
        if payload:
            with r.inside(definition.id):
                _payload(r, payload, definition, declaration)


def _payload(r: Reader, node: Node, definition: Definition, declaration: Declaration) -> None:
    label, has_type = "", False
    for child in node.children:
        if child.type == ",":
            label, has_type = "", False
        elif child.type == "simple_identifier" and not has_type:
            label = label or r.name_of(child)
        elif child.type == "wildcard_pattern":
            label = "_"
        elif child.type in TYPES:
            has_type, sign = True, child.next_sibling
            default = sign.next_sibling if sign and sign.type == "=" else None
            value = r.read(child)
            r.expect(default, value)
            wanted = "" if label == "_" else label
            passing = Passing.KEYWORD_ONLY * bool(wanted) | Passing.OPTIONAL * bool(default)
            definition.parameters += (Parameter(wanted, value, passing),)
            declaration.parameters += (
                WrittenParameter(label or "_", r.text(child), r.text(default), passing),
            )


def _macro(r: Reader, node: Node) -> None:
    if name_node := child_of_type(node, "simple_identifier"):
        header = header_of(r, node)
        _, declaration = declare(r, header, name_node, Kind.FUNCTION, Space.SPECIAL)
        declaration.signature = signature(r, header, None)


HANDLERS: Final[dict[str, Handler]] = {
    **dict.fromkeys(("function_declaration", "protocol_function_declaration", *_KEYWORDS), _function),
    "property_declaration": _property,
    "protocol_property_declaration": _property,
    "macro_declaration": _macro,
    "enum_entry": _cases,
}
