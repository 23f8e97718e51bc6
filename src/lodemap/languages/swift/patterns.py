"""Patterns and conditions, which the grammar gives as flat runs of tokens."""

from collections.abc import Sequence

from tree_sitter import Node

from lodemap.languages.swift.reader import Reader
from lodemap.languages.swift.types import TYPES
from lodemap.model.facts import Use
from lodemap.model.terms import UNKNOWN, Slot, Space


def bind(r: Reader, pattern: Node, subject: Slot, *, binds: bool = False) -> None:
    """Match a pattern. With `binds`, as after `let`, a bare name is a new variable."""
    _match(r, pattern.children, subject, binds)


def _match(r: Reader, tokens: Sequence[Node], subject: Slot, binds: bool) -> None:
    binds = binds or any(one.type == "value_binding_pattern" for one in tokens)
    tokens = [
        one for one in tokens if one.type not in ("case", "value_binding_pattern", "?") and not one.is_extra
    ]
    kinds = [one.type for one in tokens]
    if "as" in kinds or "is" in kinds:
        _match(r, tokens[:-2], r.read(tokens[-1]), binds)
    elif "." in kinds:
        _case(r, tokens, subject, binds)
    elif "(" in kinds:
        for position, item in enumerate(items := [one for one in tokens if one.type == "pattern"]):
            bind(r, item, r.terms.item(subject, position, UNKNOWN) if items[1:] else subject, binds=binds)
    elif kinds == ["simple_identifier"] and binds:
        r.locals[r.name_of(tokens[0])] = subject
    elif kinds == ["pattern"]:
        bind(r, tokens[0], subject, binds=binds)
    else:
        for token in tokens:
            r.expect(token, subject)


def _case(r: Reader, tokens: Sequence[Node], subject: Slot, binds: bool) -> None:
    name_node = next((one for one in tokens if one.type == "simple_identifier"), None)
    if name_node is None:
        return
    terms, name = r.terms, r.name_of(name_node)
    enum = terms.type_of(r.read(tokens[0]) if tokens[0].type in TYPES else subject)
    case = terms.member(enum, name, Space.VALUE | Space.METHOD)
    r.refer(Use.READ, name_node, case, name)
    for position, item in enumerate([one for one in tokens if one.type == "pattern"]):
        bind(r, item, subject if name == "some" else terms.parameter(case, position), binds=binds)


def conditions(r: Reader, tokens: Sequence[Node]) -> None:
    """Read the clauses of an `if`, a `guard` or a `while`, and bind their variables."""
    clause: list[Node] = []
    depth = 0
    for token in tokens:
        depth += (token.type == "(") - (token.type == ")")
        if token.type == "," and not depth:
            _condition(r, clause)
            clause = []
        elif token.is_error or not token.is_extra:
            clause.append(token)
    _condition(r, clause)


def _condition(r: Reader, tokens: list[Node]) -> None:
    kinds = [one.type for one in tokens]
    if "case" not in kinds and "value_binding_pattern" not in kinds:
        for token in tokens:
            r.read(token)
        return
    end = kinds.index("=") if "=" in kinds else len(tokens)
    declared = r.read(tokens[kinds.index("type_annotation")]) if "type_annotation" in kinds else UNKNOWN
    pattern = [one for one in tokens[:end] if one.type != "type_annotation"]
    # `if let name` unwraps the variable of that name.
    values = [r.expect(one, declared) for one in tokens[end + 1 :] or pattern[-1:]]
    _match(r, pattern, declared or r.terms.first(*values), False)
