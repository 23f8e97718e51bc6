"""Alembic's revisions, replayed along `down_revision`."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.schema.script import Script
from lodemap.frameworks.schema.sqlalchemy_items import Items, is_total
from lodemap.frameworks.schema.tables import Schema, qualified
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_STEPS: Final = {
    "create_table": "table_name",
    "drop_table": "table_name",
    "rename_table": "old_table_name new_table_name",
    "add_column": "table_name column",
    "drop_column": "table_name column_name",
    "alter_column": "table_name column_name",
    "create_primary_key": "constraint_name table_name columns",
    "create_unique_constraint": "constraint_name table_name columns",
    "create_foreign_key": "constraint_name source_table referent_table local_cols remote_cols",
    "create_index": "index_name table_name columns",
    "drop_constraint": "constraint_name table_name",
    "drop_index": "index_name table_name",
}
"""With the names of their positional parameters."""
_TABLES: Final = ("table_name", "old_table_name", "source_table")
_DIALECT: Final = re.compile(r"(?i)dialect|sqlite|postgres|mysql|mariadb|mssql|oracle")
_SKIPPED: Final = "the step depends on the dialect, and is left out"


def find(code: Values, found: Schema) -> None:
    histories: dict[str, dict[str, Node]] = {}
    for root in code.sketches_with(["python"], "down_revision"):
        if revision := code.text(code.exported(root, "revision")):
            histories.setdefault(root.path.rpartition("/")[0], {})[revision] = root
    for history in histories.values():
        graph = {
            name: code.texts(code.exported(root, "down_revision")) or [] for name, root in history.items()
        }
        try:
            roots = [history[name] for name in TopologicalSorter(graph).static_order() if name in history]
        except CycleError:
            found.gaps.append(gap_at(next(iter(history.values())), "the revisions form a cycle"))
            continue
        replay = Replay(found, "alembic")
        for upgrade in filter(None, (code.exported(root, "upgrade") for root in roots)):
            _Revision(code, replay).run(upgrade)
        replay.finish()


class _Revision(Script):
    _is_skipping = False
    """Within a function that only some dialects call."""

    def step(self, call: Node) -> bool:
        batch = self.value(call.receiver) if call.receiver else call
        is_batch = batch.text == "batch_alter_table"
        # A plugin's revision may be handed the operations.
        is_handed = batch.form == Form.PARAMETER and batch.text == "op"
        if is_batch or is_handed or self.code.origin(call.of).startswith("alembic.op."):
            if call.text == "execute":
                self._execute(call)
            elif call.text in _STEPS:
                self.at(call)
                self._change(call, batch if is_batch else None)
        elif call.of and (function := self.code.value(call.of)).form == Form.FUNCTION:
            outer, self._is_skipping = self._is_skipping, self._depends_on_dialect(call)
            self.run(function, *call.items)
            self._is_skipping = outer
        return False

    def _depends_on_dialect(self, call: Node) -> bool:
        function = next(call.around(Form.FUNCTION), call)
        exits = (one for one in function.walk(Form.RETURN) if one.end < call.start)
        branches = (branch for one in (call, *exits) for branch in one.around(Form.IF))
        tests = (node for one in branches for test in one.all(Part.TEST) for node in test.walk())
        words = (one.text for node in tests for one in (node, self.code.value(node)) if one.form != Form.FILE)
        return self._is_skipping or any(map(_DIALECT.search, words))

    def at(self, call: Node) -> None:
        if self._depends_on_dialect(call):
            self.replay.at(call.path, call.line)
        else:
            super().at(call)

    def _execute(self, call: Node) -> None:
        sql = self.value(given) if (given := call.argument(0, "sqltext")) else call
        is_wrapped = sql.form == Form.CALL and sql.text in ("text", "DDL")
        text = self.pattern(sql.argument(0) if is_wrapped else sql)
        if text == HOLE:
            # An expression such as `table.update().values()` changes only rows.
            if not any(one.text in ("insert", "update", "delete") for one in sql.walk(Form.CALL)):
                self.at(call)
                self.replay.gap("the SQL is built at run time")
        elif re.search(r"(?i)\b(?:CREATE|ALTER|DROP|RENAME)\b", text):
            self.at(call)
            if not self._depends_on_dialect(call):
                self.replay.run_sql(text, call.path, call.line)
            elif re.search(r"(?i)\b(?:TABLE|INDEX)\b", text):
                for word in re.findall(r"[\w.]+", text.replace('"', "")):
                    self.replay.gap(_SKIPPED, word)

    def _change(self, call: Node, batch: Node | None) -> None:
        # In a batch, the same calls go without their table.
        labels = [one for one in _STEPS[call.text].split() if not batch or one not in _TABLES]
        given = dict(zip(labels, call.items, strict=False)) | call.labelled
        named = (
            batch.argument(0, "table_name")
            if batch
            else next((given[one] for one in _TABLES if one in given), None)
        )
        name, schema = self.text(named), (batch or call).argument(None, "schema", "source_schema")
        table = name and qualified(self.text(schema), name)
        if not table and (named or call.text != "drop_index"):
            self.replay.gap("the name of the table is built at run time")
        elif self._depends_on_dialect(call):
            if call.text == "create_table":
                self.replay.create(table)
            self.replay.gap(_SKIPPED, table)
        elif call.text == "create_table":
            self.replay.create(table)
            items = Items(self.code, self.replay, table, self.text)
            items.add_all(map(self.value, call.items[1:]))
            items.number_key()
        elif call.text == "drop_table":
            self.replay.drop(table)
        elif call.text == "rename_table" and (new := self.text(given.get("new_table_name"))):
            self.replay.rename(table, qualified(self.text(schema), new))
        elif call.text.endswith("_column"):
            self._change_column(call.text, table, given)
        else:
            self._constrain(call, table, given)

    def _change_column(self, action: str, table: str, given: dict[str, Node]) -> None:
        if "column" in given:
            Items(self.code, self.replay, table, self.text).add(self.value(given["column"]))
        elif not (name := self.text(given.get("column_name"))):
            self.replay.gap("the name of a column is built at run time", table)
        elif action == "drop_column":
            self.replay.drop_column(table, name)
        else:
            if (nullable := given.get("nullable")) and nullable.text != "null":
                is_nullable = {"true": True, "false": False}.get(self.value(nullable).text)
                self.replay.alter(table, name, nullable=is_nullable)
            if (default := given.get("server_default")) and default.text != "false":
                self.replay.alter(table, name, has_default=default.text != "null")
            if kind := given.get("type_"):
                self.replay.alter(table, name, type=self.code.written(kind))
            if new := self.text(given.get("new_column_name")):
                self.replay.rename_column(table, name, new)
            elif "new_column_name" in given:
                self.replay.gap("the name of a column is built at run time", table)

    def _constrain(self, call: Node, table: str, given: dict[str, Node]) -> None:
        items = Items(self.code, self.replay, table, self.text)
        name = items.constraint_name(given.get("constraint_name") or given.get("index_name"))
        columns = self.texts(given.get("columns") or given.get("local_cols"))
        is_known, target = bool(columns) and all(columns), self.text(given.get("referent_table"))
        if call.text in ("drop_constraint", "drop_index"):
            self.replay.drop_constraint(table, name)
        elif call.text == "create_index":
            if is_known and "unique" in given and given["unique"].text == "true" and is_total(call):
                self.replay.add_unique(table, columns, name)
        elif call.text == "create_unique_constraint" and is_known:
            self.replay.add_unique(table, columns, name)
        elif call.text == "create_primary_key" and is_known:
            self.replay.set_key(table, columns, name)
        elif is_known and target:
            target = qualified(self.text(given.get("referent_schema")), target)
            self.replay.add_foreign_key(table, columns, target, self.texts(given.get("remote_cols")), name)
        else:
            self.replay.gap("the step is built at run time", table)
