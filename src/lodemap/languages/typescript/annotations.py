"""Types as written. What no member lookup needs, such as `keyof T` or a literal, is external."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.syntax import operands
from lodemap.languages.typescript.names import INDEX
from lodemap.languages.typescript.reader import Handler, Reader, first_operand, read_children
from lodemap.model.facts import Use
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

_NO_EVIDENCE: Final = frozenset({"any", "unknown", "never", "void", "object", "null", "undefined"})


def type_parameters(reader: Reader, node: Node, label: str) -> tuple[Slot, ...]:
    """Bring a declaration's type parameters into scope. The caller restores `type_variables`."""
    parameters = node.child_by_field_name("type_parameters")
    if parameters is None:
        return ()
    written = {reader.text(each.child_by_field_name("name")): each for each in operands(parameters)}
    # A bound may name its own parameter or a later one. The label keeps two `T` apart.
    scope = reader.type_variables | {name: reader.terms.variable(f"{label}.{name}") for name in written}
    reader.type_variables = scope
    for name, parameter in written.items():
        constraint, default = reader.field(parameter, "constraint"), reader.field(parameter, "value")
        scope[name] = reader.terms.variable(f"{label}.{name}", constraint or default)
    return tuple(scope[name] for name in written)


def type_arguments(reader: Reader, node: Node) -> list[Slot]:
    written = node.child_by_field_name("type_arguments")
    return [reader.read(argument) for argument in operands(written)] if written else []


def type_name(reader: Reader, node: Node, use: Use = Use.TYPE, space: int = Space.TYPE) -> Slot:
    """Return the term of a name such as `Cart` or `shop.Cart`, and not of its instances."""
    parts = operands(node)
    if not parts:
        name = reader.text(node)
        return reader.refer(use, node, reader.lookup(name, space), name)
    if node.type == "call_expression":
        return reader.awaited(reader.read(node))
    qualifier = type_name(reader, parts[0], Use.TYPE, Space.TYPE)
    return reader.refer(use, parts[-1], reader.terms.member(qualifier, reader.text(parts[-1]), space))


def named_type(reader: Reader, node: Node, use: Use = Use.TYPE) -> Slot:
    if node.type != "generic_type":
        return reader.terms.instance(type_name(reader, node, use))
    name = node.child_by_field_name("name") or node
    arguments = type_arguments(reader, node)
    match reader.text(name), arguments:
        # The library computes these with conditional types, which terms cannot express.
        case "ReturnType" | "InstanceType", [function]:
            return reader.terms.call(function)
        case "Awaited", [promise]:
            return reader.awaited(promise)
    return reader.terms.instance(type_name(reader, name, use), arguments)


def _identifier(reader: Reader, node: Node, _expected: Slot) -> Slot:
    name = reader.text(node)
    if name in reader.type_variables:
        return reader.type_variables[name]
    return reader.terms.instance(reader.refer(Use.TYPE, node, reader.lookup(name, Space.TYPE), name))


def _predefined(reader: Reader, node: Node, _expected: Slot) -> Slot:
    name = reader.text(node)
    if name == "string":
        return reader.string
    return UNKNOWN if name in _NO_EVIDENCE else EXTERNAL


def _inner(reader: Reader, node: Node, _expected: Slot) -> Slot:
    inner = first_operand(node)
    if inner and inner.type == "member_expression":
        return named_type(reader, inner)
    return reader.read(inner)


def _union(reader: Reader, node: Node, _expected: Slot) -> Slot:
    options, waiting = [], [node]
    while waiting:
        part = waiting.pop()
        if part.type == node.type:
            waiting += reversed(part.named_children)
        else:
            options.append(reader.read(part))
    return reader.terms.union(options)


def _tuple(reader: Reader, node: Node, _expected: Slot) -> Slot:
    parts = operands(node)
    items = [reader.read(part.child_by_field_name("type") or part) for part in parts]
    if any(part.type == "rest_type" for part in parts):
        return reader.builtin("Array", reader.terms.union(items))
    return reader.terms.tuple_of(items)


def _indexed(reader: Reader, node: Node, _expected: Slot) -> Slot:
    parts = operands(node)
    container, key = reader.read(parts[0]), reader.text(parts[-1])
    if key[:1] in ("'", '"') and parts[-1].type == "literal_type":
        return reader.refer(Use.TYPE, parts[-1], reader.terms.member(container, key[1:-1]), key[1:-1])
    reader.read(parts[-1])
    if key.isdecimal():
        return reader.terms.item(container, int(key[:9]))
    return reader.terms.member(container, INDEX)


def _conditional(reader: Reader, node: Node, _expected: Slot) -> Slot:
    outer = reader.type_variables
    reader.field(node, "left")
    reader.field(node, "right")
    consequence = reader.field(node, "consequence")
    reader.type_variables = outer
    return reader.terms.union((consequence, reader.field(node, "alternative")))


def _infer(reader: Reader, node: Node, _expected: Slot) -> Slot:
    name, *bound = operands(node)
    inferred = reader.terms.variable(reader.text(name), reader.read(bound[0] if bound else None))
    reader.type_variables = reader.type_variables | {reader.text(name): inferred}
    return UNKNOWN


def mapped_type(reader: Reader, signature: Node, clause: Node) -> Slot:
    """Read `{[K in keyof T]: T[K]}` as `T`, and other mapped types as records."""
    outer, key = reader.type_variables, reader.text(clause.child_by_field_name("name"))
    keys = clause.child_by_field_name("type")
    keeps_keys = keys is not None and keys.type == "index_type_query"
    source = reader.read(first_operand(keys) if keeps_keys else keys)
    reader.type_variables = outer | {key: reader.terms.variable(key)}
    reader.field(clause, "alias")
    value = signature.child_by_field_name("type")
    held = reader.read(value)
    reader.type_variables = outer
    if keeps_keys and reader.text(value).endswith(f"[{key}]"):
        return source
    return reader.builtin("Indexed$", held)


def _predicate(reader: Reader, node: Node, _expected: Slot) -> Slot:
    return reader.builtin("Guard$", reader.field(node, "type"))


def _this(reader: Reader, _node: Node, _expected: Slot) -> Slot:
    return reader.frame.this


def _opaque(reader: Reader, node: Node, _expected: Slot) -> Slot:
    read_children(reader, node)
    return EXTERNAL


_TRANSPARENT: Final = """type_annotation opting_type_annotation omitting_type_annotation
    adding_type_annotation type_predicate_annotation parenthesized_type readonly_type optional_type
    constraint default_type""".split()  # noqa: SIM905

HANDLERS: Final[dict[str, Handler]] = {
    **dict.fromkeys(_TRANSPARENT, _inner),
    "type_identifier": _identifier,
    "nested_type_identifier": lambda reader, node, _: named_type(reader, node),
    "generic_type": lambda reader, node, _: named_type(reader, node),
    "predefined_type": _predefined,
    "literal_type": _predefined,
    "union_type": _union,
    "intersection_type": _union,
    "array_type": lambda reader, node, _: reader.builtin("Array", _inner(reader, node, UNKNOWN)),
    "rest_type": lambda reader, node, _: reader.terms.element(_inner(reader, node, UNKNOWN)),
    "tuple_type": _tuple,
    "lookup_type": _indexed,
    "type_query": lambda reader, node, _: reader.read(first_operand(node)),
    "conditional_type": _conditional,
    "infer_type": _infer,
    "type_predicate": _predicate,
    "this_type": _this,
    "index_type_query": _opaque,
    "template_literal_type": _opaque,
}
