"""What one SQL statement does to which tables and columns."""

from __future__ import annotations

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any, Final

from msgspec import Struct

from lodemap.frameworks.schema.sql import parse
from lodemap.frameworks.schema.tables import Operation
from lodemap.frameworks.values import HOLE

if TYPE_CHECKING:
    from sqlglot import exp

UNKNOWN: Final = "unknown__"
"""Stands for a hole while a statement is parsed."""
_PLACEHOLDER: Final = re.compile(
    r"""'[^']*'|"[^"]*"|`[^`]*`|(?P<slot>%(?:\(\w+\))?[sdf]|\$\d+|\?\d*|(?<![:\w]):\w+|(?<![@\w])@\w+|[#$]?\{\w*\})"""
)


class Touch(Struct):
    table: str
    operation: Operation
    columns: list[str] = []
    written: list[str] = []
    perhaps: list[str] = []
    """Columns without a qualifier, which are its own or those of another table of the query."""
    values: list[int] = []
    """For an insert, how many values each row has."""


class Parsed(Struct, frozen=True):
    touches: list[Touch]
    is_whole: bool
    """False if a table or a column is only known at run time."""


def read_statement(text: str) -> Parsed | None:
    """Return None for what does not parse, whether its holes are names or values, or a last clause."""
    text = _PLACEHOLDER.sub(lambda found: "(0)" if found["slot"] else found[0], text)
    if tree := parse(text.replace(HOLE, UNKNOWN)):
        return _Reader(tree).parsed(not re.search(rf"(?i)\b(?:from|join) \w+\s+{HOLE}", text))
    without = re.sub(rf"(?<=[\s\w)])(?:{HOLE}\s*)+(?=$|(?i:order|group|limit|and|or)\b)", " ", text)
    tree = parse(without.replace(HOLE, UNKNOWN)) if without != text else None
    return _Reader(tree).parsed(False) if tree else None


class _Reader:
    def __init__(self, tree: exp.Expr) -> None:
        # sqlglot is loaded by now. Naming it at the top would load it for every question.
        self._exp: Any = import_module("sqlglot.expressions")
        self._tree = tree
        self._touches: dict[int, Touch] = {}
        self._holders = (
            self._exp.Select,
            self._exp.Update,
            self._exp.Delete,
            self._exp.Insert,
            self._exp.Merge,
        )
        self._tables: dict[int, dict[str, Touch | None]] = {}
        """By query and alias. None stands for a subquery."""

    def parsed(self, is_whole: bool) -> Parsed:
        kinds = self._exp
        named = {one.alias for one in self._tree.find_all(kinds.CTE)}
        for source in self._tree.find_all(kinds.Table, kinds.Subquery):
            is_table = isinstance(source, kinds.Table) and source.name and source.name not in named
            if is_table or source.alias_or_name:
                touch = self._touch(source) if is_table else None
                self._tables.setdefault(id(source.find_ancestor(*self._holders)), {})[
                    source.alias_or_name.lower()
                ] = touch
        for column in self._tree.find_all(kinds.Column, kinds.Star):
            if not isinstance(column.parent, kinds.Column | kinds.Func) or isinstance(column, kinds.Column):
                self._add(column)
        touches = list(self._touches.values())
        is_whole &= not any(UNKNOWN in one.table or UNKNOWN in "".join(one.written) for one in touches)
        for touch in touches:
            for names in touch.columns, touch.written, touch.perhaps:
                names[:] = dict.fromkeys(name for name in names if UNKNOWN not in name)
        return Parsed([one for one in touches if UNKNOWN not in one.table], is_whole)

    def _touch(self, table: Any) -> Touch:
        kinds = self._exp
        listed = table.parent if isinstance(table.parent, kinds.Schema) else None
        statement = (listed or table).parent
        is_target = statement is not None and statement.args.get("this") is (listed or table)
        name = ".".join(filter(None, [table.db, table.name]))
        touch = self._touches[id(table)] = Touch(name, "select")
        if not table.find_ancestor(*self._holders):
            touch.operation = "delete" if isinstance(self._tree, kinds.TruncateTable) else "ddl"
        elif is_target and isinstance(statement, kinds.Insert):
            touch.operation, touch.written = (
                "insert",
                [one.name for one in listed.expressions] if listed else ["*"],
            )
            rows = statement.expression.expressions if isinstance(statement.expression, kinds.Values) else []
            touch.values = [len(row.expressions) for row in rows if UNKNOWN not in row.sql()]
            if changed := self._assigned(statement.args.get("conflict")):
                self._touches[id(statement)] = Touch(name, "update", written=changed)
        elif is_target and isinstance(statement, kinds.Update | kinds.Merge):
            touch.operation, touch.written = "update", self._assigned(statement)
        elif is_target and isinstance(statement, kinds.Delete):
            touch.operation = "delete"
        return touch

    def _assigned(self, holder: Any) -> list[str]:
        pairs = (one for one in (holder.expressions if holder else ()) if isinstance(one, self._exp.EQ))
        return [column.name for pair in pairs for column in pair.this.find_all(self._exp.Column)]

    def _add(self, column: Any) -> None:
        name, qualifier = column.name, getattr(column, "table", "").lower()
        holder = column.find_ancestor(*self._holders)
        is_alias = holder and name in {one.alias for one in holder.expressions}
        if is_alias and not qualifier and not isinstance(column.parent, self._exp.Alias):
            return
        while holder:
            tables = self._tables.get(id(holder), {})
            if not qualifier or qualifier in tables:
                owners = [tables[qualifier]] if qualifier else list(tables.values())
                for touch in filter(None, owners):
                    (touch.columns if len(owners) == 1 or name == "*" else touch.perhaps).append(name)
                return
            holder = holder.find_ancestor(*self._holders)
