"""The calls in a class body that declare something. Each tells whether it understood its call."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Final, NamedTuple

from tree_sitter import Node

from lodemap.languages.ruby.classes import read_as_body
from lodemap.languages.ruby.methods import declare_method, read_block, share_with_module
from lodemap.languages.ruby.reader import ROOT, Body, Reader
from lodemap.languages.ruby.variables import read_constant
from lodemap.languages.ruby.yard import comment_above, documented
from lodemap.model.facts import Definition, Flag, Kind, Use
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, WILDCARD, Slot

_CALLBACK: Final = re.compile(r"(before|after|around)_\w+|validates?|helper_method|rescue_from")
SECTIONS: Final = frozenset({"public", "protected", "private", "module_function"})


class Call(NamedTuple):
    node: Node
    name: str
    arguments: list[Node]
    block: Node | None


Macro = Callable[[Reader, Call], bool]


def _options(r: Reader, call: Call) -> dict[str, Node | None]:
    pairs = [argument for argument in call.arguments if argument.type == "pair"]
    return {r.literal(pair.child_by_field_name("key")): pair.child_by_field_name("value") for pair in pairs}


def _names(r: Reader, nodes: list[Node]) -> list[tuple[Node, str]]:
    """List the arguments that are literal names, and read the others."""
    for node in nodes:
        r.read(node)
    return [(node, name) for node in nodes if (name := r.literal(node))]


def _attributes(r: Reader, call: Call) -> bool:
    comment, static = comment_above(r, call.node), r.body.static
    for node, name in _names(r, call.arguments):
        field = r.terms.member(r.self_in(r.body, static), f"@{name}")
        accessors = {"attr_writer": [f"{name}="], "attr_accessor": [name, f"{name}="]}.get(call.name, [name])
        for accessor in accessors:
            definition, declaration = declare_method(r, node, node, accessor, static)
            definition.value = r.terms.first(documented(r, comment.types("return")), field)
            declaration.signature, declaration.doc = f"{call.name} :{name}", comment.summary
    return True


def _mix_in(r: Reader, call: Call) -> bool:
    holder = r.body.definition
    if holder is None:
        return False
    for node in reversed(call.arguments):
        if call.name == "extend" or r.body.static:
            extend_with(r, r.body.cls if node.type == "self" else read_constant(r, node, Use.EXTEND))
        else:
            holder.bases = (r.terms.instance(read_constant(r, node, Use.EXTEND)), *holder.bases)
    return True


def include_everywhere(r: Reader, call: Call, receiver: Node | None) -> bool:
    """Read `include` at the top of a file, which mixes into Object, or in `RSpec.configure`."""
    if receiver and not (receiver.type == "identifier" and b"RSpec.configure" in r.source):
        return False
    for node in call.arguments:
        module = r.read(node)
        if node.type in ("constant", "scope_resolution"):
            offered = r.terms.union([r.terms.instance(module), UNKNOWN if receiver else module])
            r.define(ROOT, WILDCARD, Kind.IMPORT, offered)
    return True


def extend_with(r: Reader, module: Slot) -> None:
    r.define(r.body.scope, WILDCARD, Kind.IMPORT, r.terms.instance(module)).flags = Flag.STATIC


def _class_methods(r: Reader, call: Call) -> bool:
    read_as_body(r, replace(r.body, static=True), call.block)
    return call.block is not None


def _visibility(r: Reader, call: Call) -> bool:
    body = r.body
    static = body.static or call.name not in SECTIONS
    known = set(body.members)
    names = [(name, static) for _, name in _names(r, call.arguments)]
    for key in [*names, *[key for key in body.members if key not in known]]:
        if member := body.members.get(key):
            member[1].private = call.name.startswith("private")
            if call.name == "module_function":
                share_with_module(r, member[0])
    return True


def _forward(r: Reader, statement: Node, new: tuple[Node, str], old: tuple[Node, str], callee: Slot) -> None:
    """Declare a method that does nothing but call another."""
    definition, declaration = declare_method(r, new[0], *new, r.body.static)
    declaration.signature = r.first_line(statement)
    with r.inside(definition.id):
        definition.value = r.refer(Use.CALL, old[0], r.terms.call(callee), old[1])


def read_alias(r: Reader, statement: Node, nodes: list[Node]) -> bool:
    names = [(node, r.literal(node) or (r.text(node) if statement.type == "alias" else "")) for node in nodes]
    if len(names) != 2 or not all(name and not name.startswith("$") for _, name in names):
        return False
    # An alias keeps the method as it is now, whatever replaces it further down.
    original = r.body.members.get((names[1][1], r.body.static))
    callee = r.term_of(original[0]) if original else r.method(r.self_in(r.body, r.body.static), names[1][1])
    _forward(r, statement, names[0], names[1], callee)
    return True


def _delegate_target(r: Reader, node: Node | None) -> Slot:
    """Evaluate `:name`, `:@name`, `:class` or "a.b" on `self`."""
    path = r.literal(node).removeprefix("self.")
    if not path:
        return r.read(node)
    value = r.self_in(r.body, r.body.static)
    for name in path.split("."):
        if name.startswith("@") or name[:1].isupper():
            value = r.terms.member(value, name) if name.startswith("@") else r.constant(name)
        else:
            value = r.terms.type_of(value) if name == "class" else r.terms.call(r.method(value, name))
    return value


def _delegate(r: Reader, call: Call) -> bool:
    options = _options(r, call)
    if "to" not in options:
        return False
    target, prefix = _delegate_target(r, options["to"]), options.get("prefix")
    start = r.literal(options["to"] if prefix and prefix.type == "true" else prefix)
    for node, name in _names(r, [one for one in call.arguments if one.type != "pair"]):
        _forward(
            r, call.node, (node, f"{start}_{name}" if start else name), (node, name), r.method(target, name)
        )
    return True


def _def_delegators(r: Reader, call: Call) -> bool:
    target = _delegate_target(r, next(iter(call.arguments), None))
    names = _names(r, call.arguments[1:])
    for old in names if call.name.endswith("s") else names[:1]:
        _forward(r, call.node, old if call.name.endswith("s") else names[-1], old, r.method(target, old[1]))
    return True


def read_as_method(r: Reader, body: Body, block: Node | None, static: bool, name: str = "") -> Slot:
    """Read a block that runs as a method, and still sees the locals around it."""
    frame = replace(r.frame, this=r.self_in(body, static), method=name, static=static, returns=[])
    with r.entering(body, frame):
        return r.terms.by(Rule.RETURNED, read_block(r, block)) if block else UNKNOWN


def define_with_block(r: Reader, call: Call, name_node: Node, name: str, static: bool) -> Definition:
    definition, _ = declare_method(r, call.node, name_node, name, static)
    with r.inside(definition.id):
        for argument in call.arguments[1:]:
            r.read(argument)
        definition.value = read_as_method(r, r.body, call.block, static, name)
    return definition


def _define_method(r: Reader, call: Call) -> bool:
    static = r.body.static or call.name == "define_singleton_method"
    if call.arguments and (name := r.literal(call.arguments[0])):
        define_with_block(r, call, call.arguments[0], name, static)
    else:
        _names(r, call.arguments)
        read_as_method(r, r.body, call.block, static)
    return True


def note_callbacks(r: Reader, call: Call) -> None:
    """Refer to the methods that `before_action :load, if: :stale?` and its like will call."""
    if _CALLBACK.fullmatch(call.name):
        options = _options(r, call)
        listed = [] if call.name == "validates" else call.arguments
        for node in [*listed, *filter(None, map(options.get, ("if", "unless", "with")))]:
            if node.type == "simple_symbol":
                callee = r.terms.by(Rule.DYNAMIC, r.method(r.self_in(r.body, False), r.literal(node)))
                r.refer(Use.CALL, node, r.terms.call(callee), r.literal(node))


MACROS: Final[dict[str, Macro]] = {
    **dict.fromkeys(("attr", "attr_reader", "attr_writer", "attr_accessor"), _attributes),
    **dict.fromkeys(("include", "prepend", "extend"), _mix_in),
    **dict.fromkeys((*SECTIONS, "private_class_method", "private_constant"), _visibility),
    **dict.fromkeys(("def_delegator", "def_delegators"), _def_delegators),
    **dict.fromkeys(("define_method", "define_singleton_method"), _define_method),
    "alias_method": lambda r, call: read_alias(r, call.node, call.arguments),
    "class_methods": _class_methods,
    "delegate": _delegate,
}
