"""Functions that share a name in one scope: overloads, and prototypes with their definitions."""

from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.model.facts import FUNCTION_KINDS, Flag


def overloads_of(index: Index, symbol: Symbol) -> list[Symbol]:
    """List the other functions with this one's name and scope."""
    if symbol.kind not in FUNCTION_KINDS:
        return []
    found = index.symbols("s.scope = ? AND s.name = ? AND s.kind = ?", symbol.scope, symbol.name, symbol.kind)
    return [other for other in found if other != symbol]


def with_definitions(index: Index, symbols: list[Symbol]) -> list[Symbol]:
    """Put the definitions of each prototype before it, since the links and the body are theirs."""
    return list(dict.fromkeys(one for symbol in symbols for one in (*_definitions_of(index, symbol), symbol)))


def _definitions_of(index: Index, symbol: Symbol) -> list[Symbol]:
    if not is_prototype(index, symbol):
        return []
    types = _parameter_types(index, symbol)
    namesakes = {other: _parameter_types(index, other) for other in overloads_of(index, symbol)}
    bodies = [other for other in namesakes if not is_prototype(index, other)]
    if same := [body for body in bodies if namesakes[body] == types]:
        return same
    # A header may qualify a type that its source file does not.
    claimed = [namesakes[other] for other in namesakes if other not in bodies]
    return [body for body in bodies if len(namesakes[body]) == len(types) and namesakes[body] not in claimed]


def is_prototype(index: Index, symbol: Symbol) -> bool:
    return symbol.kind in FUNCTION_KINDS and bool(index.flags(symbol) & Flag.PROTOTYPE)


def _parameter_types(index: Index, symbol: Symbol) -> list[str]:
    declaration = index.declaration(symbol)
    return [parameter.type.replace(" ", "") for parameter in declaration.parameters] if declaration else []
