"""Choosing among overloads, by the number of the arguments and then by how well their types fit."""

from collections.abc import Callable
from typing import Final

from lodemap.link.arguments import Arguments
from lodemap.link.classes import Classes
from lodemap.link.values import External, Function, Instance, Signature, Tuple, Type, Value, Values, Variable
from lodemap.link.world import Entity
from lodemap.model.facts import Flag, Parameter, Passing
from lodemap.model.language import Fit, Language
from lodemap.model.links import Rule

_VARIADIC_COST: Final = 45
_RETURN_DISCOUNT: Final = 25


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
        entities = tuple([entity for entity in entities if self._takes_receiver(entity, arguments)])
        if arguments.language.strict_labels:
            entities = tuple([one for one in entities if arguments.match(one.definition.parameters)[1]])
        if len(entities) <= 1:
            return list(entities)
        matches = [(entity, *arguments.match(entity.definition.parameters)) for entity in entities]
        viable = {entity: pairs for entity, pairs, agrees in matches if agrees}
        if count := len(arguments.types()):
            viable = {
                e: pairs for e, pairs in viable.items() if len(e.definition.type_parameters) == count
            } or viable
        if len(viable) <= 1:
            return list(viable or entities)
        costs = {entity: self._cost(entity, pairs, arguments) for entity, pairs in viable.items()}
        lowest = min(costs.values())
        tied = [entity for entity, cost in costs.items() if cost == lowest]
        if (
            len(tied) > 1
            and arguments.language.one_target
            and all(arguments[position].values for position in viable[tied[0]])
        ):
            tied = _plainest(tied)
        tied = [one for one in tied if _is_read_only(one) == arguments.is_read_only] or tied
        # Of a method and those that it overrides, the nearest is meant.
        if arguments.language.strict_labels:
            return [one for at, one in enumerate(tied) if not any(self._hides(up, one) for up in tied[:at])]
        nearest = tied[0].definition.scope
        return (
            [one for one in tied if one.definition.scope == nearest]
            if arguments.language.one_target and arguments.language.inherits_overloads
            else tied
        )

    def takes(self, entity: Entity, arguments: Arguments) -> bool:
        """Tell whether nothing speaks against calling a function with these arguments."""
        pairs, agrees = arguments.match(entity.definition.parameters)
        return agrees and all(
            self._best_fit(arguments[at].values, self._parameter_type(entity, one), arguments.language)
            < Fit.UNLIKELY
            for at, one in pairs.items()
        )

    def _hides(self, nearer: Entity, other: Entity) -> bool:
        """Tell whether a method may override another, going by the labels and types of their parameters."""
        labels = [[parameter.name for parameter in one.definition.parameters] for one in (nearer, other)]
        return (
            nearer.definition.scope != other.definition.scope
            and labels[0] == labels[1]
            and all(
                any(type(value) is Variable for value in wanted)
                or [*map(_type_name, own)] == [*map(_type_name, wanted)]
                for own, wanted in zip(self.shape(nearer)[1], self.shape(other)[1], strict=True)
            )
        )

    def suits(self, function: Signature, arguments: Arguments) -> bool:
        """The same for a function without a name, which may be given its receiver as one more argument."""
        extra = len(arguments) - len(function.parameters)
        return extra in (0, 1) and all(
            self._best_fit(arguments[at].values, wanted, arguments.language) < Fit.UNLIKELY
            for at, wanted in enumerate(function.parameters, extra)
        )

    def defined(self, chosen: list[Entity], namesakes: tuple[Entity, ...]) -> list[Entity]:
        """Replace each prototype by the definitions that it announces."""
        found = []
        for entity in chosen:
            twins = []
            if entity.definition.flags & Flag.PROTOTYPE:
                count = len(entity.definition.parameters)
                twins = [one for one in namesakes if len(one.definition.parameters) == count]
                if len(twins) > 2:
                    twins = [one for one in twins if self.shape(one) == self.shape(entity)]
            found += [one for one in twins if not one.definition.flags & Flag.PROTOTYPE] or [entity]
        return list(dict.fromkeys(found))

    def shape(self, entity: Entity) -> tuple[bool, tuple[Values, ...]]:
        parameters = entity.definition.parameters
        return _is_read_only(entity), tuple([self._parameter_type(entity, one) for one in parameters])

    def _takes_receiver(self, entity: Entity, arguments: Arguments) -> bool:
        parameters = entity.definition.parameters
        if not (parameters and parameters[0].passing & Passing.RECEIVER and len(arguments)):
            return True
        wanted = self._parameter_type(entity, parameters[0])
        fit = self._best_fit(arguments[0].values, wanted, arguments.language)
        if fit < Fit.UNLIKELY:
            sure = fit < Fit.UNSURE and arguments[0].values
            arguments.receivers[entity] = arguments[0].rule if sure else Rule.AMBIGUOUS
        return fit < Fit.UNLIKELY

    def _cost(self, entity: Entity, pairs: dict[int, Parameter], arguments: Arguments) -> int:
        cost = _VARIADIC_COST * any(p.passing & Passing.VARIADIC for p in entity.definition.parameters)
        for position, parameter in pairs.items():
            wanted = self._parameter_type(entity, parameter)
            cost += self._best_fit(arguments[position].values, wanted, arguments.language)
        return cost

    def _best_fit(self, given: Values, wanted: Values, language: Language) -> int:
        return min([self._fit(one, other, language) for one in given for other in wanted], default=Fit.UNSURE)

    def _fit(self, given: Value, wanted: Value, language: Language) -> int:
        match given, wanted:
            case Variable(name), Variable(other_name) if name == other_name:
                return Fit.EXACT
            case _, Variable(_, bound):
                # A parameter with a bound is more specific than one without, or than the root of all types.
                fit = self._best_fit((given,), bound, language) if bound else Fit.GENERIC
                return fit if fit >= Fit.GENERIC - 1 else Fit.GENERIC - 2
            case Variable(_, ()), _:
                converted = language.conversion("<variable>", _type_name(wanted))
                return Fit.UNSURE if converted is None else converted
            case Variable(_, bound), _:
                return self._best_fit(bound, (wanted,), language)
            case Type(one), Type(other):
                return self._fit(one, other, language)
            case Tuple(items), Tuple(others):
                return Fit.EXACT if len(items) == len(others) else Fit.MISMATCH
        one_name, other_name = _type_name(given), _type_name(wanted)
        converted = language.conversion(one_name, other_name) if one_name != other_name else None
        return self._unconverted_fit(given, wanted, language) if converted is None else converted

    def _unconverted_fit(self, given: Value, wanted: Value, language: Language) -> int:
        match given, wanted:
            case External(name, inner), External(other, wanted_inner) if name and name == other:
                return self._arguments_fit(inner, wanted_inner, language)
            case Instance(cls), External(name) if name and not self._classes.lineage(cls).is_open:
                return Fit.UNLIKELY
            case External() as outside, Instance() as other_instance if any(
                self._classes.ancestor(extension, other_instance.cls.definition.opens)
                for extension in self._classes.extensions(outside.name, outside, language)
            ):
                return Fit.SUBTYPE
            case External(), Instance(cls):
                return Fit.UNSURE if cls.unit.is_prelude else Fit.UNLIKELY
            case (External(), _) | (_, External()):
                return Fit.UNSURE
            case Tuple() as items, Instance() if instance := self._classes.of_tuple(items, language):
                return self._fit(instance, wanted, language)
            case Instance() as instance, Instance() as other_instance:
                return self._inherits(instance, other_instance, language)
            case (Function() | Signature() | Type(), _) | (_, Signature()):
                offered, taken = self._signatures(given, language), self._signatures(wanted, language)
                if offered and taken:
                    return self._signature_fit(offered[0], taken[0], language)
        return Fit.MISMATCH

    def _signature_fit(self, offered: Signature, taken: Signature, language: Language) -> int:
        """What a function returns only breaks ties."""
        if len(offered.parameters) != len(taken.parameters):
            return Fit.UNLIKELY if language.one_target else Fit.SUBTYPE
        if not language.one_target:
            return Fit.EXACT
        return min(self._best_fit(offered.returns, taken.returns, language), Fit.UNLIKELY) // _RETURN_DISCOUNT

    def _inherits(self, given: Instance, wanted: Instance, language: Language) -> int:
        lineage, scope = self._classes.lineage(given.cls), wanted.cls.definition.opens
        seen = self._classes.ancestor(given, scope)
        if seen is None:
            return Fit.UNLIKELY if lineage.is_open and wanted.cls.unit.is_prelude else Fit.MISMATCH
        distance = 0 if seen is given else list(lineage.ancestors).index(scope)
        cost = min(Fit.SUBTYPE + distance, Fit.GENERIC - 2) if distance else Fit.EXACT
        return cost + self._arguments_fit(seen.arguments, wanted.arguments, language)

    def _arguments_fit(
        self, given: tuple[Values, ...], wanted: tuple[Values, ...], language: Language
    ) -> int:
        """Type arguments only break ties, unless they plainly disagree."""
        fits = [self._best_fit(one, other, language) for one, other in zip(given, wanted, strict=False)]
        worst = max(fits, default=Fit.EXACT)
        return Fit.UNLIKELY if worst > Fit.UNSURE else (worst > Fit.EXACT) + (worst >= Fit.GENERIC - 1)


def _plainest(tied: list[Entity]) -> list[Entity]:
    """Of overloads that fit equally, keep those that need the fewest defaults and type arguments."""
    sizes = [(len(one.definition.parameters), len(one.definition.type_parameters)) for one in tied]
    return [one for one, size in zip(tied, sizes, strict=True) if size == min(sizes)]


def _is_read_only(entity: Entity) -> bool:
    return bool(entity.definition.flags & Flag.READ_ONLY)


def _type_name(value: Value) -> str:
    match value:
        case Instance(cls):
            return cls.definition.name
        case External(name):
            return name
        case Function() | Signature():
            return "<function>"
    return "<other>"
