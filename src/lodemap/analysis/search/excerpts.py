"""Which lines of a hit to show."""

from collections.abc import Mapping
from itertools import accumulate, groupby
from math import fsum

from lodemap.analysis.search.ranking import Hit, own_lines
from lodemap.index.view import Index
from lodemap.index.words import terms


def best_line(index: Index, hit: Hit, weights: Mapping[str, float]) -> int:
    """Pick the first of the lines that match best."""
    if hit.line:
        return hit.line
    worth = _own_lines(index, hit, weights)
    if not any(worth.values()):
        return hit.symbol.line if hit.symbol else hit.first_line
    return max(worth, key=worth.__getitem__)


def best_span(index: Index, hit: Hit, weights: Mapping[str, float], most: int) -> tuple[int, int]:
    """Pick the first and last line of all of a hit, or of at most `most` lines of it that match best."""
    first, last = hit.first_line, hit.last_line
    if last - first < most:
        return first, last
    worth = _own_lines(index, hit, weights)
    if not hit.line:
        # The members of a class or a module are hits of their own, so stay between two of them.
        first, last = _best_run(worth) or (first, last)
        if last - first < most:
            return first, last
    middle = hit.line or first + _densest([worth.get(n, 0) for n in range(first, last + 1)], most * 3 // 4)
    start = max(first, min(middle - most // 2, last - most + 1))
    return start, start + most - 1


def _best_run(worth: dict[int, float]) -> tuple[int, int] | None:
    runs = [[line for _, line in run] for _, run in groupby(enumerate(worth), lambda at: at[1] - at[0])]
    best = max(runs, key=lambda run: max(worth[line] for line in run), default=None)
    return (best[0], best[-1]) if best else None


def _densest(worth: list[float], width: int) -> int:
    """Find the middle of the matches in the best window. One strong line outweighs many weak ones."""
    sums = [0.0, *accumulate(value * value for value in worth)]
    start = max(range(len(worth) - width + 1), key=lambda start: sums[start + width] - sums[start])
    matching = [at for at in range(start, start + width) if worth[at]] or [0]
    return (matching[0] + matching[-1]) // 2


def _own_lines(index: Index, hit: Hit, weights: Mapping[str, float]) -> dict[int, float]:
    """Score each line of a hit, by its number."""
    lines = own_lines(index, hit, index.lines(hit.file.path))
    return {
        number: fsum(weights[term] for term in weights.keys() & terms(line)) for number, line in lines.items()
    }
