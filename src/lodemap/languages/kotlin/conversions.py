"""What is known of a type from its name alone, which may be its name in Java."""

from typing import Final

from lodemap.model.language import Fit

_NUMBERS: Final = frozenset({"Byte", "Short", "Int", "Long", "Float", "Double"})
_PRIMITIVES: Final = _NUMBERS | {"Boolean", "Char", "UByte", "UShort", "UInt", "ULong"}
_FROM_JAVA: Final = {name.lower(): name for name in _PRIMITIVES} | {"Integer": "Int", "Character": "Char"}
_FINAL: Final = _PRIMITIVES | {"String"}
_ABOVE_FINAL: Final = frozenset({"Comparable", "Serializable"})
_LITERAL_FITS: Final = {"Int": ("Long", "Short", "Byte"), "UInt": ("ULong", "UShort", "UByte")}
_ARRAY: Final = "$Array"
_ARRAYS: Final = frozenset({_ARRAY, *[f"{name}Array" for name in _PRIMITIVES]})


def conversion(given: str, wanted: str) -> int | None:
    if wanted == "Object":
        return Fit.GENERIC - 1
    if wanted == "null":
        return Fit.MISMATCH
    if not given or not wanted:
        return Fit.UNSURE
    given, wanted = _FROM_JAVA.get(given, given), _FROM_JAVA.get(wanted, wanted)
    if given == wanted:
        return Fit.EXACT
    if given == "null" or wanted in _LITERAL_FITS.get(given, ()):
        return Fit.SUBTYPE + (wanted != "Long")
    if given in _ARRAYS and wanted in _ARRAYS:
        return Fit.SUBTYPE if _ARRAY in (given, wanted) else Fit.MISMATCH
    if given in _FINAL:
        above = "CharSequence" if given == "String" else "Number" if given in _NUMBERS else ""
        return Fit.SUBTYPE + 2 if wanted == above or wanted in _ABOVE_FINAL else Fit.MISMATCH
    if wanted in _FINAL or wanted in _ARRAYS or given in _ARRAYS:
        return Fit.MISMATCH
    return Fit.GENERIC - 2 if wanted == "Throwable" and given.endswith(("Exception", "Error")) else None
