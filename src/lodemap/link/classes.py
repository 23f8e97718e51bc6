"""Inheritance, and how type parameters are bound along it."""

from msgspec import Struct

from lodemap.link.values import (
    Bindings,
    Evaluate,
    External,
    Instance,
    Tuple,
    Value,
    Values,
    Variable,
    concrete,
    distinct,
    substitute,
)
from lodemap.link.world import Entity, World
from lodemap.model.language import Language


class Lineage(Struct, frozen=True):
    ancestors: dict[str, Instance]
    """The class and its bases by scope, in lookup order, in terms of the class's own type parameters."""
    is_open: bool = False
    """It also has members that we cannot see, as it is or inherits from a class outside."""


class Classes:
    def __init__(self, world: World, evaluate: Evaluate) -> None:
        self._world = world
        self._get = world.memo.get
        self._evaluate = evaluate

    def type_parameters(self, entity: Entity) -> tuple[Variable, ...]:
        if not entity.definition.type_parameters:
            return ()
        none: tuple[Variable, ...] = ()
        return self._get(none, self._type_parameters, entity)

    def _type_parameters(self, entity: Entity) -> tuple[Variable, ...]:
        values = [
            v for slot in entity.definition.type_parameters for v in self._evaluate(entity.unit, slot).values
        ]
        return tuple({value.name: value for value in values if type(value) is Variable}.values())

    def generic(self, cls: Entity) -> Instance:
        """Return an instance as the class's own code sees it."""
        return Instance(cls, tuple([(variable,) for variable in self.type_parameters(cls)]))

    def bind(self, entity: Entity, arguments: tuple[Values, ...]) -> Bindings:
        if not arguments:
            return {}
        pairs = zip(self.type_parameters(entity), arguments, strict=False)
        return {variable.name: values for variable, values in pairs if values}

    def lineage(self, cls: Entity) -> Lineage:
        return self._get(Lineage({}), self._lineage, cls)

    def _lineage(self, cls: Entity) -> Lineage:
        own = cls.definition
        inherited: dict[str, Instance] = {}
        is_open = cls.unit.is_prelude
        for base in self._bases(cls):
            if type(base) is Instance:
                lineage = self.lineage(base.cls)
                is_open |= lineage.is_open
                bindings = self.bind(base.cls, base.arguments)
                for scope, ancestor in lineage.ancestors.items():
                    # An ancestor that several bases share comes after all of them.
                    inherited[scope] = (
                        inherited.pop(scope) if scope in inherited else _bound(ancestor, bindings)
                    )
            else:
                is_open |= type(base) is External
        inherited.pop(own.opens, None)
        return Lineage({own.opens: self.generic(cls), **inherited}, is_open)

    def _bases(self, cls: Entity) -> list[Value]:
        """Gather the bases from all parts of a class, as some languages let it be declared in several."""
        own = cls.definition
        parts = [
            part for part in self._world.lookup(own.scope, own.name) if part.definition.opens == own.opens
        ]
        found = [self._evaluate(part.unit, slot) for part in parts for slot in part.definition.bases]
        return [value for base in found for value in concrete(base.values)]

    def ancestor(self, instance: Instance, scope: str) -> Instance | None:
        """See an instance as one of the class with that scope, if it is one."""
        if instance.cls.definition.opens == scope:
            return instance
        found = self.lineage(instance.cls).ancestors.get(scope)
        if found and found.arguments:
            return _bound(found, self.bind(instance.cls, instance.arguments))
        return found

    def member_bindings(self, member: Entity, instance: Instance, receiver: Value) -> Bindings:
        """Bind what a member's types may mention: its class's type parameters, and the receiver."""
        scope = member.definition.scope
        owner = self.ancestor(instance, scope)
        bindings = self.bind(owner.cls, owner.arguments) if owner else {}
        bindings[scope] = (receiver,)
        return bindings

    def of_tuple(self, value: Tuple, language: Language) -> Instance | None:
        found = self._world.lookup(*language.tuple_class) if language.tuple_class else ()
        items = distinct(item for values in value.items for item in values)
        return Instance(found[-1], (items,)) if found else None


def _bound(instance: Instance, bindings: Bindings) -> Instance:
    return Instance(instance.cls, tuple([substitute(values, bindings) for values in instance.arguments]))
