"""Where a symbol is defined, and its contract."""

from codecs import BOM_UTF8
from hashlib import sha256
from typing import Any, Final

from msgspec.structs import asdict

from lodemap.analysis import targets
from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.languages import encoding_of
from lodemap.model.facts import Passing, WrittenParameter
from lodemap.operations.navigate import shared
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, NoSuchTarget, Row, SymbolRow

MAX_DETAILED: Final = 20
_HASH_DIGITS: Final = 16


class ParameterRow(Row, frozen=True, kw_only=True):
    name: str
    type: str = ""
    default: str = ""
    optional: bool = False
    variadic: bool = False
    keywords: bool = False
    keyword_only: bool = False
    by_reference: bool = False


class DefinitionRow(SymbolRow, frozen=True, kw_only=True):
    """Spans count from 0, include decorators, and end before their second number."""

    first_line: int
    visibility: str
    decorators: tuple[str, ...] = ()
    parameters: tuple[ParameterRow, ...] = ()
    returns: str = ""
    byte_span: tuple[int, int]
    """In the file as it is on disk."""
    utf16_span: tuple[int, int]
    """In its decoded text, without a byte order mark and with line ends as they are."""
    hash: str
    """The start of the SHA-256 of the bytes in `byte_span`."""


class Definitions(Answer, frozen=True, kw_only=True):
    symbols: list[DefinitionRow]
    others: list[SymbolRow] = []


@operation(Effect.READ)
def symbol(index: Index, name: str, *, path: str = "") -> Definitions:
    """Show where a name is defined, with its parameters, decorators, exact span and content hash.

    Args:
        name: A name such as `Cart.total`, an id, or `path:line`. All that it names are listed.
        path: Look only in this folder or glob.

    Example:
        lodemap symbol Cart.total
    """
    is_wanted = targets.path_filter(index, path)
    everywhere = shared.find_all(index, name)
    found = [one for one in everywhere if is_wanted(one.path)]
    if not found:
        message = f"{name!r} is not defined in {path}, but it is elsewhere."
        raise NoSuchTarget(message, [shared.symbol_row(one) for one in everywhere])
    return Definitions(
        symbols=[_definition_row(index, one) for one in found[:MAX_DETAILED]],
        others=[shared.brief_row(one) for one in found[MAX_DETAILED:]],
    )


def _definition_row(index: Index, symbol: Symbol) -> DefinitionRow:
    fields: dict[str, Any] = asdict(shared.symbol_row(symbol))
    source, raw = index.source(symbol.path), index.raw(symbol.path)
    span = 0, len(source)
    if declaration := index.declaration(symbol):
        span = declaration.start, declaration.end
        parameters = tuple(_parameter_row(parameter) for parameter in declaration.parameters)
        fields |= {
            "decorators": declaration.decorators,
            "parameters": parameters,
            "returns": declaration.returns,
        }
    start, end = (_disk_offset(symbol.path, raw, source[:offset]) for offset in span)
    return DefinitionRow(
        **fields,
        first_line=symbol.first_line,
        visibility="private" if symbol.private else "public",
        byte_span=(start, end),
        utf16_span=(_utf16_length(source[: span[0]]), _utf16_length(source[: span[1]])),
        hash=sha256(raw[start:end]).hexdigest()[:_HASH_DIGITS],
    )


def _disk_offset(path: str, raw: bytes, before: bytes) -> int:
    encoding = encoding_of(path, raw)
    if encoding.startswith("utf-8"):
        return len(before) + (len(BOM_UTF8) if raw.startswith(BOM_UTF8) else 0)
    return len(before.decode().encode(encoding, "replace"))


def _utf16_length(text: bytes) -> int:
    return len(text.decode("utf-8", "replace").encode("utf-16-le")) // 2


def _parameter_row(parameter: WrittenParameter) -> ParameterRow:
    return ParameterRow(
        name=parameter.name,
        type=parameter.type,
        default=parameter.default,
        optional=bool(parameter.passing & Passing.OPTIONAL),
        variadic=bool(parameter.passing & Passing.VARIADIC),
        keywords=bool(parameter.passing & Passing.KEYWORDS),
        keyword_only=bool(parameter.passing & Passing.KEYWORD_ONLY),
        by_reference=bool(parameter.passing & Passing.BY_REFERENCE),
    )
