"""Variable declarations. One may turn out to be a function, a class or an import."""

from tree_sitter import Node

from lodemap.languages.syntax import operands
from lodemap.languages.typescript import jsdoc, prototypes
from lodemap.languages.typescript.classes import declare_class
from lodemap.languages.typescript.functions import declare_function, describe
from lodemap.languages.typescript.imports import bind_import, export_whole, loading_source
from lodemap.languages.typescript.objects import read_assertions, read_object
from lodemap.languages.typescript.patterns import destructure, names_in
from lodemap.languages.typescript.reader import FUNCTIONS, Block, Local, Reader, first_operand, unwrapped
from lodemap.model.facts import Kind, Use
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, Slot


def _initializer(reader: Reader, declarator: Node) -> tuple[Node | None, list[Node]]:
    """Split `app = exports = module.exports = {}` into its value and the exports on the way."""
    value, exports = declarator.child_by_field_name("value"), []
    while value and value.type == "assignment_expression":
        target = operands(value)[0]
        owner = target.child_by_field_name("object") or target
        if not prototypes.is_exports(reader, target) and not prototypes.is_exports(reader, owner):
            break
        exports.append(target)
        value = value.child_by_field_name("right")
    return value, exports


def _is_import(reader: Reader, value: Node | None) -> bool:
    """Recognise `require("x")`, `require("x").name` and `await import("x")`."""
    while value and (value := unwrapped(value)).type == "member_expression":
        value = value.child_by_field_name("object")
    if value and value.type == "await_expression":
        value = first_operand(value)
    elif value and reader.builder.source.startswith(b"import", value.start_byte):
        return False
    return value is not None and value.type == "call_expression" and loading_source(reader, value) is not None


def _home(reader: Reader, declaration: Node) -> Block:
    if declaration.type == "lexical_declaration":
        return reader.blocks[-1]
    return next(block for block in reversed(reader.blocks) if block.is_function)


def hoist(reader: Reader, declaration: Node) -> None:
    """Bring the names of a declaration into scope before the block is read, for closures above it."""
    for declarator in operands(declaration):
        pattern, (value, _) = declarator.child_by_field_name("name"), _initializer(reader, declarator)
        kind = unwrapped(value).type if value else ""
        is_defined = (
            reader.blocks[-1].is_outer or kind in FUNCTIONS or kind == "class" or _is_import(reader, value)
        )
        for name in map(reader.text, names_in(pattern)):
            if is_defined:
                reader.scope_for(name)
                reader.blocks[-1].locals[name].is_function = kind in FUNCTIONS
            else:
                _home(reader, declaration).locals.setdefault(name, Local(is_pending=True))


def read_variables(reader: Reader, statement: Node, declaration: Node) -> None:
    declarators = operands(declaration)
    for declarator in declarators:
        pattern = declarator.child_by_field_name("name")
        if pattern is None:
            reader.read(declarator)
            continue
        value, exports = _initializer(reader, declarator)
        _variable(reader, statement if len(declarators) == 1 else declarator, declarator, pattern, value)
        for target in exports:
            name = reader.text(pattern)
            reader.exported.add((name, ""))
            if not prototypes.is_exports(reader, target):
                alias = reader.text(target.child_by_field_name("property"))
                scope = prototypes.exported_members(reader).definition.opens
                reader.builder.define(scope, alias, Kind.IMPORT, reader.value_of(name))
            elif target.type != "identifier":
                export_whole(reader, reader.value_of(name))


def _variable(reader: Reader, whole: Node, declarator: Node, pattern: Node, value: Node | None) -> None:
    inner = unwrapped(value) if value else None
    kind, is_name = inner.type if inner else "", pattern.type == "identifier"
    if is_name and value and inner and kind in FUNCTIONS:
        _function(reader, whole, declarator, pattern, value)
    elif is_name and inner and kind == "class":
        declare_class(reader, whole, pattern, inner, reader.text(pattern))
    elif _is_import(reader, value):
        module = reader.read(inner)
        if is_name:
            reader.refer(Use.IMPORT, pattern, module)
        destructure(
            reader,
            pattern,
            module,
            lambda name, part: bind_import(reader, reader.text(name), part),
            Use.IMPORT,
        )
    elif is_name and reader.blocks[-1].is_outer:
        declare_variable(
            reader, whole, pattern, reader.text(pattern), value, declarator.child_by_field_name("type")
        )
    else:
        declared = reader.field(declarator, "type") or jsdoc.declared(reader, whole)
        actual = reader.read(value, declared)
        destructure(
            reader, pattern, declared or actual, lambda name, part: _bind(reader, whole, name, part, declared)
        )
    if is_name and not reader.is_typed and (cls := prototypes.prototype_of(reader, inner)):
        (reader.find(reader.text(pattern)) or Local()).members = cls


def _function(reader: Reader, whole: Node, declarator: Node, pattern: Node, value: Node) -> None:
    expected = reader.field(declarator, "type") or jsdoc.declared(reader, whole)
    asserted = read_assertions(reader, value)
    declare_function(reader, whole, pattern, unwrapped(value), reader.text(pattern), expected or asserted)


def declare_variable(
    reader: Reader, whole: Node, name_node: Node, name: str, value: Node | None, annotation: Node | None
) -> None:
    """Add a variable of a file or a namespace, which owns the code of its value."""
    definition, declaration = reader.declare(whole, name_node, Kind.VARIABLE, reader.scope_for(name), name)
    local = reader.blocks[-1].locals[name]
    inner = unwrapped(value) if value else None
    is_object = inner is not None and inner.type == "object"
    with reader.builder.inside(declaration.id):
        declared = reader.read(annotation) or jsdoc.declared(reader, whole)
        if value and inner and is_object and not declared and not _is_cast(value):
            local.members = reader.anonymous()
            actual = read_object(
                reader, inner, local.members, read_assertions(reader, value), names_fields=True
            )
        else:
            actual = reader.read(value, declared)
    is_constant = b"const" in reader.builder.source[whole.start_byte : name_node.start_byte]
    definition.value = declared or (actual if is_constant else reader.terms.by(Rule.ASSIGNED, actual))
    local.value, local.holder, local.is_fixed, local.id = (
        definition.value,
        definition,
        bool(declared),
        declaration.id,
    )
    is_long = value is not None and reader.builder.source.find(b"\n", value.start_byte, value.end_byte) >= 0
    describe(reader, declaration, value.start_byte if value and is_long else whole.end_byte)


def _is_cast(value: Node) -> bool:
    return value.type == "as_expression" and len(operands(value)) > 1


def _bind(reader: Reader, whole: Node, name_node: Node, value: Slot, declared: Slot) -> None:
    name = reader.text(name_node)
    if reader.blocks[-1].is_outer:
        definition, declaration = reader.declare(
            whole, name_node, Kind.VARIABLE, reader.scope_for(name), name
        )
        definition.value = value
        describe(reader, declaration, whole.end_byte)
        return
    local = reader.find(name)
    if local is None or local.is_defined:
        local = reader.blocks[-1].locals[name] = Local()
    if local.holder:
        local.holder.value = reader.terms.union((local.holder.value, value))
    local.value, local.is_fixed = value, bool(declared)
    local.is_pending = value == UNKNOWN and _is_bare(reader, name_node)


def _is_bare(reader: Reader, name_node: Node) -> bool:
    """Tell whether a variable is declared without a value, which a later assignment may then give."""
    return not reader.builder.source[name_node.end_byte : name_node.end_byte + 8].lstrip().startswith(b"=")
