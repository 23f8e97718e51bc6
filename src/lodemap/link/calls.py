"""What a call runs, and what it gives back."""

from collections.abc import Iterator

from msgspec import Struct

from lodemap.link.arguments import Arguments
from lodemap.link.classes import Classes
from lodemap.link.members import Members
from lodemap.link.overloads import Overloads
from lodemap.link.values import (
    NOTHING,
    OUTSIDE,
    PERHAPS_OUTSIDE,
    Bindings,
    Evaluate,
    External,
    Found,
    Function,
    Instance,
    Signature,
    Super,
    Tuple,
    Type,
    Value,
    Values,
    Variable,
    concrete,
    merged,
    substitute,
    variables_in,
)
from lodemap.link.world import Entity, World
from lodemap.model.facts import Flag, Kind, Parameter, Passing
from lodemap.model.language import Fit, Language, Module
from lodemap.model.links import Rule
from lodemap.model.terms import CALL_MEMBER, CONSTRUCTOR, Space


class Construction(Struct, frozen=True):
    made: Value
    instance: Instance


_Callable = Function | Construction | Signature | External


class Calls:
    def __init__(self, world: World, classes: Classes, members: Members, evaluate: Evaluate) -> None:
        self._get = world.memo.get
        self._classes = classes
        self._members = members
        self._evaluate = evaluate
        self._overloads = Overloads(classes, self._parameter_type, self.signatures)

    def targets(self, callee: Values, arguments: Arguments) -> list[list[Entity]]:
        """List for each callable value what a call of it may run. There is more than one on a tie."""
        targets = []
        for one in self._applicable(callee, arguments):
            if type(one) is Function:
                targets.append(self._defined(one.entities, arguments))
            elif type(one) is Construction:
                cls = one.instance.cls
                constructor = self._constructor(one, arguments.language)
                entities = constructor.entities if constructor else ()
                own = [entity.definition for entity in entities if self._is_own(entity, one.instance)]
                is_overloaded = len({d.id for d in own if not d.flags & Flag.PROTOTYPE}) > 1
                chosen = self._defined(entities, arguments) if is_overloaded or cls.unit.is_prelude else []
                targets.append(chosen or self._classes.parts(cls) or [cls])
        return targets

    def fit(self, callee: Values, arguments: Arguments) -> int:
        """Grade a callee: EXACT if it takes the arguments, and MISMATCH if it cannot be meant at all."""
        grades = [Fit.MISMATCH]
        for one in self._callables(callee, arguments.language):
            if type(one) is Function:
                chosen = self._overloads.choose(one.entities, arguments)
                # A receiver of which nothing is known may as well have a method of its own.
                chosen = [e for e in chosen if e not in arguments.receivers or arguments[0].values]
                grades += [Fit.EXACT if self._overloads.takes(e, arguments) else Fit.UNLIKELY for e in chosen]
            else:
                grades.append(Fit.UNLIKELY if type(one) is External else Fit.EXACT)
        return min(grades)

    def _applicable(self, callee: Values, arguments: Arguments) -> list[_Callable]:
        """Drop functions that take another number of arguments, if there is something else to call."""
        found = list(self._callables(callee, arguments.language))
        if not arguments.language.inherits_overloads:
            return found
        if len(found) == 1 and not self._may_inherit_more(found[0]):
            return found
        applicable = [
            one
            for one in found
            if type(one) is not Function
            or any(arguments.match(entity.definition.parameters)[1] for entity in one.entities)
        ]
        return applicable or ([External()] if len(found) == 1 else found)

    def _may_inherit_more(self, one: _Callable) -> bool:
        if type(one) is not Function or one.instance is None or one.entities[0].unit.is_prelude:
            return False
        return self._classes.lineage(one.instance.cls).is_open

    def prototypes(self, callee: Values, arguments: Arguments) -> list[Entity]:
        """List the prototypes that a call fits best."""
        functions = [one for one in callee if type(one) is Function]
        chosen = [entity for one in functions for entity in self._overloads.choose(one.entities, arguments)]
        return [entity for entity in chosen if entity.definition.flags & Flag.PROTOTYPE]

    def grade(self, callee: Value, arguments: Arguments) -> int:
        """Tell how well one value suits a call. UNSURE is an extension that may not be the receiver's."""
        grades = [Fit.MISMATCH]
        for one in self._callables((callee,), arguments.language):
            function = self._constructor(one, arguments.language) if type(one) is Construction else one
            if type(function) is Function:
                grades += [self._grade(e, arguments) for e in self._chosen(function, arguments)]
            elif type(function) is Signature:
                grades.append(Fit.EXACT if self._overloads.suits(function, arguments) else Fit.UNLIKELY)
            elif function is None:
                grades.append(Fit.UNLIKELY if len(arguments) else Fit.EXACT)
        return min(grades)

    def _grade(self, entity: Entity, arguments: Arguments) -> int:
        takes = self._overloads.takes(entity, arguments)
        if entity not in arguments.receivers:
            return Fit.EXACT if takes else Fit.UNLIKELY
        if arguments.receivers[entity] != Rule.AMBIGUOUS:
            return Fit.EXACT if takes else Fit.UNLIKELY + 1
        # A guess at a function of a prelude would link nothing, and weaken all that follows from it.
        return Fit.UNSURE if takes and not entity.unit.is_prelude else Fit.MISMATCH

    def _is_own(self, member: Entity, instance: Instance) -> bool:
        owner = self._classes.ancestor(instance, member.definition.scope)
        return owner is instance or (owner is not None and owner.cls.definition.kind is Kind.EXTENSION)

    def _defined(self, entities: tuple[Entity, ...], arguments: Arguments) -> list[Entity]:
        chosen = self._overloads.choose(entities, arguments)
        if len(entities) == 1 or not arguments.language.one_target:
            return chosen
        # Equal definitions in one file are the branches of a condition that only a build decides.
        defined = self._overloads.defined(chosen, entities)
        shape = self._overloads.shape
        firsts = {(one.unit, one.definition.scope, shape(one)): one for one in reversed(defined)}
        return list(firsts.values())[::-1]

    def result(self, callee: Found, arguments: Arguments) -> Found:
        parts = []
        for one in self._applicable(callee.values, arguments):
            match one:
                case Function():
                    parts += [
                        self._returned(entity, one, arguments) for entity in self._chosen(one, arguments)
                    ]
                case Construction():
                    parts.append(Found((self._constructed(one, arguments),), Rule.CONSTRUCTOR))
                case Signature():
                    parts.append(Found(one.returns))
                case _:
                    parts.append(OUTSIDE)
        found = merged(parts)
        return Found(
            found.values, max(found.rule, callee.rule, arguments.rule, *arguments.receivers.values())
        )

    def expected(self, callee: Found, arguments: Arguments, position: int) -> Values:
        """Return the type of the parameter that takes an argument, bound by the other arguments."""
        values: list[Value] = []
        for one in self._callables(callee.values, arguments.language):
            function = self._constructor(one, arguments.language) if type(one) is Construction else one
            if type(function) is Function:
                for entity in self._chosen(function, arguments):
                    if parameter := arguments.match(entity.definition.parameters)[0].get(position):
                        wanted = self._parameter_type(entity, parameter)
                        values += substitute(wanted, self._bindings(entity, function, arguments, wanted))
            elif type(function) is Signature and position < len(function.parameters):
                values += function.parameters[position]
        return tuple(values)

    def signatures(self, value: Value, language: Language) -> list[Signature]:
        """Describe anything callable by its parameter and return types."""
        found = []
        for one in self._callables((value,), language):
            if type(one) is Signature:
                found.append(one)
            elif type(one) is Construction:
                found.append(Signature((), (one.made,)))
            elif type(one) is Function:
                entity = one.entities[0]
                bindings = self._receiver_bindings(entity, one)
                parameters = [self._parameter_type(entity, p) for p in entity.definition.parameters]
                returns = substitute(self._members.value_of(entity).values, bindings)
                found.append(
                    Signature(tuple([substitute(values, bindings) for values in parameters]), returns)
                )
        return found

    def _callables(self, values: Values, language: Language, forward: bool = True) -> Iterator[_Callable]:
        for value in _pooled(values) if len(values) > 1 else values:
            match value:
                case Function() | Signature() | External():
                    yield value
                case Type(made):
                    for one in concrete((made,)):
                        yield Construction(made, one) if type(one) is Instance else External()
                case Super(of):
                    for one in concrete((of,)):
                        if type(one) is Instance:
                            bases = list(self._classes.lineage(one.cls).ancestors.values())[1:2]
                            yield Construction(of, bases[0]) if bases else External()
                case Instance() | Module() | Variable() if forward:
                    member = self._members.of(Found((value,)), CALL_MEMBER, Space.ANY, language)
                    if type(value) is Variable:
                        yield from self._callables(value.bound, language, False)
                    if member is not PERHAPS_OUTSIDE or type(value) is not Variable:
                        yield from self._callables(member.values, language, False)

    def _constructor(self, construction: Construction, language: Language) -> Function | None:
        found = self._members.of(Found((construction.instance,)), CONSTRUCTOR, Space.ANY, language)
        return next((value for value in found.values if type(value) is Function), None)

    def _chosen(self, function: Function, arguments: Arguments) -> list[Entity]:
        """Of tied signatures of one function the first wins; tied functions all count."""
        chosen = self._overloads.choose(function.entities, arguments)
        if len(chosen) == 1:
            return chosen
        return list({(entity.unit, entity.definition.id): entity for entity in reversed(chosen)}.values())

    def _constructed(self, construction: Construction, arguments: Arguments) -> Value:
        made = construction.made
        if type(made) is not Instance or any(made.arguments):
            return made
        variables = self._classes.type_parameters(made.cls)
        if not variables:
            return made
        if explicit := arguments.types():
            return Instance(made.cls, explicit)
        bindings: Bindings = {}
        if constructor := self._constructor(construction, arguments.language):
            for entity in self._chosen(constructor, arguments)[:1]:
                self._infer(entity, arguments, bindings)
        inferred = Instance(made.cls, tuple([bindings.get(variable.name, ()) for variable in variables]))
        return substitute((inferred,), None)[0]

    def _returned(self, entity: Entity, function: Function, arguments: Arguments) -> Found:
        returns = self._members.value_of(entity)
        if not variables_in(returns.values):
            return returns
        bindings = self._bindings(entity, function, arguments, returns.values)
        return Found(substitute(returns.values, bindings), returns.rule)

    def _receiver_bindings(self, entity: Entity, function: Function) -> Bindings:
        if function.instance is None or function.receiver is None:
            return {}
        bindings = self._classes.member_bindings(entity, function.instance, function.receiver)
        for hiding in self._classes.type_parameters(entity):
            bindings.pop(hiding.name, None)
        return bindings

    def _bindings(self, entity: Entity, function: Function, arguments: Arguments, needed: Values) -> Bindings:
        bindings = self._receiver_bindings(entity, function) | self._classes.bind(entity, arguments.types())
        if not variables_in(needed) <= bindings.keys():
            self._infer(entity, arguments, bindings)
        return bindings

    def _infer(self, entity: Entity, arguments: Arguments, bindings: Bindings) -> None:
        for position, parameter in arguments.match(entity.definition.parameters)[0].items():
            wanted = self._parameter_type(entity, parameter)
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
                    for one in self.signatures(pattern, language)
                    for other in self.signatures(value, language)
                    for pair in zip(
                        (one.returns, *one.parameters), (other.returns, *other.parameters), strict=False
                    )
                ]
        return []

    def _parameter_type(self, entity: Entity, parameter: Parameter) -> Values:
        return (
            self._get(NOTHING, self._evaluate, entity.unit, parameter.type).values if parameter.type else ()
        )


def _pooled(values: Values) -> Values:
    """Extension functions from several scopes compete as overloads of one."""
    pool = [
        value
        for value in values
        if type(value) is Function
        and value.instance is None
        and any(p.passing & Passing.RECEIVER for p in value.entities[0].definition.parameters[:1])
    ]
    if len(pool) <= 1:
        return values
    entities = tuple(dict.fromkeys([entity for function in pool for entity in function.entities]))
    return (Function(entities), *[value for value in values if value not in pool])
