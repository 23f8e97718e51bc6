"""The statements of a Python file. coverage.py's data file holds only what ran, not what could have."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final

_EXCLUDED: Final = re.compile(
    r"#\s*pragma[:\s]?\s*no\s*cover|^\s*if (\w+\.)?TYPE_CHECKING:"
    r"|^\s*(((async )?def .*?)?\)(\s*->.*?)?:\s*)?\.\.\.\s*(#|$)",
    re.IGNORECASE,
)
"""What coverage.py leaves out unless it is configured otherwise."""
_CLAUSES: Final = (ast.stmt, ast.ExceptHandler, ast.match_case)


@dataclass(slots=True)
class Statements:
    spans: list[range] = field(default_factory=list)
    """The lines of each simple statement, decorator, and head of a compound statement, unless excluded."""
    bodies: dict[int, int] = field(default_factory=dict)
    """Where each function's code starts, by the line of its `def`. 0 if it has only a docstring."""


def statements_of(lines: list[str]) -> Statements | None:
    """Return None for syntax that this Python does not know."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("\n".join(lines))
    except (SyntaxError, ValueError, RecursionError):
        return None
    excluded = {number for number, line in enumerate(lines, 1) if _EXCLUDED.search(line)}
    found = Statements(list(_spans(tree, excluded, lines)))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            found.bodies[node.lineno] = next((_start(one) for one in node.body if not _is_inert(one)), 0)
    return found


def _spans(parent: ast.AST, excluded: set[int], lines: list[str]) -> Iterator[range]:
    for node in _clauses(parent):
        if _is_inert(node) or _is_in_excluded_else(parent, node, excluded, lines):
            continue
        decorators = [range(one.lineno, _end(one) + 1) for one in getattr(node, "decorator_list", ())]
        first = node.pattern.lineno if isinstance(node, ast.match_case) else getattr(node, "lineno", 0)
        inner = _clauses(node)
        last = _start(inner[0]) - 1 if inner else _end(node)
        while last > first and lines[last - 1].lstrip()[:1] in ("", "#"):
            last -= 1
        own = [*decorators, range(first, max(first, last) + 1)]
        shares_line = (
            bool(inner) and lines[_start(inner[0]) - 1][: getattr(inner[0], "col_offset", 0)].strip()
        )
        head = [*own, [_start(inner[0])]] if shares_line else own
        if all(excluded.isdisjoint(span) for span in head):
            yield from own
            yield from _spans(node, excluded, lines)
        elif isinstance(node, ast.If):
            yield from _spans(ast.Module(node.orelse, []), excluded, lines)


def _is_in_excluded_else(parent: ast.AST, node: ast.AST, excluded: set[int], lines: list[str]) -> bool:
    """An `else` has no node of its own, so its line is looked for above its first statement."""
    branch = getattr(parent, "orelse", [])
    if not excluded or node not in branch:
        return False
    above = range(_start(branch[0]) - 1, 0, -1)
    line = next((at for at in above if lines[at - 1].lstrip()[:1] not in ("", "#")), 0)
    return line in excluded and lines[line - 1].lstrip().startswith("else")


def _clauses(node: ast.AST) -> list[ast.AST]:
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, _CLAUSES)]


def _is_inert(node: ast.AST) -> bool:
    """Tell whether a statement compiles to nothing that a tracer would see."""
    is_text = isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)
    return is_text or isinstance(node, ast.Global | ast.Nonlocal)


def _start(node: ast.AST) -> int:
    first = node.pattern if isinstance(node, ast.match_case) else node
    return int(getattr(next(iter(getattr(node, "decorator_list", ())), first), "lineno", 0))


def _end(node: ast.AST) -> int:
    return int(getattr(node, "end_lineno", 0))
