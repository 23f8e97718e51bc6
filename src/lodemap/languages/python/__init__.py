"""Python."""

from lodemap.languages.python import modules
from lodemap.languages.python.extract import extract
from lodemap.model.facts import Facts
from lodemap.model.language import Language, Layout, Module


class Python(Language):
    iteration = ("__iter__", "__next__")
    tuple_class = (modules.PRELUDE, "tuple")

    def extract(self, path: str, source: bytes) -> Facts:
        return extract(path, source)

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        return modules.find(layout, specifier, importer)

    def submodule(self, layout: Layout, parent: Module, name: str) -> Module | None:
        return modules.submodule(layout, parent, name)


LANGUAGE = Python()
