"""BM25 scores of passages, whole files and paths, from a bounded amount of reading."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from math import log
from typing import Final

from msgspec import Struct

from lodemap.index import search_store
from lodemap.index.passages import PATH_LEVEL, PATH_PASSAGE, TOP_LEVEL
from lodemap.index.search_store import NUMBER_BITS
from lodemap.index.view import Index

# Both count entries of the store's lists. They bound a query's time and memory in any repository.
_MOST_COUNTED: Final = 600_000
_MOST_READ: Final = 50_000


class Scores(Struct, frozen=True):
    weights: dict[str, float]
    """What each term is worth: its weight in the query, times its rarity."""
    passages: dict[int, float]
    """By the store's number for a passage."""
    files: dict[int, float]
    """By file id. It counts the terms that are spread over several passages."""
    paths: dict[int, float]


def score(
    index: Index,
    asked: Mapping[str, float],
    within: Container[int] | None = None,
    details: Container[str] = (),
) -> Scores:
    """Score what has any of the terms, which come most important first.

    Args:
        within: File ids.
        details: The terms that are not the query's subject. A long function or file has many of them
            by chance, so the common ones among them count for less.
    """
    sizes = _list_sizes(index, asked)
    passage_count = search_store.passage_count(index.db)
    rarities = {
        term: _rarity(found, passage_count)
        for term, by_level in sizes.items()
        if (found := sum(by_level.values()) - by_level.get(PATH_LEVEL, 0))
    }
    rarest = _rarity(1, passage_count)
    weights = {
        term: asked[term] * rarity * (rarity / rarest if term in details else 1)
        for term, rarity in rarities.items()
    }
    passages: dict[int, float] = {}
    files: dict[int, float] = defaultdict(float)
    for term, levels in _worth_reading(weights, sizes).items():
        amounts: dict[int, int] = {}
        for level in levels:
            having = search_store.passages_with(index.db, term, level)
            if within is not None:
                having = [passage for passage in having if passage >> NUMBER_BITS in within]
            gain = weights[term] * level / TOP_LEVEL
            for passage in having:
                passages[passage] = passages.get(passage, 0) + gain
            for file, count in Counter([passage >> NUMBER_BITS for passage in having]).items():
                amounts[file] = amounts.get(file, 0) + count * level
        for file, amount in amounts.items():
            files[file] += weights[term] * amount / (amount + TOP_LEVEL)
    return Scores(weights, passages, dict(files), _path_scores(index, asked, sizes, within))


def has_passage(index: Index, file: int, number: int) -> bool:
    return bool(index.rows("SELECT 1 FROM passages_docsize WHERE id = ?", file << NUMBER_BITS | number))


def terms_in(index: Index, asked: Iterable[str], file: int, number: int | None) -> set[str]:
    """Keep the terms that one passage has, or with no number, any passage of a file."""
    first = file << NUMBER_BITS | (number or 0)
    last = first if number is not None else first + PATH_PASSAGE
    sql = "SELECT 1 FROM passages WHERE passages MATCH ? AND rowid BETWEEN ? AND ? LIMIT 1"
    levels = range(1, TOP_LEVEL + 1)
    return {
        term for term in asked if index.rows(sql, " OR ".join(f'"{term}_{n}"' for n in levels), first, last)
    }


def _list_sizes(index: Index, asked: Mapping[str, float]) -> dict[str, dict[int, int]]:
    sizes, left = {}, _MOST_COUNTED
    for term in asked:
        sizes[term] = search_store.list_sizes(index.db, term)
        if (left := left - sum(sizes[term].values())) < 0:
            break
    return sizes


def _worth_reading(weights: dict[str, float], sizes: dict[str, dict[int, int]]) -> dict[str, list[int]]:
    """Choose the levels to read of each term, those that add most to a passage first."""
    lists = [(-weights[term] * level, term, level) for term in weights for level in sizes[term] if level]
    chosen, left = defaultdict(list), _MOST_READ
    for _, term, level in sorted(lists):
        chosen[term].append(level)
        if (left := left - sizes[term][level]) < 0:
            break
    return chosen


def _path_scores(
    index: Index, asked: Mapping[str, float], sizes: dict[str, dict[int, int]], within: Container[int] | None
) -> dict[int, float]:
    [(file_count,)] = index.rows("SELECT count(*) FROM files")
    scores: dict[int, float] = {}
    for term, by_level in sizes.items():
        found = by_level.get(PATH_LEVEL, 0)
        # A folder that holds most of the repository tells nothing apart.
        if 0 < found <= (file_count + 1) // 2:
            gain = asked[term] * _rarity(found, file_count)
            for file in search_store.files_with_path_term(index.db, term):
                if within is None or file in within:
                    scores[file] = scores.get(file, 0) + gain
    return scores


def _rarity(found: int, total: int) -> float:
    return log(1 + (total - found + 0.5) / (found + 0.5))
