"""What C++'s implicit conversions cost when an overload is chosen."""

from typing import Final

from lodemap.languages.c.names import NULL, POINTER
from lodemap.model.language import Fit

_PROMOTION: Final = 5
_STANDARD: Final = 30
_BY_CONSTRUCTOR: Final = 60
_PERHAPS_BY_CONSTRUCTOR: Final = 100
_NEVER: Final = 2 * Fit.MISMATCH
"""Worse than a mismatch of two classes, which a converting constructor may still bridge."""

_NUMBERS: Final = {
    name: spellings.split(", ")[0]
    for spellings in (
        "bool",
        "char",
        "wchar_t",
        "signed char, int8_t",
        "unsigned char, uint8_t",
        "short, int16_t",
        "unsigned short, uint16_t",
        "int, int32_t",
        "unsigned, uint32_t",
        "long, int64_t, ssize_t, ptrdiff_t, intptr_t, off_t",
        "unsigned long, uint64_t, size_t, uintptr_t",
        "long long",
        "unsigned long long",
        "float",
        "double",
        "long double",
    )
    for name in spellings.split(", ")
}
_BELOW_INT: Final = frozenset({"bool", "char", "signed char", "unsigned char", "short", "unsigned short"})
_STRINGS: Final = frozenset({"string", "string_view"})
_BUILT_IN: Final = frozenset({POINTER, NULL, *_STRINGS, *_NUMBERS})


def conversion(given: str, wanted: str) -> int | None:
    if not given:
        return Fit.UNSURE
    if wanted == "void":
        return _STANDARD
    if given in _NUMBERS and wanted in _NUMBERS:
        return _between_numbers(_NUMBERS[given], _NUMBERS[wanted])
    if given not in _BUILT_IN or not wanted:
        return None
    if wanted not in _BUILT_IN:
        return _PERHAPS_BY_CONSTRUCTOR
    if (given, wanted) in ((NULL, POINTER), (POINTER, "bool")):
        return _STANDARD
    if wanted in _STRINGS and given in (POINTER, "string"):
        return _BY_CONSTRUCTOR
    # The literal 0 is a null pointer.
    return Fit.UNLIKELY if (given, wanted) == ("int", POINTER) else _NEVER


def _between_numbers(given: str, wanted: str) -> int:
    if given == wanted:
        return Fit.EXACT
    is_promotion = (given in _BELOW_INT and wanted == "int") or (given, wanted) == ("float", "double")
    return _PROMOTION if is_promotion else _STANDARD
