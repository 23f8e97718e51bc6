"""Names, literals and operators."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.java.reader import READ, Handler, Reader
from lodemap.languages.java.types import type_name
from lodemap.languages.syntax import operands
from lodemap.model.facts import Use
from lodemap.model.terms import UNKNOWN, Slot, Space

_VALUE_OR_TYPE: Final = Space.VALUE | Space.TYPE
_GIVES_BOOLEAN: Final = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


def _identifier(r: Reader, node: Node, use: Use = READ, space: int = Space.VALUE) -> Slot:
    name = r.text(node)
    local = r.locals.get(name)
    return r.refer(use, node, r.named(name, space), name) if local is None else local


def _field_access(r: Reader, node: Node, use: Use = READ, space: int = Space.VALUE) -> Slot:
    head, name = node.child(0) or node, node.child(node.child_count - 1) or node
    kind = name.type
    if kind == "this":
        return _enclosing(r, head)[1]
    if kind == "super":
        return qualified_super(r, head)
    target = qualified_super(r, head) if node.child_count == 5 and node.children[2].type == "super" else None
    text = r.text(name)
    term = r.terms.member(receiver(r, head) if target is None else target, text, space)
    return r.refer(use, name, term, text)


def receiver(r: Reader, node: Node) -> Slot:
    """Read what stands before a dot, which may also be a type or a package."""
    kind = node.type
    if kind == "identifier":
        return _identifier(r, node, READ, _VALUE_OR_TYPE)
    return _field_access(r, node, READ, _VALUE_OR_TYPE) if kind == "field_access" else r.read(node)


def _enclosing(r: Reader, node: Node) -> tuple[Slot, Slot]:
    """Read the type in `Type.this`, and return it with its receiver if it is one of those around."""
    cls, name = receiver(r, node), r.text(node).rpartition(".")[2]
    frame = r.frame
    while frame.outer and frame.name != name:
        frame = frame.outer
    return cls, frame.this


def qualified_super(r: Reader, node: Node) -> Slot:
    """`Outer.super` is the base of a class around, and `Interface.super` has the default methods."""
    cls, this = _enclosing(r, node)
    return r.terms.super_of(cls) if this else r.terms.instance(cls)


def _write(r: Reader, node: Node | None) -> Slot:
    if node and node.type == "identifier":
        return _identifier(r, node, Use.WRITE)
    return _field_access(r, node, Use.WRITE) if node and node.type == "field_access" else r.read(node)


def _assignment(r: Reader, node: Node) -> Slot:
    target = _write(r, node.child_by_field_name("left"))
    r.expect(node.child_by_field_name("right"), target)
    return target


def _binary(r: Reader, node: Node) -> Slot:
    # A loop, as generated code joins thousands of strings.
    chain = [node]
    while (left := chain[-1].child_by_field_name("left")) and left.type == "binary_expression":
        chain.append(left)
    value = r.read(left)
    for step in reversed(chain):
        operator, right = (step.child_by_field_name("operator") or step).type, r.field(step, "right")
        if operator in _GIVES_BOOLEAN:
            value = r.primitive("boolean")
        else:
            value = _arithmetic(r, value, r.primitive("int") if operator[-2:] in ("<<", ">>") else right)
    return value


def _arithmetic(r: Reader, left: Slot, right: Slot) -> Slot:
    """Concatenation and numeric promotion are overloads in the prelude."""
    if r.string in (left, right):
        return r.string
    if left == right and left in (r.primitive("int"), r.primitive("long")):
        return left
    return r.terms.call(r.terms.member(r.builtin("$Operators"), "apply", Space.METHOD), (left, right))


def _unary(r: Reader, node: Node) -> Slot:
    value = r.field(node, "operand")
    return (
        r.primitive("boolean") if node.children[0].type == "!" else _arithmetic(r, value, r.primitive("int"))
    )


def parenthesized(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    values = [r.expect(child, expected) for child in operands(node)]
    return values[-1] if values else UNKNOWN


def ternary(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    r.field(node, "condition")
    arms = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
    return either(r, [r.expect(arm, expected) for arm in arms])


def either(r: Reader, values: list[Slot]) -> Slot:
    null = r.primitive("null")
    return r.terms.union([value for value in values if value != null])


def _cast(r: Reader, node: Node) -> Slot:
    cast = r.terms.union([r.read(written) for written in node.children_by_field_name("type")])
    r.expect(node.child_by_field_name("value"), cast)
    return cast


def _instanceof(r: Reader, node: Node) -> Slot:
    r.field(node, "left")
    tested = r.field(node, "right")
    r.field(node, "pattern")
    if name := node.child_by_field_name("name"):
        r.locals[r.text(name)] = tested
    return r.primitive("boolean")


def _type_pattern(r: Reader, node: Node, component: Slot = UNKNOWN) -> None:
    if parts := operands(node):
        values = [r.read(part) for part in parts[:-1]]
        r.locals[r.text(parts[-1])] = (values and values[-1]) or component


def _record_pattern(r: Reader, node: Node) -> None:
    parts = operands(node)
    name, record, types = type_name(r, parts[0])
    r.refer(Use.TYPE, name, record)
    components = operands(parts[-1])
    construction = r.terms.call(record, [UNKNOWN] * len(components), (), types)
    for position, component in enumerate(components):
        if component.type == "record_pattern_component":
            _type_pattern(r, component, r.terms.expected(construction, position))
        else:
            r.read(component)


def _array_access(r: Reader, node: Node) -> Slot:
    array = r.field(node, "array")
    r.field(node, "index")
    return r.terms.member(array, "$element")


def _array_creation(r: Reader, node: Node) -> Slot:
    element = r.field(node, "type")
    for dimensions in node.children_by_field_name("dimensions"):
        r.read(dimensions)
        element = r.array_of(element, r.text(dimensions).count("[") if dimensions.type == "dimensions" else 1)
    r.expect(node.child_by_field_name("value"), element)
    return element


def array_initializer(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    element = r.terms.member(expected, "$element") if r.contains(node, b"->") else UNKNOWN
    for child in node.named_children:
        r.expect(child, element)
    return expected


def _integer(r: Reader, node: Node) -> Slot:
    return r.primitive("long" if r.source[node.end_byte - 1] in b"lL" else "int")


def _floating(r: Reader, node: Node) -> Slot:
    return r.primitive("float" if r.source[node.end_byte - 1] in b"fF" else "double")


HANDLERS: Final[dict[str, Handler]] = {
    "identifier": _identifier,
    "field_access": _field_access,
    "this": lambda r, node: r.frame.this,
    "super": lambda r, node: r.terms.super_of(r.frame.cls),
    "assignment_expression": _assignment,
    "update_expression": lambda r, node: _write(r, next(iter(operands(node)), None)),
    "binary_expression": _binary,
    "unary_expression": _unary,
    "cast_expression": _cast,
    "instanceof_expression": _instanceof,
    "type_pattern": _type_pattern,
    "record_pattern": _record_pattern,
    "array_access": _array_access,
    "array_creation_expression": _array_creation,
    "class_literal": lambda r, node: r.builtin("Class", r.read(node.children[0])),
    "string_literal": lambda r, node: r.string,
    "character_literal": lambda r, node: r.primitive("char"),
    "null_literal": lambda r, node: r.primitive("null"),
    **dict.fromkeys(("true", "false"), lambda r, node: r.primitive("boolean")),
    **{f"{base}_integer_literal": _integer for base in ("decimal", "hex", "octal", "binary")},
    **{f"{base}_floating_point_literal": _floating for base in ("decimal", "hex")},
}
