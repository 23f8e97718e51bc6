"""Names, literals, operators and the other expressions that have a value."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.csharp.calls import initialize, receiver_of
from lodemap.languages.csharp.functions import awaited
from lodemap.languages.csharp.names import ANY_NAME, COLLECTION, NULL, UNWRAPPED
from lodemap.languages.csharp.patterns import deconstruct
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.csharp.types import split_generic, tuple_value, type_field, type_name
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.terms import UNKNOWN, Slot

_TESTS: Final = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_INTEGER_SUFFIXES: Final = {"u": "uint", "l": "long", "ul": "ulong", "lu": "ulong"}
_REAL_SUFFIXES: Final = {"f": "float", "m": "decimal"}


def name(r: Reader, node: Node, use: Use = Use.READ) -> Slot:
    name_node, _ = split_generic(r, node)
    word = r.word(name_node)
    value = r.locals.get(word)
    if value is not None:
        return r.refer(use, name_node, value, word) if value in r.local_functions else value
    if word in r.type_variables:
        return r.terms.type_of(r.type_variables[word])
    return UNKNOWN if word == "_" else r.refer(use, name_node, r.terms.name(word, r.places, ANY_NAME), word)


def qualified_name(r: Reader, node: Node) -> Slot:
    name_node, named, _ = type_name(r, node)
    return r.refer(Use.TYPE, name_node, named)


def member(r: Reader, node: Node, use: Use = Use.READ) -> Slot:
    receiver = receiver_of(r, node)
    written = node.child_by_field_name("name")
    if written is None:
        return UNKNOWN
    name_node, _ = split_generic(r, written)
    word = r.word(name_node)
    value = r.refer(use, name_node, r.terms.member(receiver, word, ANY_NAME), word)
    if word[:-1] == "Item" and word[-1] in "1234567":
        return r.terms.item(receiver, int(word[-1]) - 1, value)
    # A nullable struct is taken for the struct itself.
    return r.terms.first(value, receiver) if word == "Value" else value


def conditional_access(r: Reader, node: Node) -> Slot:
    parts = [child for child in node.children if not child.is_extra]
    outer, r.guarded = r.guarded, r.field(node, "condition")
    value = r.read(parts[-1]) if len(parts) > 1 else UNKNOWN
    r.guarded = outer
    return value


def _write(r: Reader, node: Node | None) -> Slot:
    if node is not None and node.type == "identifier":
        return name(r, node, Use.WRITE)
    if node is not None and node.type in ("member_access_expression", "member_binding_expression"):
        return member(r, node, Use.WRITE)
    return r.read(node)


def assignment(r: Reader, node: Node) -> Slot:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is not None and left.type in ("tuple_expression", "declaration_expression"):
        value = r.read(right)
        deconstruct(r, left, value)
        return value
    held = _write(r, left)
    value = r.typed(right, held)
    return held or value


def unary(r: Reader, node: Node) -> Slot:
    operand = _operand(node)
    if child_of_type(node, "++", "--"):
        return _write(r, operand)
    value = r.read(operand)
    return r.builtin("bool") if node.children[0].type == "!" else value


def _operand(node: Node) -> Node | None:
    """Find the last expression. `this` is not a named node."""
    children = reversed(node.children)
    return next((c for c in children if (c.is_named and not c.is_extra) or c.type == "this"), None)


def inner(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    """Read what only wraps an expression."""
    return r.typed(_operand(node), expected)


def await_expression(r: Reader, node: Node) -> Slot:
    return awaited(r, inner(r, node))


def binary(r: Reader, node: Node) -> Slot:
    # A long sum nests to the left, deeper than the stack allows.
    chain = [node]
    while (left := chain[-1].child_by_field_name("left")) and left.type == "binary_expression":
        chain.append(left)
    value = r.read(left)
    for step in reversed(chain):
        operator, right = r.text(step.child_by_field_name("operator")), step.child_by_field_name("right")
        other = r.typed(right, value)
        if operator in _TESTS:
            value = r.builtin("bool")
        elif operator == "??":
            value = r.terms.first(r.terms.member(value, UNWRAPPED), value, other)
        elif operator == "+" and r.builtin("string") in (value, other):
            value = r.builtin("string")
        elif other != r.builtin("int"):
            value = other if value == r.builtin("int") else r.terms.union([value, other])
    return value


def conditional(r: Reader, node: Node, expected: Slot) -> Slot:
    r.field(node, "condition")
    branches = [r.typed(node.child_by_field_name(one), expected) for one in ("consequence", "alternative")]
    return r.terms.first(*[value for value in branches if value != r.builtin(NULL)])


def cast(r: Reader, node: Node) -> Slot:
    value = type_field(r, node)
    r.typed(node.child_by_field_name("value"), value)
    return value


def as_expression(r: Reader, node: Node) -> Slot:
    r.field(node, "left")
    return type_field(r, node, "right")


def is_expression(r: Reader, node: Node) -> Slot:
    as_expression(r, node)
    return r.builtin("bool")


def type_of(r: Reader, node: Node) -> Slot:
    type_field(r, node)
    return r.builtin("Type" if node.type == "typeof_expression" else "int")


def integer(r: Reader, node: Node) -> Slot:
    text = r.text(node).lower()
    return r.builtin(_INTEGER_SUFFIXES.get(text[len(text.rstrip("ul")) :], "int"))


def real(r: Reader, node: Node) -> Slot:
    return r.builtin(_REAL_SUFFIXES.get(r.text(node)[-1:].lower(), "double"))


def interpolated(r: Reader, node: Node) -> Slot:
    for child in node.named_children:
        r.read(child)
    return r.builtin("string")


def tuple_expression(r: Reader, node: Node, expected: Slot) -> Slot:
    entries = operands(node)
    items = [inner(r, entry, r.terms.item(expected, at, UNKNOWN)) for at, entry in enumerate(entries)]
    return tuple_value(r, [r.word(entry.child_by_field_name("name")) for entry in entries], items)


def array(r: Reader, node: Node) -> Slot:
    made = type_field(r, node)
    element = r.terms.element(made)
    values = [r.typed(entry, element) for entry in operands(child_of_type(node, "initializer_expression"))]
    return made or r.builtin("Array", values[0] if values else UNKNOWN)


def braces(r: Reader, node: Node, expected: Slot) -> Slot:
    """Read `{ … }` without a `new`: the elements of an array, or additions to what a member holds."""
    if node.parent is not None and node.parent.type == "assignment_expression":
        return initialize(r, node, expected)
    for entry in operands(node):
        r.typed(entry, r.terms.element(expected))
    return expected


def collection(r: Reader, node: Node, expected: Slot) -> Slot:
    for element in operands(node):
        for entry in operands(element):
            inner(r, entry, r.terms.element(expected) if entry.type == "expression_element" else expected)
    return r.builtin(COLLECTION, r.terms.element(expected))


def anonymous_object(r: Reader, node: Node) -> Slot:
    fields, label = {}, ""
    for child in node.children:
        following = child.next_sibling
        if following is not None and following.type == "=":
            label = r.word(child)
        elif child.is_named and not child.is_extra:
            fields[label or r.word(child.child_by_field_name("name") or child)] = r.read(child)
            label = ""
    return r.record(fields)


def with_expression(r: Reader, node: Node) -> Slot:
    value = r.read(node.children[0])
    for change in node.named_children:
        if change.type == "with_initializer" and len(parts := operands(change)) > 1:
            r.typed(parts[1], r.refer(Use.WRITE, parts[0], r.terms.member(value, r.word(parts[0]))))
    return value
