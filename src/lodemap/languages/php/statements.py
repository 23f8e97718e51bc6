"""Control flow, and the comments that give a variable its type."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from tree_sitter import Node

from lodemap.languages.branches import read_if
from lodemap.languages.php import docblocks
from lodemap.languages.php.annotations import declared, refined
from lodemap.languages.php.expressions import narrow
from lodemap.languages.php.reader import Reader
from lodemap.languages.php.targets import bind
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import Handlers
from lodemap.model.terms import UNKNOWN


def _if(r: Reader, node: Node) -> None:
    read_if(r, r.frame.flow, node, "body", narrow)


@contextmanager
def _breakable(r: Reader, *, may_skip: bool = True) -> Iterator[None]:
    frame, flow = r.frame, r.frame.flow
    around, before, ended = frame.jumps, flow.now, flow.ended
    frame.jumps = [before] if may_skip else []
    flow.fork(before)
    yield
    flow.join([*frame.jumps, flow.outcome()])
    frame.jumps = around
    flow.ended |= ended


def _loop(r: Reader, node: Node) -> None:
    r.field(node, "initialize")
    condition = node.child_by_field_name("condition")
    r.read(condition)
    with _breakable(r):
        narrow(r, condition, True)
        for statement in node.children_by_field_name("body"):
            r.read(statement)
        r.field(node, "update")


def _do(r: Reader, node: Node) -> None:
    with _breakable(r, may_skip=False):
        r.field(node, "body")
    r.field(node, "condition")


def _foreach(r: Reader, node: Node) -> None:
    parts = operands(node)
    element = r.terms.element(r.read(parts[0])) if parts else UNKNOWN
    with _breakable(r):
        for target in parts[1:2]:
            *keys, value = operands(target) if target.type == "pair" else [target]
            for key in keys:
                bind(r, key, UNKNOWN)
            bind(r, value, element)
        for statement in parts[2:]:
            r.read(statement)


def _switch(r: Reader, node: Node) -> None:
    r.field(node, "condition")
    flow, body = r.frame.flow, node.child_by_field_name("body")
    before = flow.now.copy()
    with _breakable(r, may_skip=not (body and child_of_type(body, "default_statement"))):
        flow.ended = True
        for case in operands(body):
            fallen, value = flow.outcome(), case.child_by_field_name("value")
            flow.fork(before)
            r.read(value)
            narrow(r, value, True)
            flow.join([flow.now, fallen])
            for statement in case.named_children:
                if statement != value:
                    r.read(statement)


def _try(r: Reader, node: Node) -> None:
    flow = r.frame.flow
    before = flow.now.copy()
    r.field(node, "body")
    outcomes = [flow.outcome()]
    flow.join([before, flow.now])
    midway = flow.now
    for clause in node.named_children:
        if clause.type == "catch_clause":
            flow.fork(midway)
            caught = declared(r, clause.child_by_field_name("type"))
            flow.assign(r.text(clause.child_by_field_name("name")), caught)
            r.field(clause, "body")
            outcomes.append(flow.outcome())
    flow.join(outcomes)
    r.read(child_of_type(node, "finally_clause"))


def _leave(r: Reader, node: Node) -> None:
    frame = r.frame
    values = [r.read(child) for child in operands(node)]
    if node.type == "return_statement":
        frame.returns += values
    elif node.type in ("break_statement", "continue_statement"):
        frame.jumps.append(frame.flow.now.copy())
    frame.flow.ended = True


def _static_variable(r: Reader, node: Node) -> None:
    bind(r, node.child_by_field_name("name"), r.field(node, "value"))


def _comment(r: Reader, node: Node) -> None:
    """`@var` types a variable from here on, also if the next statement assigns to it."""
    if r.source.find(b"var", node.start_byte, node.end_byte) < 0:
        return
    end = (node.next_named_sibling or node).end_byte
    for tag in reversed(docblocks.parse(r.source, node).get("var", ())):
        if value := refined(r, None, tag.type):
            r.frame.hints[f"${tag.subject}"] = value, end
            r.frame.flow.assign(f"${tag.subject}", value)


HANDLERS: Final[Handlers] = {
    "if_statement": _if,
    "while_statement": _loop,
    "for_statement": _loop,
    "do_statement": _do,
    "foreach_statement": _foreach,
    "switch_statement": _switch,
    "try_statement": _try,
    "static_variable_declaration": _static_variable,
    "comment": _comment,
    **dict.fromkeys(("return_statement", "throw_expression", "exit_statement"), _leave),
    **dict.fromkeys(("break_statement", "continue_statement"), _leave),
    **dict.fromkeys(("goto_statement", "named_label_statement"), lambda r, node: None),
}
