"""How requests, commands and tasks reach the code."""

from typing import Final, Literal

from msgspec import Struct

from lodemap.frameworks.gaps import Gap

ANY_METHOD: Final = "ANY"


class Route(Struct, frozen=True, kw_only=True):
    methods: tuple[str, ...]
    """In capitals, without those that the framework adds by itself, such as HEAD."""
    url: str
    """The full path from `/`, with parameters as the framework writes them. It may have a `HOLE`."""
    framework: str
    path: str
    line: int
    """Where it is declared."""
    handler: str = ""
    """The id of a symbol, or a dotted name from outside. For a lambda, the id of the symbol around it."""
    handler_lines: tuple[int, int] | None = None
    """Set for a lambda, which is only a part of `handler`."""
    middleware: tuple[str, ...] = ()
    """What runs around it, the outermost first: ids or dotted names. What wraps the whole app is left out."""
    name: str = ""
    is_regex: bool = False
    is_mounted: bool = True
    """False if nothing was seen to attach its router to an app, so that a prefix may be missing."""


class Middleware(Struct, frozen=True, kw_only=True):
    name: str
    """The id of a symbol, or a dotted name from outside."""
    framework: str
    path: str
    line: int
    """Where it is applied."""
    prefix: str = "/"
    """It wraps all routes below this."""


class Entry(Struct, frozen=True, kw_only=True):
    """A symbol that a framework calls, other than a route's handler or middleware."""

    id: str
    kind: Literal["command", "task", "service", "listener"]
    framework: str
    name: str = ""


class Wiring(Struct, frozen=True):
    routes: list[Route] = []
    middleware: list[Middleware] = []
    entries: list[Entry] = []
    gaps: list[Gap] = []
