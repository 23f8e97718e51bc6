"""Smart casts: what a condition shows about a value."""

from tree_sitter import Node

from lodemap.languages.kotlin.reader import Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.terms import Slot


def cast(r: Reader, subject: Node, value: Slot) -> None:
    """Give a name, a path or `this` a narrower value until the end of the block."""
    if subject.type == "this_expression":
        r.receive("", value)
    elif subject.type in ("identifier", "navigation_expression"):
        r.locals[f"as {path_of(r, subject)}"] = value


def path_of(r: Reader, node: Node) -> str:
    return r.name(node).replace("?.", ".")


def assume(r: Reader, condition: Node | None, holds: bool) -> None:
    """Apply the type tests of a condition that has been read."""
    pending = [(condition, holds)] if condition and r.type_tests else []
    while pending:
        node, holds = pending.pop()
        if test := r.type_tests.get(node.id):
            if holds == (child_of_type(node, "is") is not None):
                cast(r, *test)
        elif node.type == "parenthesized_expression":
            pending += [(inner, holds) for inner in operands(node)]
        elif node.type in ("binary_expression", "unary_expression"):
            operator = r.text(node.child_by_field_name("operator"))
            if operator in ("!", "&&" if holds else "||"):
                pending += [(inner, holds != (operator == "!")) for inner in reversed(operands(node))]
