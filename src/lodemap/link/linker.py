"""Binding a file's references to symbols."""

from collections.abc import Iterable, Sequence
from typing import Final

from lodemap.link.evaluator import Evaluator, Resolver
from lodemap.link.memo import TooDeepError
from lodemap.link.values import External, Found
from lodemap.link.world import Entity, Unit, World
from lodemap.model.facts import CLASS_KINDS, FUNCTION_KINDS, Reference, Use, symbol_id
from lodemap.model.language import Module
from lodemap.model.links import Binding, Rule
from lodemap.model.sources import Sources
from lodemap.model.terms import Op, Slot

MAX_TARGETS: Final = 4
"""A reference with more targets than this is only possibly any of them."""
MAX_TERMS_LOADED: Final = 400_000
"""Bounds memory. Forgetting costs only time, as no result depends on what is remembered."""
_RUNNABLE: Final = FUNCTION_KINDS | CLASS_KINDS

_Verdicts = list[tuple[int, str]]
_UNKNOWN: Final[_Verdicts] = [(Rule.UNKNOWN, "")]
_EXTERNAL: Final[_Verdicts] = [(Rule.EXTERNAL, "")]


class Linker:
    """Links files against one state of the repository, in any order, with the same results."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._resolver = Resolver(World(sources))

    def link(self, path: str, references: Iterable[Reference]) -> tuple[list[Binding], set[int]]:
        """Return a file's bindings, and the lookups that they rest on."""
        if self._resolver.world.terms_loaded > MAX_TERMS_LOADED:
            self._resolver = Resolver(World(self._sources))
        world = self._resolver.world
        unit = world.unit(path)
        if unit is None:
            return [], set()
        evaluator = Evaluator(self._resolver, unit)
        known: dict[tuple[Slot, bool], _Verdicts] = {}
        bindings = []
        for reference in references:
            question = reference.term, reference.use is Use.CALL
            verdicts = known.get(question)
            if verdicts is None:
                verdicts = known[question] = self._judge(evaluator, unit, *question)
            for rule, target in verdicts:
                bindings.append(Binding(reference, rule, target))
        return bindings, world.memo.take_lookups()

    def _judge(self, evaluator: Evaluator, unit: Unit, slot: Slot, is_call: bool) -> _Verdicts:
        term = unit.terms[slot]
        try:
            if not is_call or term[0] != Op.CALL:
                return _named(evaluator.evaluate(slot))
            callee = evaluator.evaluate(term[3][0])
            runs = self._resolver.calls.targets(callee.values, evaluator.arguments(term))
        except (TooDeepError, RecursionError):
            return _UNKNOWN
        holders = [target for target in callee.targets if target.definition.kind not in _RUNNABLE]
        verdicts = _verdicts(runs, callee.rule) + _verdicts(holders, callee.named_by)
        return verdicts or _unresolved(callee, runs)


def _named(found: Found) -> _Verdicts:
    if found.targets:
        return _verdicts(found.targets, found.named_by) or _unresolved(found, found.targets)
    files = [(found.rule, value.path) for value in found.values if type(value) is Module and value.path]
    return files or _unresolved(found, ())


def _verdicts(targets: Sequence[Entity], rule: int) -> _Verdicts:
    ids = {
        symbol_id(target.unit.path, target.definition.id): None
        for target in targets
        if target.definition.id and not target.unit.is_prelude
    }
    if len(ids) > MAX_TARGETS:
        rule = max(rule, Rule.AMBIGUOUS)
    return [(rule, target) for target in ids]


def _unresolved(found: Found, targets: Sequence[Entity]) -> _Verdicts:
    in_prelude = any(target.unit.is_prelude for target in (*targets, *found.targets))
    return _EXTERNAL if in_prelude or any(type(v) in (External, Module) for v in found.values) else _UNKNOWN
