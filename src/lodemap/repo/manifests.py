"""Telling whether a manifest that decides what imports mean can be read at all."""

import re
import tomllib
from typing import Final

from lodemap.model.jsonc import read_json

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
