"""Java."""

from lodemap.languages.java.conversions import conversion
from lodemap.languages.java.extract import extract
from lodemap.model.facts import Facts
from lodemap.model.language import Language


class Java(Language):
    iteration = ("iterator", "next")
    one_target = True
    inherits_overloads = True

    def extract(self, path: str, source: bytes) -> Facts:
        return extract(path, source)

    def conversion(self, given: str, wanted: str) -> int | None:
        return conversion(given, wanted)


LANGUAGE = Java()
