"""Environment variables: where they are read and declared, and the services that are given them."""

from importlib import import_module
from typing import Final

from lodemap.frameworks.environment import dotenv
from lodemap.frameworks.environment.variables import Declaration, Environment, Read, Service
from lodemap.frameworks.gaps import Gap, guarded
from lodemap.frameworks.values import Values
from lodemap.index.derived import traced
from lodemap.index.view import Index

__all__ = ["Declaration", "Environment", "Read", "Service", "environment_of"]

_FINDERS: Final = (
    "reads",
    "settings",
    "references",
    "placeholders",
    "compose",
    "kubernetes",
    "dockerfile",
    "terraform",
)
"""The modules that have a `find(code, found)`. They are imported only when something must be found anew."""


def environment_of(index: Index) -> Environment:
    found = traced(index, _indexed, Environment)
    # Git ignores most .env files, so the index cannot tell when they change.
    dotenv.find(index, found)
    return found


def _indexed(index: Index) -> Environment:
    found = Environment()
    with Values(index) as code:
        for name in _FINDERS:
            with guarded(found.gaps, f"what the reader of {name} was given"):
                import_module(f"{__name__}.{name}").find(code, found)
        found.gaps.extend(Gap(path, 1, reason) for path, reason in code.unread.items())
    found.reads = sorted(dict.fromkeys(found.reads), key=lambda read: (read.path, read.line))
    found.declarations = list(dict.fromkeys(found.declarations))
    found.gaps = list(dict.fromkeys(found.gaps))
    return found
