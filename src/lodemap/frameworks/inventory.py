"""The frameworks that we know, and what they find. A result is kept until what it read changes.

A framework's module is imported only when something must be found anew.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Final, TypeVar

from lodemap.frameworks.gaps import Gap, guarded
from lodemap.frameworks.routes.urls import is_unknown
from lodemap.frameworks.routes.wiring import Route, Wiring
from lodemap.frameworks.schema.tables import Schema
from lodemap.frameworks.values import Values
from lodemap.index.derived import traced
from lodemap.index.view import Index

ROUTERS: Final[tuple[str, ...]] = (
    "flask",
    "fastapi",
    "django",
    "spring",
    "laravel",
    "symfony",
    "rails",
    "aspnet",
    "express",
    "fastify",
    "hono",
    "nest",
    "nextjs",
    "nethttp",
    "gin",
)
"""The modules in `routes` that have a `find(code: Values, found: Wiring)`."""
_ONLY_ENTRIES: Final = ("python_entries", "cli_commands")
"""Further such modules, which find no routes. They read many files, so `impact` does without them."""

SCHEMA_SOURCES: Final[tuple[str, ...]] = (
    "sql_files",
    "django",
    "django_migrations",
    "sqlalchemy",
    "alembic",
    "prisma",
    "drizzle",
    "typeorm",
    "typeorm_migrations",
    "jpa",
    "laravel",
    "eloquent",
    "rails",
    "activerecord",
)
"""The modules in `schema` that have a `find(code: Values, found: Schema)`."""

_Found = TypeVar("_Found", Wiring, Schema)


def wiring_of(index: Index) -> Wiring:
    found, more = traced(index, _wiring, Wiring), traced(index, _entries, Wiring)
    found.entries.extend(more.entries)
    found.gaps.extend(gap for gap in more.gaps if gap not in found.gaps)
    return found


def routes_of(index: Index) -> list[Route]:
    return traced(index, _wiring, Wiring).routes


def schema_of(index: Index) -> Schema:
    return traced(index, _schema, Schema)


def _wiring(index: Index) -> Wiring:
    found = _found(index, "routes", ROUTERS, Wiring())
    # A path of which no word is known would match every URL.
    unknown = [route for route in found.routes if is_unknown(route.url)]
    found.routes[:] = [route for route in found.routes if not is_unknown(route.url)]
    located = {(gap.path, gap.line) for gap in found.gaps}
    places = dict.fromkeys((route.path, route.line) for route in unknown)
    found.gaps.extend(
        Gap(*place, "the path is built at run time") for place in places if place not in located
    )
    return found


def _entries(index: Index) -> Wiring:
    return _found(index, "routes", _ONLY_ENTRIES, Wiring())


def _schema(index: Index) -> Schema:
    return _found(index, "schema", SCHEMA_SOURCES, Schema())


def _found(index: Index, package: str, modules: tuple[str, ...], found: _Found) -> _Found:
    with Values(index) as code:
        for name in modules:
            find: Callable[[Values, _Found], None] = import_module(f"{__package__}.{package}.{name}").find
            with guarded(found.gaps, f"{name} code"):
                find(code, found)
        found.gaps.extend(Gap(path, 1, reason) for path, reason in code.unread.items())
    found.gaps[:] = dict.fromkeys(found.gaps)
    return found
