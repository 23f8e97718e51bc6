"""Which function reads which node."""

from collections.abc import Callable
from typing import Final

from tree_sitter import Node

from lodemap.languages.csharp import (
    calls,
    classes,
    expressions,
    functions,
    headers,
    namespaces,
    patterns,
    statements,
)
from lodemap.languages.csharp.branches import parse_branches
from lodemap.languages.csharp.names import NULL
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.csharp.types import read_type, type_field
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Expecting, Handlers
from lodemap.model.facts import Facts
from lodemap.model.terms import UNKNOWN, Slot


def extract(path: str, source: bytes) -> Facts:
    root, text = parse_branches(source)
    reader = Reader(path, text, _HANDLERS, _EXPECTING)
    namespaces.compilation_unit(reader, root)
    return reader.finish(root)


def _literal(type_name: str) -> Callable[[Reader, Node], Slot]:
    return lambda r, _: r.builtin(type_name)


def _scoped(r: Reader, node: Node) -> None:
    r.read_block(node)


def _interface_specifier(r: Reader, node: Node) -> None:
    for name in operands(node):
        read_type(r, name)


_EXPECTING: Final[Expecting] = {
    "lambda_expression": functions.lambda_expression,
    "anonymous_method_expression": functions.lambda_expression,
    "implicit_object_creation_expression": calls.implicit_creation,
    "initializer_expression": expressions.braces,
    "collection_expression": expressions.collection,
    "conditional_expression": expressions.conditional,
    "parenthesized_expression": expressions.inner,
    "tuple_expression": expressions.tuple_expression,
    "switch_expression": patterns.switch_expression,
    "declaration_expression": patterns.declaration_expression,
}

_HANDLERS: Final[Handlers] = {
    **dict.fromkeys(_EXPECTING, lambda r, node: r.typed(node, UNKNOWN)),
    **dict.fromkeys(classes.KINDS, classes.type_declaration),
    "namespace_declaration": namespaces.namespace,
    "file_scoped_namespace_declaration": namespaces.namespace,
    "extension_declaration": classes.extension_block,
    "field_declaration": classes.field,
    "event_field_declaration": classes.field,
    "property_declaration": classes.property_declaration,
    "event_declaration": classes.property_declaration,
    "enum_member_declaration": classes.enum_member,
    "method_declaration": functions.method,
    "constructor_declaration": functions.constructor,
    "destructor_declaration": functions.special_method,
    "indexer_declaration": functions.special_method,
    "operator_declaration": functions.special_method,
    "conversion_operator_declaration": functions.special_method,
    "local_function_statement": functions.local_function,
    "explicit_interface_specifier": _interface_specifier,
    "attribute": headers.attribute,
    "block": statements.block,
    "for_statement": _scoped,
    "using_statement": _scoped,
    "fixed_statement": _scoped,
    "catch_clause": _scoped,
    "switch_body": statements.block,
    "variable_declaration": statements.variables,
    "foreach_statement": statements.foreach,
    "catch_declaration": statements.catch_declaration,
    "return_statement": statements.return_statement,
    "throw_statement": statements.throw,
    "throw_expression": statements.throw,
    "yield_statement": statements.yield_statement,
    "query_expression": statements.query,
    "switch_statement": patterns.switch_statement,
    "is_pattern_expression": patterns.is_pattern,
    "declaration_pattern": patterns.binding_pattern,
    "recursive_pattern": patterns.binding_pattern,
    "var_pattern": patterns.binding_pattern,
    "list_pattern": patterns.list_pattern,
    "type_pattern": type_field,
    "invocation_expression": calls.invocation,
    "object_creation_expression": calls.creation,
    "element_access_expression": calls.element_access,
    "element_binding_expression": lambda r, node: calls.index(r, r.guarded, node),
    "identifier": expressions.name,
    "generic_name": expressions.name,
    "qualified_name": expressions.qualified_name,
    "alias_qualified_name": expressions.qualified_name,
    "this": lambda r, _: r.terms.self_of(r.cls),
    "base": lambda r, _: r.terms.super_of(r.cls),
    "member_access_expression": expressions.member,
    "member_binding_expression": expressions.member,
    "conditional_access_expression": expressions.conditional_access,
    "assignment_expression": expressions.assignment,
    "prefix_unary_expression": expressions.unary,
    "postfix_unary_expression": expressions.unary,
    "binary_expression": expressions.binary,
    "await_expression": expressions.await_expression,
    "argument": expressions.inner,
    "ref_expression": expressions.inner,
    "checked_expression": expressions.inner,
    "cast_expression": expressions.cast,
    "as_expression": expressions.as_expression,
    "is_expression": expressions.is_expression,
    "typeof_expression": expressions.type_of,
    "sizeof_expression": expressions.type_of,
    "default_expression": type_field,
    "array_creation_expression": expressions.array,
    "implicit_array_creation_expression": expressions.array,
    "stackalloc_expression": expressions.array,
    "anonymous_object_creation_expression": expressions.anonymous_object,
    "with_expression": expressions.with_expression,
    "integer_literal": expressions.integer,
    "real_literal": expressions.real,
    "interpolated_string_expression": expressions.interpolated,
    "string_literal": _literal("string"),
    "verbatim_string_literal": _literal("string"),
    "raw_string_literal": _literal("string"),
    "character_literal": _literal("char"),
    "boolean_literal": _literal("bool"),
    "null_literal": _literal(NULL),
}
