"""Which cited paths were meant for this repository, and are not in it."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Final
from urllib.parse import unquote

from lodemap.analysis.inconsistencies.citations import Citation, Cited
from lodemap.index.view import Index
from lodemap.repo.git import GitError, run_git
from lodemap.repo.ignore import GitRules, PlainRules

_PLAIN_PATH: Final = re.compile(r"[\w.@+ /-]+")
_FILE_IN_FOLDER: Final = re.compile(r"(?:\./)?((?:[\w.@-]+/)+[\w.-]+\.[a-z]\w{0,5})(?::\d+|::\w+)?")
_BUILT_PAGE: Final = re.compile(r"(?:.*/)?[^./]*/?|.*\.html?")
_SITE_MARKS: Final = re.compile(r"mkdocs\.ya?ml|_config\.yml|conf\.py|book\.toml|docusaurus\..*|\.vitepress")
_RECENT_COMMITS: Final = 5000


class Paths:
    def __init__(self, index: Index) -> None:
        self._repository = index.repository
        self._paths = [file.path for file in index.files()]
        self._endings = {
            "/".join(parts[start:])
            for path in self._paths
            for parts in [path.split("/")]
            for start in range(len(parts))
        }

    def gone(self, cited: list[Citation]) -> Iterator[tuple[Citation, str]]:
        missing = [(one, path) for one in cited if (path := self._missing(one))]
        root = self._repository.root
        rules = GitRules(root) if self._repository.git_dir else PlainRules(root)
        # What git ignores is made by a build, or by each user.
        try:
            ignored = rules.ignored([path for _, path in missing]) if missing else set()
        except GitError:
            return
        for citation, path in missing:
            if path not in ignored:
                yield citation, self._why(path)

    def _why(self, path: str) -> str:
        name = posixpath.basename(path)
        moved = [one for one in self._paths if posixpath.basename(one) == name]
        return "which does not exist" + (f" (there is {moved[0]})" if len(moved) == 1 else "")

    def _exists(self, path: str) -> bool:
        """What lies outside the repository cannot be checked. The index lacks images and other binaries."""
        return path.split("/")[0] in ("..", "") or os.path.lexists(self._repository.root / path)

    def _missing(self, citation: Citation) -> str:
        folder = posixpath.dirname(citation.path)
        if citation.kind is Cited.SPAN:
            return self._missing_span(citation, folder)
        address = unquote(re.split(r"[#?]", citation.text)[0])
        if citation.kind in (Cited.ROLE, Cited.TARGET) or not _PLAIN_PATH.fullmatch(address):
            return ""
        path = posixpath.normpath(posixpath.join(folder, address))
        bases = [folder, *_above(folder)]
        if citation.kind is Cited.PAGE:
            places = [posixpath.normpath(posixpath.join(base, address.lstrip("/"))) for base in bases]
            is_there = any(
                self._exists(one + ending) for one in places for ending in ("", ".rst", ".md", ".txt")
            )
            # Intersphinx finds a page of another project under the same kind of name.
            is_ours = "." in posixpath.basename(address) or f"{path}.rst" in self._deleted
            return "" if is_there or not is_ours else path.lstrip("/")
        # Sites such as Docsify's start their links at the top of the documentation.
        bases = [folder] if address.startswith(".") else bases
        if any(self._exists(posixpath.normpath(posixpath.join(base, address))) for base in bases):
            return ""
        # A site's generator makes pages and moves files, so there only history or a source's ending tells.
        is_doubtful = _BUILT_PAGE.fullmatch(address) or (
            self._has_site and folder and not path.endswith(".md")
        )
        return "" if is_doubtful and path not in self._deleted else path

    def _missing_span(self, citation: Citation, folder: str) -> str:
        written = _FILE_IN_FOLDER.fullmatch(citation.text)
        if (
            not written
            or citation.may_be_example
            or (path := posixpath.normpath(written[1])) in self._endings
        ):
            return ""
        places = [posixpath.normpath(posixpath.join(base, path)) for base in ("", folder)]
        if any(map(self._exists, places)):
            return ""
        # Only history tells our own `src/app.py` from the reader's.
        return next((one for one in places if one in self._deleted), "")

    @cached_property
    def _has_site(self) -> bool:
        return any(_SITE_MARKS.fullmatch(part) for path in self._paths for part in path.split("/"))

    @cached_property
    def _deleted(self) -> set[str]:
        """The paths that recent commits, or the working tree, have removed."""
        options = "-z", "--name-only", "--no-renames", "--relative", "--diff-filter=D"
        listed = b""
        with suppress(GitError):
            if self._repository.git_dir:
                listed += run_git(self._repository.root, "ls-tree", "-rz", "--name-only", "HEAD")
                listed += run_git(self._repository.root, "log", f"-{_RECENT_COMMITS}", "--format=", *options)
        return set(listed.decode("utf-8", "replace").split("\0"))


def _above(folder: str) -> Iterator[str]:
    while folder:
        yield (folder := posixpath.dirname(folder))
