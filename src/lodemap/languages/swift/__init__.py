"""Swift."""

from typing import Final

from lodemap.languages.swift import modules
from lodemap.languages.swift.extract import extract
from lodemap.model.facts import Facts
from lodemap.model.language import Fit, Language, Layout, Module

_FROM_LITERAL: Final = {
    "Int": frozenset({"Double", "Float", "CGFloat", "TimeInterval", "UInt", "Int32", "Int64", "UInt8"}),
    "Double": frozenset({"Float", "CGFloat", "TimeInterval"}),
    "String": frozenset({"Character", "Substring", "StaticString"}),
    "Array": frozenset({"Set"}),
}
"""What else a literal can be, by the type that it has on its own."""


class Swift(Language):
    iteration = ("makeIterator", "next")
    statics_apart = True
    one_target = True
    inherits_overloads = True
    inherits_constructors = True
    strict_labels = True
    extensions = modules.EXTENSIONS
    added_members = modules.ADDED_MEMBERS

    def extract(self, path: str, source: bytes) -> Facts:
        return extract(path, source)

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        return modules.find(layout, specifier, importer)

    def conversion(self, given: str, wanted: str) -> int | None:
        if not given:
            return Fit.UNSURE
        if wanted in ("Any", "AnyObject"):
            return Fit.GENERIC + 1
        return Fit.SUBTYPE if wanted in _FROM_LITERAL.get(given, ()) else None


LANGUAGE = Swift()
