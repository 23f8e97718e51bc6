"""The breaks that were accepted. Each has a file of its own, so that branches never conflict in git."""

import json
import tomllib
from typing import Final

from msgspec import Struct, convert

from lodemap.model.errors import SkippedError, UnavailableError
from lodemap.model.findings import Finding
from lodemap.repo.repository import Repository
from lodemap.repo.saving import save

FOLDER: Final = ".lodemap/api-accepted"
_FORMAT: Final = 1


class Accepted(Struct, frozen=True):
    format: int
    id: str
    subject: str
    reason: str
    path: str = ""
    """Of its file. Not stored."""


def accepted_in(repository: Repository) -> dict[str, Accepted]:
    """By the id of the finding."""
    paths = sorted(f"{FOLDER}/{file.name}" for file in (repository.root / FOLDER).glob("*.toml"))
    return {entry.id: entry for entry in (_read(repository, path) for path in paths)}


def _read(repository: Repository, path: str) -> Accepted:
    try:
        fields = tomllib.loads(repository.read(path).decode("utf-8-sig"))
        if fields.get("format", _FORMAT) != _FORMAT:
            raise UnavailableError(f"{path} has a format that this version of lodemap does not know")
        entry = convert(fields | {"path": path}, Accepted)
    except (ValueError, RecursionError, SkippedError) as error:
        raise UnavailableError(f"{path} cannot be read ({error}). Mend it or delete it") from error
    if not entry.reason.strip():
        raise UnavailableError(f"{path} gives no reason. Write one, or delete the file")
    return entry


def accept(repository: Repository, finding: Finding, reason: str) -> str:
    """Return the path of the entry."""
    path = f"{FOLDER}/{finding.id.replace(':', '-')}.toml"
    fields = {"format": _FORMAT, "id": finding.id, "subject": finding.subject, "reason": reason}
    # JSON's strings are TOML's, but for the one control character that JSON leaves bare.
    text = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    save(repository.root, path, text.replace("\x7f", "\\u007f").encode(errors="replace"))
    return path
