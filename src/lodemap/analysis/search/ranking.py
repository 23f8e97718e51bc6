"""Put passages and files in order for a query. docs/search.md explains each signal."""

from collections.abc import Container, Iterable, Mapping
from typing import Final

from msgspec import Struct

from lodemap.analysis.search.clues import clues
from lodemap.analysis.search.query import Query
from lodemap.analysis.search.scoring import Scores, score
from lodemap.index.passages import PATH_PASSAGE, WINDOW_LINES
from lodemap.index.records import File, Symbol
from lodemap.index.search_store import NUMBER_BITS
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.files import Role

_CANDIDATES: Final = 500
"""How many passages, and how many paths, are looked at more closely."""
_WHOLE_FILE_SHARE: Final = 0.4
_PATH_WEIGHT: Final = 0.6
_NOT_ASKED_FOR: Final = 0.4
_NOT_CODE: Final = 0.7


class Hit(Struct, frozen=True, gc=False):
    """A symbol's own text, or a window of lines in a file that has no symbols."""

    file: File
    symbol: Symbol | None
    first_line: int
    last_line: int
    score: float
    line: int = 0
    """The line that the query points at, if it does."""


class Ranking(Struct, frozen=True):
    files: list[File]
    hits: list[Hit]
    scores: Scores


def rank(index: Index, query: Query, within: Container[int] | None = None) -> Ranking:
    """Rank the whole repository, or the files with these ids. Ties go by path and line."""
    scores = score(index, query.weights, within)
    passages = _best(scores.passages)
    places = {file: _PATH_WEIGHT * value for file, value in scores.paths.items()}
    ids = {passage >> NUMBER_BITS for passage in passages} | _best(places).keys()
    found = [clue for clue in clues(index, query) if within is None or clue.file in within]
    files = {file.id: file for file in index.files(f"id {IN_LIST}", listed(ids | {c.file for c in found}))}
    priors = {file.id: prior(query, file.role, file.language) for file in files.values()}

    unit = max((value * priors[passage >> NUMBER_BITS] for passage, value in passages.items()), default=1)
    lines: dict[int, int] = {}
    for clue in found:
        if clue.number is None:
            places[clue.file] = places.get(clue.file, 0) + unit * clue.strength
        else:
            passage = clue.file << NUMBER_BITS | clue.number
            passages[passage] = passages.get(passage, scores.passages.get(passage, 0)) + unit * clue.strength
            lines[passage] = lines.get(passage) or clue.line

    best = dict.fromkeys(files, 0.0)
    hits = []
    symbols = _symbols(index, passages)
    for passage, value in passages.items():
        file, symbol = files[passage >> NUMBER_BITS], symbols.get(passage)
        best[file.id] = max(best[file.id], value)
        share = prior(query, Role.TEST, file.language) if symbol and symbol.is_test else priors[file.id]
        first, last = _span(file, symbol, passage & PATH_PASSAGE)
        total = (value + places.get(file.id, 0)) * share
        hits.append(Hit(file, symbol, first, last, total, lines.get(passage, 0)))

    def file_score(file: File) -> float:
        text = (1 - _WHOLE_FILE_SHARE) * best[file.id] + _WHOLE_FILE_SHARE * scores.files.get(file.id, 0)
        return (text + places.get(file.id, 0)) * priors[file.id]

    hits.sort(key=lambda hit: (-hit.score, hit.file.path, hit.first_line, hit.symbol and hit.symbol.number))
    return Ranking(sorted(files.values(), key=lambda file: (-file_score(file), file.path)), hits, scores)


def _best(scores: Mapping[int, float]) -> dict[int, float]:
    """Keep all that tie for the last place, since their keys differ from one index to the next."""
    least = min(sorted(scores.values())[-_CANDIDATES:], default=0)
    return {key: value for key, value in scores.items() if value >= least}


def prior(query: Query, role: Role, language: str) -> float:
    if query.roles:
        return 1 if role in query.roles else _NOT_ASKED_FOR
    return (1 if role is Role.SOURCE else _NOT_ASKED_FOR) * (1 if language else _NOT_CODE)


def _symbols(index: Index, passages: Iterable[int]) -> dict[int, Symbol]:
    places = f"SELECT value >> {NUMBER_BITS}, value & {PATH_PASSAGE} FROM json_each(?)"
    symbols = index.symbols(f"(s.file, s.number) IN ({places})", listed(passages))
    return {symbol.file << NUMBER_BITS | symbol.number: symbol for symbol in symbols}


def _span(file: File, symbol: Symbol | None, number: int) -> tuple[int, int]:
    if symbol:
        return symbol.first_line, symbol.last_line
    return number * WINDOW_LINES + 1, min((number + 1) * WINDOW_LINES, file.lines)
