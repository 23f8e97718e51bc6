"""Methods, constructors and fields."""

from typing import Final

from msgspec import Struct, structs
from tree_sitter import Node

from lodemap.languages.java.reader import Handler, Reader
from lodemap.languages.java.types import ANNOTATIONS, type_parameters, with_dimensions
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import set_parameters
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Parameter, Passing, WrittenParameter
from lodemap.model.terms import CONSTRUCTOR, UNKNOWN, Slot, Space

OBJECT_METHODS: Final = frozenset(
    {("equals", 1), ("wait", 1), ("wait", 2)}
    | {(name, 0) for name in ("toString", "hashCode", "getClass", "clone", "notify", "notifyAll", "wait")}
)
"""What every object has, by name and number of parameters."""
_MARKS_TEST: Final = frozenset(
    {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"}
)
_LOMBOK_GETTERS: Final = frozenset({"Getter", "Data", "Value"})
_LOMBOK_SETTERS: Final = frozenset({"Setter", "Data"})


class Modifiers(Struct, frozen=True):
    words: list[str]
    annotations: list[Node]
    start: int
    """Where the declaration starts without the annotations above it."""


def modifiers_of(node: Node) -> Modifiers:
    first = node.child(0) if node.child_count else None
    if first is None or first.type != "modifiers":
        return Modifiers([], [], node.start_byte)
    words, annotations, start = [], [], 0
    for child in first.children:
        if (kind := child.type) in ANNOTATIONS:
            annotations.append(child)
        elif not child.is_extra:
            words.append(kind)
            start = start or child.start_byte
    return Modifiers(words, annotations, start or first.end_byte)


def annotation_names(r: Reader, modifiers: Modifiers) -> tuple[str, ...]:
    names = [r.text(mark.child_by_field_name("name")) for mark in modifiers.annotations]
    return tuple([name.rpartition(".")[2] for name in names])


def describe(r: Reader, node: Node, declaration: Declaration, modifiers: Modifiers, end: int) -> None:
    """Fill in what all declarations have. The signature ends at `end`."""
    words = modifiers.words
    declaration.signature = r.one_line(modifiers.start, end).rstrip("; ")
    declaration.doc = r.doc_before(node)
    is_open = "public" in words or "protected" in words or r.frame.is_interface
    declaration.private = "private" in words or not is_open
    if modifiers.annotations:
        declaration.decorators = tuple([r.first_line(mark)[1:] for mark in modifiers.annotations])
        with r.inside(declaration.id):
            for mark in modifiers.annotations:
                r.read(mark)


def parameter(r: Reader, node: Node) -> tuple[Node, WrittenParameter, Slot] | None:
    """Read a parameter, and return its name, how it is written, and the type of one argument."""
    is_variadic = node.type == "spread_parameter"
    if not is_variadic and node.type != "formal_parameter":
        return None
    parts = operands(node)
    if parts[0].type == "modifiers":
        r.read(parts.pop(0))
    declarator = parts[-1] if is_variadic else node
    name = declarator.child_by_field_name("name")
    if name is None:
        return None
    written = WrittenParameter(r.text(name), r.text(parts[0]), passing=Passing.VARIADIC * is_variadic)
    return name, written, with_dimensions(r, declarator, r.read(parts[0]))


def bind_parameters(r: Reader, node: Node | None) -> list[tuple[WrittenParameter, Slot]]:
    found = [one[1:] for child in operands(node) if (one := parameter(r, child))]
    for written, slot in found:
        r.locals[written.name] = r.array_of(slot) if written.passing else slot
    return found


def accept_array(r: Reader, definition: Definition) -> None:
    """A variadic method is also one that takes an array."""
    if definition.parameters and (last := definition.parameters[-1]).passing:
        parameters = (*definition.parameters[:-1], Parameter(last.name, r.array_of(last.type)))
        r.add(structs.replace(definition, parameters=parameters))


def _method(r: Reader, node: Node) -> None:
    result, body = node.child_by_field_name("type"), node.child_by_field_name("body")
    kind = Kind.CONSTRUCTOR if result is None else Kind.METHOD
    definition, declaration = r.declare(node, node.child_by_field_name("name") or node, kind, r.frame.scope)
    modifiers = modifiers_of(node)
    head_end = body.start_byte if body else node.end_byte
    describe(r, node, declaration, modifiers, head_end)
    declaration.returns = r.text(result)
    declaration.is_test = _is_test(r, declaration, modifiers)
    definition.name = declaration.name if result else CONSTRUCTOR
    definition.spaces = Space.METHOD
    if "static" in modifiers.words:
        definition.flags = Flag.STATIC
    elif body is None and "native" not in modifiers.words:
        definition.flags = Flag.ABSTRACT
    outer = r.returns, r.returned
    with r.inside(definition.id), r.block():
        definition.type_parameters = type_parameters(r, node)
        definition.value = with_dimensions(r, node, r.read(result))
        written = node.child_by_field_name("parameters") or (None if result else r.frame.components)
        set_parameters(definition, declaration, bind_parameters(r, written))
        accept_array(r, definition)
        r.returns, r.returned = definition.value, []
        if r.source.find(b"throws", node.start_byte, head_end) >= 0:
            r.read(child_of_type(node, "throws"))
        r.read(body or node.child_by_field_name("value"))
    r.returns, r.returned = outer


def _is_test(r: Reader, declaration: Declaration, modifiers: Modifiers) -> bool:
    if r.frame.tests_by_name and declaration.name.startswith("test") and not declaration.private:
        return True
    return bool(modifiers.annotations) and not _MARKS_TEST.isdisjoint(annotation_names(r, modifiers))


def _fields(r: Reader, node: Node) -> None:
    modifiers, written = modifiers_of(node), node.child_by_field_name("type")
    is_static = "static" in modifiers.words or r.frame.is_interface
    declarators = node.children_by_field_name("declarator")
    common = UNKNOWN
    for position, declarator in enumerate(declarators):
        name = declarator.child_by_field_name("name") or declarator
        definition, declaration = r.declare(declarator if position else node, name, Kind.FIELD, r.frame.scope)
        describe(r, node, declaration, modifiers, declarators[0].start_byte)
        declaration.signature += f" {r.first_line(declarator)}"
        declaration.returns = r.text(written)
        definition.spaces, definition.flags = Space.VALUE, Flag.STATIC * is_static
        with r.inside(definition.id):
            common = common if position else r.read(written)
            definition.value = with_dimensions(r, declarator, common)
            r.expect(declarator.child_by_field_name("value"), definition.value)
        if not is_static and (modifiers.annotations or r.frame.annotations) and "lombok" in r.libraries:
            _lombok(r, definition, {*annotation_names(r, modifiers), *r.frame.annotations})


def _lombok(r: Reader, field: Definition, annotations: set[str]) -> None:
    title = field.name[:1].upper() + field.name[1:]
    if annotations & _LOMBOK_GETTERS:
        accessor(r, field, ("is" if field.value == r.primitive("boolean") else "get") + title)
    if annotations & _LOMBOK_SETTERS:
        setter = accessor(r, field, f"set{title}")
        setter.value, setter.parameters = r.frame.this, (Parameter(field.name, field.value),)


def accessor(r: Reader, field: Definition, name: str) -> Definition:
    """Add a method that the compiler writes. Calls of it link to its field."""
    return r.add(
        Definition(field.scope, name, Kind.METHOD, field.id, Space.METHOD, Flag.SECOND_CHOICE, field.value)
    )


HANDLERS: Final[dict[str, Handler]] = {
    "method_declaration": _method,
    "constructor_declaration": _method,
    "compact_constructor_declaration": _method,
    "annotation_type_element_declaration": _method,
    "field_declaration": _fields,
    "constant_declaration": _fields,
}
