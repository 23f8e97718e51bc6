"""Calls, indexing and `new`."""

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from lodemap.languages.csharp.names import COLLECTION, EXTENSION, INDEXER, REFERENCE, UNWRAPPED, with_arity
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.csharp.types import read_type, split_generic, type_name
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, Slot, Space

Candidate = tuple[Slot, Slot | None]
"""Something that a call may mean, and the receiver to pass to it if it is an extension method."""

_OF_OBJECT: Final = frozenset({"ToString", "Equals", "GetHashCode", "GetType", "MemberwiseClone"})
_TYPE_NAMES: Final = frozenset({"identifier", "generic_name", "qualified_name", "alias_qualified_name"})


def apply(
    r: Reader, candidates: Sequence[Candidate], arguments: Sequence[Node], types: Sequence[Slot] = ()
) -> Slot:
    """Read arguments, and return the call of the first candidate that takes them.

    This is `Walker.apply` for a call with several possible callees.
    """
    labels = [r.word(argument.child_by_field_name("name")) for argument in arguments]
    nodes = [_expression(argument) for argument in arguments]
    values = [_outline(r, node) if node.type in r.expecting else r.read(node) for node in nodes]
    labels = labels if any(labels) else []
    by_reference = [at for at, node in enumerate(nodes) if _is_reference(arguments[at], node)]
    for position in by_reference:
        values[position] = r.builtin(REFERENCE, values[position])

    def call() -> Slot:
        calls = [
            r.terms.call(callee, values, labels, types)
            if receiver is None
            else r.terms.call(callee, [receiver, *values], labels and ["", *labels], types)
            for callee, receiver in candidates
        ]
        return r.terms.choice(calls, calls[0]) if calls[0] != UNKNOWN and len(calls) > 1 else calls[0]

    for position, node in enumerate(nodes):
        if node.type in r.expecting:
            expected = r.terms.expected(call(), position - len(nodes))
            if position in by_reference:
                values[position] = r.builtin(REFERENCE, r.typed(node, r.terms.member(expected, UNWRAPPED)))
            else:
                values[position] = r.typed(node, expected)
    return call()


def _is_reference(argument: Node, value: Node) -> bool:
    return argument.start_byte < value.start_byte and child_of_type(argument, "ref", "out") is not None


def _expression(argument: Node) -> Node:
    if argument.type not in ("argument", "attribute_argument"):
        return argument
    return next((child for child in reversed(argument.children) if not child.is_extra), argument)


def _outline(r: Reader, node: Node) -> Slot:
    """Until its body is read, a lambda chooses among overloads by the number of its parameters."""
    listed = node.child_by_field_name("parameters")
    if listed is None:
        return r.builtin(COLLECTION, UNKNOWN) if node.type == "collection_expression" else UNKNOWN
    count = 1 if listed.type == "implicit_parameter" else len(operands(listed))
    return r.terms.signature([UNKNOWN] * count, UNKNOWN)


def invocation(r: Reader, node: Node) -> Slot:
    function = node.child_by_field_name("function")
    arguments = operands(node.child_by_field_name("arguments"))
    if function is None:
        return UNKNOWN
    if function.type in ("identifier", "generic_name"):
        return _bare_call(r, function, arguments)
    name = function.child_by_field_name("name")
    if name is None or function.type not in ("member_access_expression", "member_binding_expression"):
        return apply(r, [(r.read(function), None)], arguments)
    receiver = receiver_of(r, function)
    name_node, types = split_generic(r, name)
    word = r.word(name_node)
    candidates: list[Candidate] = [(r.terms.member(receiver, word, Space.METHOD), None)]
    if word in _OF_OBJECT:
        candidates.append((r.terms.member(r.builtin("object"), word, Space.METHOD), None))
    candidates.append((r.terms.name(word, r.extension_places, EXTENSION), receiver))
    if word == "GetMethod" and arguments:
        _reflect(r, function, _expression(arguments[0]))
    called = r.refer(Use.CALL, name_node, apply(r, candidates, arguments, types), word)
    # A nullable struct is taken for the struct itself.
    return r.terms.first(called, receiver) if word == "GetValueOrDefault" and not arguments else called


def _bare_call(r: Reader, function: Node, arguments: list[Node]) -> Slot:
    name_node, types = split_generic(r, function)
    word = r.word(name_node)
    if word == "nameof":
        for argument in arguments:
            r.read(argument)
        return r.builtin("string")
    callee = r.locals[word] if word in r.locals else r.terms.name(word, r.places, Space.METHOD)
    candidates: list[Candidate] = [(callee, None)]
    if word in _OF_OBJECT:
        candidates.append((r.terms.member(r.builtin("object"), word, Space.METHOD), None))
    return r.refer(Use.CALL, name_node, apply(r, candidates, arguments, types), word)


def receiver_of(r: Reader, access: Node) -> Slot:
    if access.type == "member_binding_expression":
        return r.guarded
    node = access.child_by_field_name("expression")
    if node is None:
        return UNKNOWN
    if node.type in ("generic_name", "predefined_type"):
        return r.terms.type_of(read_type(r, node))
    # In `Shop.Box<Item>.Empty`, only a type can have both arguments and members.
    name = node.child_by_field_name("name") if node.type == "member_access_expression" else None
    if name is not None and name.type == "generic_name":
        around = receiver_of(r, node)
        name_node, arguments = split_generic(r, name)
        named = r.terms.member(around, with_arity(r.word(name_node), len(arguments)), Space.TYPE)
        return r.terms.type_of(r.terms.instance(r.refer(Use.TYPE, name_node, named), arguments))
    return r.read(node)


def _reflect(r: Reader, access: Node, name: Node) -> None:
    """Read `typeof(Cart).GetMethod("Total")` as a call that may happen."""
    subject = access.child_by_field_name("expression")
    if name.type != "string_literal":
        if not r.text(name).startswith("nameof"):
            r.refer(Use.CALL, name, UNKNOWN, "")
        return
    written = subject.child_by_field_name("type") if subject and subject.type == "typeof_expression" else None
    if written is not None and written.type == "identifier":
        owner = type_name(r, written)[1]
    else:
        owner = r.cls if r.text(subject) in ("GetType()", "this.GetType()") else UNKNOWN
    word = r.text(name).strip('"')
    r.refer(Use.CALL, name, r.terms.by(Rule.DYNAMIC, r.terms.member(owner, word, Space.METHOD)), word)


def element_access(r: Reader, node: Node) -> Slot:
    listed = node.child_by_field_name("subscript")
    return index(r, r.field(node, "expression"), listed) if listed else UNKNOWN


def index(r: Reader, receiver: Slot, listed: Node) -> Slot:
    arguments = operands(listed)
    called = apply(r, [(r.terms.member(receiver, INDEXER, Space.METHOD), None)], arguments)
    if arguments and _expression(arguments[0]).type == "range_expression":
        return receiver
    return r.refer(Use.CALL, listed, called, INDEXER)


def creation(r: Reader, node: Node) -> Slot:
    written = node.child_by_field_name("type")
    if written is not None and written.type in _TYPE_NAMES and r.word(written) not in r.type_variables:
        name_node, named, types = type_name(r, written)
        arguments = operands(node.child_by_field_name("arguments"))
        r.refer(Use.CALL, name_node, apply(r, [(named, None)], arguments))
        made = r.terms.instance(named, types)
    else:
        made = read_type(r, written)
        r.field(node, "arguments")
    return initialize(r, node.child_by_field_name("initializer"), made)


def implicit_creation(r: Reader, node: Node, expected: Slot) -> Slot:
    arguments = operands(child_of_type(node, "argument_list"))
    r.refer(Use.CALL, node, apply(r, [(r.terms.type_of(expected), None)], arguments), "new")
    return initialize(r, child_of_type(node, "initializer_expression"), expected)


def initialize(r: Reader, initializer: Node | None, made: Slot) -> Slot:
    """Read the braces after `new`, which set members or add elements."""
    for entry in operands(initializer):
        left = entry.child_by_field_name("left") if entry.type == "assignment_expression" else None
        if left is not None and left.type == "identifier":
            held = r.refer(Use.WRITE, left, r.terms.member(made, r.word(left)))
            r.typed(entry.child_by_field_name("right"), held)
        elif left is not None and left.type == "element_binding_expression":
            r.typed(entry.child_by_field_name("right"), index(r, made, left))
        else:
            _add(r, made, entry)
    return made


def _add(r: Reader, collection: Slot, entry: Node) -> None:
    """An element is passed to `Add`. The brace or the comma before it stands in for that name."""
    candidates: list[Candidate] = [
        (r.terms.member(collection, "Add", Space.METHOD), None),
        (r.terms.name("Add", r.extension_places, EXTENSION), collection),
    ]
    called = apply(r, candidates, operands(entry) if entry.type == "initializer_expression" else [entry])
    r.refer(Use.CALL, entry.prev_sibling or entry, called, "Add")
