"""Classes, interfaces, enums and records, named or not."""

from typing import Final

from msgspec import structs
from tree_sitter import Node

from lodemap.languages.java import members
from lodemap.languages.java.reader import Frame, Handler, Reader
from lodemap.languages.java.types import type_name, type_parameters
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Definition, Flag, Kind, Parameter, Use, is_shared
from lodemap.model.terms import CALL_MEMBER, CONSTRUCTOR, Slot, Space

_KINDS: Final = {
    "class_declaration": Kind.CLASS,
    "record_declaration": Kind.CLASS,
    "enum_declaration": Kind.ENUM,
    "interface_declaration": Kind.INTERFACE,
    "annotation_type_declaration": Kind.INTERFACE,
}


def _class(r: Reader, node: Node) -> None:
    outer, kind = r.frame, _KINDS[node.type]
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    around = f"{r.path}//{r.owner}" if r.owner else r.package
    definition, declaration = r.declare(node, name, kind, around)
    definition.spaces = Space.TYPE
    # A repository that holds the standard library itself has no use for the outline.
    definition.flags = Flag.SECOND_CHOICE * is_shared(r.path)
    modifiers = members.modifiers_of(node)
    members.describe(r, node, declaration, modifiers, body.start_byte if body else node.end_byte)
    frame = _frame(r, definition)
    frame.is_interface = kind is Kind.INTERFACE
    frame.annotations = members.annotation_names(r, modifiers)
    if around != outer.scope:
        # Local classes are locals. So are those at the top, which hide their namesakes in other modules.
        r.locals[f"class {definition.name}"] = frame.cls
    with r.inside(definition.id), r.block():
        definition.type_parameters = type_parameters(r, node)
        definition.bases = _bases(r, node, frame)
        if kind is Kind.ENUM:
            definition.bases = (r.builtin("$Enum", r.terms.instance(frame.cls)), *definition.bases)
        frame.components = node.child_by_field_name("parameters")
        _body(r, definition, frame, body)


def anonymous(r: Reader, node: Node, body: Node, base: tuple[Node, Slot, list[Slot]]) -> Slot:
    """Declare the class that `new Base() { ... }` makes, and return an instance of it."""
    name, term, arguments = base
    # The body of an enum's constant does not name its base.
    written = r.frame.name if name == body else r.text(name)
    title = f"new {written}"
    definition, declaration = r.declare(node, body, Kind.CLASS, f"{r.path}//{r.owner}", name=title)
    declaration.signature, declaration.private = r.first_line(node).rstrip("{ "), True
    frame = _frame(r, definition)
    with r.inside(definition.id), r.block():
        definition.bases = (
            r.terms.instance(r.refer(Use.EXTEND, name, term, "{" if name == body else written), arguments),
        )
        _body(r, definition, frame, body)
    return r.terms.instance(frame.cls)


def _frame(r: Reader, definition: Definition) -> Frame:
    cls = r.term_of(definition)
    this = r.terms.self_of(cls)
    return Frame(definition.opens, definition.name, r.frame, cls, this, enclosing=(this, *r.frame.enclosing))


def _bases(r: Reader, node: Node, frame: Frame) -> tuple[Slot, ...]:
    superclass = operands(node.child_by_field_name("superclass"))[-1:]
    lists = operands(child_of_type(node, "super_interfaces", "extends_interfaces"))
    bases = []
    for written in (*superclass, *[one for type_list in lists for one in operands(type_list)]):
        name, term, arguments = type_name(r, written)
        bases.append(r.terms.instance(r.refer(Use.EXTEND, name, term), arguments))
        if written in superclass:
            frame.superclass = term
            frame.tests_by_name = r.text(name).endswith(("TestCase", "Test", "Tests", "TestBase"))
    r.read(node.child_by_field_name("permits"))
    return tuple(bases)


def _body(r: Reader, definition: Definition, frame: Frame, body: Node | None) -> None:
    parts = operands(body)
    if parts and parts[-1].type == "enum_body_declarations":
        parts += operands(parts.pop())
    nested = {r.text(part.child_by_field_name("name")) for part in parts if part.type in _KINDS}
    outer, frame.nested = r.frame, r.frame.nested | nested
    _hide_locals(r, parts, nested)
    r.frame, first = frame, len(r.definitions)
    components = _components(r, frame.components)
    for part in parts:
        r.read(part)
    own = [one for one in r.definitions[first:] if one.scope == frame.scope]
    if frame.components:
        _canonical_constructor(r, definition, components, own)
    _make_callable(r, definition, own)
    r.frame = outer


def _hide_locals(r: Reader, parts: list[Node], nested: set[str]) -> None:
    """The members of a class hide the locals of the code around it."""
    for name in nested:
        r.locals.pop(f"class {name}", None)
    for part in parts if r.frame.outer else ():
        for declarator in part.children_by_field_name("declarator"):
            r.locals.pop(r.text(declarator.child_by_field_name("name")), None)


def _components(r: Reader, written: Node | None) -> tuple[Parameter, ...]:
    parameters = []
    for node in operands(written):
        if component := members.parameter(r, node):
            name, one, slot = component
            field, declaration = r.declare(node, name, Kind.FIELD, r.frame.scope)
            field.spaces, field.value = Space.VALUE, r.array_of(slot) if one.passing else slot
            declaration.signature, declaration.returns = r.first_line(node), one.type
            members.accessor(r, field, one.name)
            parameters.append(Parameter(one.name, slot, one.passing))
    return tuple(parameters)


def _canonical_constructor(
    r: Reader, record: Definition, parameters: tuple[Parameter, ...], own: list[Definition]
) -> None:
    if not any(one.name == CONSTRUCTOR and one.parameters == parameters for one in own):
        implicit = Definition(record.opens, CONSTRUCTOR, Kind.CONSTRUCTOR, record.id, parameters=parameters)
        members.accept_array(r, r.add(implicit))


def _make_callable(r: Reader, cls: Definition, own: list[Definition]) -> None:
    """A lambda can stand for an interface that has one abstract method, and not for what implements it."""
    abstract = [
        one
        for one in own
        if one.flags & Flag.ABSTRACT and (one.name, len(one.parameters)) not in members.OBJECT_METHODS
    ]
    if r.frame.is_interface and len({one.id for one in abstract}) == 1:
        r.add(structs.replace(abstract[-1], name=CALL_MEMBER))
    elif cls.bases and (abstract or not r.frame.is_interface):
        r.define(cls.opens, CALL_MEMBER, Kind.VARIABLE)


def _enum_constant(r: Reader, node: Node) -> None:
    enum, name = r.frame.cls, node.child_by_field_name("name") or node
    arguments, body = node.child_by_field_name("arguments"), node.child_by_field_name("body")
    definition, declaration = r.declare(node, name, Kind.FIELD, r.frame.scope)
    members.describe(r, node, declaration, members.modifiers_of(node), (arguments or name).end_byte)
    declaration.private = False
    definition.spaces, definition.flags, definition.value = Space.VALUE, Flag.STATIC, r.terms.instance(enum)
    with r.inside(definition.id):
        if arguments:
            r.refer(Use.CALL, arguments, r.call(enum, arguments), definition.name)
        if body:
            anonymous(r, body, body, (body, enum, []))


HANDLERS: Final[dict[str, Handler]] = {**dict.fromkeys(_KINDS, _class), "enum_constant": _enum_constant}
