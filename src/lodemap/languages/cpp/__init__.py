"""C++. It shares its extractor, its scopes and its prelude with C, as the two share their headers."""

from lodemap.languages.c import LANGUAGE

__all__ = ["LANGUAGE"]
