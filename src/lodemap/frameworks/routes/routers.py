"""Routers as objects that are mounted on one another, and the routes that they add up to."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.routes.urls import join
from lodemap.frameworks.routes.wiring import Middleware, Route, Wiring
from lodemap.frameworks.values import HOLE
from lodemap.model.sketch import Node


class Handler(Struct, frozen=True):
    name: str
    lines: tuple[int, int] | None = None
    middleware: tuple[str, ...] = ()


class Handle(Struct, frozen=True):
    call: Node
    url: str
    methods: tuple[str, ...]
    handler: Handler


class Use(Struct, frozen=True):
    call: Node
    url: str
    name: str
    is_exact: bool = False
    """It is for this path alone, and not for those below it."""
    is_for_errors: bool = False
    """It comes after the routes that it serves."""


class Mount(Struct, frozen=True):
    url: str
    router: Router


class Router(Struct, eq=False):
    is_app: bool = False
    steps: list[Handle | Use | Mount] = []
    is_wrapper: bool = False
    """It counts only once it is mounted or served."""
    view_of: Router | None = None
    """What it adds its routes to, if it is only that router with a prefix."""

    def below(self, url: str) -> Router:
        child = Router(view_of=self)
        self.steps.append(Mount(url, child))
        return child

    def descendants(self) -> list[Router]:
        found = [self]
        for each in found:
            found += [one.router for one in each.steps if isinstance(one, Mount) and one.router not in found]
        return found[1:]


_Served = tuple[Handle, list[Use]]


def add_routes(found: Wiring, framework: str, routers: list[Router], *, is_shared: bool) -> None:
    """Add the routes of all routers that no other one holds.

    Args:
        is_shared: What a router uses also runs for later routes of other routers under the same path.
    """
    whole = [one for one in routers if not one.is_wrapper]
    inner = {child for one in whole for child in one.descendants()}
    mounted: set[Node] = set()
    for root in sorted((one for one in whole if one not in inner), key=lambda one: not one.is_app):
        uses: list[Use] = []
        served = list(_walk((root,), "", [], uses, is_shared))
        everywhere = _add_middleware(found, framework, uses, served) if root.is_app else set()
        for handle, around in served:
            # A factory that was also run on its own gives its routes once more, without their prefix.
            if root.is_app or handle.call not in mounted:
                names = tuple(one.name for one in around if one not in everywhere)
                _add_route(found, framework, handle, names, root.is_app)
        mounted.update(handle.call for handle, _ in served if root.is_app)
    found.routes[:] = dict.fromkeys(found.routes)
    found.middleware[:] = dict.fromkeys(found.middleware)


def _walk(
    trail: tuple[Router, ...], prefix: str, active: list[Use], uses: list[Use], is_shared: bool
) -> Iterator[_Served]:
    for step in trail[-1].steps:
        url = join(prefix, step.url)
        if isinstance(step, Use):
            active.append(replace(step, url=url.rstrip("/") or "/"))
            uses.append(active[-1])
        elif isinstance(step, Handle):
            yield (
                replace(step, url=url),
                [one for one in active if _covers(one, url) and not one.is_for_errors],
            )
        elif step.router not in trail:
            yield from _walk((*trail, step.router), url, active if is_shared else [*active], uses, is_shared)


def _covers(use: Use, url: str) -> bool:
    wanted, given = ([one for one in each.split("/") if one] for each in (use.url, url))
    is_long_enough = len(given) == len(wanted) if use.is_exact else len(given) >= len(wanted)
    return is_long_enough and all(a == b or a[0] in ":*" for a, b in zip(wanted, given, strict=False))


def _add_middleware(found: Wiring, framework: str, uses: list[Use], served: list[_Served]) -> set[Use]:
    """Add what wraps every route below its path, and return what wraps the whole app."""
    everywhere = set()
    for use in uses:
        is_total = all(use in around for handle, around in served if _covers(use, handle.url))
        if use.is_for_errors or (is_total and not use.is_exact):
            place = use.call
            found.middleware.append(
                Middleware(
                    name=use.name, framework=framework, path=place.path, line=place.line, prefix=use.url
                )
            )
            everywhere |= {use} if use.url == "/" else set()
    return everywhere


def _add_route(
    found: Wiring, framework: str, handle: Handle, around: tuple[str, ...], is_mounted: bool
) -> None:
    if HOLE in handle.url:
        found.gaps.append(gap_at(handle.call, "the path is built at run time"))
    if HOLE not in handle.url or handle.url.strip(f"/{HOLE}"):
        found.routes.append(
            Route(
                methods=handle.methods,
                url=handle.url,
                framework=framework,
                path=handle.call.path,
                line=handle.call.line,
                handler=handle.handler.name,
                handler_lines=handle.handler.lines,
                middleware=around + handle.handler.middleware,
                is_mounted=is_mounted,
            )
        )
