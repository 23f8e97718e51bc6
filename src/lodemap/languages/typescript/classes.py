"""Classes, interfaces, type literals, aliases and enums."""

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.typescript import jsdoc
from lodemap.languages.typescript.annotations import (
    mapped_type,
    named_type,
    type_arguments,
    type_parameters,
)
from lodemap.languages.typescript.expressions import read_name
from lodemap.languages.typescript.functions import (
    Context,
    Function,
    add_overloads,
    define_function,
    describe,
    main_signature,
    method_kind,
    read_signature,
)
from lodemap.languages.typescript.names import INDEX
from lodemap.languages.typescript.reader import (
    FUNCTIONS,
    Frame,
    Handler,
    Members,
    Reader,
    modifiers,
    unwrapped,
)
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Use
from lodemap.model.links import Rule
from lodemap.model.terms import CALL_MEMBER, CONSTRUCTOR, EXTERNAL, UNKNOWN, Slot, Space

_SIGNATURES: Final = frozenset({"method_signature", "abstract_method_signature"})
_METHODS: Final = _SIGNATURES | {"method_definition"}
_FIELDS: Final = frozenset({"public_field_definition", "field_definition", "property_signature"})
_HIDDEN: Final = frozenset({"private", "protected"})
_PROPERTY_MARKS: Final = _HIDDEN | {"public", "readonly", "override_modifier"}


def _declare_type(
    reader: Reader, statement: Node, name_node: Node, kind: Kind, name: str, spaces: int
) -> tuple[Definition, Declaration]:
    scope = reader.scope_for(name, spaces)
    symbol = reader.declare(statement, name_node, kind, scope, name, reader.opens(scope, name))
    symbol[0].spaces = spaces
    return symbol


def declare_class(reader: Reader, statement: Node, name_node: Node, node: Node, name: str) -> Slot:
    """Add a class or an interface to the current block."""
    is_interface = node.type == "interface_declaration"
    kind, spaces = (Kind.INTERFACE, Space.TYPE) if is_interface else (Kind.CLASS, Space.TYPE | Space.VALUE)
    definition, declaration = _declare_type(reader, statement, name_node, kind, name, spaces)
    decorators = [] if statement == node else statement.children_by_field_name("decorator")
    body = node.child_by_field_name("body")
    with reader.builder.inside(declaration.id):
        _decorate(reader, declaration, decorators + node.children_by_field_name("decorator"))
        members = _read_class(reader, node, definition, name)
    _describe_after_decorators(reader, declaration, node, body.start_byte if body else node.end_byte)
    if not is_interface:
        local = reader.blocks[-1].locals[name]
        local.members, local.is_class = members, True
    return reader.builder.term_of(definition)


def _class_expression(reader: Reader, node: Node, _expected: Slot) -> Slot:
    reader.enter()
    if name := node.child_by_field_name("name"):
        term = declare_class(reader, node, name, node, reader.text(name))
    else:
        definition = reader.builder.anonymous()
        _read_class(reader, node, definition, definition.name)
        term = reader.builder.term_of(definition)
    reader.leave()
    return term


def _read_class(reader: Reader, node: Node, definition: Definition, name: str) -> Members:
    outer = reader.type_variables
    members = Members(
        definition, reader.builder.owner, reader.terms.self_of(reader.builder.term_of(definition))
    )
    with reader.within(Frame(members.instance, members)):
        definition.type_parameters = type_parameters(reader, node, name)
        definition.bases = tuple(_bases(reader, node, members))
        _read_members(reader, operands(node.child_by_field_name("body")), members, names_fields=True)
    reader.type_variables = outer
    return members


def _bases(reader: Reader, node: Node, members: Members) -> list[Slot]:
    heritage = child_of_type(node, "class_heritage", "extends_type_clause")
    if heritage and heritage.type == "extends_type_clause":
        return [named_type(reader, base, Use.EXTEND) for base in operands(heritage)]
    bases = []
    for clause in operands(heritage):
        if clause.type == "implements_clause":
            bases += [named_type(reader, base, Use.EXTEND) for base in operands(clause)]
        else:
            written = clause.child_by_field_name("value") if clause.type == "extends_clause" else clause
            members.parent = read_name(reader, written or clause, Use.EXTEND)
            bases.append(reader.terms.instance(members.parent, type_arguments(reader, clause)))
    return bases


def _name_node(member: Node) -> Node | None:
    return member.child_by_field_name("name") or member.child_by_field_name("property")


def _read_members(reader: Reader, nodes: Sequence[Node], members: Members, *, names_fields: bool) -> None:
    names = [reader.text(_name_node(node)) for node in nodes]
    members.fields |= dict.fromkeys(names)
    decorators: list[Node] = []
    overloads: list[Node] = []
    for at, node in enumerate(nodes):
        kind = node.type
        if kind == "decorator":
            decorators.append(node)
        elif kind in _SIGNATURES and _is_overloaded(nodes, names, at):
            overloads.append(node)
        elif kind in _METHODS:
            _method(reader, [*overloads, node], decorators, members)
            decorators, overloads = [], []
        elif kind in _FIELDS:
            _field(reader, node, members, is_symbol=names_fields)
        else:
            _unnamed_member(reader, node, members)


def _is_overloaded(nodes: Sequence[Node], names: Sequence[str], at: int) -> bool:
    following = next((later for later in range(at + 1, len(nodes)) if nodes[later].type != "decorator"), None)
    if following is None or names[following] != names[at] or nodes[following].type not in _METHODS:
        return False
    return child_of_type(nodes[at], "get", "set") is None


def _unnamed_member(reader: Reader, node: Node, members: Members) -> None:
    scope = members.definition.opens
    match node.type:
        case "call_signature" | "construct_signature":
            definition = reader.builder.define(scope, CALL_MEMBER, Kind.METHOD)
            read_signature(reader, node, definition, Context(this=members.instance))
        case "index_signature":
            reader.builder.define(scope, INDEX, Kind.FIELD, reader.field(node, "type"))
        case _:
            with reader.within(Frame(reader.builder.term_of(members.definition), members)):
                reader.read(node)


def _context(reader: Reader, members: Members, marks: set[str], expected: Slot = UNKNOWN) -> Context:
    is_static = "static" in marks or "static get" in marks
    return Context(
        expected, reader.builder.term_of(members.definition) if is_static else members.instance, members
    )


def _mark(symbol: tuple[Definition, Declaration], marks: set[str]) -> None:
    definition, declaration = symbol
    definition.flags |= Flag.STATIC if "static" in marks or "static get" in marks else 0
    declaration.private |= bool(marks & _HIDDEN) or declaration.name.startswith("#")


def _method(reader: Reader, group: list[Node], decorators: list[Node], members: Members) -> None:
    node = group.pop(main_signature(group))
    name_node = _name_node(node) or node
    name, marks = reader.key_name(name_node), modifiers(node, name_node)
    kind = Kind.CONSTRUCTOR if name == "constructor" else method_kind(marks)
    symbol = definition, declaration = reader.declare(node, name_node, kind, members.definition.opens, name)
    _mark(symbol, marks)
    if kind == Kind.CONSTRUCTOR:
        definition.name = CONSTRUCTOR
    body = node.child_by_field_name("body")
    if "set" in marks or (group and body):
        definition.flags |= Flag.SECOND_CHOICE
    context = _context(reader, members, marks)
    function = define_function(reader, node, symbol, context)
    add_overloads(reader, symbol, group, context)
    if decorators := decorators + node.children_by_field_name("decorator"):
        with reader.builder.inside(declaration.id):
            _decorate(reader, declaration, decorators)
        _describe_after_decorators(reader, declaration, node, body.start_byte if body else node.end_byte)
    if group and not declaration.doc:
        declaration.doc = reader.doc(group[0])
    if kind == Kind.CONSTRUCTOR:
        _parameter_properties(reader, function, members)


def _parameter_properties(reader: Reader, constructor: Function, members: Members) -> None:
    for parameter, nodes, value in zip(
        constructor.parameters, constructor.written, constructor.values, strict=True
    ):
        marks = modifiers(nodes.whole, nodes.pattern)
        if marks & _PROPERTY_MARKS:
            symbol = reader.declare(nodes.whole, nodes.pattern, Kind.FIELD, members.definition.opens)
            symbol[0].value = value
            _mark(symbol, marks)
            describe(reader, symbol[1], nodes.whole.end_byte)
            members.fields[parameter.name] = None


def _field(reader: Reader, node: Node, members: Members, *, is_symbol: bool) -> None:
    name_node = _name_node(node) or node
    name, scope = reader.key_name(name_node), members.definition.opens
    if not is_symbol:
        reader.builder.define(scope, name, Kind.FIELD, reader.field(node, "type"), Space.VALUE)
        return
    marks, value = modifiers(node, name_node), node.child_by_field_name("value")
    function = unwrapped(value) if value and unwrapped(value).type in FUNCTIONS else None
    symbol = reader.declare(node, name_node, Kind.METHOD if function else Kind.FIELD, scope, name)
    definition, declaration = symbol
    _mark(symbol, marks)
    this = _context(reader, members, marks).this if value else reader.frame.this
    with reader.builder.inside(declaration.id), reader.within(Frame(this, members)):
        if "decorator" in marks:
            _decorate(reader, declaration, node.children_by_field_name("decorator"))
        declared = reader.field(node, "type") or jsdoc.declared(reader, node)
        if function:
            define_function(reader, function, symbol, _context(reader, members, marks, declared))
        else:
            assigned = reader.terms.by(Rule.ASSIGNED, reader.read(value, declared))
            definition.value = declared or assigned
            members.fields[name] = None if declared else definition
    body = function.child_by_field_name("body") if function else None
    _describe_after_decorators(reader, declaration, node, body.start_byte if body else node.end_byte)


def _decorate(reader: Reader, declaration: Declaration, decorators: Sequence[Node]) -> None:
    """Read decorators, and widen the declaration to those that the grammar puts beside it."""
    for decorator in decorators:
        reader.read(decorator)
    declaration.decorators = tuple(
        reader.builder.one_line(each.start_byte + 1, each.end_byte) for each in decorators
    )
    if decorators and (start := decorators[0].start_byte) < declaration.start:
        declaration.first_line -= reader.builder.source.count(b"\n", start, declaration.start)
        declaration.start = start
        declaration.doc = declaration.doc or reader.doc(decorators[0])


def _describe_after_decorators(reader: Reader, declaration: Declaration, node: Node, end: int) -> None:
    start = None
    if declaration.decorators:
        start = next(each.start_byte for each in node.children if each.type not in ("decorator", "comment"))
    describe(reader, declaration, end, start)


def _type_literal(reader: Reader, node: Node, _expected: Slot) -> Slot:
    nodes = operands(node)
    if not nodes:
        return UNKNOWN
    if nodes[0].type == "index_signature" and (clause := child_of_type(nodes[0], "mapped_type_clause")):
        return mapped_type(reader, nodes[0], clause)
    members = reader.anonymous(Kind.INTERFACE)
    _read_members(reader, nodes, members, names_fields=reader.in_alias)
    return members.instance


def declare_alias(reader: Reader, statement: Node, name_node: Node, node: Node, name: str) -> Slot:
    definition, declaration = _declare_type(reader, statement, name_node, Kind.TYPE, name, Space.TYPE)
    outer, reader.in_alias = reader.type_variables, True
    with reader.builder.inside(declaration.id):
        definition.type_parameters = type_parameters(reader, node, name)
        definition.value = reader.field(node, "value")
    reader.type_variables, reader.in_alias = outer, False
    value = node.child_by_field_name("value")
    describe(
        reader, declaration, value.start_byte if value and value.type == "object_type" else node.end_byte
    )
    return UNKNOWN


def declare_enum(reader: Reader, statement: Node, name_node: Node, node: Node, name: str) -> Slot:
    enum, declaration = _declare_type(reader, statement, name_node, Kind.ENUM, name, Space.TYPE | Space.VALUE)
    body = node.child_by_field_name("body")
    describe(reader, declaration, body.start_byte if body else node.end_byte)
    with reader.builder.inside(declaration.id), reader.namespace(enum.opens):
        for member in operands(body):
            key = member.child_by_field_name("name") or member
            definition, written = reader.declare(member, key, Kind.FIELD, enum.opens, reader.key_name(key))
            definition.flags, definition.value = Flag.STATIC, EXTERNAL
            definition.spaces = Space.TYPE | Space.VALUE
            describe(reader, written, member.end_byte)
            reader.field(member, "value")
    return UNKNOWN


HANDLERS: Final[dict[str, Handler]] = {"class": _class_expression, "object_type": _type_literal}
