"""Types as they are written, type parameters, and annotations."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.java.reader import TYPE, Handler, Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, Slot, Space

ANNOTATIONS: Final = ("annotation", "marker_annotation")
_QUALIFIED: Final = ("scoped_type_identifier", "scoped_identifier")


def type_name(r: Reader, node: Node) -> tuple[Node, Slot, list[Slot]]:
    """Return the last name of a class, its term and its type arguments. The caller refers to the name."""
    kind = node.type
    if kind in _QUALIFIED and len(parts := operands(node)) > 1:
        last, around, _ = type_name(r, parts[0])
        if not r.text(last)[:1].islower():
            r.refer(TYPE, last, around)
        return parts[-1], r.terms.member(around, r.text(parts[-1]), Space.TYPE), []
    if kind == "generic_type" and len(parts := operands(node)) > 1:
        last, term, _ = type_name(r, parts[0])
        return last, term, type_arguments(r, parts[-1])
    if kind == "annotated_type":
        *marks, inner = operands(node)
        for mark in marks:
            r.read(mark)
        return type_name(r, inner)
    return node, r.named(r.text(node), Space.TYPE), []


def type_arguments(r: Reader, node: Node | None) -> list[Slot]:
    return [r.read(argument) for argument in operands(node)] if node else []


def class_type(r: Reader, node: Node) -> Slot:
    last, term, arguments = type_name(r, node)
    return r.terms.instance(r.refer(TYPE, last, term), arguments)


def _simple(r: Reader, node: Node) -> Slot:
    name = r.text(node)
    if name == "var":
        return UNKNOWN
    return r.type_variables.get(name) or r.terms.instance(
        r.refer(TYPE, node, r.named(name, Space.TYPE), name)
    )


def _array(r: Reader, node: Node) -> Slot:
    return with_dimensions(r, node, r.field(node, "element"))


def with_dimensions(r: Reader, node: Node, element: Slot) -> Slot:
    """Apply the brackets of an array type, or those after a name as in `int sizes[]`."""
    dimensions = node.child_by_field_name("dimensions")
    return r.array_of(element, r.text(dimensions).count("[")) if dimensions else element


def _last_child(r: Reader, node: Node) -> Slot:
    """A wildcard counts as its bound, which is what a lambda's parameter or a loop gets from it."""
    values = [r.read(child) for child in operands(node) if child.type != "super"]
    return values[-1] if values else UNKNOWN


def type_parameters(r: Reader, declaration: Node) -> tuple[Slot, ...]:
    """Bind the type parameters of a class or a method in the current block."""
    parameters = declaration.child_by_field_name("type_parameters")
    if parameters is None:
        return ()
    bounds = {}
    for parameter in operands(parameters):
        name = r.text(child_of_type(parameter, "type_identifier"))
        bounds[name] = operands(child_of_type(parameter, "type_bound"))
        # Inside the bounds, as in `B extends Builder<B>`, a parameter has its erased type.
        _bind(r, name, [_erased(r, bound) for bound in bounds[name]])
    for name, written in bounds.items():
        _bind(r, name, [r.read(bound) for bound in written])
    return tuple([r.type_variables[name] for name in bounds])


def _bind(r: Reader, name: str, bounds: list[Slot]) -> None:
    # The owner keeps the `T` of a caller apart from the `T` of the overloads that it calls.
    r.type_variables[name] = r.terms.variable(f"{r.owner}.{name}", r.terms.union(bounds))


def _erased(r: Reader, node: Node) -> Slot:
    head, *rest = r.text(node).partition("<")[0].strip().split(".")
    term = r.named(head, Space.TYPE)
    for name in rest:
        term = r.terms.member(term, name, Space.TYPE)
    return r.type_variables.get(head) or r.terms.instance(term)


def _annotation(r: Reader, node: Node) -> None:
    last, term, _ = type_name(r, node.child_by_field_name("name") or node)
    r.refer(TYPE, last, term)
    for argument in operands(node.child_by_field_name("arguments")):
        if key := argument.child_by_field_name("key"):
            r.refer(Use.READ, key, r.terms.member(term, r.text(key), Space.METHOD))
        value = argument.child_by_field_name("value") if key else argument
        r.read(value)
        if value and r.text(last) == "MethodSource":
            _factories(r, value)


def _factories(r: Reader, value: Node) -> None:
    """JUnit calls the methods that `@MethodSource` names."""
    for string in [value] if value.type == "string_literal" else operands(value):
        if (name := string_content(string)) and r.text(name).isidentifier():
            r.refer(Use.CALL, name, r.terms.by(Rule.DYNAMIC, r.named(r.text(name), Space.METHOD)))


def string_content(node: Node) -> Node | None:
    return node.named_child(0) if node.type == "string_literal" and node.named_child_count == 1 else None


HANDLERS: Final[dict[str, Handler]] = {
    "type_identifier": _simple,
    "array_type": _array,
    "void_type": lambda r, node: UNKNOWN,
    **dict.fromkeys(("generic_type", "scoped_type_identifier"), class_type),
    **dict.fromkeys(("wildcard", "annotated_type"), _last_child),
    **dict.fromkeys(ANNOTATIONS, _annotation),
    **dict.fromkeys(
        ("integral_type", "floating_point_type", "boolean_type"), lambda r, node: r.primitive(r.text(node))
    ),
}
