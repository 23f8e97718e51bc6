"""One pass over a PHP file."""

from typing import Final

from lodemap.languages.php import calls, classes, expressions, functions, imports, statements
from lodemap.languages.php.reader import Reader
from lodemap.languages.syntax import parse
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Facts

_HANDLERS: Final[Handlers] = {
    **calls.HANDLERS,
    **classes.HANDLERS,
    **expressions.HANDLERS,
    **functions.HANDLERS,
    **imports.HANDLERS,
    **statements.HANDLERS,
}


def extract(path: str, source: bytes) -> Facts:
    root = parse(source, "tree_sitter_php", "language_php")
    r = Reader(path, source, _HANDLERS)
    r.read(root)
    return r.finish(root)
