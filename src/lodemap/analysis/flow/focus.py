"""The statements of a function that have to do with one name."""

from collections.abc import Iterator

from lodemap.analysis.flow.program import Function
from lodemap.languages.bodies.form import (
    Block,
    Branch,
    Closure,
    Step,
    Switch,
    Try,
    blocks_of,
    steps_of,
    written,
)


def mentions(variable: str, name: str) -> bool:
    """Tell whether a name is a dotted path, or some parts of it in a row."""
    return f".{name}." in f".{written(variable)}."


def spelled(name: str) -> str:
    """Write a name as the lowered form does."""
    return name.strip().replace("->", ".").replace("::", ".").removesuffix("()")


def lines_about(function: Function, name: str) -> set[int]:
    """Find the statements that define, use or call a name, and the heads of those around them."""
    name = spelled(name).removeprefix("$" if function.symbol.language == "php" else "")
    parameters: Block = [parameter.step for parameter in function.body.parameters]
    return set(_lines([*parameters, *function.body.statements], name))


def _lines(block: Block, name: str) -> Iterator[int]:
    for statement in block:
        head = statement if isinstance(statement, Step) else statement.test
        found = []
        for inner in blocks_of(statement):
            if lines := list(_lines(inner, name)):
                found += lines
                if isinstance(statement, Branch) and inner is statement.otherwise and statement.else_line:
                    found.append(statement.else_line)
                elif isinstance(statement, Switch) or (
                    isinstance(statement, Try) and _is_handler(statement, inner)
                ):
                    found.append(next(steps_of(inner)).line)
        if found or _is_about(head, name):
            yield from found
            yield from set(range(head.line, head.last_line + 1)) - _closure_lines(block, head)


def _is_handler(statement: Try, block: Block) -> bool:
    return any(handler.test is block[0] for handler in statement.handlers)


def _closure_lines(block: Block, step: Step) -> set[int]:
    """A statement that holds a long callback is not about all that the callback does."""
    if step.last_line - step.line < 2:
        return set()
    closures = [
        one for one in block if isinstance(one, Closure) and step.line <= one.test.line <= step.last_line
    ]
    return {
        line
        for closure in closures
        for line in range(closure.test.line + 1, max(one.last_line for one in steps_of([closure])) + 1)
    }


def _is_about(step: Step, name: str) -> bool:
    called = [call.name.text for call in step.value.all_calls()]
    return any(
        mentions(one, name) for one in (*step.defines, *step.changes, *step.value.all_variables(), *called)
    )
