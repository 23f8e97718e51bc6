"""Vue, Svelte and Astro files: TypeScript modules whose default export is the component."""

from importlib import import_module

from lodemap.languages.typescript import TypeScript
from lodemap.model.facts import Facts


class Components(TypeScript):
    def extract(self, path: str, source: bytes) -> Facts:
        # Loaded lazily, as linking asks only for modules and should not wait for a parser.
        facts: Facts = import_module(f"{__name__}.extract").extract(path, source)
        return facts


LANGUAGE = Components()
