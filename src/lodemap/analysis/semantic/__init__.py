"""Search by meaning, for repositories that opted in with `lodemap embed`."""

from lodemap.index.records import Symbol
from lodemap.index.view import Index


def nearest(index: Index, query: str, count: int) -> tuple[list[Symbol], tuple[str, ...]]:
    """List the symbols nearest to a query, best first, and notes for a reply's `limits`."""
    return [], ()
