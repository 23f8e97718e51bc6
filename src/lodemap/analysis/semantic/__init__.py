"""Search by meaning, for repositories that opted in with `lodemap embed`."""

from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.model.errors import UnavailableError


def nearest(index: Index, query: str, count: int) -> tuple[list[Symbol], tuple[str, ...]]:
    """List the symbols nearest to a query, best first, and notes for a reply's `limits`."""
    if not query.strip() or not index.places.beside_index("vectors").exists():
        return [], ()
    # Loaded late: most repositories never opt in, and every command pays for an import.
    from lodemap.analysis.semantic.meaning import search

    try:
        return search(index, query, count)
    except UnavailableError as error:
        return [], (f"Ranked by keywords alone, as embeddings failed: {error}.",)
