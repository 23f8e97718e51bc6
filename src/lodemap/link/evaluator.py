"""Evaluating terms: one method for each operation."""

from collections.abc import Callable, Iterator
from typing import Final

from lodemap.link.arguments import Arguments
from lodemap.link.callables import Callables
from lodemap.link.calls import Calls
from lodemap.link.choices import Meant, choose
from lodemap.link.classes import Classes
from lodemap.link.includes import Includes
from lodemap.link.lookups import nearness
from lodemap.link.members import Members
from lodemap.link.values import (
    MISSING,
    NOTHING,
    OUTSIDE,
    PERHAPS_OUTSIDE,
    External,
    Found,
    Instance,
    Signature,
    Super,
    Tuple,
    Type,
    Value,
    Values,
    Variable,
    concrete,
    distinct,
    merged,
    substitute,
    weakened,
)
from lodemap.link.world import Unit, World
from lodemap.model.facts import CLASS_KINDS, Kind
from lodemap.model.language import Module
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, Op, Slot, Space, Term

_NO_ARGUMENTS: Final[Term] = Op.CALL, "", 0, (UNKNOWN,)


class Resolver:
    """The parts of the evaluator, which call each other through `evaluate`."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.classes = Classes(world, self.evaluate)
        self.members = Members(world, self.classes, self.evaluate, self.evaluate_in)
        self.includes = Includes(world, self.members)
        self.callables = Callables(world, self.classes, self.members, self.evaluate)
        self.calls = Calls(self.classes, self.members, self.callables)

    def evaluate(self, unit: Unit, slot: Slot) -> Found:
        return Evaluator(self, unit).evaluate(slot)

    def evaluate_in(self, unit: Unit, slot: Slot, space: int) -> Found:
        op, text, number, operands = unit.terms[slot]
        is_name = op in (Op.NAME, Op.MEMBER)
        return _OPERATIONS[op](Evaluator(self, unit), (op, text, space if is_name else number, operands))


class Evaluator:
    """Evaluates the terms of one file for one asker, whose lookups they all become."""

    __slots__ = ("_known", "_language", "_meant", "_resolver", "_terms", "_unit")

    def __init__(self, resolver: Resolver, unit: Unit) -> None:
        self._resolver = resolver
        self._unit = unit
        self._terms = unit.terms
        self._language = unit.language
        self._known: dict[Slot, Found] = {}
        self._meant: dict[Term, Meant] = {}

    def evaluate(self, slot: Slot) -> Found:
        found = self._known.get(slot)
        if found is None:
            term = self._terms[slot]
            found = self._known[slot] = _OPERATIONS[term[0]](self, term)
        return found

    def arguments(self, call: Term) -> Arguments:
        return Arguments(call, self._language, self.evaluate)

    def meant(self, choice: Term) -> Meant:
        if choice not in self._meant:
            self._meant[choice] = choose(choice, self._terms, self, self._resolver.calls)
        return self._meant[choice]

    def everywhere(self, slot: Slot) -> Iterator[Found]:
        """Evaluate a name in each of its places, and anything else once."""
        op, name, space, operands = self._terms[slot]
        if op != Op.NAME:
            yield self.evaluate(slot)
            return
        first = self.evaluate(slot)
        pending = [] if first is MISSING or first is PERHAPS_OUTSIDE else [operands[0]]
        while pending:
            place = pending.pop()
            if self._terms[place][0] == Op.PLACES:
                pending += reversed(self._terms[place][3])
            else:
                yield self._search(place, name, space)

    def _choice(self, term: Term) -> Found:
        found, call = self.meant(term)
        return self._resolver.calls.result(found, self.arguments(call)) if call else found

    def _nested(self, slots: tuple[Slot, ...]) -> tuple[tuple[Values, ...], int]:
        parts = [self.evaluate(slot) for slot in slots]
        nested = tuple([substitute(part.values, None) for part in parts])
        return nested, max([part.rule for part in parts if part.values], default=Rule.SCOPE)

    def _unknown(self, _: Term) -> Found:
        return NOTHING

    def _external(self, _: Term) -> Found:
        return OUTSIDE

    def _scope(self, term: Term) -> Found:
        return Found((Module(term[1]),))

    def _module(self, term: Term) -> Found:
        world = self._resolver.world
        module = world.cached(self._language.module, term[1], self._unit.path)
        return Found((module,), Rule.IMPORT, (), Rule.IMPORT) if module else OUTSIDE

    def _defined(self, term: Term) -> Found:
        entity = self._unit.entities[term[2]]
        self._resolver.world.touch(entity)
        return self._resolver.members.denote((entity,), Space.ANY)

    def _name(self, term: Term) -> Found:
        found = self._search(term[3][0], term[1], term[2])
        return found if len(found.targets) < 2 else self._among_namesakes(found, term[2])

    def _among_namesakes(self, found: Found, space: int) -> Found:
        if self._language.has_includes:
            found = self._resolver.includes.narrow(found, space, self._unit)
        return found if len(found.targets) < 2 else self._nearest_class(found)

    def _nearest_class(self, found: Found) -> Found:
        """Of classes with one full name, such as those of separate programs, keep the nearest."""
        first = found.targets[0].definition
        if not self._language.one_target or any(
            one.definition.kind not in CLASS_KINDS or one.definition.scope != first.scope
            for one in found.targets
        ):
            return found
        scores = {one: nearness(self._unit.path, one.unit.path) for one in found.targets}
        nearest = tuple([one for one, score in scores.items() if score == max(scores.values())])
        return Found(tuple([Type(Instance(one)) for one in nearest]), found.rule, nearest, found.named_by)

    def _search(self, place: Slot, name: str, space: int) -> Found:
        op, _, _, inner = self._terms[place]
        if op != Op.PLACES:
            return self._resolver.members.of(self.evaluate(place), name, space, self._language)
        miss = MISSING
        for slot in inner:
            found = self._search(slot, name, space)
            if found is PERHAPS_OUTSIDE:
                miss = found
            elif found is not MISSING:
                return found
        return miss

    def _member(self, term: Term) -> Found:
        members, language = self._resolver.members, self._language
        found = members.of(self.evaluate(term[3][0]), term[1], term[2], language)
        if found is PERHAPS_OUTSIDE and language.added_members:
            added = members.of(Found((Module(language.added_members),)), term[1], term[2], language)
            return weakened(added, Rule.AMBIGUOUS) if added.targets else found
        return found if len(found.targets) < 2 else self._among_namesakes(found, term[2])

    def _call(self, term: Term) -> Found:
        return self._resolver.calls.result(self.evaluate(term[3][0]), self.arguments(term))

    def _instance(self, term: Term) -> Found:
        named = self.evaluate(term[3][0])
        arguments, rule = self._nested(term[3][1:])
        values = tuple([v.of if type(v) is Type else v for v in named.values if type(v) in (Type, External)])
        alias = next((target for target in named.targets if target.definition.kind is Kind.TYPE), None)
        if alias and (arguments or alias.definition.type_parameters):
            values = substitute(values, self._resolver.classes.bind(alias, arguments))
        elif values == OUTSIDE.values:
            values = (External(self._terms[term[3][0]][1], arguments),)
        elif arguments:
            applied = self._resolver.classes.applied
            values = tuple([applied(v.cls, arguments, term[1]) if type(v) is Instance else v for v in values])
        return Found(values, max(named.rule, rule, Rule.DECLARED))

    def _type_of(self, term: Term) -> Found:
        found = self.evaluate(term[3][0])
        return Found(tuple([v if type(v) is External else Type(v) for v in found.values]), found.rule)

    def _receivers(self, term: Term) -> list[Variable]:
        named, generic = self.evaluate(term[3][0]), self._resolver.classes.generic
        instances = [value.of for value in named.values if type(value) is Type]
        bound = tuple(
            [generic(one.cls) if type(one) is Instance and not one.arguments else one for one in instances]
        )
        if named.targets and named.targets[0].definition.kind is Kind.EXTENSION:
            return [Variable(named.targets[0].definition.opens, bound)]
        return [Variable(one.cls.definition.opens, (one,)) for one in bound if type(one) is Instance]

    def _self(self, term: Term) -> Found:
        return Found(tuple(self._receivers(term)), Rule.SELF)

    def _super(self, term: Term) -> Found:
        return Found(tuple(map(Super, self._receivers(term))), Rule.SELF)

    def _union(self, term: Term) -> Found:
        return merged([self.evaluate(slot) for slot in term[3]])

    def _first(self, term: Term) -> Found:
        found = NOTHING
        for slot in term[3]:
            found = self.evaluate(slot)
            if found.targets or any(value != External() for value in found.values):
                break
        return found

    def _tuple(self, term: Term) -> Found:
        items, rule = self._nested(term[3])
        return Found((Tuple(items),), rule)

    def _item(self, term: Term) -> Found:
        sequence, position = self.evaluate(term[3][0]), term[2]
        tuples = [value.items for value in sequence.values if type(value) is Tuple]
        items = [Found(one[position], sequence.rule) for one in tuples if -len(one) <= position < len(one)]
        return merged(items) if tuples else self.evaluate(term[3][1])

    def _element(self, term: Term) -> Found:
        found = self.evaluate(term[3][0])
        # All that we know of a collection from outside is what it was declared to hold.
        if len(found.values) == 1 and type(only := found.values[0]) is External and len(only.arguments) == 1:
            return Found(only.arguments[0], max(found.rule, Rule.RETURNED))
        for step in self._language.iteration:
            method = self._resolver.members.of(found, step, Space.ANY, self._language)
            found = self._resolver.calls.result(method, self.arguments(_NO_ARGUMENTS))
        return found if self._language.iteration else NOTHING

    def _signature(self, term: Term) -> Found:
        (returns, *parameters), rule = self._nested(term[3])
        return Found((Signature(tuple(parameters), returns),), rule)

    def _variable(self, term: Term) -> Found:
        return Found((Variable(term[1], self.evaluate(term[3][0]).values),), Rule.DECLARED)

    def _expected(self, term: Term) -> Found:
        call = self._terms[term[3][0]]
        if call[0] == Op.CHOICE and (meant := self.meant(call)).call:
            callee, arguments = meant.found, self.arguments(meant.call)
        elif call[0] == Op.CALL:
            callee, arguments = self.evaluate(call[3][0]), self.arguments(call)
        else:
            return NOTHING
        values = self._resolver.calls.expected(callee, arguments, term[2] % len(arguments))
        return Found(values, max(callee.rule, Rule.CALLBACK))

    def _parameter(self, term: Term) -> Found:
        function, position = self.evaluate(term[3][0]), term[2]
        signatures = [
            s for v in function.values for s in self._resolver.callables.signatures(v, self._language)
        ]
        types = [one.parameters[position] for one in signatures if position < len(one.parameters)]
        return Found(distinct(value for values in types for value in values), function.rule)

    def _narrowed(self, term: Term) -> Found:
        before, after = self.evaluate(term[3][0]), self.evaluate(term[3][1])
        # What already is of the tested class stays, as it may be a subclass or have type arguments.
        kept = [
            [one for one in before.values if self._is_a(one, tested)] or [tested] for tested in after.values
        ]
        values = distinct(value for options in kept for value in options)
        # A test for a class from outside takes nothing from what we know of one of ours.
        if all(type(value) is External for value in values) and any(map(self._is_open, before.values)):
            return before
        rule = max(after.rule, Rule.NARROWED, before.rule if values != after.values else Rule.SCOPE)
        return Found(values, rule) if values else before

    def _excluded(self, term: Term) -> Found:
        before, tested = self.evaluate(term[3][0]), self.evaluate(term[3][1]).values
        # Classes in a prelude stand for several real ones, so a test for one rules out nothing.
        ours = [one for one in tested if type(one) is Instance and not one.cls.unit.is_prelude]
        left = [value for value in before.values if not any(self._is_a(value, one) for one in ours)]
        return Found(tuple(left), before.rule)

    def _is_a(self, value: Value, tested: Value) -> bool:
        if type(tested) is not Instance:
            return False
        scope, classes = tested.cls.definition.opens, self._resolver.classes
        return any(type(one) is Instance and classes.ancestor(one, scope) for one in concrete((value,)))

    def _is_open(self, value: Value) -> bool:
        instances = [
            one for one in concrete((value,)) if type(one) is Instance and not one.cls.unit.is_prelude
        ]
        return any(self._resolver.classes.lineage(one.cls).is_open for one in instances)

    def _by(self, term: Term) -> Found:
        return weakened(self.evaluate(term[3][0]), term[2])


_OPERATIONS: Final[dict[int, Callable[[Evaluator, Term], Found]]] = {
    Op.UNKNOWN: Evaluator._unknown,
    Op.EXTERNAL: Evaluator._external,
    Op.SCOPE: Evaluator._scope,
    Op.MODULE: Evaluator._module,
    Op.DEFINED: Evaluator._defined,
    Op.PLACES: Evaluator._union,
    Op.NAME: Evaluator._name,
    Op.MEMBER: Evaluator._member,
    Op.CALL: Evaluator._call,
    Op.INSTANCE: Evaluator._instance,
    Op.TYPE_OF: Evaluator._type_of,
    Op.SELF: Evaluator._self,
    Op.SUPER: Evaluator._super,
    Op.UNION: Evaluator._union,
    Op.FIRST: Evaluator._first,
    Op.TUPLE: Evaluator._tuple,
    Op.ITEM: Evaluator._item,
    Op.ELEMENT: Evaluator._element,
    Op.SIGNATURE: Evaluator._signature,
    Op.VARIABLE: Evaluator._variable,
    Op.EXPECTED: Evaluator._expected,
    Op.PARAMETER: Evaluator._parameter,
    Op.NARROWED: Evaluator._narrowed,
    Op.BY: Evaluator._by,
    Op.CHOICE: Evaluator._choice,
    Op.EXCLUDED: Evaluator._excluded,
}
