"""Rust."""

from lodemap.languages.rust import crates
from lodemap.languages.rust.extract import extract
from lodemap.languages.rust.reader import DEREF, IMPLS, INTEGERS, SCALARS
from lodemap.model.facts import Facts
from lodemap.model.language import Fit, Language, Layout, Module

_LITERALS = {"{integer}": (INTEGERS, "i32"), "{float}": (frozenset({"f32", "f64"}), "f64")}


class Rust(Language):
    iteration = ("into_iter", "next", "unwrap")
    one_target = True
    extensions = IMPLS
    forwards_to = DEREF

    def extract(self, path: str, source: bytes) -> Facts:
        return extract(path, source)

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        return crates.find(layout, specifier, importer)

    def submodule(self, layout: Layout, parent: Module, name: str) -> Module | None:
        # The outline of the standard library is flat, so each of its modules is all of it.
        return parent if parent.scope == crates.STD and name[:1].islower() else None

    def conversion(self, given: str, wanted: str) -> int | None:
        if given in _LITERALS:
            suitable, default = _LITERALS[given]
            return Fit.EXACT if wanted == default else Fit.SUBTYPE if wanted in suitable else Fit.MISMATCH
        return Fit.MISMATCH if given and wanted and (given in SCALARS or wanted in SCALARS) else None


LANGUAGE = Rust()
