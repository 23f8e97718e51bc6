"""From the bytes of one file to its facts."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.builder import Builder
from lodemap.languages.syntax import operands
from lodemap.languages.typescript import (
    annotations,
    assignments,
    calls,
    classes,
    conditions,
    expressions,
    functions,
    imports,
    jsdoc,
    objects,
    statements,
)
from lodemap.languages.typescript.grammar import TYPED, parse_as
from lodemap.languages.typescript.names import GLOBALS
from lodemap.languages.typescript.prototypes import constructor_names
from lodemap.languages.typescript.reader import Reader
from lodemap.model.facts import Facts, is_shared

_PARTS: Final = (
    annotations,
    assignments,
    calls,
    classes,
    conditions,
    expressions,
    functions,
    imports,
    objects,
    statements,
)
_HANDLERS: Final = {kind: handler for part in _PARTS for kind, handler in part.HANDLERS.items()}


def extract(path: str, source: bytes) -> Facts:
    ending = path.rpartition(".")[2].lower()
    root = parse_as(source, ending)
    reader = read_script(Builder(path, source), root, ending)
    if not is_shared(path):
        imports.finish_exports(reader)
    return reader.builder.finish(root)


def read_script(builder: Builder, root: Node, ending: str) -> Reader:
    """Read the code of a file, and leave its exports open for the template of a component."""
    path, source = builder.path, builder.source
    reader = Reader(builder, _HANDLERS, is_typed=ending in TYPED)
    reader.is_module = ending[:1] in ("m", "c")
    top = operands(root)
    if not reader.is_typed:
        reader.constructors = constructor_names(source)
        jsdoc.define_aliases(reader)
    is_ambient = path.endswith(".d.ts")
    if is_ambient and not any(each.type in ("import_statement", "export_statement") for each in top):
        with reader.namespace(GLOBALS):
            statements.read_statements(reader, top)
    else:
        statements.read_statements(reader, top)
    return reader
