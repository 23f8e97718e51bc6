"""Find the lines that bear on a question, and judge how well they do."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import islice
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from lodemap.analysis.search import names, text
from lodemap.analysis.search.excerpts import best_span
from lodemap.analysis.search.fusion import hybrid_rank
from lodemap.analysis.search.query import Query, parse
from lodemap.analysis.search.ranking import Hit
from lodemap.index.records import File, Symbol
from lodemap.index.view import Index
from lodemap.index.words import terms, whole_term
from lodemap.model.files import Role

_MOST_WORDS: Final = 40
_MOST_NAMESAKES: Final = 3
_CANDIDATES: Final = 12
_MOST_MENTIONS: Final = 100
_LONGEST_LINE: Final = 300
_MOST_OF_IT: Final = 0.75
_CLOSE: Final = 0.8
"""A passage with this share of the best score is as good a guess as the best."""

_WORD: Final = re.compile(r"\w+")
_NAME: Final = re.compile(r"(`)?([\w$]+(?:(?:\.|::)[\w$]+)*)(\()?")
_LOOKS_LIKE_CODE: Final = re.compile(r"_|\w\w[.:]+\w\w|[a-z][A-Z]")
_ONLY_ASKING: Final = frozenset(
    terms("""
    code codebase declared defined definition exactly explain function happen implemented located
    mean method purpose responsible show tell used value work
    """)
)
"""These frame a question, and the code that answers it need not have them."""


class Confidence(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Quote(Struct, frozen=True):
    file: File
    symbol: Symbol | None
    line: int
    lines: list[str]

    @property
    def last_line(self) -> int:
        return self.line + len(self.lines) - 1

    @property
    def id(self) -> str:
        return self.symbol.id if self.symbol and self.symbol.number else ""

    @property
    def is_partial(self) -> bool:
        symbol = self.symbol
        return bool(symbol and self.id and (self.line > symbol.line or self.last_line < symbol.last_line))


class Evidence(Struct, frozen=True):
    hits: list[Hit]
    """The definitions that the question names, then the best matches."""
    named: dict[str, list[Symbol]]
    """What each name in the question stands for. A name that nothing here defines has an empty list."""
    words: dict[str, str]
    """The telling terms of the question, each with its spelling there."""
    weights: Mapping[str, float]
    limits: tuple[str, ...]


def gather(index: Index, question: str) -> Evidence:
    query = _without_framing(parse(question))
    ranking = hybrid_rank(index, query)
    named = dict(islice(_named(index, query.text), _MOST_WORDS))
    defined = [symbol for found in named.values() if len(found) <= _MOST_NAMESAKES for symbol in found]
    scores = {hit.symbol: hit.score for hit in ranking.hits}
    first = [
        Hit(file, symbol, symbol.first_line, symbol.last_line, scores.get(symbol, 0))
        for symbol in dict.fromkeys(defined)
        if (file := index.file(symbol.path))
    ]
    first.sort(key=lambda hit: -hit.score)
    hits = first + [hit for hit in ranking.hits[:_CANDIDATES] if hit.symbol not in defined]
    spelled = {whole_term(word): word for word in _WORD.findall(query.text)}
    words = dict(islice((each for each in spelled.items() if each[0] in query.weights), _MOST_WORDS))
    return Evidence(
        hits[:_CANDIDATES], named, words, ranking.scores.weights, (*query.limits, *ranking.limits)
    )


def _without_framing(query: Query) -> Query:
    telling = {term: weight for term, weight in query.weights.items() if term not in _ONLY_ASKING}
    has_subject = telling.keys() & terms(query.text)
    return replace(query, weights=telling) if has_subject else query


def _named(index: Index, question: str) -> Iterator[tuple[str, list[Symbol]]]:
    for tick, name, bracket in dict.fromkeys(_NAME.findall(question)):
        if tick or bracket or name == question.rstrip("?") or _LOOKS_LIKE_CODE.search(name):
            found = [one for one in names.symbols_called(index, name) if name.endswith(one.name)]
            yield name, [one for one in found if one.role is Role.SOURCE] or found


def mentions(index: Index, evidence: Evidence) -> Iterator[tuple[str, int, str]]:
    """List the lines of source with a name that is no symbol, such as the key of a setting."""
    for name in [name for name, found in evidence.named.items() if not found][:_MOST_NAMESAKES]:
        for found in islice(text.occurrences(index, name), _MOST_MENTIONS):
            if (file := index.file(found[0])) and file.role is Role.SOURCE:
                yield found


def quotes(index: Index, evidence: Evidence, hits: Sequence[Hit], sizes: Sequence[int]) -> list[Quote]:
    """Quote one hit for each size, at most that many lines of it, and no line twice."""
    found: list[Quote] = []
    for hit in hits:
        if len(found) == len(sizes):
            break
        first, last = best_span(index, hit, evidence.weights, sizes[len(found)])
        if any(one.file == hit.file and one.line <= last and first <= one.last_line for one in found):
            continue
        lines = index.lines(hit.file.path)
        if filled := [number for number, line in enumerate(lines[first - 1 : last], first) if line.strip()]:
            shown = [_clipped(line) for line in lines[filled[0] - 1 : filled[-1]]]
            found.append(Quote(hit.file, hit.symbol, filled[0], shown))
    return found


def _clipped(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def judge(evidence: Evidence, best: Quote) -> tuple[Confidence, str]:
    """Grade the first quote by what can be counted, and say what that was. Nothing here reads for sense."""
    present = set(terms("\n".join([best.file.path, best.id, *best.lines])))
    missing = [term for term in evidence.words if term not in present]
    # A word that the repository never uses is as telling as its rarest one.
    rarest = max(evidence.weights.values(), default=1)
    worth = {term: evidence.weights.get(term, rarest) for term in evidence.words}
    has_most = bool(worth) and sum(map(worth.__getitem__, missing)) <= (1 - _MOST_OF_IT) * sum(worth.values())
    name = next((name for name, found in evidence.named.items() if best.symbol in found), "")
    rivals = len(evidence.named[name]) - 1 if name else _rivals(evidence.hits, best)

    reasons = [f"is a definition of {name}"] if name else []
    if missing:
        lacked = ", ".join(evidence.words[term][:40] for term in missing[:5])
        reasons.append(f"has {len(worth) - len(missing)} of the {len(worth)} key words (not: {lacked})")
    elif worth:
        reasons.append("has every key word")
    basis = f"The first quote {' and '.join(reasons) or 'has no key word'}."
    if rivals:
        basis += f" Other {'definitions of that name' if name else 'files that match as well'}: {rivals}."
    if unknown := [name for name, found in evidence.named.items() if not found]:
        basis += f" No symbol is called {', '.join(name[:60] for name in unknown[:3])}."

    if name and not (missing or rivals or unknown or best.is_partial):
        return Confidence.HIGH, basis
    is_fair = has_most and (name or not rivals)
    return Confidence.MEDIUM if is_fair else Confidence.LOW, basis


def _rivals(hits: Sequence[Hit], best: Quote) -> int:
    score = next(hit.score for hit in hits if (hit.file, hit.symbol) == (best.file, best.symbol))
    return len({hit.file.id for hit in hits if hit.score >= _CLOSE * score} - {best.file.id})
