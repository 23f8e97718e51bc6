"""One line that a change has left behind."""

from msgspec import Struct

from lodemap.index.records import Symbol


class Break(Struct, frozen=True, kw_only=True):
    code: str
    owner: Symbol
    """The symbol of the head that the line belongs to."""
    line: int
    target: str
    """The id of what it no longer fits."""
    problem: str
    fix: str
    is_sure: bool
