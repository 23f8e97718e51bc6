"""Opting in to search by meaning, and searching."""

from heapq import nlargest
from typing import TYPE_CHECKING, Final

from lodemap import providers
from lodemap.analysis.semantic.upkeep import Upkeep, Work, as_prose
from lodemap.index import vectors
from lodemap.index.records import Progress, Symbol
from lodemap.index.view import Index
from lodemap.model.errors import UnavailableError

if TYPE_CHECKING:
    from lodemap.providers.embedder import Embedder

_TEXTS_A_QUESTION: Final = 64
_FILES_A_QUESTION: Final = 200
_PROBE: Final = "Return the sum of two numbers."
"""A model can change behind its name. Its vector of this text then changes too."""
_SAME_VECTOR: Final = 0.99


def opt_in(index: Index, progress: Progress) -> tuple[str, int, Work]:
    """Embed all that is not embedded yet. Return the model's name, the number of symbols, and the work."""
    embedder = providers.load_embedder(download=True)
    [probe] = embedder.vectors([_PROBE])
    with vectors.opened(index.places) as store:
        name, stored = store.model()
        if name != embedder.name or not _is_same(embedder, probe, stored) or not store.is_sound():
            store.start(embedder.name, probe)
        work = Upkeep(index, store, embedder).catch_up(progress=progress)
        return embedder.name, store.count(), work


def search(index: Index, query: str, count: int) -> tuple[list[Symbol], tuple[str, ...]]:
    embedder = providers.load_embedder()
    with vectors.opened(index.places) as store:
        name, stored = store.model()
        # Checked before anything is sent: the user opted in to that model, and to no other.
        if name != embedder.name:
            raise UnavailableError(f"they were not made by {embedder.name}, so run `lodemap embed`")
        probe, asked = embedder.vectors([_PROBE, as_prose(query)])
        if not _is_same(embedder, probe, stored):
            raise UnavailableError(f"{name} has changed since they were made, so run `lodemap embed`")
        work = Upkeep(index, store, embedder).catch_up(_TEXTS_A_QUESTION, _FILES_A_QUESTION)
        best: list[tuple[float, int]] = []
        for batch in store.batches():
            keys, others = zip(*batch, strict=True)
            best = nlargest(count, [*best, *zip(embedder.cosines(asked, others), keys, strict=True)])
    symbols = index.symbols_by_key(key for _, key in best)
    return [symbols[key] for cosine, key in best if cosine > 0 and key in symbols], _behind_note(work)


def _is_same(embedder: "Embedder", one: bytes, other: bytes) -> bool:
    return len(one) == len(other) and embedder.cosines(one, [other])[0] >= _SAME_VECTOR


def _behind_note(work: Work) -> tuple[str, ...]:
    if not work.behind:
        return ()
    return (
        f"Embeddings are behind in {work.behind:,} of the files: a question embeds at most"
        f" {_TEXTS_A_QUESTION} symbols from {_FILES_A_QUESTION} files. `lodemap embed` does the rest.",
    )
