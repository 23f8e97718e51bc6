"""Scopes and members that no program can spell. The prelude declares the members under quoted names."""

from typing import Final

GLOBALS: Final = "/typescript/"
WHOLE: Final = "<whole>"
"""The export that `require` returns. Every module has it."""
INDEX: Final = "<index>"
"""What `x[key]` holds."""
AWAITED: Final = "<awaited>"
GUARDED: Final = "<is>"
"""On the result of a type guard: the type that its first argument turned out to have."""
RECEIVER: Final = "<this>"
"""On a function type: the type of its `this` parameter."""
ITERATOR: Final = "[Symbol.iterator]"
NEXT: Final = "<next>"


def exports_of(path: str) -> str:
    return f"{path}//<exports>"
