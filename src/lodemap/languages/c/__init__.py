"""C and C++, read without a preprocessor or a build."""

from importlib import import_module

from lodemap.languages.c.conversions import conversion
from lodemap.languages.c.includes import find_file
from lodemap.model.facts import Facts
from lodemap.model.language import Language, Layout, Module


class C(Language):
    iteration = ("begin", "operator*")
    one_target = True
    has_includes = True

    def extract(self, path: str, source: bytes) -> Facts:
        # Loaded lazily, as linking asks only for modules and should not wait for a parser.
        facts: Facts = import_module(f"{__name__}.extract").extract(path, source)
        return facts

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        path = layout.cached(find_file, specifier, importer.rpartition("/")[0])
        return Module(path, path) if path else None

    def conversion(self, given: str, wanted: str) -> int | None:
        return conversion(given, wanted)


LANGUAGE = C()
