"""What a call runs, and what it gives back."""

from lodemap.link.arguments import Arguments
from lodemap.link.callables import Callables, Callee, Construction
from lodemap.link.classes import Classes
from lodemap.link.fits import Fits
from lodemap.link.inference import Inference
from lodemap.link.members import Members
from lodemap.link.overloads import Overloads
from lodemap.link.values import (
    OUTSIDE,
    Bindings,
    External,
    Found,
    Function,
    Instance,
    Signature,
    Value,
    Values,
    merged,
    substitute,
    variables_in,
)
from lodemap.link.world import Entity
from lodemap.model.facts import Flag, Kind
from lodemap.model.language import Fit
from lodemap.model.links import Rule


class Calls:
    def __init__(self, classes: Classes, members: Members, callables: Callables) -> None:
        self._classes = classes
        self._members = members
        self._callables = callables
        self._inference = Inference(classes, members, callables)
        self._overloads = Overloads(callables, Fits(classes, callables))

    def targets(self, callee: Values, arguments: Arguments) -> list[list[Entity]]:
        """List for each callable value what a call of it may run. There is more than one on a tie."""
        targets = []
        for one in self._applicable(callee, arguments):
            if type(one) is Function:
                targets.append(self._defined(one.entities, arguments))
            elif type(one) is Construction:
                cls = one.instance.cls
                constructor = self._callables.constructor(one, arguments.language)
                entities = constructor.entities if constructor else ()
                own = [entity.definition for entity in entities if self._is_own(entity, one.instance)]
                is_overloaded = len({d.id for d in own if not d.flags & Flag.PROTOTYPE}) > 1
                chosen = self._defined(entities, arguments) if is_overloaded or cls.unit.is_prelude else []
                targets.append(chosen or self._classes.parts(cls) or [cls])
        return targets

    def _applicable(self, callee: Values, arguments: Arguments) -> list[Callee]:
        """Drop functions that take another number of arguments, if there is something else to call."""
        found = list(self._callables.of(callee, arguments.language))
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

    def _may_inherit_more(self, one: Callee) -> bool:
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
        for one in self._callables.of((callee,), arguments.language):
            function = (
                self._callables.constructor(one, arguments.language) if type(one) is Construction else one
            )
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
        for one in self._callables.of(callee.values, arguments.language):
            function = (
                self._callables.constructor(one, arguments.language) if type(one) is Construction else one
            )
            if type(function) is Function:
                for entity in self._chosen(function, arguments):
                    if parameter := arguments.match(entity.definition.parameters)[0].get(position):
                        wanted = self._callables.parameter_type(entity, parameter)
                        values += substitute(
                            wanted, self._inference.bindings(entity, function, arguments, wanted)
                        )
            elif type(function) is Signature and position < len(function.parameters):
                values += function.parameters[position]
        return tuple(values)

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
        if constructor := self._callables.constructor(construction, arguments.language):
            for entity in self._chosen(constructor, arguments)[:1]:
                self._inference.from_arguments(entity, arguments, bindings)
        inferred = Instance(made.cls, tuple([bindings.get(variable.name, ()) for variable in variables]))
        return substitute((inferred,), None)[0]

    def _returned(self, entity: Entity, function: Function, arguments: Arguments) -> Found:
        returns = self._members.value_of(entity)
        if not variables_in(returns.values):
            return returns
        bindings = self._inference.bindings(entity, function, arguments, returns.values)
        return Found(substitute(returns.values, bindings), returns.rule)
