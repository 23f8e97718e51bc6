"""One pass over a Kotlin file."""

from collections.abc import Callable
from typing import Final

from msgspec import structs

from lodemap.languages.kotlin import calls, classes, expressions, imports, members, statements, types
from lodemap.languages.kotlin.grammar import parse_repaired
from lodemap.languages.kotlin.headers import add_facade
from lodemap.languages.kotlin.reader import Handler, Reader
from lodemap.model.facts import Facts, is_shared
from lodemap.model.terms import Slot

_EXPECTING: Final[dict[str, Callable[..., Slot]]] = {
    "lambda_literal": calls.function,
    "anonymous_function": members.anonymous_function,
}
"""These are read with the type that is expected of them, where there is one."""
_HANDLERS: Final[dict[str, Handler]] = {
    "call_expression": calls.call,
    "infix_expression": calls.infix,
    **_EXPECTING,
    **classes.HANDLERS,
    **expressions.HANDLERS,
    **imports.HANDLERS,
    **members.HANDLERS,
    **statements.HANDLERS,
    **types.HANDLERS,
}


def extract(path: str, source: bytes) -> Facts:
    root, has_errors = parse_repaired(source)
    r = Reader(path, source, _HANDLERS, _EXPECTING)
    if path.endswith(".kts"):
        # No other file sees what a script declares.
        r.frame.scope = path
    r.read(root)
    if not is_shared(path):
        add_facade(r)
    return structs.replace(r.finish(root), has_errors=has_errors)
