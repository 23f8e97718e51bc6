"""The classes of errors, and which handler takes which."""

from typing import Final

from msgspec import Struct

from lodemap.analysis.flow import standard
from lodemap.analysis.flow.program import Function, Program
from lodemap.index.records import Symbol
from lodemap.languages import FAMILIES
from lodemap.languages.bodies.form import Name, written
from lodemap.model.facts import CLASS_KINDS, Kind, Use


class ErrorClass(Struct, frozen=True):
    name: str
    key: str = ""
    """The id of a class of the repository, or the name of another. Empty if the class is unknown."""
    lineage: frozenset[str] = frozenset()
    """Its own key, and those of the classes above it."""
    is_complete: bool = False
    """No class above it is unknown."""


UNKNOWN: Final = ErrorClass("unknown")


class ErrorClasses:
    def __init__(self, program: Program, language: str) -> None:
        self._program = program
        self._family = FAMILIES[language]
        self._known: dict[Symbol, ErrorClass] = {}

    def named(self, function: Function, name: Name) -> ErrorClass | None:
        """Find the class that a name means, if it means one."""
        targets = self._program.targets(function, name)
        for target in targets:
            is_constructor = target.kind == Kind.CONSTRUCTOR
            for holder in self._program.usage.inheritance.holders(target) if is_constructor else [target]:
                if holder.kind in CLASS_KINDS:
                    return self._of(self._heir(holder, name))
        last = written(name.last)
        is_class = last[:1].isupper() and not last.isupper() and not targets
        return self._outside(last) if is_class else None

    def _heir(self, holder: Symbol, name: Name) -> Symbol:
        """A link to an inherited constructor does not say which class is made. The name does."""
        if holder.name == name.last:
            return holder
        below = self._program.usage.inheritance.descendants([holder])
        return next((one.symbol for one in below if one.symbol.name == name.last), holder)

    def _outside(self, name: str) -> ErrorClass:
        key = standard.ALIASES.get((self._family, name), name)
        lineage = standard.lineage(self._family, key)
        return ErrorClass(name, key, frozenset([key, *lineage]), bool(lineage))

    def _of(self, symbol: Symbol) -> ErrorClass:
        if symbol not in self._known:
            own = [symbol, *(one.symbol for one in self._program.usage.inheritance.ancestors([symbol]))]
            bases = self._program.index.references_outside(own, Use.EXTEND)
            outside = [self._outside(base.name) for base in bases]
            lineage = frozenset(one.id for one in own).union(*(one.lineage for one in outside))
            is_complete = all(one.is_complete for one in outside)
            self._known[symbol] = ErrorClass(symbol.name, symbol.id, lineage, is_complete)
        return self._known[symbol]

    def takes(self, handled: ErrorClass, error: ErrorClass) -> bool | None:
        """Tell whether a handler of one class takes an error of another. None means that it may."""
        if handled.key in error.lineage or handled.name == standard.CATCH_ALL.get(self._family):
            return True
        if not handled.key or not error.key:
            return None
        if error.is_complete or "::" in handled.key:
            return False
        # Python's documentation asks that every library's errors derive from Exception.
        return True if (self._family, handled.key) == ("python", "Exception") else None
