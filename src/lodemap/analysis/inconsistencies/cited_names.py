"""Which cited names were meant for this repository's code, and are not in it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Final

from lodemap.analysis import targets
from lodemap.analysis.inconsistencies.citations import Citation, Cited
from lodemap.analysis.search.text import occurrences
from lodemap.frameworks.values import Values
from lodemap.index.records import Symbol
from lodemap.index.words import parts
from lodemap.model.facts import Kind
from lodemap.model.files import Role
from lodemap.model.sketch import Form
from lodemap.repo.config import Config
from lodemap.repo.git import GitError, run_git
from lodemap.repo.roles import role_of

_NAME: Final = re.compile(r"\.?([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\(.*\))?")
_DEFINING: Final = "def|class|function|func|fn|fun|interface|struct|enum|trait"
_OPEN_ENDED: Final = re.compile(rb"import \*|__getattr__|method_missing|__call\b|setattr\(|globals\(\)")
_MOST_DATED: Final = 100
"""Each document that is looked up in history costs two runs of git."""


class Names:
    def __init__(self, code: Values, documented: set[str]) -> None:
        self._code, self._index, self._documented = code, code.index, documented
        self._is_written = cache(self._search)
        self._dated = 0
        self.undated = 0

    def gone(self, cited: list[Citation]) -> Iterator[tuple[Citation, str]]:
        """Judge the citations of one document."""
        bare: dict[str, Citation] = {}
        for citation in cited:
            written = _NAME.fullmatch(citation.text) if citation.kind in (Cited.SPAN, Cited.ROLE) else None
            if not written:
                continue
            *outer, name = re.split(r"\.|::|#", written[1])
            is_role = citation.kind is Cited.ROLE
            # One plain word in a span may be anything, such as the ending in `shop.toml`.
            is_code = is_role or bool(written[2]) or len(parts(name)) > 1
            if not is_code or name.startswith("__") or (citation.may_be_example and not is_role):
                continue
            if written[1] in self._documented and self._index.symbols_named(name):
                continue
            if outer and (holder := self._lacking(outer, name, is_role=is_role)):
                yield citation, f"but {holder.id} has no {name}"
            elif len(parts(name)) > 1 and not self._is_written(name):
                bare.setdefault(name, citation)
        for name, path in self._once_defined(bare):
            yield bare[name], f"which {path} defined when this was last committed, and no code has now"

    def _search(self, word: str) -> bool:
        if self._index.symbols_named(word):
            return True
        files = (self._index.file(path) for path, _, _ in occurrences(self._index, word))
        return any(file and file.role is not Role.DOC for file in files)

    def _lacking(self, outer: list[str], name: str, *, is_role: bool) -> Symbol | None:
        """Find the module or class of ours that should have a name, if it certainly has not."""
        if module := self._module(outer):
            has_child = self._index.files(
                "path GLOB ?", f"{module.path.rpartition('/')[0]}/{name}[./]*".lstrip("/")
            )
            is_lacking = not has_child and self._lacks(module.path, name)
            return module if is_lacking and (is_role or not self._is_written(name)) else None
        # A short name such as `Request` or `User` may as well be a library's or the reader's.
        is_ours = self._module(outer[:1]) if outer[1:] else len(parts(outer[0])) > 1
        holders = targets.qualified(self._index, outer) if is_ours else []
        if len(holders) != 1 or holders[0].name != outer[-1] or self._is_written(name):
            return None
        holder = holders[0]
        node = (
            self._code.node_of(holder) if holder.kind == Kind.CLASS and holder.role is Role.SOURCE else None
        )
        family = self._code.ancestors(node) if node else []
        is_closed = all(one.form == Form.CLASS and self._lacks(one.path, name) for one in family)
        return holder if family and is_closed else None

    def _module(self, names: list[str]) -> Symbol | None:
        """Find a Python module by its whole name, which starts with a package at the top."""
        for top in ("", "src/", "lib/"):
            if self._index.file(f"{top}{names[0]}/__init__.py"):
                paths = (f"{top}{'/'.join(names)}{ending}" for ending in (".py", "/__init__.py"))
                return next((symbol for path in paths for symbol in self._index.symbols_in(path)[:1]), None)
        return None

    def _lacks(self, path: str, name: str) -> bool:
        source = self._index.source(path)
        return not re.search(rb"\b%s\b" % name.encode(), source) and not _OPEN_ENDED.search(source)

    def _once_defined(self, bare: dict[str, Citation]) -> list[tuple[str, str]]:
        """Tell which names the code defined at the document's last commit, and where."""
        if not bare or not self._index.repository.git_dir:
            return []
        self._dated += 1
        root, document = self._index.repository.root, next(iter(bare.values())).path
        pattern = f"({_DEFINING}) +({'|'.join(bare)})"
        try:
            if self._dated > _MOST_DATED:
                self.undated += 1
                return []
            commit = run_git(root, "log", "-1", "--format=%H", "--", f":(literal){document}").decode().strip()
            listed = run_git(root, "grep", "-IzowE", "-e", pattern, commit, ok=(0, 1)) if commit else b""
        except GitError:
            self.undated += 1
            return []
        hits = (line.partition(":")[2].split("\0") for line in listed.decode("utf-8", "replace").splitlines())
        return [(hit[-1].split()[-1], hit[0]) for hit in hits if self._is_own_code(hit[0])]

    def _is_own_code(self, path: str) -> bool:
        is_code = bool(re.search(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|java|kt|cs|swift|[ch]|cc|cpp)$", path))
        return is_code and role_of(path, b"", Config()) is Role.SOURCE
