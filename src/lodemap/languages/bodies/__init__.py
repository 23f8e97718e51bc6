"""The inside of one function, in a form that names no language. It is read on demand, never while indexing."""

from typing import Final

COVERED: Final = frozenset({"python", "typescript", "javascript", "java", "csharp", "php", "go"})
"""The languages that `slice` and `errors` answer for."""
