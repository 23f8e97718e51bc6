"""From the bytes of a component to its facts. Code is parsed in place, so positions need no mapping."""

import posixpath
import re
from collections.abc import Iterator
from typing import Final

from tree_sitter import Node, Range

from lodemap.languages.builder import Builder
from lodemap.languages.components.markup import Markup, Span, only_scripts, scan
from lodemap.languages.syntax import operands, parse
from lodemap.languages.typescript.extract import read_script
from lodemap.languages.typescript.grammar import parse_as
from lodemap.languages.typescript.imports import DEFAULT, export, finish_exports
from lodemap.languages.typescript.reader import Local, Reader
from lodemap.model.facts import FUNCTION_KINDS, Definition, Facts, Kind, Use
from lodemap.model.links import Rule
from lodemap.model.terms import Slot, Space

_WORD: Final = re.compile(r"[^\W_]+")
_REGISTERED: Final = "/typescript/<vue components>"
"""By file name. An app or its build tool may register any of them, for use without an import."""
_OPTION_GROUPS: Final = frozenset({"methods", "computed"})


def extract(path: str, source: bytes) -> Facts:
    stem, ending = posixpath.splitext(posixpath.basename(path))
    dialect = ending[1:].lower()
    markup = scan(source, dialect)
    root = parse_as(only_scripts(source, markup.scripts), markup.ending)
    reader = read_script(Builder(path, source), root, markup.ending)
    reader.is_module = True
    if stem == "index":
        stem = posixpath.basename(posixpath.dirname(path)) or stem
    component = _declare_component(reader, _pascal_case(stem) or "Component")
    if dialect == "vue":
        reader.builder.define(_REGISTERED, component.name, Kind.IMPORT, reader.builder.term_of(component))
    with reader.builder.inside(component.id):
        reader.enter(is_function=True)
        if dialect == "vue":
            _offer_options(reader, root)
        _read_template(reader, markup, dialect, component)
        reader.leave()
    finish_exports(reader)
    return reader.builder.finish(root)


def _node_at(source: bytes, span: Span) -> Node:
    """Parse a part of the file. The builder counts lines itself, so the points do not matter."""
    return parse(source, "tree_sitter_typescript", "language_tsx", [Range((0, span[0]), (0, span[1]), *span)])


def _declare_component(reader: Reader, name: str) -> Definition:
    builder = reader.builder
    start = _node_at(b"x", (0, 1))
    # Its scope is its own, since the script may import or define something of the same name.
    component, declaration = builder.declare(start, start, Kind.CLASS, f"{builder.path}//", name=name)
    declaration.end = len(builder.source)
    declaration.last_line = builder.source.count(b"\n", 0, max(declaration.end - 1, 0)) + 1
    declaration.signature = f"<{name}>"
    for definition in builder.definitions:
        if (definition.scope, definition.name) == (reader.exports, DEFAULT):
            definition.value = builder.term_of(component)
            return component
    export(reader, DEFAULT, builder.term_of(component))
    return component


def _options(root: Node) -> Iterator[Node]:
    """List the entries of `export default {...}` or `export default defineComponent({...})`."""
    for statement in operands(root):
        if statement.type == "export_statement" and (value := statement.child_by_field_name("value")):
            for options in (value, *operands(value.child_by_field_name("arguments"))):
                yield from operands(options)


def _offer_options(reader: Reader, root: Node) -> None:
    """Let the template see the functions under `methods` and `computed`, as Vue's options API does."""
    names = {
        reader.text(member.child_by_field_name("name") or member.child_by_field_name("key"))
        for option in _options(root)
        if reader.text(option.child_by_field_name("key")) in _OPTION_GROUPS
        for member in operands(option.child_by_field_name("value"))
    }
    builder = reader.builder
    for definition in list(builder.definitions):
        is_function = definition.kind in FUNCTION_KINDS and definition.scope != builder.path
        if is_function and definition.name in names:
            scope = reader.scope_for(definition.name)
            builder.define(scope, definition.name, Kind.IMPORT, builder.term_of(definition))


def _read_template(reader: Reader, markup: Markup, dialect: str, component: Definition) -> None:
    source = reader.builder.source
    for name in markup.local_names:
        reader.blocks[-1].locals[name] = Local()
    for span in markup.tags:
        written = source[slice(*span)].decode()
        if callee := _tag(reader, written, dialect, component):
            last = written.rpartition(".")[2]
            name_node = _node_at(source, (span[1] - len(last), span[1]))
            reader.refer(Use.CALL, name_node, reader.terms.call(callee), last)
    for start, end in markup.expressions:
        code = source
        # Without brackets, `{ active: isActive() }` would be a block.
        if (start, end) not in markup.handlers and source[start:end].lstrip().startswith(b"{"):
            code, start, end = b"%s(%s)" % (source[: start - 1], source[start:end]), start - 1, end + 1
        for statement in operands(_node_at(code, (start, end))):
            reader.read(statement)


def _tag(reader: Reader, written: str, dialect: str, component: Definition) -> Slot | None:
    """Return the term of the component that a tag names, or None for an element of HTML."""
    if written == "svelte:self":
        return reader.builder.term_of(component)
    name, *members = written.split(".")
    if dialect == "vue" and "-" in name:
        name = _pascal_case(name)
    if not (name[:1].isupper() or members):
        return None
    term = reader.value_of(name)
    if dialect == "vue" and not reader.find(name):
        registered = reader.terms.by(Rule.DYNAMIC, reader.terms.member(reader.terms.scope(_REGISTERED), name))
        term = reader.builder.term_of(component) if name == component.name else registered
    for member in members:
        term = reader.terms.member(term, member, Space.VALUE)
    return term


def _pascal_case(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in _WORD.findall(text))
