"""Includes, macros, and the names in code that the parser was not given."""

import re
from collections.abc import Container
from typing import Final

from lodemap.languages.c.names import GLOBALS, is_source
from lodemap.languages.c.preprocessor import Macro
from lodemap.languages.c.reader import Reader, located
from lodemap.model.facts import Flag, Kind, Passing, Use, WrittenParameter
from lodemap.model.terms import INCLUDE, UNKNOWN, WILDCARD, Slot, Space

_MENTION: Final = re.compile(rb"(\.|->|#)?\s*\b([A-Za-z_]\w*+(?:::\w+)*+)(?!\s*##)(\s*\()?")
_NAME: Final = re.compile(rb"\s*[A-Za-z_]\w*")
_KEYWORDS: Final = frozenset(
    b"if else for while do switch case default break continue return goto sizeof void char short int long "
    b"float double signed unsigned bool const volatile static extern inline struct class union enum typedef "
    b"template typename namespace using new delete this true false nullptr NULL auto decltype try catch "
    b"throw operator public private protected virtual defined __attribute__ __declspec __VA_ARGS__".split()
)


def read_includes(reader: Reader) -> None:
    for start, end in reader.file.includes:
        specifier = reader.text(located(start, end))
        module = reader.refer(Use.IMPORT, located(start + 1, end - 1), reader.terms.module(specifier))
        reader.define(reader.path, INCLUDE, Kind.IMPORT, module)
        if is_source(specifier[1:-1]):
            reader.define(reader.path, WILDCARD, Kind.IMPORT, module)


def read_macros(reader: Reader) -> None:
    for macro in reader.file.macros:
        if macro.body or macro.parameters is not None:
            _macro(reader, macro)


def _macro(reader: Reader, macro: Macro) -> None:
    """A macro is a symbol that holds code. To use it is not to call a function."""
    is_variant = bool(reader.variant_end(macro.whole.start_byte))
    scope = GLOBALS if not reader.is_source else reader.fallback_scope if is_variant else reader.path
    whole = located(*macro.whole)
    definition, declaration = reader.declare(whole, located(*macro.name), Kind.VARIABLE, scope)
    reader.describe(declaration, declaration.start, is_internal=True)
    declaration.signature = reader.first_line(whole).rstrip("\\ ")
    declaration.parameters = tuple(
        WrittenParameter(name.decode(), passing=Passing.VARIADIC * name.endswith(b"..."))
        for name in macro.parameters or ()
    )
    definition.spaces, definition.flags = Space.VALUE, Flag.STATIC | Flag.SECOND_CHOICE * is_variant
    with reader.inside(declaration.id):
        last = read_mentions(
            reader, macro.whole.end_byte - len(macro.body), macro.body, macro.parameters or ()
        )
    if macro.parameters is None and not is_variant and _NAME.fullmatch(macro.body):
        definition.value = last
    elif macro.parameters is None and macro.body.strip().isdigit():
        definition.value = reader.primitive("int")


def read_mentions(reader: Reader, offset: int, code: bytes, parameters: Container[bytes] = ()) -> Slot:
    """Refer to the names in code that need not be whole, and return the term of the last."""
    terms, term = reader.terms, UNKNOWN
    for mention in _MENTION.finditer(code):
        lead, written, is_call = mention.groups()
        if lead == b"#" or written in _KEYWORDS or written in parameters:
            continue
        first, *rest = written.decode().split("::")
        term = UNKNOWN if lead else reader.lookup(first, Space.VALUE if is_call and not rest else Space.ANY)
        for part in rest:
            term = terms.member(term, part, Space.ANY)
        end = offset + mention.end(2)
        name = located(end - len(rest[-1] if rest else first), end)
        if is_call:
            reader.refer(Use.CALL, name, terms.call(term, [UNKNOWN], [WILDCARD]))
        else:
            reader.refer(Use.READ, name, term)
    return term
