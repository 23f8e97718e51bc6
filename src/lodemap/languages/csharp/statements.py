"""Statements that declare locals, and query expressions."""

from tree_sitter import Node

from lodemap.languages.csharp.expressions import inner
from lodemap.languages.csharp.functions import hoist
from lodemap.languages.csharp.patterns import deconstruct
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.csharp.types import type_field
from lodemap.languages.syntax import operands
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot


def block(r: Reader, node: Node) -> None:
    statements = node.named_children
    with r.block():
        hoist(r, statements)
        for statement in statements:
            r.read(statement)


def variables(r: Reader, node: Node) -> None:
    declared = type_field(r, node)
    for declarator in node.named_children:
        if declarator.type == "variable_declarator":
            name, last = r.word(declarator.child_by_field_name("name")), declarator.children[-1]
            r.locals[name] = declared
            if declarator.child_count > 1:
                value = r.typed(last, declared)
                r.locals[name] = declared or value


def foreach(r: Reader, node: Node) -> None:
    with r.block():
        element = r.terms.element(r.field(node, "right"))
        left = node.child_by_field_name("left")
        if left is not None and left.type == "identifier":
            r.locals[r.word(left)] = type_field(r, node) or element
        elif left is not None:
            deconstruct(r, left, element)
        r.field(node, "body")


def catch_declaration(r: Reader, node: Node) -> None:
    r.locals[r.word(node.child_by_field_name("name"))] = type_field(r, node)


def return_statement(r: Reader, node: Node) -> None:
    if node.child_count > 2:
        r.returned.append(inner(r, node, r.returns))


def throw(r: Reader, node: Node) -> None:
    inner(r, node, EXTERNAL)


def yield_statement(r: Reader, node: Node) -> None:
    inner(r, node, r.terms.element(r.returns))


def query(r: Reader, node: Node) -> Slot:
    """Type the range variables. The calls that the clauses stand for are not written, and not linked."""
    row = UNKNOWN
    with r.block():
        for clause in operands(node):
            if clause.type in ("from_clause", "join_clause", "let_clause"):
                _range_variable(r, clause)
            elif clause.type == "select_clause":
                row = inner(r, clause)
            elif clause.type == "group_clause" and len(parts := operands(clause)) == 2:
                element, key = map(r.read, parts)
                row = r.builtin("IGrouping", key, element)
            elif clause.type == "identifier":
                r.locals[r.word(clause)] = row
            else:
                r.read(clause)
    return r.builtin("IEnumerable", row)


def _range_variable(r: Reader, clause: Node) -> None:
    name = clause.child_by_field_name("name")
    parts = [part for part in operands(clause) if name and part.start_byte >= name.end_byte]
    source = r.read(parts[0]) if parts else UNKNOWN
    value = source if clause.type == "let_clause" else type_field(r, clause) or r.terms.element(source)
    r.locals[r.word(name)] = value
    for part in parts[1:]:
        if part.type == "join_into_clause":
            r.locals[r.word(part.child_by_field_name("name"))] = r.builtin("IEnumerable", value)
        else:
            r.read(part)
