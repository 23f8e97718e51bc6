"""Strings and arrays that name something to call. Their links are only possible."""

import re
from typing import Final

from tree_sitter import Node

from lodemap.languages.php.reader import Reader
from lodemap.languages.syntax import operands
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, Slot, Space

_CALLABLE: Final = re.compile(r"\\?([^\W\d][\w\\]*)(?:::(\w+))?")
Named = tuple[str, Slot]


def in_string(r: Reader, node: Node) -> Named | None:
    """Read 'function' or 'Class::method'. Names in strings know nothing of the current namespace."""
    match = _CALLABLE.fullmatch(r.literal(node) or "")
    if match is None:
        return None
    if match[2]:
        return match[2], r.terms.by(Rule.DYNAMIC, r.method(class_in_string(r, match[1]), match[2]))
    return match[1].rpartition("\\")[2], r.terms.by(Rule.DYNAMIC, r.meaning(f"\\{match[1]}", Space.METHOD))


def class_in_string(r: Reader, name: str) -> Slot:
    return r.class_named(name if name in ("self", "static", "parent") else "\\" + name.lstrip("\\"))


def read_pair(r: Reader, elements: list[Node], receiver: Slot) -> Slot | None:
    """Refer to the method of `[$object, 'method']`, if that is what an array looks like."""
    first, second = (operands(element) for element in elements)
    name = r.literal(second[0]) if len(first) == len(second) == 1 else None
    if not name or not name.isidentifier():
        return None
    if (written := r.literal(first[0])) is not None:
        if not (_CALLABLE.fullmatch(written) and ("\\" in written or written[0].isupper())):
            return None
        receiver = class_in_string(r, written)
    elif receiver == UNKNOWN:
        return None
    method = r.terms.by(Rule.DYNAMIC, r.method(receiver, name))
    r.refer(Use.CALL, second[0].named_children[0], r.terms.call(method), name)
    return method


def spellings(r: Reader, node: Node) -> list[Node]:
    """List the expressions that a computed name may come from, looking through one local variable."""
    found, pending = [], list(r.frame.sources.get(r.text(node), [node]))
    while pending:
        one = pending.pop()
        if one.type == "parenthesized_expression":
            pending += operands(one)
        elif one.type == "conditional_expression":
            pending += operands(one)[-2:]
        else:
            found.append(one)
    return found[::-1]
