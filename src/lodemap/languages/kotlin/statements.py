"""Branches, loops, and the variables that they bind."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.kotlin import candidates
from lodemap.languages.kotlin.casts import assume
from lodemap.languages.kotlin.reader import Handler, Reader
from lodemap.languages.kotlin.types import type_in
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.terms import UNKNOWN, Slot

PATTERNS: Final = ("variable_declaration", "multi_variable_declaration")
_JUMPS: Final = b"return", b"throw ", b"continue", b"break", b"error(", b"fail("


def bind_pattern(r: Reader, node: Node, value: Slot) -> Slot:
    """Bind `name`, `name: Type` or `(a, b)` to a value, and return the type if one is written."""
    if node.type == "multi_variable_declaration":
        for position, part in enumerate(operands(node), 1):
            bind_pattern(r, part, candidates.operator(r, value, f"component{position}"))
        return UNKNOWN
    declared = r.read(type_in(node))
    r.bind(r.name(child_of_type(node, "identifier")), declared or value)
    return declared


def after(node: Node, token: str) -> Node | None:
    """Return the named child that follows a token."""
    is_next = False
    for child in node.children:
        if is_next and not child.is_extra:
            return child if child.is_named else None
        is_next = is_next or child.type == token
    return None


def _if(r: Reader, node: Node) -> Slot:
    condition, then, otherwise = node.child_by_field_name("condition"), after(node, ")"), after(node, "else")
    r.read(condition)
    values = []
    for branch, holds in ((then, True), (otherwise, False)):
        if branch:
            with r.block():
                assume(r, condition, holds)
                values.append(r.read(branch))
    for branch, holds in ((then, False), (otherwise, True)):
        if branch and r.type_tests and _jumps(r, branch):
            assume(r, condition, holds)
    return _either(r, values)


def _jumps(r: Reader, branch: Node) -> bool:
    last = operands(branch)[-1:] if branch.type == "block" else [branch]
    return bool(last) and r.source.startswith(_JUMPS, last[0].start_byte)


def _either(r: Reader, values: list[Slot]) -> Slot:
    return r.terms.union([value for value in values if value != r.null])


def _when(r: Reader, node: Node) -> Slot:
    subject, value, values = None, UNKNOWN, []
    with r.block():
        for part in operands(node):
            if part.type == "when_subject" and (inner := operands(part)):
                subject, value = inner[-1], r.read(inner[-1])
                if variable := child_of_type(part, "variable_declaration"):
                    bind_pattern(r, variable, value)
                    subject = child_of_type(variable, "identifier")
            else:
                values.append(_entry(r, part, subject, value))
    return _either(r, values)


def _entry(r: Reader, node: Node, subject: Node | None, value: Slot) -> Slot:
    conditions = node.children_by_field_name("condition")
    # A second test widens the first, but a guard does not.
    is_alone = sum(one.type == "type_test" for one in conditions) == 1
    with r.block():
        for condition in conditions:
            if condition.type != "type_test":
                r.read(condition)
                assume(r, condition if len(conditions) == 1 else None, True)
            elif (tested := r.read(type_in(condition))) and subject and is_alone:
                r.type_tests[condition.id] = subject, r.terms.narrowed(value, tested)
                assume(r, condition, True)
        result = r.read(after(node, "->") if node.type == "when_entry" else node)
    if len(conditions) == 1:
        assume(r, conditions[0], False)
    return result


def _for(r: Reader, node: Node) -> None:
    collection = r.read(after(node, "in"))
    iterator = candidates.operator(r, collection, "iterator")
    with r.block():
        if pattern := child_of_type(node, *PATTERNS):
            element = r.terms.first(candidates.operator(r, iterator, "next"), r.terms.element(collection))
            bind_pattern(r, pattern, element)
        r.read(after(node, ")"))


def _while(r: Reader, node: Node) -> None:
    condition = node.child_by_field_name("condition")
    r.read(condition)
    with r.block():
        assume(r, condition, True)
        r.read(after(node, ")"))


def _do_while(r: Reader, node: Node) -> None:
    """The condition sees the variables of the body."""
    with r.block():
        for part in operands(node):
            for statement in operands(part) if part.type == "block" else [part]:
                r.read(statement)


def _try(r: Reader, node: Node) -> Slot:
    return _either(r, [r.read(part) for part in operands(node)])


def _catch(r: Reader, node: Node) -> Slot:
    with r.block():
        bind_pattern(r, node, UNKNOWN)
        return r.read(child_of_type(node, "block"))


def _return(r: Reader, node: Node) -> None:
    label = node.child_by_field_name("label")
    for part in operands(node):
        if part != label:
            r.expect(part, UNKNOWN if label else r.returns)


HANDLERS: Final[dict[str, Handler]] = {
    "block": Reader.read_block,
    "if_expression": _if,
    "when_expression": _when,
    "for_statement": _for,
    "while_statement": _while,
    "do_while_statement": _do_while,
    "try_expression": _try,
    "catch_block": _catch,
    "return_expression": _return,
}
