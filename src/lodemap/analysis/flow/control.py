"""The control flow graph of one function."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from msgspec import Struct

from lodemap.languages.bodies.form import Block, Body, Branch, Closure, Does, Loop, Runs, Step, Switch, Try

EXIT: Final = 0


class _Frame(Struct, eq=False):
    """A statement that a jump from inside it may end at, or pass through."""

    statement: Loop | Switch | Try | Closure
    breaks: list[int] = []
    continues: list[int] = []
    final: Block = []
    handlers: list[int] = []
    """The nodes at which an error inside a `try` may arrive."""


class ControlFlow:
    """Nodes are numbers. A step has several if it is in a `finally`, which is copied for each way out."""

    def __init__(self, body: Body) -> None:
        self.steps: list[Step] = [Step(Does.RUN, 0, 0)]
        self.successors: list[set[int]] = [set()]
        self.sources: list[set[int]] = [set()]
        """The nodes whose variables a node starts with: those before it, and those that fail over to it."""
        self.risks: list[tuple[Step, Step]] = []
        """Pairs of a call that may fail, and a handler that would then run."""
        self.closed: set[Step] = set()
        """The steps inside closures."""
        self._frames: list[_Frame] = []
        entry: Block = [body.receiver] if body.receiver else []
        entry += [parameter.step for parameter in body.parameters]
        self._join(self._block([Step(Does.RUN, 0, 0), *entry, *body.statements], []), EXIT)

    def _node(self, step: Step, after: list[int]) -> int:
        node = len(self.steps)
        self.steps.append(step)
        self.successors.append(set())
        self.sources.append(set())
        self._join(after, node)
        if any(isinstance(frame.statement, Closure) for frame in self._frames):
            self.closed.add(step)
        for distance, frame in enumerate(one for one in reversed(self._frames) if one.handlers):
            for handler in frame.handlers:
                self.sources[handler].update(after)
                if step.value.calls and not distance and self.steps[handler].does is Does.CATCH:
                    self.risks.append((step, self.steps[handler]))
        return node

    def _join(self, nodes: list[int], node: int) -> None:
        self.sources[node].update(nodes)
        for earlier in nodes:
            self.successors[earlier].add(node)

    @contextmanager
    def _inside(self, frame: _Frame) -> Iterator[_Frame]:
        self._frames.append(frame)
        yield frame
        self._frames.pop()

    def _block(self, block: Block, ends: list[int]) -> list[int]:
        """Add a block after the nodes `ends`, and return the nodes from which control runs on."""
        for statement in block:
            match statement:
                case Step():
                    ends = self._step(statement, ends)
                case Branch():
                    test = [self._node(statement.test, ends)]
                    ends = self._block(statement.then, test) + self._block(statement.otherwise, test)
                case Loop():
                    ends = self._loop(statement, ends)
                case Switch():
                    ends = self._switch(statement, ends)
                case Try():
                    ends = self._try(statement, ends)
                case Closure():
                    ends = self._closure(statement, ends)
        return ends

    def _step(self, step: Step, ends: list[int]) -> list[int]:
        ends = [self._node(step, ends)]
        if step.does not in (Does.RETURN, Does.THROW, Does.BREAK, Does.CONTINUE):
            return ends
        frames = self._frames
        self._jump(step, ends)
        self._frames = frames
        return []

    def _jump(self, step: Step, ends: list[int]) -> None:
        levels = int(step.label) if step.label.isdecimal() else 1
        while self._frames:
            *self._frames, frame = self._frames
            if isinstance(frame.statement, Closure):
                return frame.breaks.extend(ends)
            catches = [one for one in frame.handlers if self.steps[one].does is Does.CATCH]
            if step.does is Does.THROW and catches:
                for handler in catches:
                    self._join(ends, handler)
                return None
            levels -= _is_target(frame, step)
            if not levels:
                return (frame.breaks if step.does is Does.BREAK else frame.continues).extend(ends)
            ends = self._block(frame.final, ends)
        return self._join(ends, EXIT)

    def _loop(self, loop: Loop, ends: list[int]) -> list[int]:
        top = self._node(Step(Does.RUN, 0, 0), ends)
        with self._inside(_Frame(loop)) as frame:
            ends = self._block(loop.body, [top]) + frame.continues if loop.tests_last else [top]
            test = self._node(loop.test, self._block(loop.before, ends))
            ends = [test]
            if not loop.tests_last:
                ends = self._block([*loop.advance, *loop.body], ends) + frame.continues
            self._join(self._block(loop.update, ends), top)
        if not loop.is_endless:
            return self._block(loop.otherwise, [test]) + frame.breaks
        if not frame.breaks:
            # Control dependence needs a way out of every node. No value takes this one.
            self.successors[test].add(EXIT)
        return frame.breaks

    def _switch(self, switch: Switch, ends: list[int]) -> list[int]:
        unmatched = [self._node(switch.test, ends)]
        tests = {}
        for case in sorted(switch.cases, key=lambda case: case.is_default):
            tests[case] = self._node(case.test, unmatched)
            unmatched = [] if case.is_default else [tests[case]]
        falling: list[int] = []
        with self._inside(_Frame(switch)) as frame:
            for case in switch.cases:
                ends = self._block(case.body, [tests[case], *falling])
                falling = ends if case.falls_through else []
                frame.breaks += [] if case.falls_through else ends
        return unmatched + falling + frame.breaks

    def _try(self, statement: Try, ends: list[int]) -> list[int]:
        start = [self._node(statement.test, ends)]
        catches = [self._node(handler.test, start) for handler in statement.handlers]
        failed = [self._node(Step(Does.RUN, 0, 0), [])] if statement.final else []
        with self._inside(_Frame(statement, final=statement.final, handlers=failed)):
            with self._inside(_Frame(statement, handlers=catches)):
                ends = self._block(statement.body, start)
            ends = self._block(statement.otherwise, ends)
            for handler, node in zip(statement.handlers, catches, strict=True):
                ends = ends + self._block(handler.body, [node])
        if failed:
            self._join(self._block(statement.final, failed), EXIT)
        return self._block(statement.final, ends)

    def _closure(self, closure: Closure, ends: list[int]) -> list[int]:
        start = self._node(closure.test, ends)
        with self._inside(_Frame(closure)) as frame:
            ends = self._block(closure.body, [start]) + frame.breaks
        if closure.runs is Runs.NOW:
            return ends
        self._join(ends, start)
        return [start]


def _is_target(frame: _Frame, jump: Step) -> bool:
    statement = frame.statement
    if jump.does not in (Does.BREAK, Does.CONTINUE) or not isinstance(statement, Loop | Switch):
        return False
    if jump.label and not jump.label.isdecimal():
        return jump.label == statement.label
    return isinstance(statement, Loop) or (statement.takes_break and jump.does is Does.BREAK)
