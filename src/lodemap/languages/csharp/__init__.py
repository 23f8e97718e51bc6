"""C#."""

from lodemap.languages.csharp import conversions, namespaces
from lodemap.languages.csharp.extract import extract
from lodemap.languages.csharp.names import EACH
from lodemap.model.facts import Facts
from lodemap.model.language import Language, Layout, Module


class CSharp(Language):
    iteration = (EACH,)
    one_target = True
    inherits_overloads = True

    def extract(self, path: str, source: bytes) -> Facts:
        return extract(path, source)

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        """Namespaces need no files, so the one module is that of the project's global usings."""
        return namespaces.global_usings(layout, importer)

    def conversion(self, given: str, wanted: str) -> int | None:
        return conversions.fit(given, wanted)


LANGUAGE = CSharp()
