"""TypeScript and JavaScript, with JSX, ES modules and CommonJS."""

from importlib import import_module

from lodemap.languages.typescript.modules import find_file
from lodemap.languages.typescript.names import GLOBALS, ITERATOR, NEXT, exports_of
from lodemap.model.facts import Facts
from lodemap.model.language import Language, Layout, Module


class TypeScript(Language):
    iteration = (ITERATOR, NEXT)
    tuple_class = (GLOBALS, "Array")
    statics_apart = True

    def extract(self, path: str, source: bytes) -> Facts:
        # Loaded lazily, as linking asks only for modules and should not wait for a parser.
        facts: Facts = import_module(f"{__name__}.extract").extract(path, source)
        return facts

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        path = layout.cached(find_file, specifier, importer.rpartition("/")[0])
        return Module(exports_of(path), path) if path else None


LANGUAGE = TypeScript()
