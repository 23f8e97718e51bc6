"""Dependence slices. A call is entered through a summary, so a slice leaves it only where it came in."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Final

from msgspec import Struct

from lodemap.analysis.flow.program import Function, Program, Why
from lodemap.languages.bodies.form import Call, Does, Parameter, Step, Value, written
from lodemap.model.facts import Kind

MAX_CALLERS: Final = 12
"""How many calls of one function a slice goes on from."""


class Mark(Struct, frozen=True):
    """How a step came to be in a slice."""

    distance: int
    is_above: bool
    """It is in a caller of the target."""
    by_control: bool


class _Visit(Struct, frozen=True):
    function: Function
    distance: int = 0
    is_above: bool = False


class _Slicer:
    def __init__(self, program: Program, depth: int) -> None:
        self.marks: dict[tuple[Function, Step], Mark] = {}
        self.callers_left = 0
        """How many calls into the slice were not followed."""
        self._program = program
        self._depth = depth
        self._open: set[Function] = set()

    def _mark(self, visit: _Visit, step: Step, by_control: bool) -> None:
        known = self.marks.get((visit.function, step))
        if not known or (visit.distance, by_control) < (known.distance, known.by_control):
            self.marks[visit.function, step] = Mark(visit.distance, visit.is_above, by_control)

    def _callees(self, visit: _Visit, call: Call) -> list[_Visit]:
        found = self._program.callees(visit.function, call, visit.distance + 1, self._depth, proven_only=True)
        if self._open.intersection(found):
            self._program.stop(visit.function, call, Why.RECURSION)
            return []
        return [_Visit(one, visit.distance + 1) for one in found if not one.body.is_abstract]

    def _calls_of(self, visit: _Visit) -> Iterator[tuple[_Visit, Step, Call]]:
        links = self._program.callers(visit.function) if visit.function.symbol.number else []
        self.callers_left += len(links)
        for link in links[:MAX_CALLERS] if visit.distance < self._depth else ():
            caller = None if self._program.is_full else self._program.readable(link.owner)
            if caller and (site := caller.call_at(link)):
                self.callers_left -= 1
                yield _Visit(caller, visit.distance + 1, True), *site


class Backward(_Slicer):
    def __init__(self, program: Program, depth: int) -> None:
        super().__init__(program, depth)
        self.inputs: dict[str, None] = {}
        """The fields and outer variables that the target reads without having set them."""
        self._summaries: dict[_Visit, list[Parameter]] = {}

    def run(self, function: Function, starts: Iterable[tuple[Step, Value]]) -> None:
        waiting = deque([(_Visit(function), list(starts))])
        climbed: set[Parameter] = set()
        while waiting:
            visit, seeds = waiting.popleft()
            needed = [one for one in self._inside(visit, seeds) if one not in climbed]
            climbed.update(needed)
            for above, step, call in self._calls_of(visit) if needed else ():
                values = [value for one in needed for value in visit.function.arguments(call, one)]
                waiting.append((above, [(step, value) for value in values]))

    def _inside(self, visit: _Visit, seeds: list[tuple[Step, Value]]) -> list[Parameter]:
        """Mark what the values depend on, and list the parameters among that."""
        dependence = visit.function.dependence
        self._open.add(visit.function)
        seen: set[Step] = set()
        # Data comes first, so that only what is reached in no other way counts as control.
        waiting = deque((step, value, False) for step, value in seeds)
        while waiting:
            step, value, by_control = waiting.popleft()
            self._mark(visit, step, by_control)
            if value is step.value:
                if step in seen:
                    continue
                seen.add(step)
            for variable in self._reads(visit, value):
                sources = [source for source, _ in dependence.definitions(step, variable)]
                if not visit.distance and all(source is visit.function.body.receiver for source in sources):
                    self.inputs[written(variable)] = None
                found = [(source, source.value, by_control) for source in sources]
                waiting.extend(found) if by_control else waiting.extendleft(found)
            waiting.extend((test, test.value, True) for test in dependence.controllers[step])
        self._open.discard(visit.function)
        return [parameter for parameter in visit.function.body.parameters if parameter.step in seen]

    def _reads(self, visit: _Visit, value: Value) -> Iterator[str]:
        yield from value.variables
        for call in value.calls:
            callees = self._callees(visit, call)
            passed = [
                argument
                for callee in callees
                for parameter in self._needs(callee)
                for argument in callee.function.arguments(call, parameter)
            ]
            for inner in dict.fromkeys([call.receiver, *passed] if callees else call.inputs()):
                yield from self._reads(visit, inner)

    def _needs(self, visit: _Visit) -> list[Parameter]:
        if visit not in self._summaries:
            self._summaries[visit] = self._inside(
                visit, [(one, one.value) for one in outputs(visit.function)]
            )
        return self._summaries[visit]


class Forward(_Slicer):
    def __init__(self, program: Program, depth: int) -> None:
        super().__init__(program, depth)
        self._summaries: dict[tuple[_Visit, Parameter], bool] = {}

    def run(self, function: Function, starts: Iterable[tuple[Step, str]], *, climbs: bool = True) -> None:
        """Start from variables where they are defined or read. An empty one stands for the whole step."""
        waiting: deque[tuple[_Visit, list[tuple[Step, str | Call]]]] = deque(
            [(_Visit(function), list(starts))]
        )
        climbed: set[Function] = set()
        while waiting:
            visit, seeds = waiting.popleft()
            if self._inside(visit, seeds) and climbs and visit.function not in climbed:
                climbed.add(visit.function)
                waiting.extend((above, [(step, call)]) for above, step, call in self._calls_of(visit))

    def _inside(self, visit: _Visit, seeds: list[tuple[Step, str | Call]]) -> bool:
        """Mark what depends on the seeds, and tell whether the function's result does."""
        function = visit.function
        self._open.add(function)
        seen: set[tuple[Step, str | Call]] = set()
        affected: set[Step] = set()
        waiting = deque((step, source, False) for step, source in seeds)
        while waiting:
            step, source, by_control = waiting.popleft()
            if (step, source) in seen:
                continue
            seen.add((step, source))
            self._mark(visit, step, by_control)
            carries = not source or self._carries(visit, step.value, source)
            # A method may keep an argument in its object, whatever it returns.
            for variable in step.changes + (step.defines if carries else []):
                found = [(user, read, by_control) for user, read in function.uses.get((step, variable), ())]
                waiting.extend(found) if by_control else waiting.extendleft(found)
            if carries:
                affected.add(step)
                waiting.extend((other, "", True) for other in function.dependence.controlled[step])
        self._open.discard(function)
        return not affected.isdisjoint(outputs(function))

    def _carries(self, visit: _Visit, value: Value, source: str | Call) -> bool:
        """Tell whether a value depends on a variable or a call in it. Enter the calls that get it."""
        through = [call is source or self._passes(visit, call, source) for call in value.calls]
        return any(through) or source in value.variables

    def _passes(self, visit: _Visit, call: Call, source: str | Call) -> bool:
        given = [value for value in call.inputs() if self._carries(visit, value, source)]
        if not given or not (callees := self._callees(visit, call)):
            return bool(given)
        returned = [
            self._returns(callee, parameter)
            for callee in callees
            for parameter in callee.function.body.parameters
            if any(value in given for value in callee.function.arguments(call, parameter))
        ]
        return any(returned) or call.receiver in given

    def _returns(self, visit: _Visit, parameter: Parameter) -> bool:
        if (visit, parameter) not in self._summaries:
            self._summaries[visit, parameter] = self._inside(visit, [(parameter.step, "")])
        return self._summaries[visit, parameter]


def outputs(function: Function) -> list[Step]:
    """List the steps that make a function's result. One that returns nothing is all effect."""
    dependence = function.dependence
    if function.symbol.kind != Kind.CONSTRUCTOR and any(not step.label for step in dependence.results):
        return dependence.results
    return [step for step in dependence.steps if step.does is not Does.RECEIVE]
