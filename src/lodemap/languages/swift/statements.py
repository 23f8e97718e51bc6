"""Statements. `if` and `switch` are expressions too, with the values of their branches."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.swift.patterns import bind, conditions
from lodemap.languages.swift.reader import Handler, Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.terms import UNKNOWN, Slot


def read_body(r: Reader, node: Node) -> Slot:
    """Read the statements between the braces of a node. A single expression is returned."""
    value = UNKNOWN
    for child in node.named_children:
        if child.type == "statements":
            value = _statements(r, child, r.returns)
        elif child.is_error:
            r.read(child)
    return value


def _statements(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    outer, r.in_code = r.in_code, True
    with r.block():
        children = [child for child in node.named_children if child.is_error or not child.is_extra]
        values = [r.expect(child, expected if len(children) == 1 else UNKNOWN) for child in children]
    r.in_code = outer
    return values[0] if len(values) == 1 else UNKNOWN


def _head(node: Node) -> tuple[list[Node], list[Node]]:
    """Split the children after the keyword into the conditions and the rest."""
    children = node.children[1:]
    end = next((at for at, child in enumerate(children) if child.type in ("{", "else")), len(children))
    return children[:end], children[end:]


def _if(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    head, rest = _head(node)
    end = next((at for at, child in enumerate(rest) if child.type == "else"), len(rest))
    with r.block():
        conditions(r, head)
        values = [r.expect(child, expected) for child in rest[:end] if child.is_named]
    return r.terms.first(*values, *[r.expect(child, expected) for child in rest[end:] if child.is_named])


def _guard(r: Reader, node: Node) -> None:
    head, rest = _head(node)
    before = r.locals.copy()
    conditions(r, head)
    bound, r.locals = r.locals, before
    for child in rest:
        r.read(child)
    r.locals = bound


def _for(r: Reader, node: Node) -> None:
    item, collection = node.child_by_field_name("item"), node.child_by_field_name("collection")
    element = r.terms.element(r.read(collection))
    with r.block():
        if item:
            bind(r, item, element, binds=not r.source.startswith(b"case ", item.start_byte))
        for child in node.named_children:
            if child not in (item, collection):
                r.read(child)


def _switch(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    subject, values = r.field(node, "expr"), []
    for entry in node.named_children:
        if entry.is_error:
            r.read(entry)
        elif entry.type == "switch_entry":
            with r.block():
                for child in operands(entry):
                    if child.type == "switch_pattern":
                        bind(r, child, subject)
                    elif child.type == "statements":
                        values.append(_statements(r, child, expected))
                    else:
                        r.read(child)
    return r.terms.first(*values)


def _catch(r: Reader, node: Node) -> None:
    error = r.builtin("Error")
    with r.block():
        if child_of_type(node, "pattern") is None:
            r.locals["error"] = error
        for child in node.named_children:
            if child.type == "pattern":
                bind(r, child, error)
            else:
                r.read(child)


def _transfer(r: Reader, node: Node) -> None:
    if r.source.startswith(b"return", node.start_byte):
        r.returned += [r.expect(child, r.returns) for child in operands(node)]
    elif not r.source.startswith((b"break", b"continue"), node.start_byte):
        for child in operands(node):
            r.read(child)


EXPECTING: Final = {"statements": _statements, "if_statement": _if, "switch_statement": _switch}
HANDLERS: Final[dict[str, Handler]] = {
    "while_statement": _if,
    "guard_statement": _guard,
    "for_statement": _for,
    "catch_block": _catch,
    "control_transfer_statement": _transfer,
}
