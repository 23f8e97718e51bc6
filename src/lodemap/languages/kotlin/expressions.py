"""Names, members, operators and literals."""

import re
from typing import Final

from tree_sitter import Node

from lodemap.languages.kotlin import candidates
from lodemap.languages.kotlin.casts import assume, cast, path_of
from lodemap.languages.kotlin.reader import EXTENSION, Handler, Reader
from lodemap.languages.kotlin.types import type_in
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

_ARITHMETIC: Final = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_COMPARISONS: Final = frozenset({"<", ">", "<=", ">="})
_KEYWORDS: Final = frozenset({"true", "false", "null", "break", "continue"})
_TEMPLATE: Final = re.compile(rb"\$([A-Za-z_]\w*)")
_LONGEST_PATH: Final = 80


def _name(r: Reader, node: Node, use: Use = Use.READ) -> Slot:
    return _variable(r, r.name(node), node.start_byte, use)


def _variable(r: Reader, name: str, at: int, use: Use = Use.READ) -> Slot:
    value = r.locals.get(name)
    if value is None:
        if name in _KEYWORDS:
            return r.null if name == "null" else r.boolean if name in ("true", "false") else UNKNOWN
        value = r.locals.get(f"class {name}") or candidates.bare_property(r, name, use is Use.WRITE)
        r.refer_at(use, at, value, name)
    return r.locals.get(f"as {name}", value)


def receiver_value(r: Reader, node: Node) -> Slot:
    """Read what stands before a dot, which may be the name of a package."""
    value = r.read(node)
    is_name = node.type == "identifier" and (name := r.text(node)).islower() and name not in r.locals
    return r.terms.first(value, r.qualified([name])) if is_name else value


def _navigation(r: Reader, node: Node, use: Use = Use.READ) -> Slot:
    parts = node.children
    receiver, name = receiver_value(r, parts[0]), r.name(parts[-1])
    if any(part.type == "::" for part in parts):
        return _member_reference(r, receiver, parts[-1])
    value = r.refer(use, parts[-1], candidates.property_of(r, receiver, name, use is Use.WRITE), name)
    if r.type_tests and node.end_byte - node.start_byte < _LONGEST_PATH:
        return r.locals.get(f"as {path_of(r, node)}", value)
    return value


def _member_reference(r: Reader, receiver: Slot, name_node: Node) -> Slot:
    terms, name = r.terms, r.name(name_node)
    if name == "class":
        return r.builtin("KClass", terms.first(terms.instance(receiver), receiver))
    member = terms.member(receiver, name, Space.METHOD | Space.VALUE | Space.TYPE)
    return r.refer(Use.READ, name_node, terms.choice([member, r.named(name, EXTENSION)], member), name)


def _callable_reference(r: Reader, node: Node) -> Slot:
    name_node = node.children[-1]
    if written := type_in(node):
        return _member_reference(r, r.read(written), name_node)
    name = r.name(name_node)
    return r.refer(Use.READ, name_node, r.locals.get(f"fun {name}") or r.named(name, Space.ANY), name)


def _this(r: Reader, node: Node) -> Slot:
    label = r.name(child_of_type(node, "identifier"))
    return r.terms.first(*[value for name, value in r.receivers if label in ("", name)])


def _super(r: Reader, node: Node) -> Slot:
    written = type_in(node)
    return r.read(written) if written else r.terms.super_of(r.frame.cls)


def operator(r: Reader, node: Node, receiver: Slot, name: str, *values: Slot) -> Slot:
    return r.refer(Use.CALL, node, candidates.operator(r, receiver, name, *values), name)


def _binary(r: Reader, node: Node) -> Slot:
    # A loop, as a sum may have thousands of terms.
    chain = [node]
    while (left := chain[-1].child_by_field_name("left")) and left.type == "binary_expression":
        chain.append(left)
    value = r.read(left)
    for inner in reversed(chain):
        value = _combine(r, inner, value)
    return value


def _combine(r: Reader, node: Node, left: Slot) -> Slot:
    sign = node.child_by_field_name("operator") or node
    kind = sign.type
    if kind in ("&&", "||") and r.type_tests:
        with r.block():
            assume(r, node.child_by_field_name("left"), kind == "&&")
            r.field(node, "right")
        return r.boolean
    right = r.field(node, "right")
    if kind == "?:":
        return r.terms.first(left, right)
    if kind in _ARITHMETIC:
        return r.terms.first(operator(r, sign, left, _ARITHMETIC[kind], right), left)
    if kind in _COMPARISONS:
        operator(r, sign, left, "compareTo", right)
    return r.boolean


def _unary(r: Reader, node: Node) -> Slot:
    """The grammar reads `!a.b` as `(!a).b`, so the operand's value must pass through."""
    argument = node.child_by_field_name("argument")
    return _target(r, argument) if argument and child_of_type(node, "++", "--") else r.read(argument)


def _between(r: Reader, node: Node) -> tuple[Slot, Node, Slot]:
    parts = [child for child in node.children if not child.is_extra]
    return r.read(parts[0]), parts[min(1, len(parts) - 1)], r.read(parts[-1])


def _range(r: Reader, node: Node) -> Slot:
    left, sign, right = _between(r, node)
    return operator(r, sign, left, "rangeTo" if sign.type == ".." else "rangeUntil", right)


def _contains(r: Reader, node: Node) -> Slot:
    left, sign, right = _between(r, node)
    operator(r, sign, right, "contains", left)
    return r.boolean


def _index(r: Reader, node: Node, *assigned: Slot) -> Slot:
    receiver, *keys = [r.read(part) for part in operands(node)]
    bracket = child_of_type(node, "[") or node
    return operator(r, bracket, receiver, "set" if assigned else "get", *keys, *assigned)


def _target(r: Reader, node: Node) -> Slot:
    if node.type == "identifier":
        return _name(r, node, Use.WRITE)
    return _navigation(r, node, Use.WRITE) if node.type == "navigation_expression" else r.read(node)


def _assignment(r: Reader, node: Node) -> None:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    sign = node.child_by_field_name("operator") or node
    if left and left.type == "index_expression" and sign.type == "=":
        _index(r, left, r.read(right))
        return
    target = _target(r, left) if left else UNKNOWN
    value = r.expect(right, target)
    if name := _ARITHMETIC.get(sign.type[0]):
        callees = [
            one for each in (f"{name}Assign", name) for one in candidates.on_receiver(r, target, each)[0]
        ]
        r.refer(Use.CALL, sign, candidates.Candidates(callees, EXTERNAL).call(r, [value]), f"{name}Assign")
    elif left:
        r.locals.pop(f"as {path_of(r, left)}", None)


def _is(r: Reader, node: Node) -> Slot:
    subject = node.child_by_field_name("left") or node.children[0]
    r.type_tests[node.id] = subject, r.terms.narrowed(r.read(subject), r.field(node, "right"))
    return r.boolean


def _as(r: Reader, node: Node) -> Slot:
    subject = node.child_by_field_name("left") or node.children[0]
    before, value = r.read(subject), r.field(node, "right")
    if child_of_type(node, "as"):
        cast(r, subject, r.terms.narrowed(before, value))
    return value


def _string(r: Reader, node: Node) -> Slot:
    for part in node.named_children:
        if part.type == "interpolation":
            r.read_block(part)
        # The grammar leaves `"$name"` as text, in two pieces.
        elif (found := _TEMPLATE.match(r.source, part.start_byte)) and found[1] not in (None, b"this"):
            _variable(r, found[1].decode(), found.start(1))
    return r.builtin("String")


def _number(r: Reader, node: Node) -> Slot:
    text = r.text(node).lower()
    if node.type == "float_literal":
        return r.builtin("Float" if text.endswith("f") else "Double")
    if "u" in text:
        return r.builtin("ULong" if text.endswith("l") else "UInt")
    return r.builtin("Long" if text.endswith("l") else "Int")


def _last(r: Reader, node: Node) -> Slot:
    values = [r.read(part) for part in operands(node)]
    return values[-1] if values else UNKNOWN


HANDLERS: Final[dict[str, Handler]] = {
    "identifier": _name,
    "navigation_expression": _navigation,
    "callable_reference": _callable_reference,
    "this_expression": _this,
    "super_expression": _super,
    "binary_expression": _binary,
    "unary_expression": _unary,
    "range_expression": _range,
    "in_expression": _contains,
    "index_expression": _index,
    "assignment": _assignment,
    "is_expression": _is,
    "as_expression": _as,
    "character_literal": lambda r, node: r.builtin("Char"),
    **dict.fromkeys(("string_literal", "multiline_string_literal"), _string),
    **dict.fromkeys(("number_literal", "float_literal"), _number),
    **dict.fromkeys(("parenthesized_expression", "annotated_expression", "labeled_expression"), _last),
}
