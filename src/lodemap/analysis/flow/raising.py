"""Follows thrown errors, and Go's panics, from where they start to a handler or out of a function."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from lodemap.analysis.flow.classes import UNKNOWN, ErrorClass, ErrorClasses
from lodemap.analysis.flow.program import Function, Program, Stop, Why
from lodemap.languages.bodies.form import (
    BARE,
    Block,
    Branch,
    Call,
    Closure,
    Does,
    Handler,
    Name,
    Runs,
    Statement,
    Step,
    Try,
    Value,
    blocks_of,
    steps_of,
)


class Raised(Struct, frozen=True):
    error: ErrorClass
    function: Function
    line: int
    through: tuple[tuple[Function, int], ...] = ()
    """The calls on the way to `function`, outermost first, each as the caller and its line."""
    note: str = ""
    is_deferred: bool = False
    """It is in a promise that is returned, which no handler of this function sees."""


class Handling(Struct, frozen=True):
    function: Function
    line: int
    catches: tuple[str, ...]
    stopped: tuple[Raised, ...]
    """The errors that are known to arrive here."""
    note: str = ""


class _Caught(Struct, frozen=True):
    """What the handler around a statement has in hand."""

    variables: tuple[str, ...] = ()
    errors: tuple[Raised, ...] = ()


class Raising:
    def __init__(self, program: Program, language: str, depth: int) -> None:
        self.program = program
        self.depth = depth
        self.classes = ErrorClasses(program, language)
        self.handlings: dict[tuple[Function, int], Handling] = {}
        self.open: list[Function] = []
        self._summaries: dict[tuple[Function, int], list[Raised]] = {}

    def escaping(self, function: Function) -> list[Raised]:
        key = function, len(self.open)
        if key not in self._summaries:
            self.open.append(function)
            found = _Walk(self, function).block(function.body.statements, _Caught())
            self.open.pop()
            for name in function.body.declared_errors:
                error = self.classes.named(function, name) or UNKNOWN
                if not any(one.error == error for one in found):
                    found.append(Raised(error, function, name.line, note="declared"))
            self._summaries[key] = nearest(replace(one, is_deferred=False) for one in found)
        return self._summaries[key]

    def callees(self, function: Function, call: Call) -> list[Function]:
        found = self.program.callees(function, call, len(self.open), self.depth, proven_only=False)
        if any(callee in self.open for callee in found):
            self.program.stop(function, call, Why.RECURSION)
        return [callee for callee in found if callee not in self.open]


class _Walk:
    def __init__(self, raising: Raising, function: Function) -> None:
        self._raising = raising
        self._function = function
        self._program = raising.program

    def block(self, block: Block, caught: _Caught) -> list[Raised]:
        found: list[Raised] = []
        for position, statement in enumerate(block):
            if isinstance(statement, Branch):
                found += self._step(statement.test, caught)
                matching, others = self._split(statement, caught)
                found += self.block(statement.then, matching) + self.block(statement.otherwise, others)
                caught = (
                    others
                    if _leaves(statement.then)
                    else matching
                    if _leaves(statement.otherwise)
                    else caught
                )
            elif isinstance(statement, Closure) and self._recovers(statement):
                return found + self._recovered(statement, self.block(block[position + 1 :], caught))
            else:
                found += self._statement(statement, caught)
        return found

    def _statement(self, statement: Statement, caught: _Caught) -> list[Raised]:
        if isinstance(statement, Step):
            return self._step(statement, caught)
        if isinstance(statement, Try):
            return self._try(statement, caught)
        if isinstance(statement, Closure) and statement.runs in (Runs.SOMETIME, Runs.CONCURRENTLY):
            is_goroutine = statement.runs is Runs.CONCURRENTLY
            if is_goroutine or any(
                step.does is Does.THROW or step.value.calls for step in steps_of(statement.body)
            ):
                why = Why.GOROUTINE if is_goroutine else Why.CALLBACK
                self._program.stops[Stop(self._function, statement.test.line, "", why)] = None
            return []
        inner = [one for block in blocks_of(statement) for one in self.block(block, caught)]
        return self._step(statement.test, caught) + inner

    def _step(self, step: Step, caught: _Caught) -> list[Raised]:
        # What the constructor of an error might throw would only crowd out the error itself.
        made = step.value.call if step.does is Does.THROW else None
        skipped = made if made and self._raising.classes.named(self._function, made.name) else None
        found = [
            one for call in step.value.all_calls() if call is not skipped for one in self._call(step, call)
        ]
        if step.does is not Does.THROW:
            return found
        if self._function.symbol.language == "go":
            return [*found, Raised(ErrorClass("panic"), self._function, step.line)]
        if step.label == BARE or (step.value.name and step.value.name.text in caught.variables):
            if caught.variables or caught.errors:
                return [*found, *(one if one.line else replace(one, line=step.line) for one in caught.errors)]
            return [*found, Raised(UNKNOWN, self._function, step.line)]
        classes = self._classes(self._function, step, step.value, hops=3)
        return found + [Raised(error, self._function, step.line) for error in classes]

    def _call(self, step: Step, call: Call) -> list[Raised]:
        found = []
        for callee in self._raising.callees(self._function, call):
            is_pending = callee.body.is_async and not call.is_awaited
            if is_pending and not (step.does is Does.RETURN and step.value.call is call):
                self._program.stop(self._function, call, Why.UNAWAITED)
                continue
            here = self._function, call.name.line
            found += [
                replace(one, through=(here, *one.through), is_deferred=is_pending)
                for one in self._raising.escaping(callee)
            ]
        return found

    def _classes(self, function: Function, step: Step, value: Value, hops: int) -> list[ErrorClass]:
        """Find the classes of a thrown value, through variables and the functions that make errors."""
        name = value.call.name if value.call else value.name
        if not name or not hops:
            return [UNKNOWN]
        if error := self._raising.classes.named(function, name):
            return [error]
        if value.call:
            makers = self._raising.callees(function, value.call)
            sources = [(maker, result) for maker in makers for result in maker.dependence.results]
        else:
            found = function.dependence.definitions(step, name.text)
            sources = [(function, source) for source, variable in found if variable in source.defines]
        classes = [
            one for owner, source in sources for one in self._classes(owner, source, source.value, hops - 1)
        ]
        return list(dict.fromkeys(classes)) or [UNKNOWN]

    def _try(self, statement: Try, caught: _Caught) -> list[Raised]:
        flying = self.block(statement.body, caught)
        found = self.block(statement.otherwise, caught)
        for handler in statement.handlers:
            taken, flying = self._sort(flying, handler.types, handler.test.line, handler.is_filtered)
            found += self._handle(handler, taken)
        final = self.block(statement.final, caught)
        if not _leaves(statement.final):
            return flying + found + final
        if lost := tuple(flying + found):
            line = next(steps_of(statement.final[-1:])).line
            self._note(Handling(self._function, line, ("everything",), lost, "dropped by finally"))
        return final

    def _sort(
        self, errors: Iterable[Raised], types: list[Name], line: int, is_filtered: bool = False
    ) -> tuple[list[Raised], list[Raised]]:
        """Split errors into those that have one of the classes, and those that may not."""
        classes = self._raising.classes
        handled = [classes.named(self._function, name) or UNKNOWN for name in types]
        taken, passed = [], []
        for one in errors:
            verdicts = [classes.takes(kind, one.error) for kind in handled] or [True]
            if one.is_deferred or all(verdict is False for verdict in verdicts):
                passed.append(one)
            elif True in verdicts and not is_filtered:
                taken.append(one)
            else:
                place = f"{self._function.symbol.name}:{line}"
                passed.append(replace(one, note=f"may be caught at {place}") if one.line else one)
        return taken, passed

    def _handle(self, handler: Handler, taken: list[Raised]) -> list[Raised]:
        # Calls that we could not follow may throw what the handler names. A rethrow gives that its line.
        named = [self._raising.classes.named(self._function, name) or UNKNOWN for name in handler.types]
        unseen = [Raised(error, self._function, 0, note="rethrown") for error in named or [UNKNOWN]]
        unseen = [one for one in unseen if all(one.error != other.error for other in taken)]
        found = self.block(handler.body, _Caught((*handler.test.defines, BARE), (*taken, *unseen)))
        rethrows = any(one in taken or (one.note == "rethrown" and not one.through) for one in found)
        stopped = tuple(one for one in taken if one not in found)
        catches = tuple(name.last for name in handler.types) or ("everything",)
        note = "may rethrow" if rethrows else "filtered" if handler.is_filtered else ""
        self._note(Handling(self._function, handler.test.line, catches, stopped, note))
        return found

    def _note(self, handling: Handling) -> None:
        self._raising.handlings.setdefault((self._function, handling.line), handling)

    def _split(self, branch: Branch, caught: _Caught) -> tuple[_Caught, _Caught]:
        """Share the caught errors between the arms of a test of their class."""
        check = branch.check
        if not check or check.variable not in caught.variables:
            return caught, caught
        taken, passed = self._sort(caught.errors, check.types, branch.test.line)
        unsure = [one for one in passed if not one.line or one not in caught.errors]
        matching, others = replace(caught, errors=(*taken, *unsure)), replace(caught, errors=tuple(passed))
        return (others, matching) if check.is_negated else (matching, others)

    def _recovers(self, closure: Closure) -> bool:
        """`recover` works only in the deferred function itself: a literal, or one that is named."""
        if closure.runs is not Runs.AT_EXIT:
            return False
        bodies = [closure.body]
        if closure.call:
            bodies = [one.body.statements for one in self._raising.callees(self._function, closure.call)]
        steps = (step for body in bodies for step in steps_of(body, closures=False))
        return any(call.name.text == "recover" for step in steps for call in step.value.all_calls())

    def _recovered(self, closure: Closure, panics: list[Raised]) -> list[Raised]:
        again = self.block(closure.body, _Caught())
        note = "may panic again" if again else ""
        self._note(Handling(self._function, closure.test.line, ("panic",), tuple(panics), note))
        return again


def nearest(errors: Iterable[Raised]) -> list[Raised]:
    """Keep one way to each error, the shortest, and put the near ones first."""
    found: dict[tuple[ErrorClass, Function, int], Raised] = {}
    for one in sorted(errors, key=lambda one: len(one.through)):
        found.setdefault((one.error, one.function, one.line), one)
    return list(found.values())


def _leaves(block: Block) -> bool:
    """Tell whether control never runs off the end of a block."""
    match block[-1:]:
        case [Step(does=does)]:
            return does in (Does.RETURN, Does.THROW, Does.BREAK, Does.CONTINUE)
        case [Branch(then=then, otherwise=otherwise)]:
            return _leaves(then) and _leaves(otherwise)
    return False
