"""What a function is lowered to: steps that define and use variables, and the shapes that order them.

A variable is a dotted path such as `cart.items`. One that hides a namesake has a suffix, as in `err#2`,
and one that the source does not name starts with `#`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import Final

from msgspec import Struct, field

BARE: Final = "#bare"
"""The label of a return or a throw that has no value."""


class Name(Struct, frozen=True):
    """A dotted name, at the place of its last part, which is where the index keeps its link."""

    text: str
    line: int
    column: int

    @property
    def last(self) -> str:
        return self.text.rpartition(".")[2]


class Value(Struct, eq=False):
    """What an expression is made from."""

    variables: list[str] = []
    """Those that it reads outside of any call."""
    calls: list[Call] = []
    """The outermost calls."""
    name: Name | None = None
    """Set if the expression is just this name, or a literal of this type."""
    call: Call | None = None
    """Set if the expression is just this call."""
    parts: list[Value] = []
    """Set if the expression is a list of values, as in `return n, err`."""

    def all_calls(self) -> Iterator[Call]:
        for call in self.calls:
            for value in call.inputs():
                yield from value.all_calls()
            yield call

    def all_variables(self) -> list[str]:
        inner = (value for call in self.all_calls() for value in call.inputs())
        return [variable for value in (self, *inner) for variable in value.variables]


class Argument(Struct, eq=False):
    value: Value
    keyword: str = ""
    is_spread: bool = False


class Call(Struct, eq=False):
    name: Name
    receiver: Value
    """The object of a method, or the variable that holds the function."""
    arguments: list[Argument]
    is_awaited: bool = False

    def inputs(self) -> list[Value]:
        return [self.receiver, *(argument.value for argument in self.arguments)]


class Does(Enum):
    RUN = auto()
    RECEIVE = auto()
    TEST = auto()
    CATCH = auto()
    YIELD = auto()
    RETURN = auto()
    THROW = auto()
    BREAK = auto()
    CONTINUE = auto()


class Step(Struct, eq=False):
    """A simple statement, or the head of a compound one."""

    does: Does
    line: int
    last_line: int
    value: Value = field(default_factory=Value)
    defines: list[str] = []
    """The variables whose value it replaces."""
    changes: list[str] = []
    """Those that may keep some of their value, as in `items[0] = x` or `items.append(x)`."""
    label: str = ""
    """Where a jump goes: a label, or a number of loops. Or else `BARE`."""


class Check(Struct, frozen=True):
    """A condition that is just a test of a variable's class."""

    variable: str
    types: list[Name]
    is_negated: bool


class Branch(Struct, eq=False):
    test: Step
    then: Block
    otherwise: Block = []
    else_line: int = 0
    check: Check | None = None


class Loop(Struct, eq=False):
    test: Step
    body: Block
    before: Block = []
    """Runs ahead of each test."""
    advance: Block = []
    """Runs after each test that passes, to set the variables of a loop over elements."""
    update: Block = []
    otherwise: Block = []
    label: str = ""
    is_endless: bool = False
    tests_last: bool = False


class Case(Struct, eq=False):
    test: Step
    body: Block
    is_default: bool
    falls_through: bool


class Switch(Struct, eq=False):
    test: Step
    cases: list[Case]
    takes_break: bool = True
    label: str = ""


class Handler(Struct, eq=False):
    test: Step
    types: list[Name]
    """Empty if it catches everything."""
    body: Block
    is_filtered: bool = False


class Try(Struct, eq=False):
    test: Step
    body: Block
    handlers: list[Handler]
    otherwise: Block = []
    final: Block = []


class Runs(Enum):
    SOMETIME = auto()
    NOW = auto()
    AT_EXIT = auto()
    CONCURRENTLY = auto()


class Closure(Struct, eq=False):
    """Code inside the function that does not simply run in its place. Its returns end only itself."""

    test: Step
    body: Block
    runs: Runs = Runs.SOMETIME
    call: Call | None = None
    """Set if it is no literal but one call that is put off, as in `defer file.Close()`."""


Statement = Step | Branch | Loop | Switch | Try | Closure
Block = list[Statement]


class Parameter(Struct, eq=False):
    step: Step
    takes_rest: bool = False
    takes_keywords: bool = False


class Body(Struct, eq=False):
    parameters: list[Parameter]
    statements: Block
    receiver: Step | None = None
    declared_errors: list[Name] = []
    results: list[str] = []
    """The results that have names."""
    returns_error: bool = False
    """Its last result is an error, as is the custom in Go."""
    is_async: bool = False
    is_abstract: bool = False
    gaps: list[int] = []
    """The lines with a `goto` or a syntax error."""


def blocks_of(statement: Statement) -> list[Block]:
    match statement:
        case Step():
            return []
        case Branch():
            return [statement.then, statement.otherwise]
        case Loop():
            return [
                statement.before,
                statement.advance,
                statement.body,
                statement.update,
                statement.otherwise,
            ]
        case Switch():
            return [[case.test, *case.body] for case in statement.cases]
        case Try():
            handlers = ([handler.test, *handler.body] for handler in statement.handlers)
            return [statement.body, *handlers, statement.otherwise, statement.final]
        case Closure():
            return [statement.body]


def steps_of(block: Iterable[Statement], *, closures: bool = True) -> Iterator[Step]:
    for statement in block:
        yield statement if isinstance(statement, Step) else statement.test
        if closures or not isinstance(statement, Closure):
            for inner in blocks_of(statement):
                yield from steps_of(inner, closures=closures)


def is_within(variable: str, whole: str) -> bool:
    return variable == whole or variable.startswith(f"{whole}.")


def written(variable: str) -> str:
    """Spell a variable as the source does."""
    return re.sub(r"#\d+", "", variable)
