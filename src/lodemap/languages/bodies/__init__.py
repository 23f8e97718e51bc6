"""The inside of one function, in a form that names no language. Indexing never reads it."""

from typing import Final

COVERED: Final = frozenset({"python", "typescript", "javascript", "java", "csharp", "php", "go"})
"""The languages that `slice` and `errors` answer for."""
