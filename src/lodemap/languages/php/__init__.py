"""PHP."""

from lodemap.languages.php import autoload
from lodemap.languages.php.extract import extract
from lodemap.languages.php.reader import ARRAY, GLOBAL
from lodemap.model.facts import Facts
from lodemap.model.language import Language, Layout, Module


class Php(Language):
    iteration = ("getiterator", "current")
    tuple_class = (GLOBAL, ARRAY)
    one_target = True

    def extract(self, path: str, source: bytes) -> Facts:
        return extract(path, source)

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        return autoload.find(layout, specifier, importer)


LANGUAGE = Php()
