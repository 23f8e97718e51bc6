"""Choosing among overloads, by the number of the arguments and then by how well their types fit."""

from collections.abc import Callable
from typing import Final

from lodemap.link.arguments import Arguments
from lodemap.link.classes import Classes
from lodemap.link.values import External, Function, Instance, Signature, Tuple, Type, Value, Values, Variable
from lodemap.link.world import Entity
from lodemap.model.facts import Parameter, Passing
from lodemap.model.language import Language

# What it costs to pass an argument to a parameter. The overload with the lowest sum wins.
_EXACT: Final = 0
_SUBTYPE: Final = 10
_GENERIC: Final = 40
_UNSURE: Final = 50
_UNLIKELY: Final = 200
_MISMATCH: Final = 1000
_VARIADIC: Final = 45


class Overloads:
    def __init__(
        self,
        classes: Classes,
        parameter_type: Callable[[Entity, Parameter], Values],
        signatures: Callable[[Value, Language], list[Signature]],
    ) -> None:
        self._classes = classes
        self._parameter_type = parameter_type
        self._signatures = signatures

    def choose(self, entities: tuple[Entity, ...], arguments: Arguments) -> list[Entity]:
        """Return the best overloads, in their own order. There are several if they tie."""
        if len(entities) == 1:
            return [entities[0]]
        matches = [(entity, *arguments.match(entity.definition.parameters)) for entity in entities]
        viable = {entity: pairs for entity, pairs, agrees in matches if agrees}
        if len(viable) <= 1:
            return list(viable or entities)
        costs = {entity: self._cost(entity, pairs, arguments) for entity, pairs in viable.items()}
        lowest = min(costs.values())
        return [entity for entity, cost in costs.items() if cost == lowest]

    def _cost(self, entity: Entity, pairs: dict[int, Parameter], arguments: Arguments) -> int:
        cost = _VARIADIC * any(p.passing & Passing.VARIADIC for p in entity.definition.parameters)
        for position, parameter in pairs.items():
            wanted = self._parameter_type(entity, parameter)
            cost += self._best_fit(arguments[position].values, wanted, arguments.language)
        return cost

    def _best_fit(self, given: Values, wanted: Values, language: Language) -> int:
        return min([self._fit(one, other, language) for one in given for other in wanted], default=_UNSURE)

    def _fit(self, given: Value, wanted: Value, language: Language) -> int:
        match given, wanted:
            case _, Variable(_, bound):
                return max(_GENERIC, self._best_fit((given,), bound, language)) if bound else _GENERIC
            case Variable(_, bound), _:
                return self._best_fit(bound, (wanted,), language)
            case _, External():
                return _UNSURE
            case External(), Instance(cls):
                return _UNSURE if cls.unit.is_prelude else _UNLIKELY
            case External(), _:
                return _UNSURE
            case Type(one), Type(other):
                return self._fit(one, other, language)
            case Tuple(items), Tuple(others):
                return _EXACT if len(items) == len(others) else _MISMATCH
            case Tuple() as items, Instance() if instance := self._classes.of_tuple(items, language):
                return self._fit(instance, wanted, language)
            case Instance() as instance, Instance(cls):
                return self._inherits(instance, cls)
            case (Function() | Signature() | Type(), _) | (_, Signature()):
                callable_both = self._signatures(given, language) and self._signatures(wanted, language)
                return _EXACT if callable_both else _MISMATCH
        return _MISMATCH

    def _inherits(self, given: Instance, wanted: Entity) -> int:
        lineage = self._classes.lineage(given.cls)
        scopes = list(lineage.ancestors)
        if wanted.definition.opens in scopes:
            distance = scopes.index(wanted.definition.opens)
            return min(_SUBTYPE + distance, _GENERIC - 1) if distance else _EXACT
        return _UNLIKELY if lineage.is_open and wanted.unit.is_prelude else _MISMATCH
