"""Which files the entry points lead to."""

import posixpath
import re
from collections import defaultdict
from typing import Final

from lodemap.analysis.structure.entries import entries_of
from lodemap.frameworks.inventory import wiring_of
from lodemap.index.records import File
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.files import Role
from lodemap.model.links import Rule

_STARTED_BY_NAME: Final = re.compile(
    r"(?:^|/)(?:src/(?:main|index)\.[jt]sx?|app/(?:.*/)?(?:page|layout)\.[jt]sx?|\+(?:page|layout)[.\w]*"
    r"|[wa]sgi\.py|public/index\.php)$"
)
"""What bundlers and servers load by convention."""


def reached_files(index: Index, files: list[File]) -> set[str]:
    """Follow links of any kind, as importing a file runs its imports."""
    own = {
        file.id: file.path for file in files if file.language and file.role in (Role.SOURCE, Role.GENERATED)
    }
    sql = f"""SELECT DISTINCT l.file, s.file FROM links l JOIN symbols s ON s.key = l.target
        WHERE l.file {IN_LIST} AND l.rule < {int(Rule.EXTERNAL)}"""
    following: dict[str, list[str]] = defaultdict(list)
    for source, target in index.rows(sql, listed(own)):
        following[own[source]] += [own[target]] if target in own else []
    for path in own.values():
        folder = posixpath.dirname(path)
        if path.endswith(".go"):
            # A package is compiled as a whole.
            following[path].append(f"{folder}/")
            following[f"{folder}/"].append(path)
        elif path.endswith(".py"):
            above = posixpath.dirname(folder) if path.endswith("/__init__.py") else folder
            following[path].append(f"{above}/__init__.py")
    starts = _starts(index)
    reached = {path for path in own.values() if path in starts or _STARTED_BY_NAME.search(path)}
    waiting = list(reached)
    while waiting:
        new = set(following[waiting.pop()]) - reached
        reached |= new
        waiting += new
    return reached


def _starts(index: Index) -> set[str]:
    entries, wiring = entries_of(index), wiring_of(index)
    symbols = index.symbols_by_key(entry.key for entry in entries.programs + entries.api)
    ids = [entry.evidence.removeprefix("exported by ") for entry in entries.api]
    ids += [name for route in wiring.routes for name in (route.path, route.handler, *route.middleware)]
    ids += [name for one in wiring.middleware for name in (one.path, one.name)]
    ids += [entry.id for entry in wiring.entries]
    return {symbol.path for symbol in symbols.values()} | {one.partition("::")[0] for one in ids}
