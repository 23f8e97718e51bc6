"""Statements, and the expressions that are not calls."""

import re
from collections.abc import Callable
from typing import Final

from tree_sitter import Node

from lodemap.languages.rust.annotations import last_name, path, type_arguments, type_of
from lodemap.languages.rust.calls import filled, read_as, settle
from lodemap.languages.rust.patterns import bind_pattern
from lodemap.languages.rust.reader import FIELD, Reader
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Use
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

_MAX_ALTERNATIVES: Final = 4
"""Branches and elements all have one type, so a few of them are enough to tell it."""
_STARTS_EMPTY: Final = re.compile(rb"None\b|vec!\[\]|(?:Vec|VecDeque|\w+Map|\w+Set|BinaryHeap)::\w+\(")
_SUFFIX: Final = re.compile(r"[iu](?:\d+|size)$|(?<=[\d_])f(?:32|64)$")
_OPERATORS: Final = {"+": "add", "-": "sub", "*": "mul", "/": "div", "|": "bitor", "&": "bitand"}
_COMPARISONS: Final = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_ITEM_ENDINGS: Final = ("_item", "use_declaration", "macro_definition", "crate_declaration")


def read_block(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    children = node.named_children
    if not any((kind := one.type).endswith(_ITEM_ENDINGS) and kind != "attribute_item" for one in children):
        return _statements(r, children, expected)
    # The items of all the blocks of a function share its scope.
    scope = f"{r.path}//{r.owner}//"
    own = r.terms.scope(scope)
    local, places = r.terms.places(own, r.at.local), r.terms.places(own, r.at.places)
    with r.within(scope=scope, local=local, places=places, container="", parent=None):
        return _statements(r, children, expected)


def _statements(r: Reader, nodes: list[Node], expected: Slot) -> Slot:
    value, last = UNKNOWN, next((one for one in reversed(nodes) if not one.is_extra), None)
    with r.block():
        for node in r.with_leads(nodes):
            value = read_as(r, node, expected) if node is last else r.read(node)
    return value


def _statement(r: Reader, node: Node) -> Slot:
    value = _inner(r, node)
    return UNKNOWN if r.source[node.end_byte - 1 : node.end_byte] == b";" else value


def _inner(r: Reader, node: Node) -> Slot:
    """Read a node that has the type of its last child."""
    value = UNKNOWN
    for child in node.named_children:
        value = value if child.is_extra and not child.is_error else r.read(child)
    return value


def _let(r: Reader, node: Node) -> None:
    pattern, annotation, given = map(node.child_by_field_name, ("pattern", "type", "value"))
    if annotation and "_" in r.text(annotation):
        value = filled(r, annotation, r.read(given))
    else:
        declared = type_of(r, annotation)
        inferred = read_as(r, given, declared)
        value = declared or inferred
    r.field(node, "alternative")
    bind_pattern(r, pattern, value)
    if not annotation and (given is None or _STARTS_EMPTY.match(r.source, given.start_byte)):
        r.unsettled[r.text(pattern), value] = value


def _identifier(r: Reader, node: Node) -> Slot:
    name = r.name_of(node)
    value = r.locals.get(name)
    if value is not None:
        return r.unsettled.get((name, value), value)
    if name == "Self":
        return r.at.self_type
    return UNKNOWN if name == "self" else r.refer(Use.READ, node, path(r, node, Space.VALUE), name)


def _path(r: Reader, node: Node) -> Slot:
    return r.refer(Use.READ, last_name(node), path(r, node, Space.VALUE))


def _generic_function(r: Reader, node: Node) -> Slot:
    type_arguments(r, node)
    return r.field(node, "function")


def _field(r: Reader, node: Node, use: Use = Use.READ) -> Slot:
    owner, name_node = r.field(node, "value"), node.child_by_field_name("field")
    name = r.name_of(name_node)
    field = r.terms.member(owner, name, FIELD)
    if name.isdecimal():
        return r.terms.item(owner, int(name[:4]), field)
    return r.refer(use, name_node, field, name) if name_node else UNKNOWN


def _assignment(r: Reader, node: Node) -> None:
    left = node.child_by_field_name("left")
    wanted = _field(r, left, Use.WRITE) if left and left.type == "field_expression" else r.read(left)
    settle(r, left, read_as(r, node.child_by_field_name("right"), wanted))


def _binary(r: Reader, node: Node) -> Slot:
    left, right = r.field(node, "left"), r.field(node, "right")
    operator = r.text(node.child_by_field_name("operator"))
    if operator in _COMPARISONS:
        return r.builtin("bool")
    return r.terms.first(r.send(left, _OPERATORS[operator], right), left) if operator in _OPERATORS else left


def _index(r: Reader, node: Node) -> Slot:
    parts = operands(node)
    values = [r.read(one) for one in parts]
    if len(parts) != 2:
        return UNKNOWN
    if parts[1].type == "range_expression":
        return r.terms.first(r.send(values[0], "sliced"), values[0])
    return r.send(values[0], "index", values[1])


def _try(r: Reader, node: Node) -> Slot:
    return r.send(_inner(r, node), "unwrap")


def _await(r: Reader, node: Node) -> Slot:
    """An `async fn` is taken to return its result at once, so only a written future is unwrapped."""
    future = _inner(r, node)
    return r.terms.first(r.send(future, "awaited"), future)


def _cast(r: Reader, node: Node) -> Slot:
    value = r.field(node, "value")
    return type_of(r, node.child_by_field_name("type")) or value


def _tuple(r: Reader, node: Node) -> Slot:
    return r.terms.tuple_of([r.read(one) for one in operands(node)])


def _either(r: Reader, values: list[Slot]) -> Slot:
    return r.terms.union([one for one in dict.fromkeys(values) if one > EXTERNAL][:_MAX_ALTERNATIVES])


def _array(r: Reader, node: Node) -> Slot:
    values = [r.read(one) for one in operands(node)]
    return r.builtin("Slice", _either(r, values[:1] if node.child_by_field_name("length") else values))


def _range(r: Reader, node: Node) -> Slot:
    return r.builtin("Range", _inner(r, node))


def _conditional(r: Reader, node: Node) -> Slot:
    with r.block():
        r.field(node, "condition")
        value = r.read(node.child_by_field_name("consequence") or node.child_by_field_name("body"))
    return _either(r, [value, r.field(node, "alternative")])


def _match(r: Reader, node: Node) -> Slot:
    subject, values = r.field(node, "value"), []
    body = node.child_by_field_name("body")
    for arm in body.named_children if body else ():
        pattern = arm.child_by_field_name("pattern")
        if pattern is None:
            r.read(arm)
            continue
        with r.block():
            bind_pattern(r, pattern.child(0) if pattern.child_count else None, subject)
            r.field(pattern, "condition")
            values.append(r.field(arm, "value"))
    return _either(r, values)


def _for(r: Reader, node: Node) -> None:
    element = r.terms.element(r.field(node, "value"))
    with r.block():
        bind_pattern(r, node.child_by_field_name("pattern"), element)
        r.field(node, "body")


def _number(default: str) -> Callable[[Reader, Node], Slot]:
    def read(r: Reader, node: Node) -> Slot:
        suffix = _SUFFIX.search(r.text(node))
        return r.builtin(suffix[0] if suffix else default)

    return read


def _string(r: Reader, node: Node) -> Slot:
    is_bytes = r.source.startswith(b"b", node.start_byte)
    return r.builtin("Slice", r.builtin("u8")) if is_bytes else r.builtin("str")


def _nothing(_reader: Reader, _node: Node) -> None:
    return None


HANDLERS: Final[Handlers] = {
    "block": read_block,
    "expression_statement": _statement,
    "let_declaration": _let,
    "let_condition": _let,
    "identifier": _identifier,
    "self": _identifier,
    "scoped_identifier": _path,
    "generic_function": _generic_function,
    "field_expression": _field,
    "assignment_expression": _assignment,
    "compound_assignment_expr": _assignment,
    "binary_expression": _binary,
    "index_expression": _index,
    "try_expression": _try,
    "await_expression": _await,
    "type_cast_expression": _cast,
    "tuple_expression": _tuple,
    "array_expression": _array,
    "range_expression": _range,
    "if_expression": _conditional,
    "while_expression": _conditional,
    "match_expression": _match,
    "for_expression": _for,
    "integer_literal": _number("{integer}"),
    "float_literal": _number("{float}"),
    "string_literal": _string,
    "raw_string_literal": _string,
    "char_literal": lambda r, node: r.builtin("u8" if r.source.startswith(b"b", node.start_byte) else "char"),
    "boolean_literal": lambda r, _: r.builtin("bool"),
    **dict.fromkeys(("reference_expression", "unary_expression", "parenthesized_expression"), _inner),
    **dict.fromkeys(("else_clause", "unsafe_block", "async_block", "const_block"), _inner),
    **dict.fromkeys(("type_identifier", "scoped_type_identifier", "generic_type"), type_of),
    **dict.fromkeys(("attribute_item", "inner_attribute_item", "line_comment", "block_comment"), _nothing),
    **dict.fromkeys(("label", "lifetime", "visibility_modifier", "token_tree"), _nothing),
}
