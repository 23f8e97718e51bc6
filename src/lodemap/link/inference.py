"""Binding the type parameters of a call from its receiver, its arguments and its expected result."""

from lodemap.link.arguments import Arguments
from lodemap.link.callables import Callables
from lodemap.link.classes import Classes
from lodemap.link.members import Members
from lodemap.link.values import (
    Bindings,
    External,
    Function,
    Instance,
    Signature,
    Tuple,
    Type,
    Value,
    Values,
    Variable,
    concrete,
    variables_in,
)
from lodemap.link.world import Entity
from lodemap.model.language import Language


class Inference:
    def __init__(self, classes: Classes, members: Members, callables: Callables) -> None:
        self._classes = classes
        self._members = members
        self._callables = callables

    def bindings(self, entity: Entity, function: Function, arguments: Arguments, needed: Values) -> Bindings:
        bindings = self._callables.receiver_bindings(entity, function) | self._classes.bind(
            entity, arguments.types()
        )
        if not variables_in(needed) <= bindings.keys():
            self.from_arguments(entity, arguments, bindings)
        return bindings

    def from_arguments(self, entity: Entity, arguments: Arguments, bindings: Bindings) -> None:
        for position, parameter in arguments.match(entity.definition.parameters)[0].items():
            wanted = self._callables.parameter_type(entity, parameter)
            if not variables_in(wanted) <= bindings.keys():
                given = arguments[position]
                arguments.rule = max(arguments.rule, given.rule)
                self._unify(wanted, given.values, bindings, arguments.language)
        if expected := arguments.expected_result():
            self._unify(self._members.value_of(entity).values, expected, bindings, arguments.language)

    def _unify(self, wanted: Values, given: Values, bindings: Bindings, language: Language) -> None:
        """Bind the type parameters in `wanted` to what stands in their place in `given`."""
        for pattern in wanted:
            if type(pattern) is not Variable and variables_in((pattern,)):
                for value in concrete(given):
                    for inner, actual in self._counterparts(pattern, value, language):
                        self._unify(inner, actual, bindings, language)
        # In `T | list[T]` the bare parameter is the last resort.
        for pattern in wanted:
            if type(pattern) is Variable and given:
                bindings.setdefault(pattern.name, given)
                # In `<S extends List<E>, E>`, only the bound of S tells what E is.
                if not variables_in(pattern.bound) <= bindings.keys():
                    self._unify(pattern.bound, given, bindings, language)

    def _counterparts(self, pattern: Value, value: Value, language: Language) -> list[tuple[Values, Values]]:
        match pattern, value:
            case Type(inner), Type(actual):
                return [((inner,), (actual,))]
            case Tuple(items), Tuple(actuals):
                return list(zip(items, actuals, strict=False))
            case Instance(), Tuple() as items if instance := self._classes.of_tuple(items, language):
                return self._counterparts(pattern, instance, language)
            case Instance(cls, inner), Instance() as instance:
                seen = self._classes.ancestor(instance, cls.definition.opens)
                return list(zip(inner, seen.arguments, strict=False)) if seen else []
            case (Instance(_, inner) | External(_, inner), External(_, actuals)) if len(inner) == len(
                actuals
            ):
                return list(zip(inner, actuals, strict=True))
            case (Signature(), _) | (Instance(), Function() | Signature() | Type()):
                return [
                    pair
                    for one in self._callables.signatures(pattern, language)
                    for other in self._callables.signatures(value, language)
                    for pair in zip(
                        (one.returns, *one.parameters), (other.returns, *other.parameters), strict=False
                    )
                ]
        return []
