"""Expressions other than calls."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.python.reader import READ, Handler, Narrowing, Reader
from lodemap.languages.python.targets import bind, field_key
from lodemap.languages.syntax import operands
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot

_OPERATOR_METHODS: Final = {
    "+": "__add__",
    "-": "__sub__",
    "*": "__mul__",
    "/": "__truediv__",
    "%": "__mod__",
    "&": "__and__",
    "|": "__or__",
    "^": "__xor__",
    "@": "__matmul__",
}
_COLLECTIONS: Final = {
    "list_comprehension": "list",
    "set_comprehension": "set",
    "generator_expression": "Iterator",
}
_MOST_ITEMS: Final = 12
"""How many items of a display decide its type."""


def narrow(r: Reader, condition: Node | None, truth: bool) -> None:
    """Apply what a condition that was just read shows when it comes out as `truth`."""
    if r.tests and condition:
        for narrowing in _shown(r, condition, truth):
            r.frame.flow.narrow(*narrowing)


def _shown(r: Reader, condition: Node, truth: bool) -> list[Narrowing]:
    match condition.type:
        case "call" if condition.id in r.tests:
            key, value, classes = r.tests[condition.id]
            return [(key, value, (r.terms.narrowed if truth else r.terms.excluded)(value, classes))]
        case "not_operator" | "parenthesized_expression":
            truth ^= condition.type == "not_operator"
            return [shown for inner in operands(condition) for shown in _shown(r, inner, truth)]
        case "boolean_operator" if (r.text(condition.child_by_field_name("operator")) == "and") == truth:
            return [shown for side in operands(condition) for shown in _shown(r, side, truth)]
    return []


def _read_given(r: Reader, node: Node | None, condition: Node | None, truth: bool) -> Slot:
    """Read an expression that runs only when a condition came out as `truth`."""
    shown = _shown(r, condition, truth) if r.tests and condition else ()
    if not shown:
        return r.read(node)
    flow = r.frame.flow
    before = flow.now.copy()
    narrow(r, condition, truth)
    value = r.read(node)
    flow.join([before, flow.now])
    return value


def member(r: Reader, node: Node) -> tuple[int, str, Slot, Slot]:
    """Read `a.b` into the offset and text of `b`, the value of `a`, and the term that names `b`."""
    # Most are like `self.total`, whose text says it all for less than its children cost.
    start, end = node.start_byte, node.end_byte
    head, _, name = r.source[start:end].decode("ascii", "replace").partition(".")
    receiver = r.frame.flow.now.get(head) if name.isidentifier() and r.frame is not r.module else None
    if receiver is None or receiver in r.named:
        name_node = node.child(node.child_count - 1) or node
        receiver, at, name = r.read(node.child(0)), name_node.start_byte, r.text(name_node)
    else:
        at = end - len(name)
    term = r.terms.type_of(receiver) if name == "__class__" else r.terms.member(receiver, name)
    return at, name, receiver, term


def _attribute(r: Reader, node: Node) -> Slot:
    at, name, receiver, term = member(r, node)
    if name != "__class__":
        r.refer_at(READ, at, term, name)
    if name in r.narrowed_fields:
        return r.frame.flow.now.get(field_key(r, node.child(0), receiver, name), term)
    return term


def _subscript(r: Reader, node: Node) -> Slot:
    owner, *keys = operands(node)
    container = r.read(owner)
    values = [r.read(key) for key in keys]
    kind = keys[0].type if keys else ""
    if kind == "slice":
        return container
    element = r.terms.call(r.terms.member(container, "__getitem__"), values[:1])
    if kind == "integer" and (text := r.text(keys[0])).isdigit() and len(text) < 3:
        return r.terms.item(container, int(text), element)
    return element


def _string(r: Reader, node: Node) -> Slot:
    # Only a string with a prefix can have code in it.
    if r.source[node.start_byte] not in b"\"'":
        for part in node.named_children:
            if part.type == "interpolation":
                r.read(part)
    return EXTERNAL


def _plain_value(r: Reader, node: Node) -> Slot:
    r.read_children(node)
    return EXTERNAL


def _inner(r: Reader, node: Node) -> Slot:
    return r.terms.union([r.read(child) for child in node.named_children])


def _binary(r: Reader, node: Node) -> Slot:
    left = r.read(node.child_by_field_name("left"))
    right = r.read(node.child_by_field_name("right"))
    operator = node.child_by_field_name("operator")
    method = _OPERATOR_METHODS.get(operator.type) if operator else None
    return r.call_method(left, method, right) if method else UNKNOWN


def _boolean(r: Reader, node: Node) -> Slot:
    left_node = node.child_by_field_name("left")
    left = r.read(left_node)
    is_and = r.text(node.child_by_field_name("operator")) == "and"
    right = _read_given(r, node.child_by_field_name("right"), left_node, is_and)
    return right if is_and else r.terms.union([left, right])


def _conditional(r: Reader, node: Node) -> Slot:
    parts = operands(node)
    if len(parts) != 3:
        return _inner(r, node)
    chosen, condition, other = parts
    r.read(condition)
    return r.terms.union([_read_given(r, chosen, condition, True), _read_given(r, other, condition, False)])


def _any_of(r: Reader, values: list[Slot]) -> Slot:
    return r.terms.union(values if len(values) <= _MOST_ITEMS else list(dict.fromkeys(values))[:_MOST_ITEMS])


def _items(r: Reader, node: Node) -> list[Slot]:
    return [
        r.terms.element(r.read(item)) if item.type == "list_splat" else r.read(item)
        for item in node.named_children
        if not item.is_extra
    ]


def _collection(r: Reader, node: Node) -> Slot:
    return r.builtin(node.type, [_any_of(r, _items(r, node))])


def _tuple(r: Reader, node: Node) -> Slot:
    items = _items(r, node)
    return r.terms.tuple_of(items) if len(items) <= _MOST_ITEMS else r.builtin("tuple", [_any_of(r, items)])


def _dictionary(r: Reader, node: Node) -> Slot:
    keys, values = [], []
    for entry in node.named_children:
        if entry.type == "pair":
            keys.append(r.read(entry.child(0)))
            values.append(r.read(entry.child(entry.child_count - 1)))
        else:
            r.read(entry)
    return r.builtin("dict", [_any_of(r, keys), _any_of(r, values)])


def _comprehension(r: Reader, node: Node) -> Slot:
    body, *clauses = operands(node)
    with r.own_locals():
        for clause in clauses:
            if clause.type == "for_in_clause":
                source = r.terms.union([r.read(one) for one in clause.children_by_field_name("right")])
                bind(r, clause.child_by_field_name("left"), r.terms.element(source))
            else:
                r.read(clause)
                narrow(r, next(iter(operands(clause)), None), True)
        if body.type == "pair":
            return r.builtin("dict", [r.read(side) for side in operands(body)])
        return r.builtin(_COLLECTIONS.get(node.type, "dict"), [r.read(body)])


def read_lambda(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    """Read a lambda whose parameters have the types that `expected` gives, and return its result."""
    names = []
    for parameter in operands(node.child_by_field_name("parameters")):
        r.read(parameter.child_by_field_name("value"))
        names.append(
            r.text(parameter if parameter.type == "identifier" else next(iter(operands(parameter)), None))
        )
    with r.own_locals():
        for position, name in enumerate(names):
            r.frame.flow.now[name] = r.terms.parameter(expected, position)
        return r.read(node.child_by_field_name("body"))


def _walrus(r: Reader, node: Node) -> Slot:
    value = r.read(node.child_by_field_name("value"))
    bind(r, node.child_by_field_name("name"), value)
    return value


def _yield(r: Reader, node: Node) -> None:
    value = _inner(r, node)
    r.frame.yields.append(r.terms.element(value) if any(c.type == "from" for c in node.children) else value)


HANDLERS: Final[dict[str, Handler]] = {
    "identifier": Reader.load,
    "attribute": _attribute,
    "subscript": _subscript,
    "string": _string,
    "binary_operator": _binary,
    "boolean_operator": _boolean,
    "conditional_expression": _conditional,
    "dictionary": _dictionary,
    "lambda": lambda r, node: r.terms.signature((), read_lambda(r, node)),
    "named_expression": _walrus,
    "yield": _yield,
    "keyword_argument": lambda r, node: r.read(node.child_by_field_name("value")),
    **dict.fromkeys(("list", "set"), _collection),
    **dict.fromkeys(("tuple", "expression_list"), _tuple),
    **dict.fromkeys((*_COLLECTIONS, "dictionary_comprehension"), _comprehension),
    **dict.fromkeys(("parenthesized_expression", "await", "list_splat", "unary_operator"), _inner),
    **dict.fromkeys(("comparison_operator", "not_operator", "concatenated_string"), _plain_value),
    **dict.fromkeys(("integer", "float", "true", "false"), lambda r, node: EXTERNAL),
    **dict.fromkeys(("none", "comment", "pass_statement", "ellipsis"), lambda r, node: UNKNOWN),
}
