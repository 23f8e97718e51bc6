"""Choosing among namesakes by the files that the asker includes."""

from typing import Final

from lodemap.link.members import Members
from lodemap.link.values import Found, Function, weakened
from lodemap.link.world import Entity, Unit, World
from lodemap.model.facts import Flag
from lodemap.model.language import Module
from lodemap.model.terms import INCLUDE

_NO_PATHS: Final[frozenset[str]] = frozenset()


class Includes:
    def __init__(self, world: World, members: Members) -> None:
        self._world = world
        self._members = members

    def narrow(self, found: Found, space: int, asker: Unit) -> Found:
        """Keep the targets that the asker sees, and the definitions that a seen prototype may announce."""
        if not _is_contested(found.targets):
            return found
        reach = self._world.memo.get(_NO_PATHS, self._reach, asker.path)
        seen = [one for one in found.targets if one.unit.path in reach]
        is_announced = any(map(_is_prototype, seen))
        kept = [one for one in found.targets if one in seen or (is_announced and _can_be_announced(one))]
        if all(map(_is_prototype, kept)):
            # The library's own function is meant, unless the repository defines one that the asker sees.
            kept = [one for one in found.targets if one.unit.is_prelude] or kept
        if not kept or len(kept) == len(found.targets):
            return found
        function = next((value for value in found.values if type(value) is Function), Function(()))
        narrowed = self._members.denote(kept, space, function.instance, function.receiver)
        return weakened(narrowed, found.named_by)

    def _reach(self, path: str) -> frozenset[str]:
        reach, waiting = {path}, [path]
        while waiting:
            for include in self._world.lookup(waiting.pop(), INCLUDE):
                for module in self._members.value_of(include).values:
                    if type(module) is Module and module.path not in reach:
                        reach.add(module.path)
                        waiting.append(module.path)
        return frozenset(reach)


def _is_contested(targets: tuple[Entity, ...]) -> bool:
    """One file's prototypes and another's definitions are no rivals."""
    if targets[-1].unit.is_prelude:
        return not targets[0].unit.is_prelude
    return len({(one.unit, _is_prototype(one)) for one in targets}) > len(set(map(_is_prototype, targets)))


def _is_prototype(entity: Entity) -> bool:
    return bool(entity.definition.flags & Flag.PROTOTYPE)


def _can_be_announced(entity: Entity) -> bool:
    return not entity.definition.flags & (Flag.PROTOTYPE | Flag.STATIC)
