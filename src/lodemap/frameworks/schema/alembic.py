"""Alembic's revisions, replayed along `down_revision`."""

from graphlib import CycleError, TopologicalSorter
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.schema.sqlalchemy import add_column
from lodemap.frameworks.schema.tables import Schema, Table
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node

_STEPS: Final = ("create_table", "drop_table", "rename_table", "add_column", "drop_column", "alter_column")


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
            for call in upgrade.walk(Form.CALL):
                replay.at(call.path, call.line)
                if code.origin(call.of).startswith("alembic.op."):
                    _step(code, replay, call)
                elif call.of and code.value(call.of).form == Form.FUNCTION:
                    replay.gap(f"the call of {call.text} is not followed")
        replay.finish()


def _step(code: Values, replay: Replay, call: Node) -> None:
    if call.text == "execute":
        sql = call.argument(0, "sqltext")
        text = code.pattern(sql.argument(0) if sql and sql.form == Form.CALL and sql.text == "text" else sql)
        if text == HOLE:
            replay.gap("the SQL is built at run time")
        replay.run_sql(text, call.path, call.line)
    if call.text not in _STEPS:
        return
    batch = code.value(call.receiver) if call.receiver else call
    is_batch = batch.text == "batch_alter_table"
    table = code.text((batch if is_batch else call).argument(0, "table_name"))
    second = call.argument(0 if is_batch else 1, "column", "column_name", "new_table_name")
    if not table:
        replay.gap("the name of the table is built at run time")
    elif call.text == "create_table":
        replay.create(table)
        for item in call.items[1:]:
            _element(code, replay, table, item)
    elif call.text == "drop_table":
        replay.drop(table)
    elif call.text == "add_column" and second:
        _element(code, replay, table, second)
    elif not (name := code.text(second)):
        replay.gap("the name is built at run time", table)
    elif call.text == "rename_table":
        replay.rename(table, name)
    elif call.text == "drop_column":
        replay.drop_column(table, name)
    else:
        if nullable := call.argument(None, "nullable"):
            replay.alter(table, name, nullable=nullable.text == "true")
        if default := call.argument(None, "server_default"):
            replay.alter(table, name, has_default=default.text != "null")
        if kind := call.argument(None, "type_"):
            replay.alter(table, name, type=code.written(kind))
        if new := code.text(call.argument(None, "new_column_name")):
            replay.rename_column(table, name, new)


def _element(code: Values, replay: Replay, table: str, item: Node) -> None:
    item = code.value(item)
    names = [code.text(one) or "" for one in item.items]
    if item.text == "Column" and names and names[0]:
        add_column(code, alone := Table(name=table, source="migration", framework=""), "", item, None)
        replay.add(table, alone.columns[0])
        if alone.key and (known := replay.get(table)):
            known.key += alone.key
    elif item.text == "PrimaryKeyConstraint":
        replay.set_key(table, names)
        only = replay.column(table, names[0]) if len(names) == 1 else None
        if only and "Integer" in only.type:
            only.has_default = True
    elif item.text == "UniqueConstraint":
        replay.add_unique(table, names)
    elif item.text == "ForeignKeyConstraint":
        columns, targets = (code.texts(item.argument(at)) or [] for at in (0, 1))
        for column, target in zip(columns, targets, strict=False):
            replay.alter(table, column, references=target)
    elif item.text not in ("CheckConstraint", "Index"):
        replay.gap("a column is built at run time", table)
