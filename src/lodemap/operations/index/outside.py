"""Reading a file that the user names, which need not lie in the repository."""

from pathlib import Path
from typing import Final

from lodemap.index.view import Index
from lodemap.model.errors import UsageError

MAX_BYTES: Final = 1 << 30


def read_named(index: Index, name: str) -> bytes:
    """A relative name starts at the root, as with `git -C`, or else at the current folder."""
    try:
        path = next(filter(Path.is_file, (index.repository.root / name, Path(name))), None)
        if path is None:
            raise UsageError(f"file: there is no file {name!r}")
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"file: {name} is larger than the limit of {MAX_BYTES >> 30} GB")
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"file: cannot read {name}: {error.strerror}") from error
