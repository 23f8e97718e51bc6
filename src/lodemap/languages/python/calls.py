"""Calls, and the built-in ones that say something about types."""

from collections.abc import Callable
from typing import Final

from tree_sitter import Node

from lodemap.languages.python.annotations import annotation, is_class_name
from lodemap.languages.python.expressions import member, read_lambda
from lodemap.languages.python.reader import CALL, Reader
from lodemap.languages.python.targets import field_key
from lodemap.languages.syntax import operands
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, WILDCARD, Slot


def read_call(r: Reader, node: Node) -> Slot:
    function, arguments = node.child(0) or node, node.child(node.child_count - 1) or node
    if arguments.type != "argument_list":
        nodes = [arguments]
    else:
        nodes = arguments.named_children if arguments.named_child_count else []
    at, name, callee = read_callee(r, function)
    if name in _SPECIAL and (function.type == "identifier" or name in _FROM_TYPING):
        value = _SPECIAL[name](r, node, [one for one in nodes if not one.is_extra])
        if value is not None:
            r.refer_at(CALL, at, r.terms.call(callee), name)
            return value
    return r.refer_at(CALL, at, _with_arguments(r, callee, nodes) if nodes else r.terms.call(callee), name)


def read_callee(r: Reader, function: Node) -> tuple[int, str, Slot]:
    """Return the name that is called, as an offset and as text, and its term."""
    kind = function.type
    if kind == "attribute":
        at, name, _, term = member(r, function)
        return at, name, term
    if kind == "identifier":
        name = r.text(function)
        term = r.meaning(name)
        # A local of unknown type is no evidence for the functions that happen to share its name.
        return function.start_byte, name if term != UNKNOWN else "", term
    if kind == "subscript" and is_class_name(r, head := function.named_children[0]):
        at, name, cls = read_callee(r, head)
        arguments = [annotation(r, one) for one in operands(function)[1:]]
        return at, name, r.terms.type_of(r.terms.instance(cls, arguments))
    return function.start_byte, "", r.read(function)


def _with_arguments(r: Reader, callee: Slot, nodes: list[Node]) -> Slot:
    """Do what `Walker.apply` does, in one loop: a fifth of all the time goes here."""
    values: list[Slot] = []
    labels: list[str] = []
    lambdas = []
    for node in nodes:
        kind = node.type
        if kind not in _NOT_PLAIN:
            values.append(r.read(node))
            continue
        if kind == "comment":
            continue
        if kind != "lambda":
            labels += [""] * (len(values) - len(labels))
            if kind == "keyword_argument":
                labels.append(r.text(node.child(0)))
                node = node.child(node.child_count - 1) or node
            else:
                labels.append(WILDCARD)
        if node.type == "lambda":
            lambdas.append((len(values), node))
            values.append(UNKNOWN)
        else:
            values.append(r.read(node))
    if labels:
        labels += [""] * (len(values) - len(labels))
    for position, node in lambdas:
        expected = r.terms.expected(r.terms.call(callee, values, labels), position)
        values[position] = r.terms.signature((), read_lambda(r, node, expected))
    return r.terms.call(callee, values, labels)


def _super(r: Reader, _: Node, nodes: list[Node]) -> Slot:
    named = [r.read(node) for node in nodes]
    return r.terms.super_of(named[0] if named else r.frame.cls)


def _type(r: Reader, _: Node, nodes: list[Node]) -> Slot:
    values = [r.read(node) for node in nodes]
    return r.terms.type_of(values[0]) if len(values) == 1 else UNKNOWN


def _cast(r: Reader, _: Node, nodes: list[Node]) -> Slot | None:
    if len(nodes) != 2 or nodes[1].type == "keyword_argument":
        return None
    r.read(nodes[1])
    return annotation(r, nodes[0])


def _type_variable(r: Reader, _: Node, nodes: list[Node]) -> Slot | None:
    name = r.literal(nodes[0]) if nodes else None
    if not name:
        return None
    bounds = [
        node.child_by_field_name("value") if node.type == "keyword_argument" else node for node in nodes[1:]
    ]
    return r.terms.type_of(r.terms.variable(name, r.terms.union([annotation(r, bound) for bound in bounds])))


def _isinstance(r: Reader, call: Node, nodes: list[Node]) -> Slot | None:
    if len(nodes) != 2:
        return None
    subject, classes = nodes
    if subject.type == "attribute":
        at, name, receiver, value = member(r, subject)
        r.refer_at(Use.READ, at, value, name)
        r.narrowed_fields.add(name)
        key = field_key(r, subject.named_child(0), receiver, name)
    else:
        value = r.read(subject)
        key = r.text(subject.child_by_field_name("name") if subject.type == "named_expression" else subject)
    tested = r.terms.union(
        [annotation(r, one) for one in (operands(classes) if classes.type == "tuple" else [classes])]
    )
    if subject.type in ("attribute", "identifier", "named_expression"):
        r.tests[call.id] = key, value, tested
    return EXTERNAL


def _getattr(r: Reader, _: Node, nodes: list[Node]) -> Slot:
    values = [r.read(node) for node in nodes]
    name = r.literal(nodes[1]) if len(nodes) > 1 else None
    if not name:
        return UNKNOWN
    term = r.terms.by(Rule.DYNAMIC, r.terms.member(values[0], name))
    return r.refer(Use.READ, nodes[1].named_children[1], term, name)


_NOT_PLAIN: Final = frozenset({"keyword_argument", "list_splat", "dictionary_splat", "lambda", "comment"})
_FROM_TYPING: Final = ("cast", "TypeVar")
_SPECIAL: Final[dict[str, Callable[[Reader, Node, list[Node]], Slot | None]]] = {
    "super": _super,
    "type": _type,
    "cast": _cast,
    "TypeVar": _type_variable,
    "isinstance": _isinstance,
    "getattr": _getattr,
}
