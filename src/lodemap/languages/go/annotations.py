"""Types, each read as the term for its instances. A pointer is what it points to."""

import re
from typing import Final

from tree_sitter import Node

from lodemap.languages.go.expressions import read_inner, selector
from lodemap.languages.go.reader import Reader, names_of
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Handlers, set_parameters
from lodemap.model.facts import Declaration, Definition, Kind, Passing, Use, WrittenParameter
from lodemap.model.terms import EXTERNAL, Slot

NAMED_TYPES: Final = frozenset({"type_identifier", "qualified_type", "generic_type"})
_WORD: Final = re.compile(r"\w+")
_Parameters = list[tuple[WrittenParameter, Slot]]


def named_type(r: Reader, node: Node, use: Use = Use.TYPE) -> Slot:
    arguments = []
    if node.type == "generic_type":
        arguments = [r.read(one) for one in operands(node.child_by_field_name("type_arguments"))]
        node = node.child_by_field_name("type") or node
    if node.type == "qualified_type":
        return r.terms.instance(selector(r, node, use), arguments)
    name = r.text(node)
    if name in r.locals:
        return r.terms.instance(r.refer(use, node, r.locals[name], name), arguments)
    if name in r.type_variables:
        return r.type_variables[name]
    if name in r.predeclared or name == "nil":
        return EXTERNAL
    return r.terms.instance(r.refer(use, node, r.lookup(name), name), arguments)


def type_parameters(r: Reader, node: Node, prefix: str) -> list[tuple[Slot, Slot]]:
    """Bind the type parameters of a declaration, and return each with its constraint.

    They go by position, since a method may rename those of its type.
    """
    listed = operands(node.child_by_field_name("type_parameters"))
    constraints = {r.text(name): one for one in listed for name in names_of(one)}
    labels = {name: variable_label(prefix, position) for position, name in enumerate(constraints)}
    r.type_variables.update({name: r.terms.variable(label) for name, label in labels.items()})
    bounds: dict[Node, Slot] = {}
    # In `[S ~[]E, E Shape]`, the constraint of S needs that of E.
    for one in sorted(listed, key=lambda one: sum(word in labels for word in _WORD.findall(r.text(one)))):
        bounds[one] = r.field(one, "type")
        for name in map(r.text, names_of(one)):
            r.type_variables[name] = r.terms.variable(labels[name], bounds[one])
    return [(r.type_variables[name], bounds[one]) for name, one in constraints.items()]


def variable_label(prefix: str, position: int) -> str:
    return f"{prefix}[{position}]"


def read_signature(r: Reader, node: Node, *, binds: bool = False) -> tuple[_Parameters, Slot]:
    """Return the parameters and the result of a function. With `binds`, their names become locals."""
    parameters = _parameters(r, node.child_by_field_name("parameters"))
    result = node.child_by_field_name("result")
    results = _parameters(r, result) if result and result.type == "parameter_list" else []
    if results:
        returns = r.terms.tuple_of([slot for _, slot in results]) if results[1:] else results[0][1]
    else:
        returns = r.read(result)
    if binds:
        for written, slot in (*parameters, *results):
            r.bind(written.name, r.container("slice", slot) if written.passing else slot)
    return parameters, returns


def describe_function(r: Reader, node: Node, definition: Definition, declaration: Declaration) -> None:
    body, result = node.child_by_field_name("body"), node.child_by_field_name("result")
    parameters, definition.value = read_signature(r, node, binds=body is not None)
    set_parameters(definition, declaration, parameters)
    declaration.signature = r.one_line(node.start_byte, body.start_byte if body else node.end_byte)
    declaration.returns = r.one_line(result.start_byte, result.end_byte) if result else ""


def _parameters(r: Reader, listed: Node | None) -> _Parameters:
    found = []
    for parameter in operands(listed):
        if (written := parameter.child_by_field_name("type")) is None:
            continue
        passing = Passing.VARIADIC * (parameter.type == "variadic_parameter_declaration")
        slot, text = r.read(written), r.one_line(written.start_byte, written.end_byte)
        for name in [r.text(name) for name in names_of(parameter)] or ["_"]:
            found.append((WrittenParameter(name, text, passing=passing), slot))
    return found


def read_struct(r: Reader, node: Node, holder: Definition) -> None:
    for field in [one for listed in operands(node) for one in operands(listed)]:
        written, names = field.child_by_field_name("type"), names_of(field)
        if written is None:
            r.read(field)
        elif names:
            _fields(r, field, names, holder)
        else:
            embedded = _embed(r, written, holder)
            name = r.text(written).partition("[")[0].rpartition(".")[2]
            r.define(holder.opens, name, Kind.FIELD, embedded)


def _fields(r: Reader, field: Node, names: list[Node], holder: Definition) -> None:
    # The columns of a table test are no more symbols than local variables are.
    if r.in_function and not holder.id:
        value = r.field(field, "type")
        for name in names:
            r.define(holder.opens, r.text(name), Kind.FIELD, value)
        return
    symbols = [r.symbol(field, name, Kind.FIELD, holder.opens) for name in names]
    with r.inside(symbols[0][0].id):
        value = r.field(field, "type")
    for definition, declaration in symbols:
        definition.value, declaration.signature = value, r.first_line(field).removesuffix(" {")


def read_interface(r: Reader, node: Node, holder: Definition) -> None:
    for element in operands(node):
        if element.type == "method_elem" and (name := element.child_by_field_name("name")):
            definition, declaration = r.symbol(element, name, Kind.METHOD, holder.opens)
            declaration.private = not declaration.name[0].isupper()
            with r.inside(definition.id):
                describe_function(r, element, definition, declaration)
        elif len(options := operands(element)) == 1:
            _embed(r, options[0], holder)
        else:
            r.read(element)


def _embed(r: Reader, written: Node, holder: Definition) -> Slot:
    use = Use.EXTEND if holder.id else Use.TYPE
    base = named_type(r, written, use) if written.type in NAMED_TYPES else r.read(written)
    holder.bases += (base,)
    return base


def _unnamed(r: Reader, definition: Definition) -> Slot:
    definition.type_parameters = tuple(r.type_variables.values())
    return r.terms.instance(r.term_of(definition), definition.type_parameters)


def _struct(r: Reader, node: Node) -> Slot:
    if not any(listed.named_child_count for listed in node.named_children):
        return EXTERNAL
    holder = r.anonymous()
    read_struct(r, node, holder)
    return _unnamed(r, holder)


def _interface(r: Reader, node: Node) -> Slot:
    elements = operands(node)
    if not any(element.type == "method_elem" for element in elements):
        return r.terms.union([r.read(element) for element in elements]) or EXTERNAL
    # It is a symbol so that the calls of its methods can be followed to their implementations.
    holder, declaration = r.declare(node, node, Kind.INTERFACE, f"{r.path}//", name="interface")
    declaration.private, declaration.signature = True, r.first_line(node).removesuffix(" {")
    with r.inside(holder.id):
        read_interface(r, node, holder)
    return _unnamed(r, holder)


def _function(r: Reader, node: Node) -> Slot:
    parameters, returns = read_signature(r, node)
    return r.terms.signature([slot for _, slot in parameters], returns)


def _closure(r: Reader, node: Node) -> Slot:
    with r.block():
        parameters, returns = read_signature(r, node, binds=True)
        read_body(r, node)
    # Wrapped, to tell it from a parameter of the same type, whose calls leave this function.
    closure = r.terms.places(r.terms.signature([slot for _, slot in parameters], returns))
    r.closures.add(closure)
    return closure


def read_body(r: Reader, function: Node) -> None:
    outer, r.in_function = r.in_function, True
    for child in operands(function.child_by_field_name("body")):
        r.read(child)
    r.in_function = outer


def _slice(r: Reader, node: Node) -> Slot:
    r.field(node, "length")
    return r.container("slice", r.field(node, "element"))


def _options(r: Reader, node: Node) -> Slot:
    return r.terms.union([r.read(option) for option in operands(node)])


HANDLERS: Final[Handlers] = {
    **dict.fromkeys(NAMED_TYPES, named_type),
    **dict.fromkeys(("pointer_type", "parenthesized_type", "negated_type"), read_inner),
    **dict.fromkeys(("slice_type", "array_type", "implicit_length_array_type"), _slice),
    **dict.fromkeys(("type_elem", "type_constraint"), _options),
    "map_type": lambda r, node: r.container("map", r.field(node, "key"), r.field(node, "value")),
    "channel_type": lambda r, node: r.container("channel", r.field(node, "value")),
    "struct_type": _struct,
    "interface_type": _interface,
    "function_type": _function,
    "func_literal": _closure,
}
