"""Expressions other than calls."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.go.reader import ELEMENT, KEY, Reader, declared_name
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Use
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot

_LITERALS: Final = (
    *("int_literal", "float_literal", "imaginary_literal", "rune_literal", "true", "false", "nil", "iota"),
    *("interpreted_string_literal", "raw_string_literal"),
)
_COMPARISONS: Final = frozenset({"==", "!=", "<", "<=", ">", ">="})
_COLLECTIONS: Final = frozenset({"map_type", "slice_type", "array_type", "implicit_length_array_type"})


def read_inner(r: Reader, node: Node) -> Slot:
    """Read a node that has the value of its first operand."""
    values = [r.read(child) for child in operands(node)]
    return values[0] if values else UNKNOWN


def identifier(r: Reader, node: Node, use: Use = Use.READ) -> Slot:
    name = r.text(node)
    if (local := r.locals.get(name)) is not None:
        return local
    if name in r.type_variables:
        return r.terms.type_of(r.type_variables[name])
    if name in r.predeclared:
        return EXTERNAL
    return r.refer(use, node, r.lookup(name), name)


def read_receiver(r: Reader, node: Node) -> tuple[Slot, Node]:
    """Read the `a` of `a.b`, and return it with the node of `b`."""
    fields = ("package", "name") if node.type == "qualified_type" else ("operand", "field")
    operand, name = node.child_by_field_name(fields[0]), node.child_by_field_name(fields[1]) or node
    if operand and operand.type in ("identifier", "package_identifier"):
        return _qualifier(r, operand), name
    return r.read(operand), name


def _qualifier(r: Reader, node: Node) -> Slot:
    name = r.text(node)
    if name in r.locals or name in r.type_variables:
        return identifier(r, node)
    if name in r.imported:
        return r.imported[name]
    package = r.terms.member(r.unnamed_imports, declared_name(name))
    return r.terms.first(r.refer(Use.READ, node, r.lookup(name), name), package)


def selector(r: Reader, node: Node, use: Use = Use.READ) -> Slot:
    receiver, name_node = read_receiver(r, node)
    name = r.text(name_node)
    return r.refer(use, name_node, r.member(receiver, name), name)


def _index(r: Reader, node: Node) -> Slot:
    return r.terms.member(read_inner(r, node), ELEMENT)


def _unary(r: Reader, node: Node) -> Slot:
    value = r.field(node, "operand")
    return r.terms.member(value, ELEMENT) if r.source.startswith(b"<-", node.start_byte) else value


def _binary(r: Reader, node: Node) -> Slot:
    # Generated code joins thousands of strings, so the left side is followed without recursion.
    chain = [node]
    while (left := chain[-1].child_by_field_name("left")) and left.type == "binary_expression":
        chain.append(left)
    values = {r.read(left): None}
    for step in reversed(chain):
        right, operator = r.field(step, "right"), r.text(step.child_by_field_name("operator"))
        if operator in _COMPARISONS:
            values = {}
        elif operator not in ("<<", ">>"):
            values[right] = None
    values.pop(EXTERNAL, None)
    return r.terms.first(*values) if values else EXTERNAL


def _assertion(r: Reader, node: Node) -> Slot:
    r.field(node, "operand")
    return r.field(node, "type")


def _composite(r: Reader, node: Node) -> Slot:
    written, body = node.child_by_field_name("type"), node.child_by_field_name("body")
    made = r.read(written)
    if body:
        _elements(r, body, made, written)
    return made


def _elements(r: Reader, body: Node, made: Slot, written: Node | None) -> None:
    """Read the braces of a literal of the type `made`, which is `written` here unless it was left out."""
    is_collection = written is not None and written.type in _COLLECTIONS
    inner = None
    if written and is_collection:
        inner = written.child_by_field_name("value" if written.type == "map_type" else "element")
        inner = inner.named_children[0] if inner and inner.type == "pointer_type" else inner
    for element in body.named_children:
        if element.type != "keyed_element":
            _element(r, element, made, ELEMENT, inner)
            continue
        key = element.child_by_field_name("key") or element
        if not is_collection and key.child_count == 1 and key.children[0].type == "identifier":
            _field_key(r, key, made, may_be_map=written is not None and written.type == "type_identifier")
        elif key is not element:
            _element(r, key, made, KEY, None)
        _element(r, element.child_by_field_name("value"), made, ELEMENT, inner)


def _element(r: Reader, element: Node | None, made: Slot, part: str, written: Node | None) -> None:
    for value in element.named_children if element else ():
        if value.type == "literal_value":
            _elements(r, value, r.terms.member(made, part), written)
        else:
            r.read(value)


def _field_key(r: Reader, key: Node, made: Slot, *, may_be_map: bool) -> None:
    name = r.text(key)
    field = r.member(made, name)
    if may_be_map and name not in r.locals:
        field = r.terms.first(field, r.lookup(name))
    r.refer(Use.WRITE, key, field, name)


HANDLERS: Final[Handlers] = {
    **dict.fromkeys(_LITERALS, lambda _r, _node: EXTERNAL),
    **dict.fromkeys(("parenthesized_expression", "slice_expression", "variadic_argument"), read_inner),
    "identifier": identifier,
    "selector_expression": selector,
    "index_expression": _index,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "type_assertion_expression": _assertion,
    "composite_literal": _composite,
}
