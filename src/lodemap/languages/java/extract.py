"""One pass over a Java file."""

from collections.abc import Callable
from typing import Final

from lodemap.languages.java import calls, classes, expressions, imports, members, statements, types
from lodemap.languages.java.reader import Handler, Reader
from lodemap.languages.syntax import parse
from lodemap.model.facts import Facts
from lodemap.model.terms import Slot

_EXPECTING: Final[dict[str, Callable[..., Slot]]] = {
    "method_invocation": calls.invocation,
    "object_creation_expression": calls.creation,
    "lambda_expression": calls.function,
    "method_reference": calls.method_reference,
    "parenthesized_expression": expressions.parenthesized,
    "ternary_expression": expressions.ternary,
    "array_initializer": expressions.array_initializer,
    "switch_expression": statements.switch,
}
"""These are read with the type that is expected of them, where there is one."""
_HANDLERS: Final[dict[str, Handler]] = {
    "explicit_constructor_invocation": calls.constructor_call,
    **_EXPECTING,
    **classes.HANDLERS,
    **expressions.HANDLERS,
    **imports.HANDLERS,
    **members.HANDLERS,
    **statements.HANDLERS,
    **types.HANDLERS,
}


def extract(path: str, source: bytes) -> Facts:
    root = parse(source, "tree_sitter_java")
    r = Reader(path, source, _HANDLERS, _EXPECTING)
    r.read(root)
    return r.finish(root)
