"""Ruby."""

from lodemap.languages.ruby import requires
from lodemap.languages.ruby.extract import extract
from lodemap.languages.ruby.reader import ROOT
from lodemap.model.facts import Facts
from lodemap.model.language import Language, Layout, Module


class Ruby(Language):
    iteration = ("first",)
    tuple_class = (ROOT, "Array")
    statics_apart = True
    one_target = True

    def extract(self, path: str, source: bytes) -> Facts:
        return extract(path, source)

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        return requires.find(layout, specifier, importer)


LANGUAGE = Ruby()
