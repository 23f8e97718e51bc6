"""Which steps of one function depend on which: reaching definitions, and control dependence.

Sets of nodes and of definitions are the bits of an integer.
"""

from collections import defaultdict
from collections.abc import Iterator

from lodemap.analysis.flow.control import EXIT, ControlFlow
from lodemap.languages.bodies.form import Body, Does, Step, is_within


class Dependence:
    def __init__(self, body: Body) -> None:
        self._flow = flow = ControlFlow(body)
        self.steps = [step for step in dict.fromkeys(flow.steps) if step.line]
        self.results = [
            step for step in self.steps if step.does in (Does.RETURN, Does.YIELD) and step not in flow.closed
        ]
        self._definitions = [(step, one) for step in self.steps for one in step.defines + step.changes]
        self._by_root: dict[str, list[int]] = defaultdict(list)
        for number, (_, variable) in enumerate(self._definitions):
            self._by_root[variable.partition(".")[0]].append(number)
        self._reaching = self._reaching_definitions()
        self.controllers: dict[Step, list[Step]] = defaultdict(list)
        """The steps that decide whether a step runs."""
        self.controlled: dict[Step, list[Step]] = defaultdict(list)
        for test, step in dict.fromkeys([*self._control(), *flow.risks]):
            if test is not step and test.line and step.line:
                self.controllers[step].append(test)
                self.controlled[test].append(step)

    def definitions(self, step: Step, variable: str) -> list[tuple[Step, str]]:
        """List the definitions that a step may see when it reads a variable, a part of it or its whole."""
        return [
            self._definitions[number]
            for number in self._by_root.get(variable.partition(".")[0], ())
            if self._reaching[step] >> number & 1
            and (is_within(variable, other := self._definitions[number][1]) or is_within(other, variable))
        ]

    def uses(self) -> dict[tuple[Step, str], list[tuple[Step, str]]]:
        """Map each definition to the steps that may see it, with the variables that they read."""
        found = defaultdict(list)
        for step in self.steps:
            for variable in dict.fromkeys(step.value.all_variables()):
                for definition in self.definitions(step, variable):
                    found[definition].append((step, variable))
        return found

    def _reaching_definitions(self) -> dict[Step, int]:
        made: dict[Step, int] = defaultdict(int)
        killed: dict[Step, int] = defaultdict(int)
        for number, (step, variable) in enumerate(self._definitions):
            made[step] |= 1 << number
            for other in self._by_root[variable.partition(".")[0]] if variable in step.defines else ():
                killed[step] |= is_within(self._definitions[other][1], variable) << other
        reaching: dict[Step, int] = defaultdict(int)
        after = [0] * len(self._flow.steps)
        is_changing = True
        while is_changing:
            is_changing = False
            for node, step in enumerate(self._flow.steps):
                before = 0
                for source in self._flow.sources[node]:
                    before |= after[source]
                reaching[step] |= before
                state = before & ~killed[step] | made[step]
                is_changing |= state != after[node]
                after[node] = state
        return reaching

    def _control(self) -> Iterator[tuple[Step, Step]]:
        """A step depends on a test if one way out of the test must pass it, and another need not."""
        steps, successors = self._flow.steps, self._flow.successors
        passed = self._postdominators()
        for node, following in enumerate(successors):
            for successor in sorted(following) if len(following) > 1 else ():
                decided = passed[successor] & ~passed[node]
                while decided:
                    other = decided.bit_length() - 1
                    decided ^= 1 << other
                    yield steps[node], steps[other]
                    if steps[successor].does is Does.CATCH:
                        yield steps[successor], steps[other]

    def _postdominators(self) -> list[int]:
        successors = self._flow.successors
        everything = (1 << len(successors)) - 1
        passed = [everything] * len(successors)
        passed[EXIT] = 1 << EXIT
        is_changing = True
        while is_changing:
            is_changing = False
            for node in range(len(successors) - 1, EXIT, -1):
                common = everything
                for successor in successors[node] or (EXIT,):
                    common &= passed[successor]
                is_changing |= passed[node] != common | 1 << node
                passed[node] = common | 1 << node
        return passed
