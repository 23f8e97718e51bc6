"""Tables from .sql files: folders of migrations, and files that hold a whole schema."""

import re
from posixpath import basename, dirname
from typing import Final

from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.schema.applications import Applications
from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.schema.sql import dialect_of
from lodemap.frameworks.schema.tables import Schema
from lodemap.frameworks.values import Values
from lodemap.model.files import Role

_ROLES: Final = (Role.SOURCE, Role.EXAMPLE, Role.GENERATED, Role.DOC)
_UNDOES: Final = re.compile(
    r"(?i)(?:[/._-](?:down|rollback|undo)|\.(?:down|rollback|undo)\.\w+)\.sql$"
    r"|/(?:down|downgrades?|revert|verify|rollbacks?)/|/U[\d._]+__[^/]*$"
)
_DIRECTION: Final = re.compile(
    r"(?i)\s*--+\s*(?:\+goose\s+|migrate:|\+migrate\s+|#\s*!|//@)(up|down|undo)s?\b"
)
_TERN_DOWN: Final = "---- create above / drop below ----"
_VERSIONED: Final = re.compile(r"(?i)[vb]?\d|R__")
_FLYWAY_TITLE: Final = re.compile(r"^([VB][\d._]+?)__.*")
_FOLDER_OF_STEPS: Final = re.compile(r"(?i)migrat|^deploy$|changelog")


def find(code: Values, found: Schema) -> None:
    histories: dict[tuple[str, str], list[str]] = {}
    applications = Applications(code.index)
    for file in code.index.files("path LIKE '%.sql'"):
        if file.role not in _ROLES or _UNDOES.search(f"/{file.path}"):
            continue
        if file.skipped:
            found.gaps.append(Gap(file.path, 1, f"not read: {file.skipped}"))
        else:
            histories.setdefault((applications.of(file.path), _history(file.path)), []).append(file.path)
    for (_, folder), paths in histories.items():
        texts = {path: _up_part(code.index.lines(path)) for path in _in_order(code, folder, paths)}
        replay = Replay(found, "sql", dialect_of(folder, "\n".join(texts.values())) or _dialect(texts))
        for path, text in texts.items():
            replay.run_sql(text, path, 1)
        replay.finish()


def _history(path: str) -> str:
    """Name the sequence that a file is a step of. A file that stands alone is its own."""
    *folders, name = path.split("/")
    if versioned := [at for at, one in enumerate(folders) if _VERSIONED.match(one)]:
        folders = folders[: versioned[-1]]
    elif not _VERSIONED.match(name) and not (folders and _FOLDER_OF_STEPS.search(folders[-1])):
        return path
    # One folder may hold a file for each dialect.
    return "/".join((*folders, dialect_of(name) if name.count(".") > 1 else ""))


def _dialect(texts: dict[str, str]) -> str:
    is_postgres = re.compile(r"(?i)\b(?:(?:big)?serial|jsonb|timestamptz|bytea|plpgsql)\b|::\w").search
    return "postgres" if any(map(is_postgres, texts.values())) else ""


def _in_order(code: Values, folder: str, paths: list[str]) -> list[str]:
    plan = f"{dirname(dirname(folder))}/sqitch.plan".lstrip("/")
    lines = code.index.lines(plan) if (file := code.index.file(plan)) and not file.skipped else []
    planned = {f"{line.split()[0]}.sql": at for at, line in enumerate(lines) if line.strip()}
    return sorted(paths, key=lambda path: (planned.get(basename(path), 0), _natural(path)))


def _natural(path: str) -> tuple[bool, list[list[tuple[int, str]]]]:
    """Put V1 before V1.1, that before V2, and that before V10. Flyway's repeatable steps come last."""
    names = (_FLYWAY_TITLE.sub(r"\1", name.removesuffix(".sql")) for name in path.split("/"))
    pieces = (re.findall(r"(\d{1,30})|([^\W\d_]+)", name.lower()) for name in names)
    return "/R__" in f"/{path}", [[(int(number or -1), word) for number, word in one] for one in pieces]


def _up_part(lines: list[str]) -> str:
    """Blank what undoes a migration, and keep the numbers of the lines."""
    kept, is_up = [], True
    for line in lines:
        if direction := _DIRECTION.match(line):
            is_up = direction[1].lower() == "up"
        is_up = is_up and line.strip() != _TERN_DOWN
        kept.append(line if is_up else "")
    return "\n".join(kept)
