"""The change that a question is about."""

from functools import cached_property

from msgspec import Struct
from rapidfuzz.distance import Indel

from lodemap.analysis.comparison.changes import Change, Comparison
from lodemap.analysis.comparison.revisions import compare_resolved
from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.model.errors import UsageError
from lodemap.repo.git import run_git
from lodemap.repo.revisions import Revision, Uncommitted, resolve


class Span(Struct, frozen=True, kw_only=True):
    """Which change is meant.

    Args:
        base: A git ref. The change starts at its merge base with the head. By default HEAD.
        head: A git ref at which the change ends. By default the working tree, with untracked files.
        staged: End at what is staged.
    """

    base: str = ""
    head: str = ""
    staged: bool = False


class Delta:
    """Each part is computed at first use, so that the checks of one review share the work."""

    def __init__(self, index: Index, span: Span, *, unstaged: bool = False) -> None:
        if unstaged and span != Span():
            raise UsageError("unstaged: it is a change of its own, and takes no `base`, `head` or `staged`")
        if span.head and span.staged:
            raise UsageError("staged: what is staged is the head, so it cannot be given with `head`")
        self.index = index
        """Of the working tree, whatever the head is."""
        self.limits: list[str] = []
        repository = index.repository
        uncommitted = Uncommitted.STAGED if span.staged else Uncommitted.WORKING_TREE
        self.head: Revision = resolve(repository, span.head or uncommitted)
        """A commit's id, or what is not committed."""
        self.base = self._merge_base(span)
        """A commit's id. Before the first commit, that of the empty tree."""
        self.start: Revision = Uncommitted.STAGED if unstaged else self.base
        """What the head is compared with."""
        commit = self.base[:10] if span.base not in ("", "HEAD") or repository.head() else "no commits yet"
        start = "staged" if unstaged else f"{span.base or 'HEAD'} ({commit})"
        self.label = f"{start} to {span.head or uncommitted.value}"

    def _merge_base(self, span: Span) -> str:
        repository = self.index.repository
        base = str(resolve(repository, span.base or "HEAD"))
        tip = self.head if isinstance(self.head, str) else str(resolve(repository, "HEAD"))
        if base == tip:
            return base
        common = run_git(repository.root, "merge-base", base, tip, ok=(0, 1, 128)).decode().strip()
        if not common:
            self.limits.append("Base and head have no common ancestor here, so they are compared directly.")
        return common or base

    @cached_property
    def comparison(self) -> Comparison:
        return compare_resolved(self.index, self.start, self.head)

    @cached_property
    def paths(self) -> list[str]:
        """Every path that differs in any way, on either side, readable or not."""
        sides = (side for change in self.comparison.files for side in (change.new, change.old) if side)
        return sorted({*(side.version.path for side in sides), *self.comparison.unread})

    @cached_property
    def changes(self) -> list[Change]:
        """The symbols that changed, and the files that did outside them. Not comments or format."""
        return [*self.comparison.symbols, *(change for change in self.comparison.files if change.kinds)]

    @cached_property
    def symbols(self) -> list[Symbol]:
        """What `changes` leaves, as far as the working tree has it. A file stands for its top-level code."""
        found = (self.index.symbol(change.new.id) for change in self.changes if change.new)
        return [symbol for symbol in found if symbol]

    @cached_property
    def lines(self) -> dict[str, list[int]]:
        """The lines of the head that were added or rewritten, by path."""
        return {change.new.version.path: _written(change) for change in self.comparison.files if change.new}


def _written(change: Change) -> list[int]:
    old, new = (
        side.version.source.replace(b"\r\n", b"\n").split(b"\n") if side else [b""]
        for side in (change.old, change.new)
    )
    return [edit.dest_pos + 1 for edit in Indel.editops(old, new) if edit.tag == "insert"]
