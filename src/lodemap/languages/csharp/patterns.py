"""Patterns and deconstruction, which bind locals to the parts of a value."""

from tree_sitter import Node

from lodemap.languages.csharp.names import PART
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.csharp.types import type_field
from lodemap.languages.syntax import operands
from lodemap.model.facts import Use
from lodemap.model.terms import UNKNOWN, Slot


def match(r: Reader, node: Node | None, value: Slot) -> None:
    """Read a pattern, or anything with patterns in it, against a value."""
    outer, r.tested = r.tested, value
    r.read(node)
    r.tested = outer


def is_pattern(r: Reader, node: Node) -> Slot:
    match(r, node.child_by_field_name("pattern"), r.field(node, "expression"))
    return r.builtin("bool")


def switch_statement(r: Reader, node: Node) -> None:
    match(r, node.child_by_field_name("body"), r.field(node, "value"))


def switch_expression(r: Reader, node: Node, expected: Slot) -> Slot:
    tested, results = r.read(node.children[0]), []
    for arm in node.named_children:
        if arm.type == "switch_expression_arm":
            *tests, result = [child for child in arm.children if not child.is_extra]
            with r.block():
                for test in tests:
                    match(r, test, tested)
                results.append(r.typed(result, expected))
    return r.terms.union(results)


def binding_pattern(r: Reader, node: Node) -> None:
    """Read `Cart cart`, `var (a, b)` or `Cart(var a) { Total: > 0 } cart`."""
    value = type_field(r, node) or r.tested
    for part in node.named_children:
        if part.type == "property_pattern_clause":
            for inner in operands(part):
                if parts := operands(inner):
                    match(r, parts[-1], _property(r, parts[0], value) if len(parts) > 1 else UNKNOWN)
        elif part.type == "positional_pattern_clause":
            for position, inner in enumerate(operands(part)):
                match(r, next(reversed(operands(inner)), None), _part(r, value, position))
        elif part.type == "parenthesized_variable_designation":
            _designate(r, part, value)
    if name := node.child_by_field_name("name"):
        r.locals[r.word(name)] = value


def list_pattern(r: Reader, node: Node) -> None:
    name = node.child_by_field_name("name")
    for part in operands(node):
        if part == name:
            r.locals[r.word(name)] = r.tested
        else:
            match(r, part, r.tested if part.type == "slice_pattern" else r.terms.element(r.tested))


def _property(r: Reader, path: Node, value: Slot) -> Slot:
    if before := path.child_by_field_name("expression"):
        value = _property(r, before, value)
    name = path.child_by_field_name("name") or path
    return r.refer(Use.READ, name, r.terms.member(value, r.word(name)))


def _part(r: Reader, value: Slot, position: int) -> Slot:
    return r.terms.item(value, position, r.terms.member(value, f"{PART}{position}"))


def _designate(r: Reader, node: Node, value: Slot) -> None:
    if node.type == "identifier":
        r.locals[r.word(node)] = value
    else:
        for position, inner in enumerate(operands(node)):
            _designate(r, inner, _part(r, value, position))


def deconstruct(r: Reader, target: Node, value: Slot) -> None:
    """Read the left side of `var (a, b) = pair` or `(int a, b) = pair`."""
    if target.type == "tuple_expression":
        for position, entry in enumerate(operands(target)):
            for inner in operands(entry)[-1:]:
                deconstruct(r, inner, _part(r, value, position))
    else:
        r.typed(target, value)


def declaration_expression(r: Reader, node: Node, expected: Slot) -> Slot:
    """Read `out var found`, or a variable that deconstruction declares."""
    declared = type_field(r, node)
    for designation in operands(node)[1:]:
        _designate(r, designation, declared or expected)
    return declared
