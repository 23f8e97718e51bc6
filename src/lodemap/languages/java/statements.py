"""Statements: those that bind locals, and those that hand a value on."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.java.expressions import either
from lodemap.languages.java.reader import Handler, Reader
from lodemap.languages.java.types import with_dimensions
from lodemap.languages.syntax import operands
from lodemap.model.facts import Use
from lodemap.model.terms import UNKNOWN, Slot, Space


def _block(r: Reader, node: Node) -> None:
    r.read_block(node)


def _declared_type(r: Reader, node: Node) -> Slot:
    if (first := node.children[0]).type == "modifiers":
        r.read(first)
    return r.field(node, "type")


def _bind(r: Reader, declarator: Node, declared: Slot) -> None:
    name = r.text(declarator.child_by_field_name("name"))
    declared = r.locals[name] = with_dimensions(r, declarator, declared)
    value = r.expect(declarator.child_by_field_name("value"), declared)
    r.locals[name] = declared or value


def _locals(r: Reader, node: Node) -> None:
    declared = _declared_type(r, node)
    for declarator in node.children_by_field_name("declarator"):
        _bind(r, declarator, declared)


def _resource(r: Reader, node: Node) -> None:
    if node.child_by_field_name("name"):
        _bind(r, node, _declared_type(r, node))
    else:
        r.read(node.children[0])


def _for_each(r: Reader, node: Node) -> None:
    declared, collection = with_dimensions(r, node, _declared_type(r, node)), r.field(node, "value")
    with r.block():
        r.locals[r.text(node.child_by_field_name("name"))] = declared or r.terms.element(collection)
        r.field(node, "body")


def _caught(r: Reader, node: Node) -> None:
    types = [r.read(one) for part in operands(node) if part.type == "catch_type" for one in operands(part)]
    r.locals[r.text(node.child_by_field_name("name"))] = r.terms.union(types)


def _if(r: Reader, node: Node) -> None:
    branch: Node | None = node
    while branch and branch.type == "if_statement":
        test, then = branch.child_by_field_name("condition"), branch.child_by_field_name("consequence")
        outer = r.locals
        # What a pattern binds outlives its branch only after a negation: `if (!(x instanceof A a)) return;`.
        if test and r.contains(test, b"instanceof") and not r.contains(test, b"!("):
            r.locals = outer.copy()
        r.read(test)
        r.read(then)
        r.locals, branch = outer, branch.child_by_field_name("alternative")
    r.read(branch)


def switch(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    subject = r.field(node, "condition")
    outer, r.yielded = r.yielded, []
    with r.block():
        for case in operands(node.child_by_field_name("body")):
            if case.type == "switch_rule":
                with r.block():
                    _case(r, case, subject, expected)
            else:
                _case(r, case, subject, expected)
    yielded, r.yielded = r.yielded, outer
    return either(r, yielded)


def _case(r: Reader, case: Node, subject: Slot, expected: Slot) -> None:
    for part in operands(case):
        if part.type == "switch_label":
            for label in operands(part):
                _label(r, label, subject)
        elif part.type == "expression_statement" and case.type == "switch_rule":
            r.yielded += [r.expect(value, expected) for value in operands(part)]
        else:
            r.read(part)


def _label(r: Reader, label: Node, subject: Slot) -> None:
    """An enum's constants need no qualifier here."""
    if label.type != "identifier":
        r.read(label)
    elif (name := r.text(label)) != "default" and name not in r.locals:
        r.refer(Use.READ, label, r.terms.first(r.terms.member(subject, name), r.named(name, Space.VALUE)))


def _return(r: Reader, node: Node) -> None:
    for child in operands(node):
        if (value := r.expect(child, r.returns)) != r.primitive("null"):
            r.returned.append(value)


def _yield(r: Reader, node: Node) -> None:
    values = [r.read(child) for child in operands(node)]
    r.yielded += values


HANDLERS: Final[dict[str, Handler]] = {
    **dict.fromkeys(("block", "for_statement", "try_with_resources_statement", "catch_clause"), _block),
    **dict.fromkeys(("break_statement", "continue_statement"), lambda r, node: None),
    "labeled_statement": lambda r, node: r.read(node.children[-1]),
    "local_variable_declaration": _locals,
    "resource": _resource,
    "enhanced_for_statement": _for_each,
    "catch_formal_parameter": _caught,
    "if_statement": _if,
    "return_statement": _return,
    "yield_statement": _yield,
}
