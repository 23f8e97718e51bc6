"""Which files the code itself ties together, as against those that only history does."""

from collections.abc import Iterable

from lodemap.analysis.surroundings import FIRM
from lodemap.index.view import IN_LIST, Index, listed

_LINKS = """FROM links l JOIN symbols s ON s.key = l.target
    JOIN files user ON user.id = l.file JOIN files used ON used.id = s.file"""


def linked_pairs(index: Index, paths: Iterable[str]) -> set[frozenset[str]]:
    """Find the pairs among these files of which one imports, calls or otherwise refers to the other."""
    files = listed(file.id for file in index.files(f"path {IN_LIST}", listed(paths)))
    where = f"l.file {IN_LIST} AND +s.file {IN_LIST} AND l.file != s.file AND {FIRM}"
    sql = f"SELECT DISTINCT user.path, used.path {_LINKS} WHERE {where}"
    return set(map(frozenset, index.rows(sql, files, files)))
