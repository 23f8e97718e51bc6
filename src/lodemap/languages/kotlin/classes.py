"""Classes, interfaces, enums and objects, named or not."""

import re
from typing import Final

from msgspec import structs
from tree_sitter import Node

from lodemap.languages.kotlin import calls, headers
from lodemap.languages.kotlin.headers import Header, declare, header_of
from lodemap.languages.kotlin.reader import Frame, Handler, Reader
from lodemap.languages.kotlin.statements import after
from lodemap.languages.kotlin.types import TYPES, type_in, type_name, type_parameters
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
    WrittenParameter,
    inner_scope,
    is_shared,
)
from lodemap.model.terms import CALL_MEMBER, CONSTRUCTOR, Slot, Space

_BODIES: Final = ("class_body", "enum_class_body")
_COMPANION: Final = "<companion>"


def _class(r: Reader, node: Node) -> None:
    header, body, outer = header_of(r, node), child_of_type(node, *_BODIES), r.frame
    words, written_name = header.words, node.child_by_field_name("name")
    name = r.name(written_name) or "Companion"
    kind = (
        Kind.INTERFACE if child_of_type(node, "interface") else Kind.ENUM if "enum" in words else Kind.CLASS
    )
    # An `expect` class and its `actual` classes are one type.
    is_split = is_shared(outer.scope) and ("expect" in words or "actual" in words or outer.is_expected)
    opens = inner_scope(outer.scope, name) if is_split else ""
    end = body.start_byte if body else node.end_byte
    at = written_name or child_of_type(node, "object") or node
    definition, declaration = declare(r, node, at, kind, header, end, name, opens)
    definition.spaces = Space.TYPE
    frame = _frame(r, definition)
    frame.is_object = node.type != "class_declaration"
    frame.is_expected = "expect" in words or outer.is_expected
    if r.is_in_code:
        r.locals[f"class {name}"] = frame.cls
    first = len(r.definitions)
    with r.inside(definition.id), r.block():
        if not (r.is_in_code or "inner" in words or outer.is_object):
            r.receivers = ()
        definition.type_parameters = type_parameters(r, node)
        r.frame, r.is_in_code = frame, False
        _primary_constructor(r, node, header, definition, declaration)
        _bases(r, node, definition)
        _body(r, name, body)
    r.frame = outer
    own = [one for one in r.definitions[first:] if one.scope == frame.scope]
    if "fun" in words:
        _make_callable(r, definition, own)
    if node.type == "companion_object":
        _offer_companion(r, definition, own)
    _add_values(r, node, definition, is_split)


def _frame(r: Reader, definition: Definition) -> Frame:
    cls, outer = r.term_of(definition), r.frame
    companion = r.terms.member(cls, _COMPANION)
    statics = (companion, outer.cls, *outer.statics) if outer.cls else (companion,)
    return Frame(definition.opens, cls, outer, statics=statics)


def _add_values(r: Reader, node: Node, cls: Definition, is_split: bool) -> None:
    """In an expression, the name of a class stands for its one instance or for its companion."""
    names, term = [cls], r.term_of(cls)
    body = child_of_type(node, *_BODIES)
    if node.type != "class_declaration":
        names.append(r.define(cls.scope, cls.name, Kind.VARIABLE, r.terms.instance(term), Space.VALUE))
        r.add(Definition(cls.opens, "INSTANCE", Kind.VARIABLE, cls.id, Space.VALUE, value=names[-1].value))
    elif body and child_of_type(body, "companion_object"):
        names.append(
            r.define(cls.scope, cls.name, Kind.VARIABLE, r.terms.member(term, _COMPANION), Space.VALUE)
        )
    if cls.scope == r.package and not is_split and not is_shared(r.path):
        # It hides its namesakes in other modules.
        for one in names:
            r.add(structs.replace(one, scope=r.path))


def _offer_companion(r: Reader, companion: Definition, members: list[Definition]) -> None:
    """Let the class see its companion, and Java the members that are static there."""
    r.define(r.frame.scope, _COMPANION, Kind.VARIABLE, r.terms.instance(r.term_of(companion)), Space.VALUE)
    for member in members:
        if member.id in r.jvm_static:
            r.add(structs.replace(member, scope=r.frame.scope, flags=Flag.STATIC | Flag.SECOND_CHOICE))


def _primary_constructor(
    r: Reader, node: Node, header: Header, cls: Definition, declaration: Declaration
) -> None:
    primary, body = child_of_type(node, "primary_constructor"), child_of_type(node, *_BODIES)
    if cls.kind is Kind.INTERFACE or (not primary and body and child_of_type(body, "secondary_constructor")):
        return
    constructor = r.add(Definition(cls.opens, CONSTRUCTOR, Kind.CONSTRUCTOR, cls.id, Space.METHOD, cls.flags))
    pairs: list[tuple[WrittenParameter, Slot]] = []
    with r.block():
        for written in operands(child_of_type(primary, "class_parameters") if primary else None):
            if written.type == "class_parameter":
                component = f"component{len(pairs) + 1}" if "data" in header.words else ""
                pairs.append(_class_parameter(r, written, component))
    set_parameters(constructor, declaration, pairs)
    if "data" in header.words:
        optional = tuple([Parameter(one.name, slot, Passing.OPTIONAL) for one, slot in pairs])
        this = r.terms.self_of(r.frame.cls)
        r.add(Definition(cls.opens, "copy", Kind.METHOD, cls.id, Space.METHOD, 0, this, parameters=optional))


def _class_parameter(r: Reader, node: Node, component: str) -> tuple[WrittenParameter, Slot]:
    header = header_of(r, node)
    written, slot = headers.parameter(r, node, after(node, "="), "vararg" in header.words)
    value, keyword = r.locals[written.name], child_of_type(node, "val", "var")
    r.frame.arguments[written.name] = value
    if keyword is None:
        r.frame.parameters[written.name] = value
        return written, slot
    name = child_of_type(node, "identifier") or node
    field, declaration = declare(r, node, name, Kind.FIELD, header, (type_in(node) or node).end_byte)
    field.spaces, field.value, declaration.returns = Space.VALUE, value, written.type
    if "private" not in header.words:
        headers.add_accessors(r, field, keyword.type == "var")
    if component:
        r.add(structs.replace(field, name=component, kind=Kind.METHOD, spaces=Space.METHOD))
    return written, slot


def _bases(r: Reader, node: Node, cls: Definition) -> None:
    """Read the supertypes. The arguments of their constructors see no `this` of the class."""
    bases = [r.builtin("$Enum", r.terms.instance(r.frame.cls))] if cls.kind is Kind.ENUM else []
    with r.block():
        r.is_in_code = True
        r.locals.update(r.frame.arguments)
        for specifier in operands(child_of_type(node, "delegation_specifiers")):
            bases += [_base(r, part) for part in operands(specifier)[-1:]]
    cls.bases = tuple(bases)


def _base(r: Reader, node: Node) -> Slot:
    written = node if node.type in TYPES else type_in(node)
    if written is None or written.type != "user_type":
        return r.read(node)
    # The class's own members would have to be searched through the very bases that are being named.
    frame, r.frame = r.frame, r.frame.outer or r.frame
    name, term, types = type_name(r, written)
    r.frame = frame
    r.refer(Use.EXTEND, name, term, r.name(name))
    frame.superclass = frame.superclass or term
    frame.tests_by_name |= r.name(name).endswith("TestCase")
    arguments = child_of_type(node, "value_arguments")
    if node.type == "explicit_delegation":
        r.read(after(node, "by"))
    elif arguments and r.source.startswith(b" by ", arguments.start_byte):
        r.read(arguments)
    elif arguments:
        call = calls.apply(r, calls.only(term), calls.arguments_in(r, [arguments]), types)
        r.refer(Use.CALL, name, call, r.name(name))
    return r.terms.instance(term, types)


def _body(r: Reader, label: str, body: Node | None) -> None:
    r.receive(label, r.terms.self_of(r.frame.cls))
    for part in operands(body):
        r.read(part)


def _make_callable(r: Reader, interface: Definition, own: list[Definition]) -> None:
    """A lambda can stand for a `fun interface`, and its name makes one from a lambda."""
    for method in [one for one in own if one.flags & Flag.ABSTRACT][:1]:
        extended = [one.type for one in method.parameters if one.passing & Passing.RECEIVER]
        types = [one.type for one in method.parameters[len(extended) :]]
        function = r.terms.union([r.terms.signature(types, method.value), r.terms.tuple_of(extended)])
        constructor = Definition(interface.opens, CONSTRUCTOR, Kind.CONSTRUCTOR, interface.id)
        constructor.parameters = (Parameter("function", function),)
        r.add(constructor)
        if method.name != "invoke":
            r.add(structs.replace(method, name=CALL_MEMBER, spaces=Space.METHOD))


def _anonymous(r: Reader, node: Node, title: str, base: tuple[Node, Slot] | None = None) -> Slot:
    outer, body = r.frame, child_of_type(node, "class_body")
    at = child_of_type(node, "object") or body or node
    definition, declaration = r.declare(node, at, Kind.CLASS, f"{r.path}//{r.owner}", name=title)
    declaration.signature, declaration.private = r.first_line(node).rstrip("{ "), True
    r.frame = frame = _frame(r, definition)
    with r.inside(definition.id), r.block():
        _bases(r, node, definition)
        if base:
            definition.bases = (r.terms.instance(r.refer(Use.EXTEND, *base)),)
        r.is_in_code = False
        _body(r, "", body)
    r.frame = outer
    return r.terms.instance(frame.cls)


def _object_literal(r: Reader, node: Node) -> Slot:
    first = r.text(child_of_type(node, "delegation_specifiers"))
    base = re.split(r"[^\w.]", first, maxsplit=1)[0].rpartition(".")[2]
    return _anonymous(r, node, f"object {base}".strip())


def _enum_entry(r: Reader, node: Node) -> None:
    enum, name = r.frame.cls, child_of_type(node, "identifier") or node
    arguments = child_of_type(node, "value_arguments")
    definition, _ = declare(r, node, name, Kind.FIELD, header_of(r, node), (arguments or name).end_byte)
    definition.spaces, definition.flags = Space.VALUE, definition.flags | Flag.STATIC
    definition.value = r.terms.instance(enum)
    with r.inside(definition.id):
        if arguments:
            call = calls.apply(r, calls.only(enum), calls.arguments_in(r, [arguments]))
            r.refer(Use.CALL, arguments, call, definition.name)
        if child_of_type(node, "class_body"):
            _anonymous(r, node, "object", (name, enum))


HANDLERS: Final[dict[str, Handler]] = {
    **dict.fromkeys(("class_declaration", "object_declaration", "companion_object"), _class),
    "object_literal": _object_literal,
    "enum_entry": _enum_entry,
}
