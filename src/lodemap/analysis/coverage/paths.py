"""Finding the files that a report means. It may come from another checkout, machine or system."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Final, NamedTuple
from unicodedata import normalize

_INSTALLED: Final = frozenset({"site-packages", "dist-packages", "node_modules"})

Parts = tuple[str, ...]


class _Match(NamedTuple):
    path: str
    shared: int
    """How many parts the two paths end with alike."""
    move: tuple[Parts, Parts]
    """What comes before those, in the report and here. The files of one run mostly agree on it."""


class Placed(NamedTuple):
    paths: dict[str, str]
    """By the report's name for the file."""
    unplaced: dict[str, str]
    """The reason, likewise."""


class Paths:
    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self._root = _parts(root.as_posix())
        self._by_name = defaultdict(list)
        for path in paths:
            parts = _parts(path)
            self._by_name[parts[-1]].append((path, parts))

    def is_foreign(self, name: str) -> bool:
        """Tell whether a name is that of a file in some other folder than the root."""
        parts = _parts(name)
        return _is_absolute(parts) and parts[: len(self._root)] != self._root

    def place(self, names: Iterable[str], folders: Sequence[str] = ()) -> Placed:
        matches = {name: self._longest(name, folders) for name in names}
        votes = Counter(match.move for found in matches.values() for match in found)
        placed = Placed({}, {})
        for name, found in matches.items():
            found = [match for match in found if not _is_stray(match, votes)]
            most = max((votes[match.move] for match in found), default=0)
            best = sorted({match.path for match in found if votes[match.move] == most})
            best = [path for path in best if name.replace("\\", "/").endswith(path)] or best
            if len(best) == 1:
                placed.paths[name] = best[0]
            else:
                placed.unplaced[name] = f"could be {' or '.join(best[:3])}" if best else "no such file here"
        return placed

    def _longest(self, name: str, folders: Sequence[str]) -> list[_Match]:
        spellings = [_parts(name)]
        if not _is_absolute(spellings[0]):
            spellings += [_parts(f"{folder.strip()}/{name}") for folder in folders if folder.strip()]
        found = [match for parts in spellings for match in self._matches(parts)]
        longest = max((match.shared for match in found), default=0)
        found = [match for match in found if match.shared == longest]
        return [match for match in found if not match.move[1]] if self._is_plain(found) else found

    @staticmethod
    def _is_plain(found: list[_Match]) -> bool:
        """A path from the root to a file means that file, though others may end like it."""
        return any(match.move == ((), ()) for match in found)

    def _matches(self, theirs: Parts) -> Iterable[_Match]:
        is_ours = theirs[: len(self._root)] == self._root
        theirs = theirs[len(self._root) :] if is_ours else theirs
        installed = max((at + 1 for at, part in enumerate(theirs) if part in _INSTALLED), default=0)
        for path, ours in self._by_name.get(theirs[-1], ()) if theirs else ():
            shared = len(posixpath.commonprefix([theirs[::-1], ours[::-1]]))
            before, here = theirs[:-shared], ours[:-shared]
            if installed:
                fits = len(before) <= installed
            elif is_ours:
                fits = theirs == ours
            else:
                # A Go profile names packages, and a module's name need not be that of its folder.
                fits = not before or not here or shared > 1 or path.endswith(".go")
            if fits:
                yield _Match(path, shared, (before, here))


def _is_stray(match: _Match, votes: Counter[tuple[Parts, Parts]]) -> bool:
    """With the root at /ci, /ci/gone/util.py is a file that we lack, and not our util.py."""
    before, here = match.move
    return any(votes[before[:length], ()] > votes[before, here] for length in range(len(before)))


def _parts(path: str) -> Parts:
    """Letter case is left out, since a report from Windows may have any."""
    plain = posixpath.normpath(normalize("NFC", path).casefold().removeprefix("file://").replace("\\", "/"))
    return tuple(part for part in plain.split("/") if part != "..") or (".",)


def _is_absolute(parts: Parts) -> bool:
    return not parts[0] or parts[0].endswith(":")
