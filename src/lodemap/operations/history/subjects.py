"""What `risk` and `coupling` have in common: their targets, and the rows for files that change."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from lodemap.analysis import targets
from lodemap.analysis.rationale.lineage import lineage
from lodemap.analysis.surroundings import Traffic, traffic
from lodemap.history import History
from lodemap.history.records import Touch
from lodemap.history.view import one_per_commit
from lodemap.history.volatility import Volatile
from lodemap.index.records import File, Symbol
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.errors import UsageError
from lodemap.operations.navigate import shared
from lodemap.operations.rows import FileRow
from lodemap.repo.git import GitError


class PartnerRow(FileRow, kw_only=True):
    of: str = ""
    """The target, where there are several."""
    together: int
    share: float
    """Of the target's commits."""
    link: str
    """`direct` if one refers to the other, else `none`. For what is not code, `not assessed`."""


class VolatileRow(FileRow, kw_only=True):
    commits: int
    churn: int
    fixes: int


class Subject:
    """A file, a folder or a symbol."""

    def __init__(self, index: Index, target: str) -> None:
        if not target.strip():
            raise UsageError("target: expected a file, a folder or a symbol, such as shop/cart.py")
        self._index = index
        self.symbols: list[Symbol] = []
        """Empty for a file or a folder."""
        self.notes: list[str] = []
        self._homes: set[str] = set()
        """The files that a symbol used to be in. Of course they changed whenever it did."""
        if files := targets.files_below(index, target):
            self.path = index.repository.relative(target)
            self.name = f"{self.path or '.'}/"
        elif file := shared.find_file(index, target):
            files, self.path, self.name = [file], file.path, file.path
        else:
            symbols, notes = shared.find_one(index, target)
            self.symbols = [symbol for symbol in symbols if symbol.number]
            self.path, self.name = symbols[0].path, symbols[0].id
            self.notes += notes
            files = index.files("path = ?", self.path)
        self.files = files
        self.is_folder = self.name.endswith("/") and not self.symbols
        self.is_code = any(file.language for file in files)

    @cached_property
    def traffic(self) -> Traffic:
        return traffic(self._index, self.files)

    def touches(self, history: History) -> list[Touch]:
        """List its edits. A symbol has one for each commit that changed it, whose `lines` mean nothing."""
        if self.symbols and history.count:
            try:
                places = ((one.path, one.first_line, one.last_line, one.name) for one in self.symbols)
                steps = [step for place in places for step in lineage(self._index, *place)]
                homes = ((step.was.partition("::")[0] or self.path, step.commit) for step in steps)
                self._homes = {history.name_now(*home) for home in homes}
                return one_per_commit(history.touches_by({step.commit for step in steps}))
            except GitError as error:
                self.notes.append(f"Git could not follow {self.name} ({error}), so its whole file counts.")
        touches = history.touches(self.path)
        excluded = history.excluded({one.path for one in touches}) - {self.path}
        return [one for one in touches if one.path not in excluded]

    def partner_rows(self, history: History, touches: Sequence[Touch], of: str = "") -> list[PartnerRow]:
        found = history.partners_in(touches, self.path) if self.path else []
        partners = [one for one in found if one.path not in self._homes]
        files = files_by_path(self._index, (one.path for one in partners))
        linked = {*self.traffic.used_by, *self.traffic.depends_on} if partners else set()
        return [
            PartnerRow(
                path=one.path,
                role=shared.role_label(files[one.path].role),
                of=of,
                together=one.together,
                share=round(one.share, 2),
                link=link_label(files[one.path] in linked, self.is_code and bool(files[one.path].language)),
            )
            for one in partners
        ]


def link_label(is_linked: bool, are_code: bool) -> str:
    return "direct" if is_linked else "none" if are_code else "not assessed"


def files_by_path(index: Index, paths: Iterable[str]) -> dict[str, File]:
    return {file.path: file for file in index.files(f"path {IN_LIST}", listed(paths))}


def volatile_rows(volatile: Iterable[Volatile], files: Iterable[File]) -> list[VolatileRow]:
    """Make rows for those that are among the files."""
    roles = {file.path: shared.role_label(file.role) for file in files}
    return [
        VolatileRow(
            path=one.path, role=roles[one.path], commits=one.commits, churn=one.churn, fixes=one.fixes
        )
        for one in volatile
        if one.path in roles
    ]
