"""The `if` statement of grammars that list its further clauses as alternatives."""

from collections.abc import Callable
from typing import TypeVar

from tree_sitter import Node

from lodemap.languages.flow import Flow
from lodemap.languages.walker import Walker

W = TypeVar("W", bound=Walker)


def read_if(r: W, flow: Flow, node: Node, body: str, narrow: Callable[[W, Node | None, bool], None]) -> None:
    """Read each clause's `body` field knowing that its condition holds and the earlier ones do not."""
    outcomes, ended = [], flow.ended
    for clause in (node, *node.children_by_field_name("alternative")):
        if clause.type == "else_clause":
            r.read(clause)
            break
        condition = clause.child_by_field_name("condition")
        r.read(condition)
        before = flow.now
        flow.fork(before)
        narrow(r, condition, True)
        r.field(clause, body)
        outcomes.append(flow.outcome())
        flow.now, flow.ended = before, False
        narrow(r, condition, False)
    flow.join([*outcomes, flow.outcome()])
    flow.ended |= ended
