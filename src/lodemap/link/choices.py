"""Choosing among things of one name in several places, of which the first that applies is meant."""

from collections.abc import Iterator
from typing import Final, NamedTuple, Protocol

from lodemap.link.arguments import Arguments
from lodemap.link.calls import Calls
from lodemap.link.values import External, Found, Function, Type
from lodemap.model.facts import RUNNABLE_KINDS
from lodemap.model.language import Fit
from lodemap.model.terms import Op, Slot, Term

_NAMES: Final = (Op.NAME, Op.MEMBER)


class Meant(NamedTuple):
    found: Found
    call: Term | None
    """The call of what was found, if it is called."""


class _Evaluator(Protocol):
    def evaluate(self, slot: Slot) -> Found: ...

    def arguments(self, call: Term) -> Arguments: ...

    def everywhere(self, slot: Slot) -> Iterator[Found]: ...


def choose(choice: Term, terms: list[Term], evaluator: _Evaluator, calls: Calls) -> Meant:
    *options, otherwise = choice[3]
    best, best_grade = None, Fit.MISMATCH
    for slot in options:
        call = terms[slot]
        if call[0] != Op.CALL:
            if (found := evaluator.evaluate(slot)).targets:
                return Meant(found, None)
            continue
        is_named = terms[call[3][0]][0] in _NAMES
        for found in evaluator.everywhere(call[3][0]):
            if found.targets or not is_named:
                grade, fitting = _fitting(found, evaluator.arguments(call), calls)
                if grade == Fit.EXACT:
                    return Meant(fitting, call)
                if grade < best_grade:
                    best, best_grade = Meant(fitting, call), grade
    if best:
        return best
    call = terms[otherwise]
    is_call = call[0] == Op.CALL
    return Meant(evaluator.evaluate(call[3][0] if is_call else otherwise), call if is_call else None)


def _fitting(callee: Found, arguments: Arguments, calls: Calls) -> tuple[int, Found]:
    """Keep the values that fit best, as a class, a function and a variable may share their name."""
    grades = {value: calls.grade(value, arguments) for value in callee.values if type(value) is not External}
    best = min(grades.values(), default=Fit.MISMATCH)
    values = tuple([value for value, grade in grades.items() if grade == best])
    if len(values) == len(callee.values):
        return best, callee
    is_direct = all(type(value) in (Function, Type) for value in values)
    targets = [one for one in callee.targets if (one.definition.kind in RUNNABLE_KINDS) == is_direct]
    return best, Found(values, callee.rule, tuple(targets), callee.named_by)
