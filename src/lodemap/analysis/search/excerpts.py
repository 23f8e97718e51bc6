"""Which lines of a hit to show."""

from collections.abc import Mapping
from itertools import accumulate
from math import fsum

from lodemap.analysis.search.ranking import Hit
from lodemap.index.view import Index
from lodemap.index.words import terms
from lodemap.model.facts import Kind


def best_line(index: Index, hit: Hit, weights: Mapping[str, float]) -> int:
    """Pick the first of the lines that match best."""
    worth = _line_worth(index, hit, weights)
    if hit.line or not any(worth):
        return hit.line or (hit.symbol.line if hit.symbol else hit.first_line)
    return hit.first_line + worth.index(max(worth))


def best_span(index: Index, hit: Hit, weights: Mapping[str, float], most: int) -> tuple[int, int]:
    """Pick the first and last line of all of a hit, or of the `most` lines of it that match best."""
    if hit.last_line - hit.first_line < most:
        return hit.first_line, hit.last_line
    middle = hit.line or hit.first_line + _densest(_line_worth(index, hit, weights), most * 3 // 4)
    first = max(hit.first_line, min(middle - most // 2, hit.last_line - most + 1))
    return first, first + most - 1


def _densest(worth: list[float], width: int) -> int:
    """Find the middle of the matches in the best window. One strong line outweighs many weak ones."""
    sums = [0.0, *accumulate(value * value for value in worth)]
    start = max(range(len(worth) - width + 1), key=lambda start: sums[start + width] - sums[start])
    matching = [at for at in range(start, start + width) if worth[at]] or [0]
    return (matching[0] + matching[-1]) // 2


def _line_worth(index: Index, hit: Hit, weights: Mapping[str, float]) -> list[float]:
    """Score each line of a hit. Those of the symbols nested in it belong to other hits."""
    lines = index.lines(hit.file.path)[hit.first_line - 1 : hit.last_line]
    if hit.symbol:
        nested = index.symbols(
            "s.file = ? AND s.number > ? AND s.first_line > ? AND s.last_line <= ? AND s.kind != ?",
            *(hit.file.id, hit.symbol.number, hit.first_line, hit.last_line, Kind.FIELD.value),
        )
        for symbol in nested:
            start, end = symbol.first_line - hit.first_line, symbol.last_line - hit.first_line + 1
            lines[start:end] = [""] * (end - start)
    worth = [fsum(weights[term] for term in weights.keys() & terms(line)) for line in lines]
    return worth + [0.0] * (hit.last_line - hit.first_line + 1 - len(worth))
