"""From a file to its sketch (model/sketch.py). Indexing never reads it."""

from importlib import import_module
from typing import Final

from lodemap.languages.sketches.lowering import Lowering
from lodemap.model.errors import SkippedError
from lodemap.model.sketch import Node

_OWN: Final = ("python", "typescript", "go", "java", "csharp", "php", "ruby")
_MODULES: Final = {name: name for name in _OWN} | dict.fromkeys(
    ("javascript", "vue", "svelte", "astro"), "typescript"
)
COVERED: Final = frozenset(_MODULES)


def sketch(path: str, language: str, source: bytes) -> Node:
    lowering: type[Lowering] = import_module(f"{__name__}.{_MODULES[language]}").Sketcher
    try:
        return lowering(source).file(path.rpartition(".")[2].lower())
    except RecursionError:
        raise SkippedError("too deeply nested") from None
