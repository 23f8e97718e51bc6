"""A sentence-embedding model in ONNX form, run on this machine."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Final

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from lodemap.providers.errors import ProviderError

_MOST_TOKENS: Final = 128


class LocalModel:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Waiting threads would otherwise keep every core busy.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()

    def embed(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """Run each text alone: in a quantized model, a vector depends on the rest of its batch."""
        try:
            return [self._mean_of_tokens(text) for text in texts]
        except Exception as error:
            # The runtime's errors have no narrower base.
            raise ProviderError(f"the local model failed: {error}") from error

    def _mean_of_tokens(self, text: str) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS))
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        states = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})
        mean: NDArray[np.float32] = np.atleast_2d(states[0][0]).mean(axis=0)
        return mean


@lru_cache(1)
def load(name: str, file: str, download: bool) -> LocalModel:
    """Load a model by its name on the hub, or from an absolute folder. A server does so once."""
    try:
        return LocalModel(_path(name, "tokenizer.json", download), _path(name, file, download))
    except Exception as error:
        # Neither the runtime's errors nor the tokenizer's have a narrower base.
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        if not download and isinstance(error, FileNotFoundError):
            reason = "it is not on this machine, and only `lodemap embed` downloads it"
        raise ProviderError(f"cannot load {file} of {name}: {reason}") from error


def _path(name: str, file: str, download: bool) -> Path:
    # A relative folder would be looked for in whichever repository we were started in.
    folder = Path(name).expanduser()
    if folder.is_absolute():
        return folder / file
    return Path(hf_hub_download(name, file, local_files_only=not download))
