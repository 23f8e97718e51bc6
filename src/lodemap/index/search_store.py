"""The inverted index: for each term and level, the passages that have it.

FTS5 only keeps the lists. Its own ranking visits every passage that has any word of the query, and
its statistics drift as rows are deleted. With the level in the token, a query can read the lists
that weigh most and leave the rest, and all counts are exact.
"""

from collections.abc import Iterable
from typing import Final

import apsw
from msgspec import json

from lodemap.index.passages import PATH_LEVEL, PATH_PASSAGE, TOP_LEVEL, Passage

TABLES: Final = """
-- The rowid is a file's id, followed by the bits of a passage's number.
CREATE VIRTUAL TABLE passages USING fts5(
    terms, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_'"
);
INSERT INTO passages (passages, rank) VALUES ('hashsize', 16000000);
CREATE VIRTUAL TABLE passage_terms USING fts5vocab(passages, row);
"""

NUMBER_BITS: Final = PATH_PASSAGE.bit_length()


def add(db: apsw.Connection, file_id: int, passages: Iterable[Passage]) -> None:
    first = file_id << NUMBER_BITS
    rows = [(first + number, terms) for number, terms in passages]
    db.executemany("INSERT INTO passages (rowid, terms) VALUES (?, ?)", rows)


def remove(db: apsw.Connection, file_id: int) -> None:
    first = file_id << NUMBER_BITS
    db.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", (first, first + PATH_PASSAGE))


def passage_count(db: apsw.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM passages_docsize").get)


def list_sizes(db: apsw.Connection, term: str) -> dict[int, int]:
    """Count the passages that have a term, by level."""
    sql = "SELECT term, doc FROM passage_terms WHERE term BETWEEN ? AND ?"
    rows = db.execute(sql, (f"{term}_{PATH_LEVEL}", f"{term}_{TOP_LEVEL}"))
    return {int(token[-1]): size for token, size in rows if size}


def passages_with(db: apsw.Connection, term: str, level: int) -> list[int]:
    # One JSON value crosses into Python much faster than as many rows.
    sql = "SELECT json_group_array(rowid) FROM passages WHERE passages MATCH ?"
    return json.decode(db.execute(sql, (f'"{term}_{level}"',)).get, type=list[int])


def files_with_path_term(db: apsw.Connection, term: str) -> set[int]:
    return {passage >> NUMBER_BITS for passage in passages_with(db, term, PATH_LEVEL)}


def files_with(db: apsw.Connection, term: str) -> set[int]:
    """Return the ids of the files that have a term in their text."""
    any_level = " OR ".join(f'"{term}_{level}"' for level in range(1, TOP_LEVEL + 1))
    sql = f"SELECT DISTINCT rowid >> {NUMBER_BITS} FROM passages WHERE passages MATCH ?"
    return {file_id for (file_id,) in db.execute(sql, (any_level,))}
