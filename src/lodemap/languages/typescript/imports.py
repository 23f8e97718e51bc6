"""Imports and exports, of ES modules and of CommonJS."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.typescript.annotations import type_name
from lodemap.languages.typescript.names import GLOBALS, WHOLE
from lodemap.languages.typescript.reader import Handler, Reader, first_operand
from lodemap.model.facts import Flag, Kind, Use
from lodemap.model.terms import UNKNOWN, WILDCARD, Slot, Space

DEFAULT: Final = "default"


def _module(reader: Reader, source: Node) -> Slot:
    specifier = reader.text(source)[1:-1]
    return reader.refer(Use.IMPORT, source, reader.terms.module(specifier), specifier)


def loading_source(reader: Reader, call: Node) -> Node | None:
    """Return the specifier of `require("x")` or `import("x")`."""
    callee = call.child_by_field_name("function")
    if callee is None or callee.end_byte - callee.start_byte > len("require"):
        return None
    if reader.text(callee) not in ("require", "import"):
        return None
    source = first_operand(call.child_by_field_name("arguments"))
    if source and source.type == "template_string" and child_of_type(source, "template_substitution") is None:
        return source
    return source if source and source.type == "string" else None


def loaded_module(reader: Reader, call: Node) -> Slot:
    source = loading_source(reader, call)
    if source is None:
        return UNKNOWN
    module = _module(reader, source)
    if reader.text(call.child_by_field_name("function")) == "import":
        return module
    reader.is_module = True
    return reader.terms.member(module, WHOLE)


def bind_import(reader: Reader, name: str, value: Slot) -> None:
    reader.builder.define(reader.scope_for(name), name, Kind.IMPORT, value)


def _imported(reader: Reader, module: Slot, name_node: Node, name: str) -> Slot:
    return reader.refer(
        Use.IMPORT, name_node, reader.terms.member(module, name, Space.ANY), reader.key_name(name_node)
    )


def _import(reader: Reader, node: Node, _expected: Slot) -> Slot:
    reader.is_module |= len(reader.blocks) == 1
    clause = child_of_type(node, "import_clause", "import_require_clause")
    source = node.child_by_field_name("source") or (clause.child_by_field_name("source") if clause else None)
    if source is None:
        return UNKNOWN
    module = _module(reader, source)
    for part in operands(clause):
        if part.type == "identifier":
            name = DEFAULT if clause and clause.type == "import_clause" else WHOLE
            bind_import(reader, reader.text(part), _imported(reader, module, part, name))
        elif part.type == "namespace_import":
            bind_import(reader, reader.text(first_operand(part)), module)
        elif part.type == "named_imports":
            for name_node, alias in _specifiers(reader, part):
                bind_import(reader, alias, _imported(reader, module, name_node, reader.key_name(name_node)))
    return UNKNOWN


def _specifiers(reader: Reader, clause: Node) -> list[tuple[Node, str]]:
    pairs = [
        (each.child_by_field_name("name"), each.child_by_field_name("alias")) for each in operands(clause)
    ]
    return [(name, reader.key_name(alias or name)) for name, alias in pairs if name]


def _import_alias(reader: Reader, node: Node, _expected: Slot) -> Slot:
    parts = operands(node)
    bind_import(reader, reader.text(parts[0]), type_name(reader, parts[-1], Use.IMPORT, Space.ANY))
    return UNKNOWN


def export(reader: Reader, name: str, value: Slot) -> None:
    # A namespace offers its own scope, so only what it renames is added.
    scope = reader.exports if len(reader.blocks) == 1 else reader.blocks[-1].key or reader.exports
    definition = reader.builder.define(scope, name, Kind.IMPORT, value)
    definition.flags = Flag.NO_WILDCARD if name in (DEFAULT, WHOLE) else 0


def export_own(reader: Reader, name: str, alias: str) -> None:
    """Export a name of this block, once however many declarations share it."""
    if len(reader.blocks) == 1 and (name, alias) not in reader.exported:
        reader.exported.add((name, alias))
        export(reader, alias, reader.lookup(name, Space.ANY))
    elif len(reader.blocks) > 1 and name != alias:
        export(reader, alias, reader.lookup(name, Space.ANY))


def export_whole(reader: Reader, value: Slot) -> None:
    """Read `module.exports = value` and `export = value`."""
    reader.is_module = reader.replaces_exports = True
    for name in (WHOLE, DEFAULT, WILDCARD):
        definition = reader.builder.define(reader.exports, name, Kind.IMPORT, value)
        definition.flags = Flag.NO_WILDCARD | Flag.SECOND_CHOICE * (name == DEFAULT)


def export_clause(reader: Reader, node: Node) -> None:
    """Read an export statement that only lists names."""
    source, clause = (
        node.child_by_field_name("source"),
        child_of_type(node, "export_clause", "namespace_export"),
    )
    module = _module(reader, source) if source else UNKNOWN
    if clause is None:
        if source:
            export(reader, WILDCARD, module)
    elif clause.type == "namespace_export":
        export(reader, reader.key_name(clause.children[-1]), module)
    else:
        for name_node, alias in _specifiers(reader, clause):
            name = reader.key_name(name_node)
            if source:
                export(reader, alias, _imported(reader, module, name_node, name))
            else:
                reader.refer(Use.IMPORT, name_node, reader.lookup(name, Space.ANY))
                export_own(reader, name, alias)


def finish_exports(reader: Reader) -> None:
    """Complete a module's exports, or share the names of a script."""
    builder, itself = reader.builder, reader.terms.scope(reader.exports)
    if reader.commonjs or not reader.replaces_exports:
        export(reader, WHOLE, itself)
    if reader.commonjs and not reader.replaces_exports:
        builder.define(reader.exports, DEFAULT, Kind.IMPORT, itself).flags = (
            Flag.NO_WILDCARD | Flag.SECOND_CHOICE
        )
    if reader.is_module or reader.commonjs:
        public = {name for name, _ in reader.exported}
        for declaration in reader.top:
            declaration.private = declaration.name not in public
        return
    for name in dict.fromkeys(declaration.name for declaration in reader.top):
        # A polyfill must not displace the library's own class.
        builder.define(GLOBALS, name, Kind.IMPORT, reader.lookup(name, Space.ANY)).flags = Flag.SECOND_CHOICE


HANDLERS: Final[dict[str, Handler]] = {"import_statement": _import, "import_alias": _import_alias}
