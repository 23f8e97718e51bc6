"""Kotlin. It shares its packages, and most of its standard types, with Java."""

from lodemap.languages.kotlin.conversions import conversion
from lodemap.languages.kotlin.extract import extract
from lodemap.model.facts import Facts
from lodemap.model.language import Language


class Kotlin(Language):
    iteration = ("iterator", "next")
    one_target = True
    inherits_overloads = True

    def extract(self, path: str, source: bytes) -> Facts:
        return extract(path, source)

    def conversion(self, given: str, wanted: str) -> int | None:
        return conversion(given, wanted)


LANGUAGE = Kotlin()
