"""Which code the text of an ADR speaks of. When in doubt, it speaks of none."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename
from typing import Final

from lodemap.analysis import targets
from lodemap.index.records import Symbol
from lodemap.index.view import IN_LIST, Index, listed

_NAME: Final = re.compile(r"([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\(\))?")
_SEPARATOR: Final = re.compile(r"\.|::|#")
_PLAIN_WORD: Final = re.compile(r"[a-z]+|[A-Z]+")
"""In backticks, `status` or `GET` is more often a value than the one symbol that has this name."""
_FOLDERS: Final = """
    SELECT value FROM json_each(?)
    WHERE EXISTS (SELECT 1 FROM files WHERE path > value || '/' AND path < value || '0' AND language != '')
"""


def resolve(index: Index, mentions: Collection[str]) -> dict[str, str]:
    """Give an id, a path or a folder's path for each mention that can mean only one."""
    if not mentions:
        return {}
    return _symbols(index, mentions) | _paths(index, mentions)


def _paths(index: Index, mentions: Collection[str]) -> dict[str, str]:
    exact = index.rows(f"SELECT path FROM files WHERE path {IN_LIST} AND role != 'doc'", listed(mentions))
    by_folder = {one.rstrip("/"): one for one in mentions if "/" in one}
    names = {basename(one) for one in mentions if "." in basename(one)}
    by_name = defaultdict(list)
    for (path,) in index.rows("SELECT path FROM files WHERE language != ''") if names else ():
        by_name[path.rpartition("/")[2]].append(path)
    by_end = {one: [path for path in by_name[basename(one)] if path.endswith(f"/{one}")] for one in mentions}
    return (
        {one: paths[0] for one, paths in by_end.items() if len(paths) == 1}
        | {by_folder[folder]: folder for (folder,) in index.rows(_FOLDERS, listed(by_folder))}
        | {path: path for (path,) in exact}
    )


def _symbols(index: Index, mentions: Collection[str]) -> dict[str, str]:
    names = {
        one: _SEPARATOR.split(name[1])
        for one in mentions
        if (name := _NAME.fullmatch(one)) and not _PLAIN_WORD.fullmatch(one)
    }
    where = f"s.name COLLATE NOCASE {IN_LIST} AND s.number AND f.role = 'source'"
    named: dict[str, list[Symbol]] = defaultdict(list)
    for symbol in index.symbols(where, listed({parts[-1] for parts in names.values()})):
        named[symbol.name].append(symbol)
    found = {one: _only(named[parts[-1]], parts) for one, parts in names.items()}
    ids = {one: one for one in mentions if "::" in one and index.symbol(one)}
    return {one: symbol_id for one, symbol_id in found.items() if symbol_id} | ids


def _only(symbols: Sequence[Symbol], parts: list[str]) -> str:
    """Overloads, and a constructor with the name of its class, are not rivals of the first definition."""
    fitting = [symbol for symbol in symbols if targets.full_name(symbol)[-len(parts) :] == parts]
    if not fitting:
        return ""
    first = fitting[0]
    return first.id if all(one.scope in (first.scope, first.opens) for one in fitting) else ""
