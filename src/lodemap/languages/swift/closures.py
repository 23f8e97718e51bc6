"""Closures, whose parameters take their types from where they are passed."""

from tree_sitter import Node

from lodemap.languages.swift.reader import Reader
from lodemap.languages.swift.statements import read_body
from lodemap.languages.swift.types import type_after, type_in
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.terms import UNKNOWN, Slot


def closure(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    terms, head = r.terms, node.child_by_field_name("type")
    declared = r.read(type_after(head, "->")) if head else UNKNOWN
    outer = r.closure, r.arity
    r.closure, r.arity = expected, 0
    with r.code(declared or terms.call(expected)) as returned:
        for capture in operands(node.child_by_field_name("captures")):
            if value := capture.child_by_field_name("value"):
                r.locals[r.name_of(capture.child_by_field_name("name"))] = r.read(value)
        written = operands(child_of_type(head, "lambda_function_type_parameters")) if head else []
        parameters = []
        for position, one in enumerate(written):
            parameters.append(type_in(r, one) or parameter(r, position, len(written) > 1))
            names = [name for name in one.named_children if name.type == "simple_identifier"]
            r.locals[r.name_of(names[-1]) if names else "_"] = parameters[-1]
        last = read_body(r, node)
        result = declared or terms.first(*returned, last)
    parameters = parameters or [UNKNOWN] * r.arity
    r.closure, r.arity = outer
    return terms.signature(parameters, result)


def parameter(r: Reader, position: int, is_one_of_several: bool) -> Slot:
    """Type a parameter of the innermost closure. Several may take a single tuple apart."""
    terms = r.terms
    own = terms.parameter(r.closure, position)
    if not is_one_of_several:
        return own
    item = terms.item(terms.parameter(r.closure, 0), position, own)
    return terms.first(own, item) if position else item
