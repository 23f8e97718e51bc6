"""The tables of one database while its migrations run. Names match in any letter case, as in SQL."""

import re
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from msgspec import structs

from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.schema.tables import Column, Schema, Table, unqualified


class Replay:
    """Call `at` before each step, and `finish` after the last."""

    def __init__(self, found: Schema, framework: str, dialect: str = "") -> None:
        self.tables: dict[str, Table] = {}
        self.dialect = dialect
        self.path, self.line = "", 0
        self.constraints: dict[tuple[str, str], tuple[str, list[str]]] = {}
        """By table and name: the kind (`key`, `unique` or `foreign`) and the columns."""
        self.heirs: dict[str, list[str]] = {}
        """By table: its partitions, and the tables that inherit from it."""
        self._found = found
        self._framework = framework

    def at(self, path: str, line: int) -> None:
        """Say where the next steps are written."""
        self.path, self.line = path, line

    def finish(self) -> None:
        for table in self.tables.values():
            for column in table.columns:
                column.nullable = False if column.name in table.key else column.nullable
        self._found.tables.extend(self.tables.values())

    def gap(self, reason: str, table: str = "") -> None:
        """Report a step that was not understood. The table that it concerns is then incomplete."""
        self._found.gaps.append(Gap(self.path, self.line, reason))
        if known := self.get(table):
            known.is_complete = False

    def get(self, table: str) -> Table | None:
        return self.tables.get(table.lower())

    def column(self, table: str, name: str) -> Column | None:
        columns = known.columns if (known := self.get(table)) else []
        return next((one for one in columns if one.name.lower() == name.lower()), None)

    def create(self, name: str, columns: Iterable[Column] = (), key: Iterable[str] = ()) -> Table:
        self._forget_constraints(name)
        table = self.tables[name.lower()] = Table(
            name=name, source="migration", framework=self._framework, path=self.path, line=self.line
        )
        for column in columns:
            self.add(name, column)
        table.key = list(key)
        return table

    def add_view(self, name: str) -> None:
        self._found.views.append(name)

    def drop(self, table: str) -> None:
        self.tables.pop(table.lower(), None)

    def rename(self, old: str, new: str) -> None:
        table = self._needed(old)
        self.drop(old)
        self._forget_constraints(new if new.lower() != old.lower() else "")
        table.name, self.tables[new.lower()] = new, table
        for owner, name in [key for key in self.constraints if key[0] == old.lower()]:
            self.constraints[new.lower(), name] = self.constraints.pop((owner, name))
        self._redirect(old, new)

    def add(self, table: str, column: Column) -> None:
        """Add a column, or put it in the place of the one that has its name."""
        columns = self._needed(table).columns
        if not column.path:
            column.path, column.line = self.path, self.line
        if old := self.column(table, column.name):
            columns[columns.index(old)] = column
        else:
            columns.append(column)

    def alter(self, table: str, name: str, **changes: Any) -> None:
        """Set some fields of a `Column`, such as `nullable=False`."""
        if old := self.column(table, name):
            self.add(table, structs.replace(old, **changes))
        elif self._needed(table).is_complete:
            self.gap(f"changes {table}.{name}, which no earlier step adds", table)

    def drop_column(self, table: str, name: str) -> None:
        known = self._needed(table)
        if column := self.column(table, name):
            known.columns.remove(column)
            known.key = [one for one in known.key if one != column.name]
            known.unique = [names for names in known.unique if column.name not in names]

    def rename_column(self, table: str, old: str, new: str) -> None:
        if not (column := self.column(table, old)):
            self.alter(table, old)
            return
        known = self._needed(table)
        named = (names for (owner, _), (_, names) in self.constraints.items() if owner == table.lower())
        for names in (known.key, *known.unique, *named):
            names[:] = [new if one == column.name else one for one in names]
        column.name, column.path, column.line = new, self.path, self.line
        self._redirect(f"{table}.{old}", f"{table}.{new}")

    def set_key(self, table: str, columns: Iterable[str], name: str = "") -> None:
        self._needed(table).key = self._constrain(table, name or f"{unqualified(table)}_pkey", "key", columns)

    def add_unique(self, table: str, columns: Iterable[str], name: str = "") -> None:
        columns = list(columns)
        usual = columns[:1] if self.dialect == "mysql" else (unqualified(table), *columns, "key")
        names = self._constrain(table, name or "_".join(usual), "unique", columns)
        if names not in (unique := self._needed(table).unique):
            unique.append(names)

    def drop_unique(self, table: str, columns: Iterable[str]) -> None:
        known, names = self._needed(table), self._spelled(table, columns)
        known.unique = [one for one in known.unique if one != names]

    def add_foreign_key(
        self, table: str, columns: Iterable[str], target: str, targets: Iterable[str] = (), name: str = ""
    ) -> None:
        columns, others = list(columns), iter(targets)
        name = name or "_".join((unqualified(table), *columns, "fkey"))
        for one in self._constrain(table, name, "foreign", columns):
            self.alter(table, one, references=f"{target}.{next(others, '')}".rstrip("."))

    def drop_constraint(self, table: str, name: str) -> None:
        """Drop a constraint or a unique index by its name. The table of an index may be left empty."""
        for owner in [table.lower()] if table else list(self.tables):
            kind, columns = self.constraints.pop((owner, name.lower()), ("", []))
            if kind == "key":
                self._needed(owner).key = []
            elif kind == "unique":
                self.drop_unique(owner, columns)
            elif kind == "foreign":
                for column in filter(None, (self.column(owner, one) for one in columns)):
                    column.references = ""

    def rename_constraint(self, table: str, old: str, new: str) -> None:
        for owner in [table.lower()] if table else list(self.tables):
            if known := self.constraints.pop((owner, old.lower()), None):
                self.constraints[owner, new.lower()] = known

    def run_sql(self, text: str, path: str, line: int) -> None:
        """Run statements that start on a line of a file. They may have `HOLE`s."""
        if re.search(r"(?i)\b(?:CREATE|ALTER|DROP|RENAME|sp_rename)\b", text):
            # Loaded late, as it brings in sqlglot.
            import_module(f"{__package__}.ddl").run(self, text, path, line)

    def _needed(self, table: str) -> Table:
        if not (known := self.get(table)):
            known = self.create(table)
            self.gap(f"changes {table}, which no earlier step creates", table)
        return known

    def _spelled(self, table: str, columns: Iterable[str]) -> list[str]:
        return [known.name if (known := self.column(table, one)) else one for one in columns]

    def _constrain(self, table: str, name: str, kind: str, columns: Iterable[str]) -> list[str]:
        names = self._spelled(table, columns)
        self.constraints[table.lower(), name.lower()] = kind, list(names)
        return names

    def _forget_constraints(self, table: str) -> None:
        self.constraints = {key: one for key, one in self.constraints.items() if key[0] != table.lower()}

    def _redirect(self, old: str, new: str) -> None:
        for table in self.tables.values():
            for column in table.columns:
                if f"{column.references}.".lower().startswith(f"{old}.".lower()):
                    column.references = new + column.references[len(old) :]
