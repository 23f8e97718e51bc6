"""The names and spaces that the extractor, the prelude and the linking rules agree on."""

from typing import Final

from lodemap.model.terms import Space

GLOBALS: Final = "/c/"
POINTER: Final = "__pointer"
"""The prelude's class for pointers and arrays."""
TARGET: Final = "__target"
"""The field through which a pointer, or a prelude class that acts as one, gives what it points to."""
NAMESPACE: Final = "<namespace>"
"""The member of a class that leads to its namespace, for lookup by the type of an argument."""
NULL: Final = "nullptr_t"
TAG: Final = Space.SPECIAL
"""The names that follow `struct`, `union` or `enum`."""

_SOURCE_ENDINGS: Final = (".c", ".cc", ".cpp", ".cxx", ".c++")


def is_source(path: str) -> bool:
    """Tell a file that is compiled from one that is included."""
    return path.lower().endswith(_SOURCE_ENDINGS)
