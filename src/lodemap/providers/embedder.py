"""Texts to compact unit vectors, whichever model makes them."""

from collections.abc import Callable, Sequence
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from lodemap.providers.errors import ProviderError

_STORED: Final = np.dtype("<f2")


class Embedder:
    def __init__(self, name: str, embed: Callable[[Sequence[str]], ArrayLike]) -> None:
        self.name = name
        """Says which model, and where it runs."""
        self._embed = embed

    def vectors(self, texts: Sequence[str]) -> list[bytes]:
        found = self._embed(texts)
        try:
            matrix = np.asarray(found, np.float64)
        except ValueError:
            raise ProviderError(f"{self.name} returned vectors of different lengths") from None
        if len(matrix) != len(texts):
            raise ProviderError(f"{self.name} returned {len(matrix)} vectors for {len(texts)} texts")
        lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        if not (lengths.all() and np.isfinite(lengths).all()):
            raise ProviderError(f"{self.name} returned an empty vector")
        return [row.tobytes() for row in (matrix / lengths).astype(_STORED)]

    def cosines(self, vector: bytes, others: Sequence[bytes]) -> list[float]:
        if any(len(other) != len(vector) for other in others):
            raise ProviderError(f"{self.name} returned vectors of different lengths")
        one = np.frombuffer(vector, _STORED).astype(np.float32)
        matrix = np.frombuffer(b"".join(others), _STORED).reshape(len(others), len(one))
        found: list[float] = (matrix.astype(np.float32) @ one).tolist()
        return found
