"""Argument lists, with their labels and trailing closures."""

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from lodemap.languages.swift.reader import Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.terms import TRAILING, UNKNOWN, Slot

_CALLS: Final = ("call_suffix", "constructor_suffix")


def is_call(r: Reader, link: Node) -> bool:
    return link.type in _CALLS and not r.source.startswith(b"[", link.start_byte)


def has_labels(link: Node) -> bool:
    """Tell whether a call is of a function for certain, as a closure takes no labels."""
    arguments = operands(child_of_type(link, "value_arguments"))
    return any(one.child_by_field_name("name") for one in arguments)


def read_call(r: Reader, callee: Slot, links: Sequence[Node]) -> tuple[Slot, Sequence[Node]]:
    """Read the first link as the arguments of a call, and return the call and the other links."""
    parts, links = links[0].named_children, links[1:]
    # After `try` and `await`, a trailing closure comes as a call of its own.
    if links and links[0].type in _CALLS and r.source.startswith(b"{", links[0].start_byte):
        parts, links = [*parts, *links[0].named_children], links[1:]
    nodes: list[Node] = []
    labels: list[str] = []
    label = TRAILING
    for part in parts:
        if part.type == "value_arguments":
            for argument in part.named_children:
                if value := argument if argument.is_error else argument.child_by_field_name("value"):
                    nodes.append(value)
                    labels.append(r.name_of(argument.child_by_field_name("name")))
                elif argument.type == "value_argument":
                    # `f(x:y:)` names a function without calling it.
                    return callee, links
        elif part.type == "simple_identifier":
            label = r.name_of(part)
        elif part.type == "lambda_literal":
            nodes.append(part)
            labels.append(label)
    return _apply(r, callee, nodes, labels), links


def wrapper(r: Reader, attribute: Node, is_initialised: bool) -> None:
    """Read an attribute. One with a capital is a property wrapper, a macro or a global actor."""
    written = child_of_type(attribute, "user_type")
    if written is None or not r.text(written)[:1].isupper():
        return
    cls = r.terms.type_of(r.read(written))
    nodes: list[Node | None] = [None] if is_initialised else []
    labels, label = ["wrappedValue"] * is_initialised, ""
    for child in operands(attribute)[1:]:
        if child.type == "simple_identifier" and r.source.startswith(b":", child.end_byte):
            label = r.name_of(child)
        else:
            nodes.append(child)
            labels.append(label)
            label = ""
    if nodes[is_initialised:]:
        r.refer(Use.CALL, written, _apply(r, cls, nodes, labels))


def _apply(r: Reader, callee: Slot, nodes: Sequence[Node | None], labels: Sequence[str]) -> Slot:
    """Read the arguments that take their types from the callee after the others."""
    terms, labels = r.terms, labels if any(labels) else ()
    late = [node is not None and _needs_type(r, node) for node in nodes]
    values = [UNKNOWN if waits else r.read(node) for node, waits in zip(nodes, late, strict=True)]
    for position, node in enumerate(nodes):
        if late[position]:
            values[position] = r.expect(node, terms.expected(terms.call(callee, values, labels), position))
    return terms.call(callee, values, labels)


def _needs_type(r: Reader, node: Node) -> bool:
    return node.type == "ternary_expression" or r.source[node.start_byte : node.start_byte + 1] in b".{[\\("
