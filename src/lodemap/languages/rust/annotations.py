"""Paths, types and generics."""

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from lodemap.languages.rust import crates
from lodemap.languages.rust.reader import PRIMITIVES, Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.terms import UNKNOWN, Slot, Space

SCOPED: Final = frozenset({"scoped_identifier", "scoped_type_identifier"})
GENERIC: Final = frozenset({"generic_type", "generic_type_with_turbofish"})
_WRAPPERS: Final = frozenset({"reference_type", "pointer_type", "higher_ranked_trait_bound"})
_SUMS: Final = frozenset({"bounded_type", "trait_bounds", "abstract_type", "dynamic_type", "bracketed_type"})
_NO_TYPES: Final = frozenset({"lifetime", "removed_trait_bound", "use_bounds", "never_type", "unit_type"})


def last_name(node: Node) -> Node:
    """Find the name that a path or a type ends in."""
    while inner := (
        node.child_by_field_name("name")
        or node.child_by_field_name("trait")
        or node.child_by_field_name("type")
    ):
        node = inner
    return node


def path(r: Reader, node: Node, space: int) -> Slot:
    """Return what a path names, and refer to the types before its last name."""
    kind, terms = node.type, r.terms
    if kind in SCOPED:
        before, name = node.child_by_field_name("path"), r.name_of(node.child_by_field_name("name"))
        if before is None:
            return terms.first(terms.member(edition_root(r), name, space), crate_named(r, name))
        if space == Space.TYPE and (bound := r.type_variables.get(r.text(node))):
            return terms.type_of(bound)
        return terms.member(_qualifier(r, before), name, space)
    if kind in GENERIC and (inner := node.child_by_field_name("type")):
        return path(r, inner, space)
    name = r.name_of(node)
    if name == "Self":
        return terms.type_of(r.at.self_type)
    if space == Space.TYPE and name in r.type_variables:
        return terms.type_of(r.type_variables[name])
    return UNKNOWN if kind == "metavariable" else terms.name(name, r.at.places, space)


def crate_named(r: Reader, name: str) -> Slot:
    return r.terms.module(f"{crates.CRATE}:{name}")


def edition_root(r: Reader) -> Slot:
    return r.terms.module(crates.ROOT_2015)


def keyword_module(r: Reader, name: str) -> Slot | None:
    if name not in ("self", "super", "crate", "$crate"):
        return None
    module = r.terms.scope(r.at.module)
    return module if name == "self" else r.terms.member(module, name.lstrip("$"), Space.TYPE)


def _qualifier(r: Reader, node: Node) -> Slot:
    """Read what stands before `::`."""
    if node.type in GENERIC or node.type == "bracketed_type":
        return r.terms.type_of(type_of(r, node))
    name_node = last_name(node)
    name = r.name_of(name_node)
    if name[:1].isupper():
        return _named_type(r, node, Use.TYPE)
    if node.type in SCOPED:
        return path(r, node, Space.TYPE)
    if module := keyword_module(r, name):
        return module
    if name.startswith("$"):
        return UNKNOWN
    outer = r.terms.type_of(r.builtin(name)) if name in PRIMITIVES else crate_named(r, name)
    return r.terms.first(r.terms.name(name, r.at.local, Space.TYPE), outer)


def _named_type(r: Reader, node: Node, use: Use) -> Slot:
    named, name_node = path(r, node, Space.TYPE), last_name(node)
    written = r.text(node)
    if written != "Self" and written not in r.type_variables:
        r.refer(use, name_node, named, r.name_of(name_node))
    return named


def type_of(r: Reader, node: Node | None, use: Use = Use.TYPE) -> Slot:
    """Return the instances of a written type. Of several bounds, they have the members of all."""
    if node is None or (kind := node.type) in _NO_TYPES:
        return UNKNOWN
    if kind == "type_identifier" or kind in SCOPED or kind == "identifier":
        name = r.text(node)
        if name == "Self":
            return r.at.self_type
        if name == "_" or name in r.type_variables:
            return r.type_variables.get(name, UNKNOWN)
        return r.terms.instance(_named_type(r, node, use))
    if kind == "primitive_type":
        return r.builtin(r.text(node) or "str")
    if kind in _WRAPPERS:
        return type_of(r, node.child_by_field_name("type"), use)
    if kind in GENERIC:
        return applied(r, node, use)
    if kind in _SUMS:
        return r.terms.union([type_of(r, one, use) for one in operands(node)])
    return _structural(r, node)


def _structural(r: Reader, node: Node) -> Slot:
    match node.type:
        case "tuple_type":
            items = [type_of(r, one) for one in operands(node)]
            return items[0] if len(items) == 1 and node.child_count == 3 else r.terms.tuple_of(items)
        case "array_type":
            r.field(node, "length")
            return r.builtin("Slice", type_of(r, node.child_by_field_name("element")))
        case "function_type":
            written = operands(node.child_by_field_name("parameters"))
            parameters = [
                type_of(r, one.child_by_field_name("type") if one.type == "parameter" else one)
                for one in written
            ]
            return r.terms.signature(parameters, type_of(r, node.child_by_field_name("return_type")))
        case "qualified_type":
            own = type_of(r, node.child_by_field_name("type"))
            return r.terms.first(own, type_of(r, node.child_by_field_name("alias")))
    r.read(node)
    return UNKNOWN


def applied(r: Reader, node: Node, use: Use, associated: Sequence[tuple[str, Slot]] = ()) -> Slot:
    """Read a named type with its arguments. Associated types are arguments that go by name."""
    named = node.child_by_field_name("type") if node.type in GENERIC else node
    arguments = [*type_arguments(r, node), *associated]
    labels = [label for label, _ in arguments]
    return r.terms.instance(_named_type(r, named or node, use), [slot for _, slot in arguments], labels)


def type_arguments(r: Reader, node: Node) -> list[tuple[str, Slot]]:
    return [
        (r.text(one.child_by_field_name("name")), type_of(r, one.child_by_field_name("type")))
        if one.type == "type_binding"
        else ("", type_of(r, one))
        for one in operands(node.child_by_field_name("type_arguments"))
        if one.type != "lifetime"
    ]


def generics(r: Reader, item: Node) -> tuple[Slot, ...]:
    """Bring an item's type parameters into scope, with their bounds from both places."""
    bounds: dict[str, list[Node | None]] = {}
    for parameter in operands(item.child_by_field_name("type_parameters")):
        if parameter.type in ("type_parameter", "const_parameter"):
            name = r.text(parameter.child_by_field_name("name"))
            default = parameter.child_by_field_name("default_type")
            # A parameter without an argument falls back to its bound, so that can hold the default.
            is_alias = item.type == "type_item"
            bounds[name] = [default if is_alias else parameter.child_by_field_name("bounds")]
            r.type_variables[name] = r.terms.variable(name)
            type_of(r, None if is_alias else default)
    own = list(bounds)
    for predicate in operands(child_of_type(item, "where_clause")):
        left = r.text(predicate.child_by_field_name("left"))
        bounds.setdefault(left, []).append(predicate.child_by_field_name("bounds"))
    outer = {name: r.type_variables.get(name, UNKNOWN) for name in bounds if name not in own}
    # A bound may mention a later parameter, as in `I: Iterator<Item = T>, T: Shape`.
    was_muted = r.is_muted
    for r.is_muted in [True] * (len(bounds) > 1) + [was_muted]:
        for name, nodes in bounds.items():
            bound = r.terms.union([*[type_of(r, one) for one in nodes], outer.get(name, UNKNOWN)])
            if name in r.type_variables or name.partition("::")[0] in r.type_variables:
                r.type_variables[name] = r.terms.variable(name, bound)
    return tuple([r.type_variables[name] for name in own])
