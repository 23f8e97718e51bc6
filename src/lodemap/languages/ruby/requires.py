"""Which file a `require` means."""

import posixpath
from typing import Final

from lodemap.model.language import Layout, Module

_LOAD_PATH: Final = ("", "lib", "test", "spec")
"""The names of the folders that gems and test runners put on the load path."""


def find(layout: Layout, specifier: str, importer: str) -> Module | None:
    """A specifier that starts with a dot is relative to the importer."""
    wanted = specifier if specifier.endswith((".rb", ".rake")) else f"{specifier}.rb"
    if wanted.startswith("."):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), wanted))
        return Module(path, path) if layout.exists(path) else None
    paths = [
        path
        for path in layout.named(posixpath.basename(wanted))
        if f"/{path}".endswith(f"/{wanted}") and posixpath.basename(path[: -len(wanted) - 1]) in _LOAD_PATH
    ]
    nearest = max(paths, key=lambda path: len(posixpath.commonpath([path, importer])), default="")
    return Module(nearest, nearest) if nearest else None
