"""Calls and `new`, and the built-in functions that call or define something."""

import re
from collections.abc import Callable
from typing import Final

from tree_sitter import Node

from lodemap.languages.php import callables
from lodemap.languages.php.callables import Named
from lodemap.languages.php.expressions import narrow, note_test
from lodemap.languages.php.functions import read_closure
from lodemap.languages.php.reader import CONSTANT, GLOBAL, NAMES, Reader
from lodemap.languages.php.targets import remembered
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import Expecting, Handlers
from lodemap.model.facts import Kind, Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, WILDCARD, Slot, Space

_CLOSURES: Final[Expecting] = dict.fromkeys(("anonymous_function", "arrow_function"), read_closure)
_CALLS_BACK: Final = {
    **dict.fromkeys(("array_map", "spl_autoload_register", "register_shutdown_function", "ob_start"), 0),
    **dict.fromkeys(("set_error_handler", "set_exception_handler"), 0),
    **dict.fromkeys(("array_filter", "array_reduce", "array_walk", "array_walk_recursive"), 1),
    **dict.fromkeys(("usort", "uasort", "uksort", "preg_replace_callback"), 1),
}
"""The position of the callback."""
_FORWARDS: Final = frozenset(
    {"call_user_func", "call_user_func_array", "forward_static_call", "forward_static_call_array"}
)
_NAME_A_TEST_METHOD: Final = frozenset({"DataProvider", "Depends"})
_NOT_IN_TITLES: Final = re.compile(r"[\s.#:]+")
_MAX_TITLE: Final = 80


def _arguments(node: Node | None) -> tuple[list[Node], list[Node | None]]:
    """List the expressions, and the names that they are passed by."""
    parts = [inner for argument in operands(node) if (inner := operands(argument))]
    return [inner[-1] for inner in parts], [inner[0] if inner[1:] else None for inner in parts]


def _apply(r: Reader, callee: Slot, arguments: Node | None) -> Slot:
    nodes, names = _arguments(arguments)
    labels = [
        WILDCARD if node.type == "variadic_unpacking" else r.text(name)
        for node, name in zip(nodes, names, strict=True)
    ]
    for node in nodes:
        # Hooks and tables take functions by name. A single word is far more often just a word.
        text = r.text(node) if node.type == "string" else ""
        if ("_" in text or "::" in text) and (named := callables.in_string(r, node)):
            r.refer(Use.READ, node.named_children[0], named[1], named[0])
    return r.apply(callee, nodes, _CLOSURES, labels)


def _invoke(r: Reader, name: Node, callee: Slot, arguments: Node | None) -> Slot:
    if arguments and child_of_type(arguments, "variadic_placeholder"):
        return r.mention(Use.READ, name, callee)
    return r.mention(Use.CALL, name, _apply(r, callee, arguments))


def _computed(r: Reader, node: Node, value: Slot, spell: Callable[[Node], Named | None]) -> Slot:
    """Record a call whose name is the value of `node`, and return all that it may run."""
    spelled = [spell(one) for one in callables.spellings(r, node)]
    callees = []
    for name, callee in dict.fromkeys(filter(None, spelled)):
        r.refer(Use.CALL, node, r.terms.call(callee), name)
        callees.append(callee)
    if not all(spelled):
        callees.append(UNKNOWN if value == EXTERNAL else value)
        r.refer(Use.CALL, node, r.terms.call(callees[-1]), "")
    return r.terms.union(callees)


def _function_call(r: Reader, node: Node) -> Slot:
    function, arguments = node.child_by_field_name("function") or node, node.child_by_field_name("arguments")
    if function.type not in NAMES:
        value = r.read(function) if function is not node else UNKNOWN
        return _apply(r, _computed(r, function, value, lambda one: callables.in_string(r, one)), arguments)
    written = r.text(function)
    name, callee = written.lower().lstrip("\\"), r.meaning(written, Space.METHOD)
    if name in _SPECIAL and (nodes := _arguments(arguments)[0]):
        if (result := _SPECIAL[name](r, node, nodes)) is not None:
            r.mention(Use.CALL, function, r.terms.call(callee))
            return result
    elif name in _CALLS_BACK:
        for callback in _arguments(arguments)[0][_CALLS_BACK[name] :][:1]:
            if named := callables.in_string(r, callback):
                r.refer(Use.CALL, callback.named_children[0], r.terms.call(named[1]), named[0])
    return _invoke(r, function, callee, arguments)


def _method_call(r: Reader, node: Node) -> Slot:
    return remembered(r, node, _call_member(r, node, r.field(node, "object")))


def _static_call(r: Reader, node: Node) -> Slot:
    scope = node.child_by_field_name("scope")
    receiver = r.read_class(scope)
    value = _call_member(r, node, receiver)
    # `parent::make()` runs the parent's code, and yet `static` in it means the caller's class.
    if r.cls and r.text(scope) == "parent":
        inherited = r.method(r.terms.super_of(r.cls.term), r.text(node.child_by_field_name("name")))
        return r.terms.first(r.terms.call(inherited), value)
    return value


def _call_member(r: Reader, node: Node, receiver: Slot) -> Slot:
    name, arguments = node.child_by_field_name("name"), node.child_by_field_name("arguments")
    if name is None:
        return r.read(arguments)
    if name.type != "name":
        r.read(name)

        def spell(one: Node) -> Named | None:
            text = r.literal(one)
            return (text, r.terms.by(Rule.DYNAMIC, r.method(receiver, text))) if text else None

        return _apply(r, _computed(r, name, UNKNOWN, spell), arguments)
    written = r.text(name)
    if written == "assertInstanceOf" and len(nodes := _arguments(arguments)[0]) == 2:
        tested = r.terms.instance(r.read(nodes[0]))
        note_test(r, node, nodes[1], r.read(nodes[1]), tested)
        narrow(r, node, True)
        return r.refer(Use.CALL, name, r.terms.call(r.method(receiver, written)))
    return _invoke(r, name, r.method(receiver, written), arguments)


def _new(r: Reader, node: Node) -> Slot:
    made, arguments = next(iter(operands(node)), None), child_of_type(node, "arguments")
    if made is None:
        return UNKNOWN
    if made.type in NAMES:
        return _invoke(r, made, r.class_named(r.text(made)), arguments)
    if made.type == "anonymous_class":
        return r.refer(Use.CALL, made, r.terms.call(r.read(made)), "class")

    def spell(one: Node) -> Named | None:
        text = r.literal(one)
        cls = r.terms.by(Rule.DYNAMIC, callables.class_in_string(r, text)) if text else UNKNOWN
        return (text.rpartition("\\")[2], cls) if text else None

    return _apply(r, _computed(r, made, r.terms.by(Rule.DYNAMIC, r.read(made)), spell), arguments)


def _attribute(r: Reader, node: Node) -> None:
    name, arguments = next(iter(operands(node)), None), node.child_by_field_name("parameters")
    r.read_class(name)
    r.read(arguments)
    if r.text(name).rpartition("\\")[2] in _NAME_A_TEST_METHOD:
        for argument in _arguments(arguments)[0][:1]:
            if method := r.literal(argument):
                r.refer(Use.READ, argument.named_children[0], r.method(r.this, method), method)


def _forward(r: Reader, _: Node, nodes: list[Node]) -> Slot:
    value, *_rest = [r.read(node) for node in nodes]
    value = r.terms.by(Rule.DYNAMIC, value)
    return r.terms.call(_computed(r, nodes[0], value, lambda one: callables.in_string(r, one)))


def _assert(r: Reader, _: Node, nodes: list[Node]) -> Slot:
    for node in nodes:
        r.read(node)
    narrow(r, nodes[0], True)
    return EXTERNAL


def _define(r: Reader, call: Node, nodes: list[Node]) -> Slot | None:
    name = r.literal(nodes[0])
    if len(nodes) != 2 or not name or not name.isidentifier():
        return None
    definition, declaration = r.declare(call, nodes[0], Kind.VARIABLE, GLOBAL, name=name)
    definition.spaces, definition.value = CONSTANT, r.read(nodes[1])
    declaration.signature = r.first_line(call)
    return EXTERNAL


def _pest_test(r: Reader, call: Node, nodes: list[Node]) -> Slot | None:
    title = _NOT_IN_TITLES.sub(" ", r.literal(nodes[0]) or "")[:_MAX_TITLE].strip()
    if r.cls or not title or len(nodes) != 2 or nodes[1].type not in _CLOSURES:
        return None
    _, declaration = r.declare(call, nodes[0], Kind.TEST, f"{r.path}//<tests>", name=title)
    declaration.is_test = True
    declaration.signature = r.one_line(call.start_byte, nodes[0].end_byte) + ")"
    with r.inside(declaration.id):
        r.read(nodes[1])
    return EXTERNAL


_SPECIAL: Final[dict[str, Callable[[Reader, Node, list[Node]], Slot | None]]] = {
    **dict.fromkeys(_FORWARDS, _forward),
    **dict.fromkeys(("it", "test", "describe"), _pest_test),
    "assert": _assert,
    "define": _define,
}
HANDLERS: Final[Handlers] = {
    "function_call_expression": _function_call,
    "member_call_expression": _method_call,
    "nullsafe_member_call_expression": _method_call,
    "scoped_call_expression": _static_call,
    "object_creation_expression": _new,
    "attribute": _attribute,
    "arguments": lambda r, node: _apply(r, UNKNOWN, node),
}
