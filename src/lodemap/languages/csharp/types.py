"""Types as they are written, and type parameters."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.csharp.names import KEYWORDS, NULLABLE, ROOT, VALUE_KEYWORDS, with_arity
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

_NAMES: Final = frozenset({"identifier", "generic_name", "qualified_name", "alias_qualified_name"})


def read_type(r: Reader, node: Node | None, use: Use = Use.TYPE) -> Slot:
    """Return an instance of a type. That of `var` and `dynamic` is unknown."""
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind == "predefined_type":
        return r.builtin(word) if (word := r.text(node)) in KEYWORDS else EXTERNAL
    if kind == "identifier":
        if (word := r.word(node)) in r.type_variables:
            return r.type_variables[word]
        if word == "dynamic":
            return UNKNOWN
    if kind in _NAMES:
        name_node, named, arguments = type_name(r, node)
        r.refer(use, name_node, named)
        # An expression tree is written, and types its lambda, like the delegate that it describes.
        is_tree = len(arguments) == 1 and r.text(name_node) == "Expression"
        return arguments[0] if is_tree else r.terms.instance(named, arguments)
    if kind == "tuple_type":
        return _tuple_type(r, node)
    inner = node.child_by_field_name("type")
    if kind == "array_type":
        r.field(node, "rank")
        return r.builtin("Array", read_type(r, inner))
    if kind == "nullable_type" and (number := VALUE_KEYWORDS.get(r.text(inner))):
        return r.builtin(NULLABLE + number)
    return read_type(r, inner)


def type_field(r: Reader, node: Node, field: str = "type") -> Slot:
    return read_type(r, node.child_by_field_name(field))


def type_name(r: Reader, node: Node, suffix: str = "") -> tuple[Node, Slot, list[Slot]]:
    """Read a type's or a namespace's name. Return its last word, what that names and its arguments."""
    last, around = node, None
    if node.type == "qualified_name":
        last = node.child_by_field_name("name") or node
        around = _qualifier(r, node.child_by_field_name("qualifier"))
    elif node.type == "alias_qualified_name":
        last, around = node.child_by_field_name("name") or node, r.terms.scope(ROOT)
    name_node, arguments = split_generic(r, last)

    def find(word: str) -> Slot:
        name = with_arity(word, len(arguments))
        if around is None:
            return r.terms.name(name, r.places, Space.TYPE)
        return r.terms.member(around, name, Space.TYPE)

    word = r.word(name_node)
    return name_node, r.terms.first(find(word + suffix), find(word)) if suffix else find(word), arguments


def _qualifier(r: Reader, node: Node | None) -> Slot:
    if node is None:
        return UNKNOWN
    name_node, named, _ = type_name(r, node)
    return r.refer(Use.TYPE, name_node, named)


def split_generic(r: Reader, node: Node) -> tuple[Node, list[Slot]]:
    """Take `Name<A, B>` apart."""
    if node.type != "generic_name" or len(parts := operands(node)) < 2:
        return node, []
    arguments = [read_type(r, argument) for argument in operands(parts[-1])]
    return parts[0], arguments or [UNKNOWN] * (r.text(parts[-1]).count(",") + 1)


def _tuple_type(r: Reader, node: Node) -> Slot:
    elements = operands(node)
    names = [r.word(element.child_by_field_name("name")) for element in elements]
    return tuple_value(r, names, [type_field(r, element) for element in elements])


def tuple_value(r: Reader, names: list[str], items: list[Slot]) -> Slot:
    """A tuple's names are no part of its type, so they live on a second value beside it."""
    fields = {name: item for name, item in zip(names, items, strict=True) if name}
    return r.terms.union([r.terms.tuple_of(items), r.record(fields) if fields else UNKNOWN])


def type_parameter_names(r: Reader, node: Node) -> list[str]:
    listed = operands(child_of_type(node, "type_parameter_list"))
    return [r.word(parameter.child_by_field_name("name")) for parameter in listed]


def bind_type_parameters(r: Reader, node: Node, owner: str) -> tuple[Slot, ...]:
    """Bring them into scope, under names that tell a caller's `T` from that of its callee."""
    names = type_parameter_names(r, node)
    if not names:
        return ()
    for name in names:
        r.type_variables[name] = r.terms.variable(f"{owner} {name}")
    for clause in node.named_children:
        if clause.type == "type_parameter_constraints_clause" and (parts := operands(clause)):
            name = r.word(parts[0])
            bound = r.terms.union([type_field(r, constraint) for constraint in parts[1:]])
            r.type_variables[name] = r.terms.variable(f"{owner} {name}", bound)
    return tuple([r.type_variables[name] for name in names])
