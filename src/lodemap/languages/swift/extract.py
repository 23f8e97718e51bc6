"""One pass over a Swift file."""

import re
from collections.abc import Callable
from typing import Final

from lodemap.languages.swift import datatypes, expressions, members, statements, types
from lodemap.languages.swift.reader import Handler, Reader
from lodemap.languages.syntax import parse
from lodemap.model.facts import Facts
from lodemap.model.terms import Slot

_EXPECTING: Final[dict[str, Callable[..., Slot]]] = {**expressions.EXPECTING, **statements.EXPECTING}
"""These are read with the type that is expected of them, where there is one."""
_HANDLERS: Final[dict[str, Handler]] = {
    **_EXPECTING,
    **datatypes.HANDLERS,
    **expressions.HANDLERS,
    **members.HANDLERS,
    **statements.HANDLERS,
    **types.HANDLERS,
}
_DIRECTIVE: Final = re.compile(rb"^[ \t]*#(?:if|elseif|else|endif|error|warning)\b[^\r\n]*", re.MULTILINE)
"""Each branch holds whole declarations or statements, so all of them parse one after the other."""


def extract(path: str, source: bytes) -> Facts:
    root = parse(_DIRECTIVE.sub(lambda found: b" " * len(found[0]), source), "tree_sitter_swift")
    r = Reader(path, source, _HANDLERS, _EXPECTING)
    r.read(root)
    return r.finish(root)
