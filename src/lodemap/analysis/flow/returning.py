"""Follows Go's errors, which are values, from a `return` back to where they are made."""

from typing import Final

from msgspec.structs import replace

from lodemap.analysis.flow.classes import ErrorClass
from lodemap.analysis.flow.program import Function
from lodemap.analysis.flow.raising import Handling, Raised, Raising, nearest
from lodemap.languages.bodies.form import Call, Does, Step, Value, written

_MAKERS: Final = "errors.New", "fmt.Errorf", "errors.Errorf"
_WRAPPERS: Final = "fmt.Errorf", "errors.Join", "errors.Wrap", "errors.Wrapf", "errors.WithStack"


class Returning:
    def __init__(self, raising: Raising) -> None:
        self._raising = raising
        self._summaries: dict[tuple[Function, int], list[Raised]] = {}
        self._passed_on: set[Call] = set()

    def escaping(self, function: Function) -> list[Raised]:
        key = function, len(self._raising.open)
        if key not in self._summaries:
            self._raising.open.append(function)
            found = [
                one
                for step in (function.dependence.results if function.body.returns_error else ())
                for one in self._origins(function, step, (step.value.parts or [step.value])[-1], set())
            ]
            self._raising.open.pop()
            self._summaries[key] = nearest(found)
        return self._summaries[key]

    def kept(self, function: Function) -> list[Handling]:
        """List the calls whose error the function does not return. Ask `escaping` first."""
        found = []
        self._raising.open.append(function)
        for step in function.dependence.steps:
            call = step.value.call
            if not call or call in self._passed_on or step.does is not Does.RUN or call.name.text in _MAKERS:
                continue
            variable = step.defines[-1] if step.defines else "_"
            callees = self._raising.callees(function, call)
            if any(one.body.returns_error for one in callees) or (not callees and _is_error(variable)):
                note = (
                    "checked"
                    if written(variable) != "_" and function.uses.get((step, variable))
                    else "discarded"
                )
                note = "stored" if "." in variable else note
                errors = tuple(self._results(function, step, call, set()))
                found.append(Handling(function, step.line, ("error",), errors, note))
        self._raising.open.pop()
        return found

    def _origins(self, function: Function, step: Step, value: Value, seen: set[Step]) -> list[Raised]:
        if value.call:
            self._passed_on.add(value.call)
            return self._results(function, step, value.call, seen)
        if not value.name:
            return (
                [Raised(ErrorClass("error"), function, step.line)] if value.variables or value.calls else []
            )
        variable = value.name.text
        sources = [one for one, name in function.dependence.definitions(step, variable) if name == variable]
        is_local = any(variable in one.defines for one in function.dependence.steps)
        if not sources and not is_local and variable not in function.body.results:
            return [Raised(ErrorClass(written(variable)), function, step.line)]
        found = []
        for source in (one for one in sources if one not in seen):
            seen.add(source)
            parts = dict(zip(source.defines, source.value.parts, strict=False))
            if source.does is Does.RECEIVE:
                found.append(Raised(ErrorClass(written(variable)), function, step.line, note="passed in"))
            found += self._origins(function, source, parts.get(variable, source.value), seen)
        return found

    def _results(self, function: Function, step: Step, call: Call, seen: set[Step]) -> list[Raised]:
        name, line = written(call.name.text).lstrip("."), call.name.line
        wrapped = [
            replace(one, note="wrapped")
            for argument in (call.arguments if name in _WRAPPERS else ())
            if argument.value.name and _is_error(argument.value.name.last)
            for one in self._origins(function, step, argument.value, seen)
        ]
        if name in _MAKERS or name in _WRAPPERS:
            return wrapped or [Raised(ErrorClass("error"), function, line)]
        callees = [one for one in self._raising.callees(function, call) if one.body.returns_error]
        if not callees or any(one.body.is_abstract for one in callees):
            return [Raised(ErrorClass("error"), function, line, note=f"from {name or 'a call'}")]
        found = (one for callee in callees for one in self.escaping(callee))
        return [replace(one, through=((function, line), *one.through)) for one in found]


def _is_error(variable: str) -> bool:
    """The index has no types for what comes from outside, which leaves Go's custom of naming."""
    name = written(variable)
    return name.lower().startswith("err") or name.endswith(("Err", "Error"))
