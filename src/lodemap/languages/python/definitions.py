"""Functions and classes."""

from collections.abc import Sequence
from functools import partial
from typing import Final

from msgspec import Struct, structs
from tree_sitter import Node

from lodemap.languages.builder import summary
from lodemap.languages.flow import Flow
from lodemap.languages.python import fixtures
from lodemap.languages.python.annotations import annotation, base_class, type_parameters
from lodemap.languages.python.calls import read_callee
from lodemap.languages.python.reader import Frame, Handler, Level, Reader
from lodemap.languages.python.targets import is_private, position_name
from lodemap.languages.syntax import operands
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Parameter, Passing, Use, WrittenParameter
from lodemap.model.links import Rule
from lodemap.model.terms import CALL_MEMBER, CONSTRUCTOR, UNKNOWN, Slot, Space

_ALSO_KNOWN_AS: Final = {"__init__": CONSTRUCTOR, "__call__": CALL_MEMBER}
_TAKES_CLASS: Final = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_ADDS_NO_MEMBERS: Final = frozenset({"object", "ABC", "Generic", "Protocol"})
_SPLATS: Final = {"list_splat_pattern": Passing.VARIADIC, "dictionary_splat_pattern": Passing.KEYWORDS}
_ACCESSORS: Final = frozenset({"setter", "deleter"})


def _decorated(r: Reader, node: Node) -> None:
    *marks, inner = operands(node)
    decorators = [expression for mark in marks for expression in operands(mark)[:1]]
    if inner.type == "function_definition":
        _function(r, inner, node, decorators)
    elif inner.type == "class_definition":
        _class(r, inner, node, decorators)


class _Parts(Struct):
    """The children of a `def` or a `class`. Each field costs a search, so plain ones go by position."""

    node: Node
    name: Node
    body: Node | None
    parameters: Node | None
    """Or the bases of a class."""
    returns: Node | None = None
    type_parameters: Node | None = None


def _parts(node: Node) -> _Parts:
    if node.named_child_count == 3 and not node.has_error:
        middle = node.named_child(1)
        if middle and middle.type in ("parameters", "argument_list"):
            return _Parts(node, node.named_child(0) or node, node.named_child(2), middle)
    field = node.child_by_field_name
    name, listed = field("name") or node, field("parameters") or field("superclasses")
    return _Parts(node, name, field("body"), listed, field("return_type"), field("type_parameters"))


def _declare(
    r: Reader, parts: _Parts, whole: Node, name: str, kind: Kind, decorators: Sequence[Node]
) -> tuple[Definition, Declaration]:
    definition, declaration = r.declare(whole, parts.name, kind, r.frame.scope, name=name)
    definition.spaces = Space.VALUE
    last = parts.returns or parts.parameters or parts.type_parameters or parts.name
    declaration.signature = r.one_line(parts.node.start_byte, last.end_byte)
    declaration.doc = docstring(r, parts.body)
    declaration.private = is_private(definition.name)
    if decorators:
        declaration.decorators = tuple(map(r.first_line, decorators))
        with r.inside(definition.id):
            _apply(r, decorators)
    return definition, declaration


def _apply(r: Reader, decorators: Sequence[Node]) -> None:
    for decorator in decorators:
        if decorator.type == "call":
            r.read(decorator)
        elif r.last_name(decorator) in _ACCESSORS:
            r.read(decorator.child_by_field_name("object"))
        else:
            at, name, callee = read_callee(r, decorator)
            r.refer_at(Use.CALL, at, r.terms.call(callee, [UNKNOWN]), name)


def docstring(r: Reader, body: Node | None) -> str:
    first = body.child(0) if body and body.child_count else None
    string = first.child(0) if first and first.type == "expression_statement" else None
    return summary(r.literal(string) or "") if string and string.type == "string" else ""


def _enter(r: Reader, level: int, definition: Definition, written: Node | None) -> Frame:
    frame = r.frame.inner(level, definition, Flow(r.terms))
    if written:
        own = type_parameters(r, written)
        frame.type_parameters = frame.type_parameters | own
        definition.type_parameters = tuple(map(r.terms.instance, own.values()))
    return frame


def _class(r: Reader, node: Node, whole: Node | None = None, decorators: Sequence[Node] = ()) -> None:
    parts = _parts(node)
    definition, _ = _declare(r, parts, whole or node, r.text(parts.name), Kind.CLASS, decorators)
    around, frame = r.frame, _enter(r, Level.CLASS, definition, parts.type_parameters)
    frame.cls = r.term_of(definition)
    with r.inside(definition.id):
        outer_parameters, around.type_parameters = around.type_parameters, frame.type_parameters
        bases = _bases(r, definition, parts.parameters)
        frame.is_enum = any(name.endswith(("Enum", "Flag", "Choices")) for name in bases)
        around.type_parameters = outer_parameters
        r.frame = frame
        r.read(parts.body)
        r.frame = around
    if "NamedTuple" in bases:
        for position, field in enumerate(frame.variables.values()):
            r.define(frame.scope, position_name(position), Kind.FIELD, field.declared or UNKNOWN)
    r.bind_named(definition.name, frame.cls)


def _bases(r: Reader, definition: Definition, written: Node | None) -> list[str]:
    """Read the bases, and return their names."""
    names = []
    for node in operands(written):
        if node.type == "keyword_argument":
            r.read(node)
            continue
        name, base, arguments = base_class(r, node)
        names.append(name)
        if name in _ADDS_NO_MEMBERS:
            definition.type_parameters = (*arguments, *definition.type_parameters)
        else:
            definition.bases += (base,)
            definition.type_parameters += tuple(arguments)
    return names


def _function(r: Reader, node: Node, whole: Node | None = None, decorators: Sequence[Node] = ()) -> None:
    around, parts = r.frame, _parts(node)
    name = r.text(parts.name)
    marks = set(map(r.last_name, decorators)) if decorators else set()
    if whole and "overload" in marks and _is_implemented_later(r, whole, name):
        _overload(r, parts, name, marks)
        return
    definition, declaration = _declare(r, parts, whole or node, name, _kind(around, name, marks), decorators)
    if marks and marks & _ACCESSORS:
        definition.spaces = 0
    else:
        r.bind_named(name, r.term_of(definition))
    declaration.is_test = fixtures.is_test(r, name)
    fixture = fixtures.fixture_name(r, name, decorators) if "fixture" in marks else ""
    frame = _enter(r, Level.FUNCTION, definition, parts.type_parameters)
    with r.inside(definition.id):
        outer_parameters, around.type_parameters = around.type_parameters, frame.type_parameters
        parameters, declaration.parameters = _parameters(r, parts.parameters, definition)
        if parts.returns:
            declaration.returns, definition.value = r.text(parts.returns), annotation(r, parts.returns)
        around.type_parameters = outer_parameters
        if around.level == Level.CLASS and "staticmethod" not in marks:
            _take_receiver(r, frame, definition, parameters, "classmethod" in marks or name in _TAKES_CLASS)
        if definition.parameters and (declaration.is_test or fixture):
            _request_fixtures(r, frame, definition, parameters, fixtures.parametrized(r, decorators), fixture)
    for parameter in definition.parameters:
        _bind_parameter(r, frame, parameter)
    for signature in around.overloads.pop(name, ()):
        signature.id = definition.id
        definition.flags |= Flag.SECOND_CHOICE
    body = partial(_body, r, frame, definition, parts.body, marks, fixture, parts.returns is None)
    # Fields are declared where they are first assigned, and readers look for them in `__init__`.
    around.later.insert(0 if name == "__init__" and around.outer is r.module else len(around.later), body)


def _kind(around: Frame, name: str, marks: set[str]) -> Kind:
    if around.level != Level.CLASS:
        return Kind.FUNCTION
    if marks and any(mark in _ACCESSORS or mark.lower().endswith("property") for mark in marks):
        return Kind.PROPERTY
    return Kind.CONSTRUCTOR if name == "__init__" else Kind.METHOD


def _parameters(
    r: Reader, listed: Node | None, definition: Definition
) -> tuple[dict[str, Node], tuple[WrittenParameter, ...]]:
    names, parameters, written = {}, [], []
    by_keyword = 0
    for item in listed.named_children if listed else ():
        name_node, passing = item, by_keyword
        type_node = default = None
        if item.type != "identifier":
            if item.is_extra:
                continue
            type_node, default = item.child_by_field_name("type"), item.child_by_field_name("value")
            while name_node.named_child_count:
                passing = _SPLATS.get(name_node.type, passing)
                name_node = name_node.named_children[0]
            if item.type == "keyword_separator" or passing == Passing.VARIADIC:
                by_keyword = Passing.KEYWORD_ONLY
            if name_node.type != "identifier":
                continue
            r.read(default)
            passing |= Passing.OPTIONAL if default else 0
        name = r.text(name_node)
        names[name] = name_node
        type_text, slot = (r.text(type_node), annotation(r, type_node)) if type_node else ("", UNKNOWN)
        parameters.append(Parameter(name, slot, passing))
        written.append(WrittenParameter(name, type_text, r.first_line(default) if default else "", passing))
    definition.parameters = tuple(parameters)
    return names, tuple(written)


def _take_receiver(
    r: Reader, frame: Frame, definition: Definition, names: dict[str, Node], is_class: bool
) -> None:
    if not definition.parameters or definition.parameters[0].passing:
        return
    receiver, definition.parameters = definition.parameters[0], definition.parameters[1:]
    del names[receiver.name]
    value = r.terms.self_of(frame.cls)
    frame.flow.assign(receiver.name, r.terms.type_of(value) if is_class else value)
    frame.receivers = frame.receivers | {receiver.name: r.frame}
    # `def copy(self: T) -> T` is the older way to write `Self`.
    if receiver.type != UNKNOWN and receiver.type in (definition.value, r.terms.type_of(definition.value)):
        definition.value = value


def _request_fixtures(
    r: Reader, frame: Frame, definition: Definition, names: dict[str, Node], filled: set[str], own_name: str
) -> None:
    for parameter in definition.parameters:
        if not parameter.passing and parameter.name not in filled and parameter.name in names:
            given = fixtures.request(r, names[parameter.name], own_name)
            if parameter.type == UNKNOWN:
                frame.flow.assign(parameter.name, given)


def _bind_parameter(r: Reader, frame: Frame, parameter: Parameter) -> None:
    value = parameter.type
    if parameter.passing & Passing.VARIADIC:
        value = r.builtin("tuple", [value])
    elif parameter.passing & Passing.KEYWORDS:
        value = r.builtin("dict", [UNKNOWN, value])
    elif value != UNKNOWN:
        frame.declared[parameter.name] = value
    if parameter.name not in frame.flow.now:
        frame.flow.assign(parameter.name, value)


def _is_implemented_later(r: Reader, whole: Node, name: str) -> bool:
    sibling = whole.next_named_sibling
    while sibling:
        function = sibling.child_by_field_name("definition") or sibling
        if r.text(function.child_by_field_name("name")) == name:
            if not any(r.text(mark).rstrip().endswith("overload") for mark in operands(sibling)[:-1]):
                return True
        elif not sibling.is_extra:
            break
        sibling = sibling.next_named_sibling
    return False


def _overload(r: Reader, parts: _Parts, name: str, marks: set[str]) -> None:
    """Overloads give the types, and the implementation that follows them is the one symbol."""
    definition = r.define(r.frame.scope, name, _kind(r.frame, name, marks), spaces=Space.VALUE)
    _parameters(r, parts.parameters, definition)
    if r.frame.level == Level.CLASS and "staticmethod" not in marks:
        definition.parameters = definition.parameters[1:]
    definition.value = annotation(r, parts.returns)
    r.frame.overloads.setdefault(name, []).append(definition)


def _body(
    r: Reader,
    frame: Frame,
    definition: Definition,
    body: Node | None,
    marks: set[str],
    fixture: str,
    infer: bool,
) -> None:
    terms = r.terms
    r.frame = frame
    # Bodies are read when nothing else is, so there is no owner to go back to.
    r.owner = frame.owner
    r.read(body)
    if infer and (frame.returns or frame.yields):
        yielded = r.builtin("Iterator", [terms.union(frame.yields)]) if frame.yields else UNKNOWN
        definition.value = terms.by(Rule.RETURNED, yielded or terms.union(frame.returns))
    if fixture:
        given: Slot = terms.element(definition.value) if frame.yields else definition.value
        r.add(structs.replace(definition, name=fixture, spaces=Space.SPECIAL, value=given, parameters=()))
    if marks and marks & {"contextmanager", "asynccontextmanager"}:
        definition.value = r.builtin("ContextManager", [terms.element(definition.value)])
    if definition.name in _ALSO_KNOWN_AS and definition.kind is not Kind.FUNCTION:
        r.add(structs.replace(definition, name=_ALSO_KNOWN_AS[definition.name]))
    read_bodies(frame)


def read_bodies(frame: Frame) -> None:
    # Each is dropped once it is read, and with it the nodes that it has fetched.
    later = frame.later
    later.reverse()
    while later:
        later.pop()()


HANDLERS: Final[dict[str, Handler]] = {
    "decorated_definition": _decorated,
    "function_definition": _function,
    "class_definition": _class,
}
