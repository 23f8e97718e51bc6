"""The names that the extractor and the prelude agree on."""

from typing import Final

from lodemap.model.terms import Space

ROOT: Final = "/csharp/"
SYSTEM: Final = "/csharp/System"
"""Holds the whole prelude, whichever namespace a type really has. Every file sees it last."""

EACH: Final = "__each"
AWAIT: Final = "__await"
UNWRAPPED: Final = "__unwrapped"
PART: Final = "__part"
"""With a position after it: what deconstruction yields there."""
INDEXER: Final = "this[]"
COLLECTION: Final = "__Collection"
REFERENCE: Final = "__Reference"
"""The type of a `ref` or `out` parameter or argument."""
NULL: Final = "__Null"
NULLABLE: Final = "__Nullable"
"""Before the name of a number, so that `int` and `int?` choose different overloads."""

EXTENSION: Final = Space.SPECIAL
"""The space in which a namespace offers the extension methods of its classes."""
ANY_NAME: Final = Space.VALUE | Space.METHOD | Space.TYPE

VALUE_KEYWORDS: Final = {
    "bool": "Boolean",
    "char": "Char",
    "sbyte": "SByte",
    "byte": "Byte",
    "short": "Int16",
    "ushort": "UInt16",
    "int": "Int32",
    "uint": "UInt32",
    "long": "Int64",
    "ulong": "UInt64",
    "float": "Single",
    "double": "Double",
    "decimal": "Decimal",
}
KEYWORDS: Final = VALUE_KEYWORDS | {"string": "String", "object": "Object", "void": "Void"}


def with_arity(name: str, arity: int) -> str:
    """`Task` and `Task<T>` are different types, which the runtime spells like this."""
    return f"{name}`{arity}" if arity else name
