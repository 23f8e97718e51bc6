"""Widening, boxing, and what else is known of a type from its name alone."""

from typing import Final

from lodemap.model.language import Fit

ARRAY: Final = "$Array"
"""The prelude's class for arrays. Primitive types and `null` are external values with a name."""
_WIDENING: Final = ("byte", "short", "int", "long", "float", "double")
_BOXES: Final = {name: name.title() for name in (*_WIDENING, "boolean")} | {
    "int": "Integer",
    "char": "Character",
}
_UNBOXED: Final = {box: primitive for primitive, box in _BOXES.items()}
_FINAL: Final = frozenset({*_UNBOXED, "String", ARRAY})
_ABOVE_FINAL: Final = frozenset(
    {"Number", "Comparable", "Serializable", "Cloneable", "CharSequence", "Constable", "ConstantDesc"}
)
_TO_OBJECT: Final = Fit.GENERIC - 1
_BOXING: Final = Fit.GENERIC - 10


def conversion(given: str, wanted: str) -> int | None:
    if not given:
        return Fit.UNSURE
    if given == "<function>":
        return Fit.MISMATCH if wanted == "Object" or wanted in _FINAL or wanted in _BOXES else None
    if wanted == "Object":
        return _TO_OBJECT
    if not wanted:
        return None
    if wanted in _BOXES:
        # The compiler unboxes only where nothing else applies, not even Object.
        unboxing = Fit.GENERIC + 1 if given in _UNBOXED else 0
        return unboxing + _widening(_UNBOXED.get(given, given), wanted)
    if given == "null":
        return Fit.SUBTYPE
    if given in _BOXES:
        return _boxing(given, wanted)
    if wanted in _FINAL or given in ("Object", "<variable>"):
        return Fit.MISMATCH
    if given in _FINAL:
        return None if wanted in _ABOVE_FINAL else Fit.MISMATCH
    return _TO_OBJECT - 1 if wanted == "Throwable" and given.endswith(("Exception", "Error")) else None


def _widening(given: str, wanted: str) -> int:
    if given == wanted:
        return Fit.EXACT
    given = "short" if given == "char" else given
    steps = _WIDENING.index(wanted) - _WIDENING.index(given) if {given, wanted} <= {*_WIDENING} else 0
    return steps if steps > 0 else Fit.MISMATCH


def _boxing(primitive: str, wanted: str) -> int:
    if wanted == _BOXES[primitive]:
        return _BOXING
    fits = wanted in ("Comparable", "Serializable") or (wanted == "Number" and primitive in _WIDENING)
    return _BOXING + 1 if fits else Fit.MISMATCH
