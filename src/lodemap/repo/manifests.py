"""Telling whether a manifest that decides what imports mean can be read at all."""

import json
import re
import tomllib
from typing import Final

_TOML: Final = ("Cargo.toml", "pyproject.toml")
_JSON: Final = re.compile(r"(?:package|composer|[jt]sconfig(?:\..+)?)\.json")


def is_broken_manifest(path: str, source: bytes) -> bool:
    name = path.rpartition("/")[2]
    if name not in _TOML and not _JSON.fullmatch(name):
        return False
    try:
        (tomllib.loads if name in _TOML else read_json)(source.decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return True
    return False


def read_json(text: str) -> object:
    """Read JSON that may have comments and trailing commas, as tools allow in their settings."""
    try:
        return json.loads(text)
    except ValueError:
        # Loaded late: it is slow to import and to run, and most files do without.
        import json5

        return json5.loads(text)
