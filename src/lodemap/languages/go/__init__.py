"""Go."""

from importlib import import_module

from lodemap.languages.go.modules import find_package
from lodemap.model.facts import Facts
from lodemap.model.language import Language, Layout, Module


class Go(Language):
    one_target = True
    casts_by_call = True
    shallowest_wins = True

    def extract(self, path: str, source: bytes) -> Facts:
        # Loaded lazily, as linking asks only for modules and should not wait for a parser.
        facts: Facts = import_module(f"{__name__}.extract").extract(path, source)
        return facts

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        return layout.cached(find_package, specifier, importer.rpartition("/")[0])


LANGUAGE = Go()
