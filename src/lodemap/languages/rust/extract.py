"""One pass over a Rust file."""

from typing import Final

from lodemap.languages.rust import calls, datatypes, expressions, imports, items, macros
from lodemap.languages.rust.reader import GRAMMAR, Reader
from lodemap.languages.syntax import parse
from lodemap.model.facts import Facts, Kind

_HANDLERS: Final = {
    **expressions.HANDLERS,
    **calls.HANDLERS,
    **macros.HANDLERS,
    **imports.HANDLERS,
    **datatypes.HANDLERS,
    **items.HANDLERS,
    "ERROR": items.read_items,
}


def extract(path: str, source: bytes) -> Facts:
    root = parse(source, GRAMMAR)
    r = Reader(path, source, _HANDLERS)
    imports.enter_file(r)
    r.read(root)
    # An impl block is found by the name that its type was declared with.
    for definition in r.definitions:
        if definition.kind is Kind.EXTENSION:
            definition.name = r.other_names.get(definition.name, definition.name)
    return r.finish(root)
