"""Functions, methods, types, variables and constants."""

import re
from typing import Final

from tree_sitter import Node

from lodemap.languages.go import annotations
from lodemap.languages.go.reader import Reader, names_of
from lodemap.languages.go.statements import read_values
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Declaration, Definition, Kind, Use, inner_scope
from lodemap.model.links import Rule
from lodemap.model.terms import CALL_MEMBER, UNKNOWN, Slot

_TEST_NAME: Final = re.compile(r"(?!TestMain$)(?:Test|Benchmark|Example|Fuzz)(?![a-z])")
_KINDS: Final = {"interface_type": Kind.INTERFACE}


def _function(r: Reader, node: Node) -> None:
    name = node.child_by_field_name("name") or node
    with r.block():
        _complete(r, node, *r.symbol(node, name, Kind.FUNCTION, r.package))


def _method(r: Reader, node: Node) -> None:
    receiver = next(iter(operands(node.child_by_field_name("receiver"))), node)
    written = receiver.child_by_field_name("type") or receiver
    while written.type in ("pointer_type", "parenthesized_type") and (inner := operands(written)):
        written = inner[0]
    renamed = operands(written.child_by_field_name("type_arguments"))
    written = written.child_by_field_name("type") or written
    type_name = r.text(written) if written.type == "type_identifier" else "_"
    scope, holder = inner_scope(r.package, type_name), r.lookup(type_name)
    name = node.child_by_field_name("name") or node
    definition, declaration = r.symbol(node, name, Kind.METHOD, scope, parent=type_name)
    with r.block():
        variables = []
        for position, variable in enumerate(renamed):
            label = annotations.variable_label(scope, position)
            variables.append(r.terms.variable(label, r.terms.member(holder, label)))
            r.type_variables[r.text(variable)] = variables[-1]
        with r.inside(definition.id):
            instance = r.terms.instance(r.refer(Use.TYPE, written, holder, type_name), variables)
        for receiver_name in names_of(receiver):
            r.bind(r.text(receiver_name), instance)
        _complete(r, node, definition, declaration)


def _complete(r: Reader, node: Node, definition: Definition, declaration: Declaration) -> None:
    declaration.is_test = r.path.endswith("_test.go") and bool(_TEST_NAME.match(declaration.name))
    with r.inside(definition.id):
        variables = annotations.type_parameters(r, node, f"{definition.scope} {definition.name}")
        definition.type_parameters = tuple([variable for variable, _ in variables])
        annotations.describe_function(r, node, definition, declaration)
        annotations.read_body(r, node)


def _specs(declaration: Node) -> list[tuple[Node, Node]]:
    """List the specs of a declaration, each with the node that is all of its text."""
    group = child_of_type(declaration, "var_spec_list") or declaration
    is_group = child_of_type(group, "(") is not None
    return [(spec, spec if is_group else declaration) for spec in operands(group)]


def _signature(r: Reader, declaration: Node, spec: Node) -> str:
    return f"{declaration.type.partition('_')[0]} {r.first_line(spec)}".removesuffix("{").rstrip()


def _types(r: Reader, node: Node) -> None:
    for spec, whole in _specs(node):
        name, written = spec.child_by_field_name("name"), spec.child_by_field_name("type")
        if name is None or written is None:
            r.read(spec)
            continue
        kind = Kind.TYPE if spec.type == "type_alias" else _KINDS.get(written.type, Kind.CLASS)
        if r.in_function:
            definition, declaration = r.symbol(whole, name, kind, f"{r.path}//{r.owner}")
            r.bind(r.text(name), r.term_of(definition))
        else:
            opens = inner_scope(r.package, r.text(name))
            definition, declaration = r.symbol(whole, name, kind, r.package, opens=opens)
        declaration.signature = _signature(r, node, spec)
        with r.block(), r.inside(definition.id):
            _type(r, spec, written, definition)


def _type(r: Reader, spec: Node, written: Node, definition: Definition) -> None:
    variables = annotations.type_parameters(r, spec, definition.opens)
    definition.type_parameters = tuple([variable for variable, _ in variables])
    # Methods in other files name the type parameters without repeating their constraints.
    for position, (_, bound) in enumerate(variables):
        r.define(
            definition.opens, annotations.variable_label(definition.opens, position), Kind.VARIABLE, bound
        )
    if definition.kind is Kind.TYPE:
        definition.value = r.read(written)
    elif written.type == "struct_type":
        annotations.read_struct(r, written, definition)
    elif written.type == "interface_type":
        annotations.read_interface(r, written, definition)
    elif written.type == "function_type":
        r.define(definition.opens, CALL_MEMBER, Kind.VARIABLE, r.read(written))
    else:
        definition.bases = (r.read(written),)


def _variables(r: Reader, node: Node) -> None:
    values: list[Slot] = []
    for spec, whole in _specs(node):
        names = names_of(spec)
        symbols = {
            position: r.symbol(whole, name, Kind.VARIABLE, r.package)
            for position, name in enumerate(names)
            if not r.in_function and r.text(name) != "_"
        }
        with r.inside(next((definition.id for definition, _ in symbols.values()), r.owner)):
            # A constant with nothing after its name repeats the one above.
            if not names:
                r.read(spec)
            elif len(operands(spec)) > len(names):
                values = _values(r, spec, len(names))
        for position, (name, value) in enumerate(zip(names, values, strict=False)):
            if r.in_function:
                r.bind(r.text(name), value)
            elif position in symbols:
                symbols[position][0].value = value
        for _, declaration in symbols.values():
            declaration.signature = _signature(r, node, spec)


def _values(r: Reader, spec: Node, count: int) -> list[Slot]:
    written, expressions = spec.child_by_field_name("type"), operands(spec.child_by_field_name("value"))
    declared, values = r.read(written), read_values(r, expressions, count)
    if declared != UNKNOWN:
        return [declared] * count
    # `var now = clock` is a hook that others may replace.
    is_hook = spec.type == "var_spec" and all(
        one.type in ("identifier", "selector_expression") for one in expressions
    )
    return [r.terms.by(Rule.ASSIGNED, value) for value in values] if is_hook else values


HANDLERS: Final[Handlers] = {
    "function_declaration": _function,
    "method_declaration": _method,
    "type_declaration": _types,
    "var_declaration": _variables,
    "const_declaration": _variables,
    "import_declaration": lambda _r, _node: None,
}
