"""How well a value fits a type, as a `Fit`."""

from typing import Final

from lodemap.link.callables import Callables
from lodemap.link.classes import Classes
from lodemap.link.values import External, Function, Instance, Signature, Tuple, Type, Value, Values, Variable
from lodemap.model.language import Fit, Language

_RETURN_DISCOUNT: Final = 25


class Fits:
    def __init__(self, classes: Classes, callables: Callables) -> None:
        self._classes = classes
        self._signatures = callables.signatures

    def best(self, given: Values, wanted: Values, language: Language) -> int:
        return min([self._fit(one, other, language) for one in given for other in wanted], default=Fit.UNSURE)

    def _fit(self, given: Value, wanted: Value, language: Language) -> int:
        match given, wanted:
            case Variable(name), Variable(other_name) if name == other_name:
                return Fit.EXACT
            case _, Variable(_, bound):
                # A parameter with a bound is more specific than one without, or than the root of all types.
                fit = self.best((given,), bound, language) if bound else Fit.GENERIC
                return fit if fit >= Fit.GENERIC - 1 else Fit.GENERIC - 2
            case Variable(_, ()), _:
                converted = language.conversion("<variable>", type_name(wanted))
                return Fit.UNSURE if converted is None else converted
            case Variable(_, bound), _:
                return self.best(bound, (wanted,), language)
            case Type(one), Type(other):
                return self._fit(one, other, language)
            case Tuple(items), Tuple(others):
                return Fit.EXACT if len(items) == len(others) else Fit.MISMATCH
        one_name, other_name = type_name(given), type_name(wanted)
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
        return min(self.best(offered.returns, taken.returns, language), Fit.UNLIKELY) // _RETURN_DISCOUNT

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
        fits = [self.best(one, other, language) for one, other in zip(given, wanted, strict=False)]
        worst = max(fits, default=Fit.EXACT)
        return Fit.UNLIKELY if worst > Fit.UNSURE else (worst > Fit.EXACT) + (worst >= Fit.GENERIC - 1)


def type_name(value: Value) -> str:
    match value:
        case Instance(cls):
            return cls.definition.name
        case External(name):
            return name
        case Function() | Signature():
            return "<function>"
    return "<other>"
