"""Calls, with and without a receiver, and the built-in ones that say something about types."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Final

from tree_sitter import Node

from lodemap.languages.ruby import macros, specs
from lodemap.languages.ruby.classes import read_anonymous_class, read_as_body
from lodemap.languages.ruby.macros import Call
from lodemap.languages.ruby.methods import holder_named, read_callback
from lodemap.languages.ruby.reader import BLOCK, Reader
from lodemap.languages.ruby.variables import read_constant, store
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Expecting, Handlers
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, WILDCARD, Slot

_KERNEL_METHODS: Final = (
    "puts print p pp warn format sprintf printf raise fail loop lambda proc catch throw sleep rand exit"
    " abort system open binding caller block_given? require require_relative load autoload at_exit eval"
    " Array Hash String Integer Float __dir__ __method__ __FILE__ __LINE__ include extend private_constant"
    " attr_reader attr_writer attr_accessor alias_method define_method"
)
_OBJECT_METHODS: Final = (
    "nil? is_a? kind_of? instance_of? respond_to? frozen? equal? object_id class singleton_class send"
    " __send__ public_send tap then freeze dup clone itself instance_variable_get instance_variable_set"
    " instance_variable_defined? instance_eval instance_exec class_eval module_eval const_get const_set"
    " const_defined? enum_for to_enum"
)
"""What every object has, and hardly any class replaces."""
_OF_KERNEL: Final = frozenset(_KERNEL_METHODS.split())
_OF_OBJECT: Final = frozenset(_OBJECT_METHODS.split())
_RETURN_SELF: Final = frozenset({"tap", "freeze", "dup", "clone", "itself"})
_FROM_HERE: Final = re.compile(
    r"""File\.expand_path\(["']([\w./-]+)["'], *(__dir__|__FILE__|File\.dirname\(__FILE__\))\)"""
)


def _identifier(r: Reader, node: Node) -> Slot:
    name = r.text(node)
    if name in r.frame.names:
        return r.frame.flow.now.get(name, UNKNOWN)
    if name in macros.SECTIONS and not r.frame.method:
        r.body.section = name
        return UNKNOWN
    return _send(r, Call(node, name, [], None), node, None)


def _call(r: Reader, node: Node) -> Slot:
    name_node, receiver = node.child_by_field_name("method"), node.child_by_field_name("receiver")
    arguments = operands(node.child_by_field_name("arguments"))
    call = Call(node, r.text(name_node) or "call", arguments, node.child_by_field_name("block"))
    if name_node and name_node.type == "super":
        return _super(r, name_node, call)
    if not r.frame.method and _declares(r, call, receiver):
        return UNKNOWN
    return _send(r, call, name_node or node, receiver)


def _declares(r: Reader, call: Call, receiver: Node | None) -> bool:
    if call.name in specs.GROUPS and receiver and r.text(receiver) == "RSpec":
        return specs.MACROS[call.name](r, call)
    if call.name == "include" and not r.body.cls and not r.nesting:
        return macros.include_everywhere(r, call, receiver)
    if receiver:
        return False
    in_class = bool(r.body.cls) and r.frame.static
    if call.name in specs.MACROS and (in_class or call.name in specs.GROUPS) and specs.is_test_file(r.path):
        return specs.MACROS[call.name](r, call)
    if in_class:
        macros.note_callbacks(r, call)
    return in_class and call.name in macros.MACROS and macros.MACROS[call.name](r, call)


def _send(r: Reader, call: Call, name_node: Node, receiver_node: Node | None) -> Slot:
    terms, name = r.terms, call.name
    receiver = r.read(receiver_node) if receiver_node else r.frame.this
    callee = r.method(receiver, name) if receiver_node else r.own_method(name)
    if name in _OF_OBJECT or (receiver_node is None and name in _OF_KERNEL):
        callee = terms.first(callee, EXTERNAL)
    if name in _SPECIAL and (value := _SPECIAL[name](r, call, receiver, receiver_node)) is not None:
        r.refer(Use.CALL, name_node, terms.call(callee), name)
        return value
    if name == "new":
        # A class that has no `new` of its own makes an instance. A miss on anything else stays a miss.
        callee = terms.first(callee, receiver if receiver_node or r.frame.static else UNKNOWN)
    if call.block and receiver_node is None and r.frame.static and not r.frame.method:
        # A block that a class body hands to a macro may as well run on an instance.
        either = terms.union([receiver, r.self_in(r.body, False)])
        with r.entering(r.body, replace(r.frame, this=either)):
            return r.refer(Use.CALL, name_node, _apply(r, callee, call), name)
    value = r.refer(Use.CALL, name_node, _apply(r, callee, call), name)
    return receiver if name in _RETURN_SELF else UNKNOWN if name in _OF_OBJECT else value


def _apply(r: Reader, callee: Slot, call: Call) -> Slot:
    nodes = [*call.arguments, call.block] if call.block else call.arguments
    return r.apply(callee, nodes, _BLOCKS, [_label(r, node) for node in nodes])


def _label(r: Reader, node: Node) -> str:
    if node.type in _BLOCKS:
        return BLOCK
    if node.type == "pair":
        name = r.literal(node.child_by_field_name("key"))
        return name if name.isidentifier() else WILDCARD
    return WILDCARD if node.type.endswith("_argument") else ""


def _block_argument(r: Reader, node: Node, expected: Slot) -> Slot:
    """Read `&block`, or `&:name` as a block that calls that method of its parameter."""
    inner = next(iter(operands(node)), None)
    if inner is None or not (name := r.literal(inner)):
        r.read(inner)
        return UNKNOWN
    call = r.terms.call(r.method(r.terms.parameter(expected, 0), name))
    return r.terms.signature((), r.refer(Use.CALL, inner, call, name))


def _super(r: Reader, node: Node, call: Call | None = None) -> Slot:
    above = r.terms.super_of(r.body.cls)
    callee = r.method(r.terms.type_of(above) if r.frame.static else above, r.frame.method)
    if r.frame.method in (
        "initialize",
        "initialize_copy",
        "method_missing",
        "respond_to_missing?",
        "inherited",
    ):
        callee = r.terms.first(callee, EXTERNAL)
    return r.refer(Use.CALL, node, _apply(r, callee, call or Call(node, "super", [], None)))


def _by_name(r: Reader, call: Call, receiver: Slot, receiver_node: Node | None) -> Slot | None:
    """Read `send(:name)` and `method(:name)`."""
    if not call.arguments:
        return None
    head, name = call.arguments[0], r.literal(call.arguments[0])
    if not name and call.name not in _OF_OBJECT:
        return None
    r.read(head)
    callee = r.terms.by(Rule.DYNAMIC, r.method(receiver, name)) if name else UNKNOWN
    value = r.refer(Use.CALL, head, _apply(r, callee, call._replace(arguments=call.arguments[1:])), name)
    return EXTERNAL if call.name == "method" else value


def _require(r: Reader, call: Call, _: Slot, receiver_node: Node | None) -> Slot | None:
    if receiver_node or not call.arguments:
        return None
    node = call.arguments[-1 if call.name == "autoload" else 0]
    path = r.literal(node)
    if path and call.name == "require_relative":
        path = f"./{path}"
    elif anchored := _FROM_HERE.fullmatch(r.text(node)):
        path = ("./file/" if anchored[2] == "__FILE__" else "./") + anchored[1]
    if path:
        r.refer(Use.IMPORT, node, r.terms.module(path), r.literal(node) or path)
    elif call.name != "load" and node.type != "simple_symbol":
        r.refer(Use.CALL, node, UNKNOWN, "")
    return EXTERNAL if path else None


def _is_a(r: Reader, call: Call, _: Slot, subject: Node | None) -> Slot | None:
    if len(call.arguments) != 1 or subject is None:
        return None
    r.tests[call.node.id] = r.text(subject), r.terms.instance(read_constant(r, call.arguments[0], Use.TYPE))
    return UNKNOWN


def _raise(r: Reader, call: Call, _: Slot, receiver_node: Node | None) -> Slot | None:
    if receiver_node:
        return None
    for position, node in enumerate(call.arguments):
        value = r.read(node)
        if position == 0 and node.type in ("constant", "scope_resolution"):
            r.refer(Use.CALL, node.child_by_field_name("name") or node, r.terms.call(value))
    r.frame.flow.ended = True
    return UNKNOWN


def _new(r: Reader, call: Call, _: Slot, receiver_node: Node | None) -> Slot | None:
    if call.block and receiver_node and r.text(receiver_node) in ("Class", "Module"):
        return read_anonymous_class(r, call.arguments, call.block)
    return None


def _tap(r: Reader, call: Call, receiver: Slot, _: Node | None) -> Slot | None:
    if call.block is None:
        return None
    block = read_callback(r, call.block, r.terms.signature([receiver], UNKNOWN))
    return receiver if call.name == "tap" else r.terms.call(block)


def _evaluate_on(r: Reader, call: Call, receiver: Slot, receiver_node: Node | None) -> Slot | None:
    """Read a block whose `self` is the receiver."""
    if call.block is None or receiver_node is None:
        return None
    for node in call.arguments:
        r.read(node)
    if call.name.startswith("instance"):
        with r.entering(r.body, replace(r.frame, this=receiver)):
            return r.terms.call(read_callback(r, call.block))
    read_as_body(r, replace(holder_named(r, receiver_node), static=False), call.block)
    return UNKNOWN


def _extend(r: Reader, call: Call, _: Slot, receiver_node: Node | None) -> Slot | None:
    """In the hook `included`, `base.extend ClassMethods` serves whatever includes this module."""
    if not (receiver_node and r.frame.static and r.frame.method in ("included", "prepended")):
        return None
    for node in call.arguments:
        macros.extend_with(r, r.read(node))
    return UNKNOWN


def _push(r: Reader, call: Call, receiver: Slot, receiver_node: Node | None) -> Slot | None:
    if len(call.arguments) != 1 or call.block or receiver not in r.containers:
        return None
    store(r, receiver_node, r.read(call.arguments[0]))
    return receiver


def _alias(r: Reader, node: Node) -> None:
    macros.read_alias(r, node, operands(node))


_BLOCKS: Final[Expecting] = {
    "block": read_callback,
    "do_block": read_callback,
    "block_argument": _block_argument,
}
_SPECIAL: Final[dict[str, Callable[[Reader, Call, Slot, Node | None], Slot | None]]] = {
    **dict.fromkeys(("send", "__send__", "public_send", "try", "method"), _by_name),
    **dict.fromkeys(("require", "require_relative", "load", "autoload"), _require),
    **dict.fromkeys(("is_a?", "kind_of?", "instance_of?"), _is_a),
    **dict.fromkeys(("instance_eval", "instance_exec", "class_eval", "module_eval"), _evaluate_on),
    **dict.fromkeys(("raise", "fail"), _raise),
    **dict.fromkeys(("tap", "then"), _tap),
    **dict.fromkeys(("push", "unshift"), _push),
    "class": lambda r, call, receiver, _: r.terms.type_of(receiver),
    "extend": _extend,
    "new": _new,
}
HANDLERS: Final[Handlers] = {
    "identifier": _identifier,
    "call": _call,
    "super": _super,
    "alias": _alias,
    "undef": lambda r, node: None,
}
