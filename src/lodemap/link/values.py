"""What terms evaluate to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final, TypeAlias

from msgspec import Struct

from lodemap.link.world import Entity, Unit
from lodemap.model.language import Module
from lodemap.model.links import Rule
from lodemap.model.terms import Slot

MAX_UNION: Final = 48
MAX_NESTING: Final = 4


class External(Struct, frozen=True):
    """A value from outside the repository. Where its type was written down, that has a name."""

    name: str = ""
    arguments: tuple["Values", ...] = ()


class Instance(Struct, frozen=True):
    cls: Entity
    arguments: tuple["Values", ...] = ()


class Variable(Struct, frozen=True):
    """A type parameter. The receiver inside a class is one too, named after the class's scope."""

    name: str
    bound: "Values" = ()


class Type(Struct, frozen=True):
    """A class itself, known by its instances."""

    of: "Value"


class Super(Struct, frozen=True):
    of: Variable


class Function(Struct, frozen=True):
    """Namesakes in one scope: a function, or its overloads."""

    entities: tuple[Entity, ...]
    instance: Instance | None = None
    """Where it was found as a member, which binds its class's type parameters."""
    receiver: "Value | None" = None


class Signature(Struct, frozen=True):
    parameters: tuple["Values", ...]
    returns: "Values"


class Tuple(Struct, frozen=True):
    items: tuple["Values", ...]


Value: TypeAlias = External | Instance | Variable | Type | Super | Function | Signature | Tuple | Module
Values: TypeAlias = tuple[Value, ...]
Bindings: TypeAlias = dict[str, Values]


class Found(Struct, frozen=True):
    """The result of a term: its values, and if it is a name, the definitions that it names."""

    values: Values = ()
    rule: int = Rule.SCOPE
    """The evidence for the values."""
    targets: tuple[Entity, ...] = ()
    named_by: int = Rule.SCOPE
    """The evidence for the targets. An untyped field of `self` is named more surely than it is typed."""


NOTHING: Final = Found()
OUTSIDE: Final = Found((External(),))
# A lookup answers with one of these two, by identity, when the search may go on elsewhere.
MISSING: Final = Found()
PERHAPS_OUTSIDE: Final = Found(OUTSIDE.values)

Evaluate: TypeAlias = Callable[[Unit, Slot], Found]
EvaluateIn: TypeAlias = Callable[[Unit, Slot, int], Found]
"""Evaluates a name in the given space instead of its own."""


def weakened(found: Found, rule: int) -> Found:
    if rule <= found.named_by and rule <= found.rule:
        return found
    return Found(found.values, max(found.rule, rule), found.targets, max(found.named_by, rule))


def merged(parts: Sequence[Found]) -> Found:
    """Join the alternatives of a union."""
    if len(parts) == 1:
        return parts[0]
    known = [part for part in parts if part.values or part.targets]
    if len(known) <= 1:
        return known[0] if known else NOTHING
    values = distinct(value for part in known for value in part.values)
    rule = Rule.AMBIGUOUS if len(values) > MAX_UNION else max([part.rule for part in known])
    targets = tuple(dict.fromkeys([target for part in known for target in part.targets]))
    return Found(values[:MAX_UNION], rule, targets, max([part.named_by for part in known]))


def searched(parts: Sequence[Found]) -> Found:
    """Join the results of lookups, keeping the mark of a miss if all of them missed."""
    if len(parts) == 1:
        return parts[0]
    hits = [part for part in parts if part is not MISSING and part is not PERHAPS_OUTSIDE]
    if hits:
        return merged(hits)
    return PERHAPS_OUTSIDE if any(part is PERHAPS_OUTSIDE for part in parts) else MISSING


def distinct(values: Iterable[Value]) -> Values:
    return tuple(dict.fromkeys(values))


def concrete(values: Values) -> Iterator[Value]:
    """Replace type parameters by their bounds."""
    for value in values:
        if type(value) is Variable:
            yield from concrete(value.bound)
        else:
            yield value


def substitute(values: Values, bindings: Bindings | None, room: int = MAX_NESTING) -> Values:
    """Bind type parameters, put the bound for each one left over, and cut off deep nesting.

    Without `bindings`, type parameters stay. The cut keeps `x = (x, x)` from growing without end.
    """
    if not room:
        return ()
    result: list[Value] = []
    for value in values:
        match value:
            case Instance(cls, arguments) if arguments:
                result.append(Instance(cls, _each(arguments, bindings, room)))
            case External(name, arguments) if arguments:
                result.append(External(name, _each(arguments, bindings, room)))
            case Variable(name, bound) if bindings is not None:
                actual = bindings.get(name)
                result += substitute(actual, None, room) if actual else substitute(bound, bindings, room)
            case Type(of):
                result += [Type(inner) for inner in substitute((of,), bindings, room)]
            case Tuple(items):
                result.append(Tuple(_each(items, bindings, room)))
            case Signature(parameters, returns):
                result.append(
                    Signature(_each(parameters, bindings, room), substitute(returns, bindings, room - 1))
                )
            case _:
                result.append(value)
    return distinct(result)[:MAX_UNION] if len(result) > 1 else tuple(result)


def _each(nested: tuple[Values, ...], bindings: Bindings | None, room: int) -> tuple[Values, ...]:
    return tuple([substitute(values, bindings, room - 1) for values in nested])


def variables_in(values: Values) -> set[str]:
    names: set[str] = set()
    for value in values:
        match value:
            case Variable(name):
                names.add(name)
            case Instance(_, nested) | External(_, nested) | Tuple(nested):
                names.update(*map(variables_in, nested))
            case Type(of):
                names |= variables_in((of,))
            case Signature(parameters, returns):
                names.update(variables_in(returns), *map(variables_in, parameters))
    return names
