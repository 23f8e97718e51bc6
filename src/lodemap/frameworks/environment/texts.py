"""Which files are read, and the text of those that have no sketch."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from lodemap.frameworks.code import APPLICATION
from lodemap.frameworks.values import Values
from lodemap.index.records import File
from lodemap.index.schema import BASE_NAME


def is_application(code: Values, path: str) -> bool:
    file = code.index.file(path)
    return bool(file and file.role in APPLICATION)


def files_like(code: Values, *patterns: str) -> list[File]:
    """List the application's files whose name, in any case, is like one of these SQL patterns."""
    files = code.index.files(" OR ".join([f"{BASE_NAME} LIKE ?"] * len(patterns)), *patterns)
    return [file for file in files if file.role in APPLICATION and not file.language]


def texts_of(code: Values, files: Iterable[File], name: str = ".*") -> Iterator[tuple[str, str]]:
    """Give the path and the text of those whose name matches, with `\\n` after each line."""
    for file in files:
        if not re.fullmatch(name, posixpath.basename(file.path), re.IGNORECASE):
            continue
        if file.skipped:
            code.unread[file.path] = f"not read: {file.skipped}"
        else:
            yield file.path, "\n".join([*code.index.lines(file.path), ""]).replace("\r", "\n")
