"""Which entries of a working tree are left out: git's answer, or our own where git gives none."""

import os
from functools import cached_property
from pathlib import Path
from typing import Protocol

from lodemap.model.errors import SkippedError
from lodemap.repo.git import run_git
from lodemap.repo.names import disk_name, parent_of, stored_name
from lodemap.repo.patterns import Patterns
from lodemap.repo.repository import Repository

_CLUTTER = frozenset(
    """.hg .svn .jj .idea node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .turbo .cache
    .parcel-cache .venv site-packages __pycache__ __pypackages__ .eggs .tox .nox .mypy_cache .pytest_cache
    .ruff_cache .hypothesis .ipynb_checkpoints .gradle .terraform .build""".split()  # noqa: SIM905
)
# Files by which virtual environments and caches (Cargo's `target`, for one) declare themselves.
_CLUTTER_MARKS = frozenset({"pyvenv.cfg", "CACHEDIR.TAG", "conda-meta/"})


class IgnoreRules(Protocol):
    """The rules of one repository. Paths are relative to its top, and those of folders end in `/`."""

    def is_tracked(self, path: str) -> bool: ...

    def ignored(self, paths: list[str]) -> set[str]:
        """Return those of these untracked paths that are left out."""

    def clutter_marks(self, names: list[str]) -> list[str]:
        """Return those of a folder's names which show that nothing in it is worth listing."""


class GitRules:
    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def tracked(self) -> set[str]:
        """The files in git's index, and the folders that lead to them."""
        files = set(_split(run_git(self._root, "ls-files", "-z", "--cached")))
        paths, level = set(files), files
        while level := {parent_of(path) for path in level} - paths - {""}:
            paths |= level
        return paths

    def is_tracked(self, path: str) -> bool:
        # A submodule is tracked as if it were a file.
        return path in self.tracked or path.rstrip("/") in self.tracked

    def ignored(self, paths: list[str]) -> set[str]:
        # `./` keeps a name such as `:(top)` from being read as magic. Git sees for itself what is a
        # folder; with a final slash it would take `a/*` to match `a` itself.
        asked = {f"./{path.rstrip('/')}": path for path in paths}
        feed = b"".join(os.fsencode(disk_name(path)) + b"\0" for path in asked)
        output = run_git(self._root, "check-ignore", "-z", "--stdin", "--no-index", feed=feed, ok=(0, 1))
        return {asked[path] for path in _split(output)}

    def clutter_marks(self, names: list[str]) -> list[str]:
        return []

    def user_inputs(self) -> set[Path]:
        """Return the global list of excludes, and each settings file that could name another."""
        home = Path(os.path.expanduser("~"))
        xdg = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "git"
        inputs = {Path(os.environ.get("GIT_CONFIG_GLOBAL") or home / ".gitconfig"), xdg / "config"}
        excludes = xdg / "ignore"
        fields = _split(run_git(self._root, "config", "-z", "--list", "--show-origin"))
        for origin, setting in zip(fields[::2], fields[1::2], strict=False):
            if origin.startswith("file:"):
                inputs.add(Path(origin.removeprefix("file:")))
            name, _, value = setting.partition("\n")
            if name == "core.excludesfile":
                excludes = Path(os.path.expanduser(value or os.devnull))
        return {self._root / path for path in (*inputs, excludes) if path != Path(os.devnull)}


class PlainRules:
    """`.gitignore` files, and the usual dependency and cache folders, since nobody may have named them."""

    def __init__(self, root: Path) -> None:
        self._tree = Repository(root)
        self._patterns: dict[str, Patterns | None] = {}
        self._verdicts = {"": False}

    def is_tracked(self, path: str) -> bool:
        return False

    def ignored(self, paths: list[str]) -> set[str]:
        return {path for path in paths if self._is_ignored(path)}

    def clutter_marks(self, names: list[str]) -> list[str]:
        return [name for name in names if name in _CLUTTER_MARKS]

    def _is_ignored(self, path: str) -> bool:
        # An `include` can lead into an ignored folder, where all else stays ignored.
        unsettled = []
        while path not in self._verdicts:
            unsettled.append(path)
            path = parent_of(path)
        verdict = self._verdicts[path]
        for path in reversed(unsettled):
            verdict = self._verdicts[path] = verdict or self._matches(path)
        return verdict

    def _matches(self, path: str) -> bool:
        folder = path
        while folder:
            folder = parent_of(folder)
            patterns = self._patterns_in(folder)
            if patterns and (verdict := patterns.verdict(path[len(folder) :])) is not None:
                return verdict
        return path.endswith("/") and path[len(parent_of(path)) : -1] in _CLUTTER

    def _patterns_in(self, folder: str) -> Patterns | None:
        if folder not in self._patterns:
            try:
                text = self._tree.read(f"{folder}.gitignore").decode("utf-8-sig", "replace")
                self._patterns[folder] = Patterns(text.splitlines())
            except SkippedError:
                self._patterns[folder] = None
        return self._patterns[folder]


def _split(output: bytes) -> list[str]:
    return stored_name(os.fsdecode(output)).split("\0")[:-1]
