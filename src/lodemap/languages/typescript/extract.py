"""From the bytes of one file to its facts."""

import re
from typing import Final

from tree_sitter import Node

from lodemap.languages.builder import Builder
from lodemap.languages.syntax import operands, parse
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
_TYPED: Final = {
    "ts": "language_typescript",
    "mts": "language_typescript",
    "cts": "language_typescript",
    "tsx": "language_tsx",
}
# What the grammar does not know and nothing depends on: `<in out T>`, and `type` in `export type *`.
_NEWER_SYNTAX: Final = re.compile(
    rb"(?:(?<=[<,])|(?<=\*/))\s*(?:in\s+out|in|out)(?=\s+[\w$]+\s*(?:extends\b|[=,>]))|(?<=export )type(?= \*)"
)


def extract(path: str, source: bytes) -> Facts:
    ending = path.rpartition(".")[2].lower()
    root = _parse(source, ending)
    reader = Reader(Builder(path, source), _HANDLERS, is_typed=ending in _TYPED)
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
    if not is_shared(path):
        imports.finish_exports(reader)
    return reader.builder.finish(root)


def _parse(source: bytes, ending: str) -> Node:
    if ending not in _TYPED:
        root = parse(source, "tree_sitter_javascript")
        # Flow's annotations are close enough to TypeScript's for its grammar to read more.
        is_flow = root.has_error and b"@flow" in source[:2000]
        return parse(source, "tree_sitter_typescript", _TYPED["tsx"]) if is_flow else root
    root = parse(source, "tree_sitter_typescript", _TYPED[ending])
    if root.has_error:
        blanked, count = _NEWER_SYNTAX.subn(lambda found: re.sub(rb"\S", b" ", found[0]), source)
        if count:
            return parse(blanked, "tree_sitter_typescript", _TYPED[ending])
    return root
