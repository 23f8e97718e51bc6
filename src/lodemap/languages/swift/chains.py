"""Names, members, calls and subscripts.

The grammar hangs a suffix on all that precedes it, so that `a + b.c()` is a call of `a + b.c`.
A chain is therefore taken apart first, and its suffixes are handed down to the operand they belong to.
"""

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from lodemap.languages.swift.arguments import has_labels, is_call, read_call
from lodemap.languages.swift.closures import parameter
from lodemap.languages.swift.reader import CALLABLE, READABLE, SUBSCRIPT, Reader
from lodemap.languages.swift.types import TYPES, type_in
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import CONSTRUCTOR, EXTERNAL, UNKNOWN, Slot, Space

LINKS: Final = frozenset({"call_expression", "navigation_expression", "postfix_expression"})
_TESTS: Final = ("comparison", "equality", "conjunction", "disjunction")
_OTHERS: Final = ("additive", "multiplicative", "infix", "nil_coalescing", "range", "open_start_range")
_BOOLEAN: Final = frozenset({f"{name}_expression" for name in _TESTS})
OPERATORS: Final = frozenset(
    {f"{name}_expression" for name in (*_TESTS, *_OTHERS, "ternary", "prefix", "try", "await")}
    | {"bitwise_operation"}
)
_SELECTORS: Final = ("Selector", "NSSelectorFromString")
_MAX_ARITY: Final = 16


def chain(
    r: Reader, node: Node, expected: Slot = UNKNOWN, suffixes: Sequence[Node] = (), use: Use = Use.READ
) -> Slot:
    """Read an expression and then the suffixes. `use` is what happens to the last name."""
    links = list(reversed(suffixes))
    while node.type in LINKS and (parts := operands(node)):
        if parts[-1].type in ("navigation_suffix", "call_suffix") and len(parts) > 1:
            links.append(parts[-1])
        node = parts[0]
    links.reverse()
    kind = node.type
    if kind == "simple_identifier":
        return _from_name(r, node, links, use)
    if kind == "prefix_expression" and r.text(node.child(0)) == ".":
        return _implicit(r, node, expected, links)
    if kind in OPERATORS:
        return _operation(r, node, expected, links)
    if kind == "constructor_expression":
        if len(parts := operands(node)) < 2:
            return UNKNOWN
        made = r.read(parts[0])
        name_node = child_of_type(parts[0], "type_identifier") or parts[0]
        return _follow(r, *_construct(r, r.terms.type_of(made), made, name_node, [parts[-1], *links]), use)
    if kind in ("array_literal", "dictionary_literal") and links and is_call(r, links[0]):
        made = _named_collection(r, node)
        return _follow(r, *_construct(r, r.terms.type_of(made), made, node, links, "init"), use)
    if kind == "key_path_expression":
        return _key_path(r, node, expected, links)
    if kind in TYPES:
        return _follow(r, _type_or_literal(r, node), links, use)
    if kind in LINKS:
        return UNKNOWN
    if links:
        expected = r.terms.signature((), expected) if kind == "lambda_literal" and expected else UNKNOWN
    return _follow(r, r.expect(node, expected), links, use)


def _type_or_literal(r: Reader, node: Node) -> Slot:
    """The grammar takes the literal in `[item.name].map` for a type."""
    names = operands(child_of_type(node, "user_type")) if node.type == "array_type" else []
    if not names or r.text(names[0])[:1].isupper():
        return r.terms.type_of(r.read(node))
    value = _from_name(r, names[0], (), Use.READ)
    for name in names[1:]:
        value, _ = _member(r, value, name, (), Use.READ)
    return r.builtin("Array", value)


def _operation(r: Reader, node: Node, expected: Slot, links: Sequence[Node]) -> Slot:
    kind, operator = node.type, node.child_by_field_name("op") or node.child_by_field_name("operation")
    parts = [one for one in node.named_children if one != operator and (one.is_error or not one.is_extra)]
    if not parts:
        return UNKNOWN
    if kind == "comparison_expression" and (inner := _type_argument(r, parts)):
        generic = r.terms.instance(r.read(parts[0]), [r.terms.instance(r.read(inner[0]))])
        return chain(r, inner[-1], generic, links)
    if kind == "ternary_expression" and len(parts) > 2:
        r.read(parts.pop(0))
    is_test = kind in _BOOLEAN
    values = [r.expect(one, UNKNOWN if is_test else expected) for one in parts[:-1]]
    values.append(chain(r, parts[-1], r.terms.first(*values) or expected, links))
    if is_test:
        return r.builtin("Bool")
    if "range" in kind:
        return r.builtin("Range", values[0])
    return UNKNOWN if kind == "infix_expression" else r.terms.first(*values)


def _type_argument(r: Reader, parts: Sequence[Node]) -> list[Node]:
    """The grammar may take `Box<Item>.make()` for two comparisons. Give the sides of the second."""
    inner = operands(parts[-1]) if parts[-1].type == "comparison_expression" else []
    return inner if inner and r.source.startswith(b">.", inner[0].end_byte) else []


def _key_path(r: Reader, node: Node, expected: Slot, links: Sequence[Node]) -> Slot:
    """A key path is taken for the function that follows it."""
    if name_node := child_of_type(node, "type_identifier"):
        root = r.terms.instance(_from_name(r, name_node, (), Use.TYPE))
    else:
        root = type_in(r, node) or r.terms.parameter(expected, 0)
    return r.terms.signature([root], _follow(r, root, links, Use.READ))


def _implicit(r: Reader, node: Node, expected: Slot, links: Sequence[Node]) -> Slot:
    """Read `.name`, a static member of the expected type."""
    target = node.child_by_field_name("target") or node
    links = list(links)
    while target.type in LINKS and len(parts := operands(target)) > 1:
        links.insert(0, parts[-1])
        target = parts[0]
    cls = r.terms.type_of(expected)
    if r.text(target) == "init" and links:
        return _follow(r, *_construct(r, cls, expected, target, links), Use.READ)
    return _follow(r, *_member(r, cls, target, links, Use.READ), Use.READ)


def _from_name(r: Reader, node: Node, links: Sequence[Node], use: Use) -> Slot:
    terms, name = r.terms, r.name_of(node)
    is_called = bool(links) and is_call(r, links[0])
    if name[:1] == "$" and name[1:].isdecimal() and len(name) < 4:
        r.arity = min(max(r.arity, int(name[1:]) + 1), _MAX_ARITY)
        return _follow(r, parameter(r, int(name[1:]), name != "$0"), links, use)
    if name in r.locals:
        if is_called:
            return _follow(r, *_call(r, r.locals[name], node, links), use)
        return _follow(r, r.locals[name], links, use)
    if name.lstrip("_")[:1].isupper():
        return _from_type(r, node, name, links, use)
    if name == "self":
        return _follow(r, r.this, links, use)
    if is_called and name == "defer":
        return _follow(r, UNKNOWN, links, use)
    if is_called:
        callee = terms.first(r.named(name, CALLABLE), r.named(name, Space.VALUE))
        # A superclass from outside may have ancestors that we extend.
        callee = terms.first(callee, terms.member(r.this, name, Space.METHOD), callee)
        return _follow(r, *_call(r, callee, node, links), use)
    named = terms.first(r.named(name, READABLE), r.named(name, Space.METHOD))
    return _follow(r, r.refer(Use.READ if links else use, node, named, name), links, use)


def _from_type(r: Reader, node: Node, name: str, links: Sequence[Node], use: Use) -> Slot:
    """Read a chain that starts with a capital, which is most often a type and may be an extended one."""
    terms = r.terms
    is_called = bool(links) and is_call(r, links[0])
    if known := r.frame.this if name == "Self" else r.type_variables.get(name):
        named, made = terms.type_of(known), known
    else:
        named = r.locals.get(f"type {name}") or r.named(name, Space.ANY)
        made = terms.instance(named)
        if name in r.imports:
            named = terms.first(named, r.imports[name])
        if not is_called:
            r.refer(Use.READ if links else use, node, named, name)
    if not is_called:
        return _follow(r, terms.first(named, terms.type_of(made)), links, use)
    if name in _SELECTORS:
        _selector(r, links[0])
    return _follow(r, *_construct(r, named, made, node, links), use)


def _selector(r: Reader, suffix: Node) -> None:
    """A selector in a string may be sent to anything, but is usually meant for `self`."""
    name = r.text(suffix).strip('()"').partition(":")[0]
    if r.text(suffix).lstrip("(").startswith('"') and name.isidentifier():
        callee = r.terms.by(Rule.DYNAMIC, r.terms.member(r.this, name, Space.METHOD))
        r.refer_at(Use.CALL, r.source.index(b'"', suffix.start_byte) + 1, callee, name)
    else:
        r.refer(Use.CALL, suffix, UNKNOWN, "")


def _named_collection(r: Reader, node: Node) -> Slot:
    """Read `[Item]` in `[Item]()`, which the grammar takes for a literal."""
    items = [r.terms.instance(r.read(one)) for one in operands(node)]
    return r.builtin("Array" if node.type == "array_literal" else "Dictionary", *items)


def _follow(r: Reader, value: Slot, links: Sequence[Node], use: Use) -> Slot:
    while links:
        link = links[0]
        if link.type == "navigation_suffix":
            value, links = _member(r, value, link.child_by_field_name("suffix") or link, links[1:], use)
        elif is_call(r, link):
            value, links = read_call(r, value, links)
        else:
            value, links = _call(r, r.terms.member(value, SUBSCRIPT, Space.METHOD), link, links, SUBSCRIPT)
    return value


def _member(
    r: Reader, receiver: Slot, node: Node, links: Sequence[Node], use: Use
) -> tuple[Slot, Sequence[Node]]:
    terms, name = r.terms, r.name_of(node)
    if node.type == "integer_literal":
        return terms.item(receiver, int(name), UNKNOWN) if name.isdecimal() and len(
            name
        ) < 3 else UNKNOWN, links
    if name == "self" or not name:
        return receiver, links
    key = CONSTRUCTOR if name == "init" else name
    if not (links and is_call(r, links[0])):
        named = terms.first(terms.member(receiver, key, READABLE), terms.member(receiver, key, Space.METHOD))
        r.refer(Use.READ if links else use, node, named, name)
        return terms.first(named, terms.type_of(terms.instance(named))) if name[0].isupper() else named, links
    held = UNKNOWN if has_labels(links[0]) else terms.member(receiver, key)
    callee = terms.first(terms.member(receiver, key, CALLABLE), held)
    if name[0].isupper():
        return _construct(r, callee, terms.instance(callee), node, links)
    if name in ("map", "flatMap") and receiver > EXTERNAL:
        # What has no such method must be an optional.
        optional = terms.member(r.builtin("Optional", receiver), name, Space.METHOD)
        callee = terms.first(callee, optional)
    return _call(r, callee, node, links)


def _call(
    r: Reader, callee: Slot, node: Node, links: Sequence[Node], name: str = ""
) -> tuple[Slot, Sequence[Node]]:
    call, links = read_call(r, callee, links)
    return r.refer(Use.CALL, node, call, name or r.name_of(node)), links


def _construct(
    r: Reader, cls: Slot, made: Slot, node: Node, links: Sequence[Node], name: str = ""
) -> tuple[Slot, Sequence[Node]]:
    """Call a type. One from outside may have an initialiser in an extension of ours."""
    terms = r.terms
    call, links = read_call(r, terms.first(cls, terms.member(made, CONSTRUCTOR, Space.METHOD)), links)
    r.refer(Use.CALL, node, call, name or r.name_of(node))
    return terms.first(call, made), links
