"""What was met but not understood. It is counted and located, and never dropped or guessed."""

from msgspec import Struct

from lodemap.model.sketch import Node


class Gap(Struct, frozen=True):
    path: str
    line: int
    reason: str
    """In a few words, such as "the path is built at run time"."""


def gap_at(node: Node, reason: str) -> Gap:
    return Gap(node.path, node.line, reason)
