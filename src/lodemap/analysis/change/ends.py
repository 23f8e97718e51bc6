"""The indexes at the two ends of a change, and the way from a symbol of one to that of the other."""

from contextlib import ExitStack
from functools import cached_property
from typing import Self

from lodemap.analysis.change.delta import Delta
from lodemap.index.records import Symbol
from lodemap.index.revision_view import view_of
from lodemap.index.view import Index


class Ends:
    """A context manager. Each index is opened at first use, since most changes need only one."""

    def __init__(self, delta: Delta) -> None:
        self.delta = delta
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @cached_property
    def before(self) -> Index:
        return self._opened.enter_context(view_of(self.delta.index, self.delta.start))

    @cached_property
    def after(self) -> Index:
        return self._opened.enter_context(view_of(self.delta.index, self.delta.head))

    def new_id(self, old_id: str) -> str:
        """Follow a symbol or a file through renames and moves. Give "" if it was removed."""
        successor = self.delta.comparison.successors.get(old_id)
        return successor.id if successor else "" if old_id in self._removed else old_id

    def old_id(self, new_id: str) -> str:
        """Give "" for what was added."""
        return self._predecessors.get(new_id, new_id)

    def successor(self, old: Symbol) -> Symbol | None:
        return self.after.symbol(self.new_id(old.id))

    def note(self, limit: str) -> None:
        if limit not in self.delta.limits:
            self.delta.limits.append(limit)

    @cached_property
    def _removed(self) -> set[str]:
        return {change.old.id for change in self.delta.changes if change.old and not change.new}

    @cached_property
    def _predecessors(self) -> dict[str, str]:
        added = {change.new.id: "" for change in self.delta.changes if change.new and not change.old}
        return added | {side.id: old for old, side in self.delta.comparison.successors.items()}
