"""Finding what changed in the working tree since the last question.

Invariant: applying successive sweeps gives the same keys as one sweep from nothing.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from lodemap.model.errors import UnavailableError
from lodemap.repo.names import parent_of
from lodemap.repo.repository import Repository
from lodemap.repo.stamps import (
    ABSENT,
    DOUBT,
    ROOT_KEY,
    TRACKED,
    TROUBLE,
    Stamper,
    folder_of,
    is_file,
    split_input_key,
)

__all__ = ["Sweep", "is_file", "is_restless", "sweep"]


@dataclass(frozen=True, slots=True)
class Sweep:
    changes: dict[str, int | None]
    """The keys whose stamp is new, different or in doubt. None for those that are gone."""
    degraded: str = ""
    """Why the list of files may differ from git's. Given by every sweep for as long as it is so."""


def sweep(repository: Repository, known: Mapping[str, int], suspects: Collection[str] | None = None) -> Sweep:
    """Compare the working tree with `known`, the stamps that earlier sweeps gave.

    If `suspects` is given, it holds every path touched since the last sweep, and the restless keys.
    """
    if not repository.root.is_dir():
        raise UnavailableError(f"{repository.root} no longer exists")
    stamper = Stamper(str(repository.root))
    changes: dict[str, int | None] = {}
    folders = set() if ROOT_KEY in known else {""}
    restaged: set[str] = set()
    for key in stamper.moved(known.items() if suspects is None else _suspected(known, suspects)):
        stamp, must_list = _examine(key, known[key], stamper)
        if stamp != known[key] or stamp == DOUBT:
            changes[key] = stamp
        if must_list:
            (restaged if key.startswith(f"/{TRACKED}/") else folders).add(folder_of(key))
    if not folders and not restaged:
        return Sweep(changes)
    # Loaded here because it brings in subprocess and pathspec, and most sweeps need neither.
    from lodemap.repo.listing import list_again

    listed, troubles = list_again(repository, known, stamper, folders, restaged)
    for key, fresh in listed.items():
        if fresh != known.get(key) or fresh == DOUBT:
            changes[key] = fresh
    return Sweep(changes, "; ".join(troubles))


def _examine(key: str, old: int, stamper: Stamper) -> tuple[int, bool]:
    """Return a key's stamp, and whether its folder must be listed again."""
    if is_file(key):
        return stamper.of_path(key), False
    if key == ROOT_KEY or key[0] != "/":
        # Editors save by renaming, which touches the folder but leaves its names as they were.
        stamp, _ = stamper.scan(folder_of(key))
        return stamp, stamp >> 32 != old >> 32
    kind, _, path = split_input_key(key)
    if kind == TROUBLE:
        return ABSENT, True
    stamp = stamper.of_path(path)
    return stamp, stamp != old or stamp == DOUBT


def is_restless(key: str, stamp: int) -> bool:
    """Tell whether an entry needs a look although no watcher names it."""
    return not stamp & 1 or key[0] == "/"


def _suspected(known: Mapping[str, int], suspects: Collection[str]) -> Iterable[tuple[str, int]]:
    """Return the suspects' entries, and those of the folders around them."""
    paths = {path if path[:1] == "/" else path.rstrip("/") for path in suspects}
    if "" in paths:
        return known.items()
    # When a folder is replaced, a watcher names only the folder.
    if folders := tuple(f"{path}/" for path in paths if f"{path}/" in known):
        paths.update(key for key in known if key.startswith(folders))
    for path in [path for path in paths if path[0] != "/"]:
        while path := parent_of(path):
            paths.add(path)
    return [(key, known[key]) for key in sorted(paths) if key in known]
