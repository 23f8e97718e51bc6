"""The calls into and out of the best hits. Of many, those that match the query come first."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import Final, TypeVar

from lodemap.analysis.search.scoring import Scores
from lodemap.index.records import Link, Symbol
from lodemap.index.schema import USES
from lodemap.index.search_store import NUMBER_BITS
from lodemap.index.view import Index
from lodemap.model.facts import Use
from lodemap.model.files import Role
from lodemap.model.links import Rule

_FIRM_CALL: Final = f"l.use = {USES.index(Use.CALL)} AND l.rule < {int(Rule.AMBIGUOUS)}"
_T = TypeVar("_T")


def callers(index: Index, symbol: Symbol, scores: Scores, role: Role, most: int) -> list[Link]:
    """List the first call in each of the `most` best callers that have this role."""
    sites = index.rows(
        "SELECT l.file, l.owner, min(l.number) FROM links l JOIN files f ON f.id = l.file"
        f" WHERE l.target = ? AND {_FIRM_CALL} AND f.role = ? AND (l.file, l.owner) != (?, ?)"
        " GROUP BY f.path, l.owner ORDER BY f.path, l.owner",
        *(symbol.key, role.value, symbol.file, symbol.number),
    )
    sites.sort(key=lambda site: -_match(scores, site[0], site[1]))
    return [index.links("l.file = ? AND l.number = ?", file, number)[0] for file, _, number in sites[:most]]


def callees(index: Index, symbol: Symbol, scores: Scores) -> list[Symbol]:
    links = index.links(f"l.file = ? AND l.owner = ? AND {_FIRM_CALL}", symbol.file, symbol.number)
    called = index.symbols_by_key(link.target for link in links).values()
    return sorted(called, key=lambda callee: -_match(scores, callee.file, callee.number))


def in_turns(lists: Iterable[Sequence[_T]]) -> list[_T]:
    """Take the first of each list, then the second of each, and so on, without repeats."""
    return [item for item in dict.fromkeys(chain.from_iterable(zip_longest(*lists))) if item is not None]


def _match(scores: Scores, file: int, number: int) -> float:
    return scores.passages.get(file << NUMBER_BITS | number, 0)
