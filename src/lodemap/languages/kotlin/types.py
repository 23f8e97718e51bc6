"""Types as they are written, and type parameters."""

import re
from typing import Final

from tree_sitter import Node

from lodemap.languages.kotlin.reader import Handler, Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Use
from lodemap.model.terms import UNKNOWN, Slot, Space

TYPES: Final = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
_DOTTED: Final = re.compile(rb"[\w.]+")


def type_name(r: Reader, node: Node) -> tuple[Node, Slot, list[Slot]]:
    """Return the last name of a class, its term and its type arguments. The caller refers to the name."""
    last, term = node, UNKNOWN
    arguments: list[Slot] = []
    parts = node.named_children
    for part in parts:
        if part.type == "type_arguments":
            arguments = type_arguments(r, part)
        elif part.type == "identifier":
            name = r.name(part)
            if last is not node:
                if r.name(last)[:1].isupper():
                    r.refer(Use.TYPE, last, term)
                term = r.terms.member(term, name, Space.TYPE)
            else:
                term = r.qualified([name]) if name[:1].islower() and len(parts) > 1 else r.type_named(name)
            last = part
    return last, term, arguments


def type_arguments(r: Reader, node: Node | None) -> list[Slot]:
    return [r.read(argument) for argument in operands(node)]


def type_in(node: Node | None) -> Node | None:
    return child_of_type(node, *TYPES) if node else None


def _class_type(r: Reader, node: Node) -> Slot:
    if r.type_variables and (variable := r.type_variables.get(r.text(node))):
        return variable
    last, term, arguments = type_name(r, node)
    if r.type_variables and (variable := r.type_variables.get(r.text(last))):
        return variable
    return r.terms.instance(r.refer(Use.TYPE, last, term, r.name(last)), arguments)


def _projection(r: Reader, node: Node) -> Slot:
    if written := type_in(node):
        return r.read(written)
    # The parser was shown a star in place of this name.
    found = _DOTTED.match(r.source, node.start_byte)
    if not found:
        return UNKNOWN
    names = found[0].decode().split(".")
    if variable := r.type_variables.get(names[0]):
        return variable
    at = found.end() - len(names[-1])
    return r.terms.instance(r.refer_at(Use.TYPE, at, _dotted(r, names), names[-1]))


def _dotted(r: Reader, names: list[str]) -> Slot:
    term = r.type_named(names[0])
    for name in names[1:]:
        term = r.terms.member(term, name, Space.TYPE)
    return term


def _function_type(r: Reader, node: Node) -> Slot:
    """`A.() -> B` is a function and also the tuple `(A,)`, from which a lambda takes its receiver."""
    receiver = returns = UNKNOWN
    parameters: list[Slot] | None = None
    for part in operands(node):
        if part.type == "function_type_parameters":
            parameters = [r.read(type_in(one) if one.type == "parameter" else one) for one in operands(part)]
        elif parameters is None:
            receiver = r.read(part)
        else:
            returns = r.read(part)
    signature = r.terms.signature(parameters or (), returns)
    return r.terms.union([signature, r.terms.tuple_of([receiver])]) if receiver else signature


def type_parameters(r: Reader, declaration: Node) -> tuple[Slot, ...]:
    """Bind the type parameters of a declaration in the current block."""
    written = child_of_type(declaration, "type_parameters")
    if written is None:
        return ()
    bounds: dict[str, list[Node]] = {}
    for one in operands(written) + operands(child_of_type(declaration, "type_constraints")):
        bounds.setdefault(r.name(child_of_type(one, "identifier")), []).extend(filter(None, [type_in(one)]))
    # Inside the bounds, as in `B : Builder<B>`, a parameter has its erased type.
    for name, nodes in bounds.items():
        r.type_variables[name] = r.terms.variable(name, r.terms.union([_erased(r, one) for one in nodes]))
    for name, nodes in bounds.items():
        r.type_variables[name] = r.terms.variable(name, r.terms.union([r.read(one) for one in nodes]))
    return tuple([r.type_variables[name] for name in bounds])


def _erased(r: Reader, node: Node) -> Slot:
    names = r.text(node).partition("<")[0].rstrip("?").split(".")
    return r.type_variables.get(names[0]) or r.terms.instance(_dotted(r, names))


def _annotation(r: Reader, node: Node) -> None:
    for part in operands(node):
        if part.type != "constructor_invocation":
            r.read(part)
        elif written := type_in(part):
            cls = r.read(written)
            for argument in operands(child_of_type(part, "value_arguments")):
                *label, value = operands(argument) or [argument]
                if label:
                    r.refer(Use.READ, label[0], r.terms.member(cls, r.name(label[0]), Space.ANY))
                r.read(value)


HANDLERS: Final[dict[str, Handler]] = {
    "user_type": _class_type,
    "type_projection": _projection,
    "function_type": _function_type,
    "annotation": _annotation,
    **dict.fromkeys(
        ("nullable_type", "parenthesized_type", "non_nullable_type"), lambda r, node: r.read(type_in(node))
    ),
}
