"""One pass over a Ruby file."""

from typing import Final

from lodemap.languages.ruby import calls, classes, control, expressions, methods, variables
from lodemap.languages.ruby.reader import Reader
from lodemap.languages.syntax import parse
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Facts

_HANDLERS: Final[Handlers] = {
    **calls.HANDLERS,
    **classes.HANDLERS,
    **control.HANDLERS,
    **expressions.HANDLERS,
    **methods.HANDLERS,
    **variables.HANDLERS,
}


def extract(path: str, source: bytes) -> Facts:
    root = parse(source, "tree_sitter_ruby")
    r = Reader(path, source, _HANDLERS)
    r.read(root)
    variables.settle_fields(r)
    return r.finish(root)
