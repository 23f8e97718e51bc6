"""What the operations of Django's migrations do.

As in Django, each changes the state of the models, and the database follows the difference. The two part
ways in `RunSQL` and `SeparateDatabaseAndState`.
"""

import re
from collections.abc import Callable
from typing import Any, Final

from msgspec import structs

from lodemap.frameworks.schema.django_reader import Reader
from lodemap.frameworks.schema.django_tables import Field, Model, migrate_table, model_key, tables_of
from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.values import HOLE
from lodemap.model.sketch import Form, Node, Part

_WITHOUT_EFFECT: Final = re.compile(
    r"\w*(Index|Extension|Collation)\w*|AlterModel(Managers|TableComment)|(Alter|Validate)Constraint"
)
_CHANGES_TABLES: Final = re.compile(rf"(?i)\b(CREATE|ALTER|DROP|RENAME)\s+TABLE\b|^\s*{HOLE}")
_OF_SCHEMA_EDITOR: Final = (
    *("create_model", "delete_model", "alter_db_table", "alter_unique_together"),
    *("add_field", "alter_field", "remove_field", "add_constraint", "remove_constraint"),
)


class _UnreadableError(Exception):
    """Says why an operation cannot be followed."""


class Operations:
    def __init__(self, reader: Reader, replay: Replay) -> None:
        self.reader, self.code, self.replay = reader, reader.code, replay
        self.label = ""
        self.models: dict[str, Model] = {}
        self._reaches_database = True
        self._is_in_doubt = False
        self._new_keys: dict[str, str] = {}
        self._new_fields: dict[tuple[str, str], str] = {}
        """What the running operation renames. A field is given with the key of its model."""

    def run_migration(self, label: str, migration: Node) -> None:
        self.label = label
        assigned = self.code.bindings(migration).get("operations", [])
        root = next(migration.around(Form.FILE))
        changes = [
            call for call in root.walk(Form.CALL) if call.receiver and call.receiver.text == "operations"
        ]
        self._is_in_doubt = any(one.parent is not migration for one in assigned)
        for call in changes:
            self.reader.gap(call, "the list of operations is changed at run time")
        if self._is_in_doubt:
            self.reader.gap(migration, "the operations depend on a condition, and all are taken to run")
        for listed in [one.value for one in assigned] or [self.reader.attribute(migration, "operations")]:
            self._run_all(listed)

    def _run_all(self, listed: Node | None) -> None:
        for call in self.reader.elements(listed):
            self.replay.at(call.path, call.line)
            try:
                self._run(call)
            except _UnreadableError as reason:
                name = self.code.text(call.argument(0, "model_name")) or ""
                model = self.models.get(model_key(self.label, name))
                self.replay.gap(str(reason), model.table if model else "")

    def _run(self, call: Node) -> None:
        if call.form != Form.CALL or not call.of:
            raise _UnreadableError("the operation is chosen at run time")
        kind = self.reader.django_class(call.of)
        if kind and self.reader.lineage(call.of)[0].form == Form.CLASS:
            if kind not in _CHANGES:
                raise _UnreadableError(f"the custom operation {call.text} is not followed")
            self.replay.gap(f"the custom operation {call.text} is read as {kind}")
        if kind in _CHANGES:
            before, self._new_keys, self._new_fields = dict(self.models), {}, {}
            _CHANGES[kind](self, call)
            if self._reaches_database:
                self._migrate(before)
        elif kind == "SeparateDatabaseAndState":
            state = dict(self.models)
            self._run_all(call.argument(0, "database_operations"))
            self.models = state
            self._run_on_state(call.argument(1, "state_operations"))
        elif kind == "RunSQL":
            self._run_sql(call.argument(0, "sql"))
            self._run_on_state(call.argument(2, "state_operations"))
        elif kind == "RunPython":
            self._check_python(call.argument(0, "code"))
        elif not _WITHOUT_EFFECT.fullmatch(kind):
            raise _UnreadableError(f"the custom operation {call.text} is not followed")

    def _run_on_state(self, listed: Node | None) -> None:
        outer, self._reaches_database = self._reaches_database, False
        self._run_all(listed)
        self._reaches_database = outer

    def _run_sql(self, given: Node | None) -> None:
        if not given or not self._reaches_database:
            return
        is_list = self.code.value(given).form == Form.ITEMS
        for entry in self.reader.elements(given) if is_list else [self.code.value(given)]:
            # An entry may be a statement with its parameters.
            text = self.code.pattern(entry.argument(0) if entry.form == Form.ITEMS else entry)
            if text != HOLE:
                self.replay.run_sql(text, entry.path, entry.line)
            elif entry.text != "noop":
                self.replay.gap("the SQL is built at run time")

    def _check_python(self, given: Node | None) -> None:
        """Most such functions only move rows. Report those that do more."""
        for call in self.code.value(given).walk(Form.CALL) if given else ():
            is_ddl = call.text == "execute" and _CHANGES_TABLES.search(self.code.pattern(call.argument(0)))
            if is_ddl or call.text in _OF_SCHEMA_EDITOR:
                self.reader.gap(call, "RunPython may change tables here, and is not followed")

    def _migrate(self, before: dict[str, Model]) -> None:
        """Do to the database what the last operation did to the state."""
        old_keys = {new: old for old, new in self._new_keys.items()}
        for key in before | self.models:
            old, new = before.get(old_keys.get(key, key)), self.models.get(key)
            if old is new or key in self._new_keys or not all(one.is_managed for one in (old, new) if one):
                continue
            renamed = {field: name for (owner, field), name in self._new_fields.items() if owner == key}
            were = tables_of(old, before, "migration") if old else {}
            were = {renamed.get(field, field): table for field, table in were.items()}
            are = tables_of(new, self.models, "migration") if new else {}
            for field in were | are:
                migrate_table(self.replay, were.get(field), are.get(field), {} if field else renamed)

    def _text(self, call: Node, position: int, label: str) -> str:
        if not (text := self.code.text(call.argument(position, label))):
            raise _UnreadableError(f"the {label} of {call.text} is built at run time")
        return text

    def _model(self, call: Node, label: str) -> Model:
        key = model_key(self.label, self._text(call, 0, label))
        if key not in self.models:
            raise _UnreadableError(f"changes {key}, which no earlier migration creates")
        return self.models[key]

    def _change(self, model: Model, **changes: Any) -> None:
        self.models[model.key] = structs.replace(model, **changes)

    def _field_call(self, node: Node | None) -> Node | None:
        call = self.code.value(node) if node else None
        is_class = call and call.of and self.reader.lineage(call.of)[0].form != Form.FUNCTION
        return call if call and call.form == Form.CALL and is_class else None

    def _field(self, call: Node, owner: str) -> Field:
        field = self.reader.field(call, owner)
        return structs.replace(field, nullable=None) if self._is_in_doubt else field

    def create_model(self, call: Node) -> None:
        key = model_key(self.label, self._text(call, 0, "name"))
        fields, is_complete = {}, True
        for entry in self.reader.elements(call.argument(1, "fields")):
            name = self.code.text(entry.argument(0)) if entry.form == Form.ITEMS else None
            if name and (field := self._field_call(entry.argument(1))):
                fields[name] = self._field(field, key)
            else:
                is_complete = False
                self.reader.gap(entry, "a field is built at run time")
        options = self._options(call.argument(2, "options"))
        bases = (self.code.text(one) for one in self.reader.elements(call.argument(3, "bases")))
        parent = next((model_key(self.label, base) for base in bases if base), key)
        model = Model(key=key, fields=fields, is_complete=is_complete, path=call.path, line=call.line)
        proxy_of = parent if self.reader.is_true(options.get("proxy")) else ""
        self._change(self.reader.with_options(model, options.get), proxy_of=proxy_of)

    def _options(self, node: Node | None) -> dict[str, Node]:
        if not node or (value := self.code.value(node)).text == "null":
            return {}
        if value.all(Part.ITEM) != list(value.labelled.values()) or not (
            value.form == Form.ITEMS or value.text == "dict"
        ):
            self.reader.gap(node, "the options are built at run time")
        return value.labelled

    def delete_model(self, call: Node) -> None:
        del self.models[self._model(call, "name").key]

    def rename_model(self, call: Node) -> None:
        old, key = self._model(call, "old_name"), model_key(self.label, self._text(call, 1, "new_name"))
        if key == old.key:
            return
        self._new_keys[old.key] = key
        self.models[key] = structs.replace(self.models.pop(old.key), key=key)
        for model in list(self.models.values()):
            related = {name: field for name, field in model.fields.items() if field.target == old.key}
            if related or model.proxy_of == old.key:
                fields = model.fields | {
                    name: structs.replace(one, target=key) for name, one in related.items()
                }
                self._change(
                    model, fields=fields, proxy_of=key if model.proxy_of == old.key else model.proxy_of
                )

    def set_field(self, call: Node) -> None:
        model, name = self._model(call, "model_name"), self._text(call, 1, "name")
        if not (field := self._field_call(call.argument(2, "field"))):
            raise _UnreadableError("a field is built at run time")
        self._change(model, fields=model.fields | {name: self._field(field, model.key)})

    def remove_field(self, call: Node) -> None:
        model, name = self._model(call, "model_name"), self._text(call, 1, "name")
        self._change(model, fields={other: field for other, field in model.fields.items() if other != name})

    def rename_field(self, call: Node) -> None:
        model = self._model(call, "model_name")
        old, new = self._text(call, 1, "old_name"), self._text(call, 2, "new_name")
        self._new_fields[model.key, old] = new

        def renamed(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(new if name == old else name for name in names)

        self._change(
            model,
            fields=dict(zip(renamed(tuple(model.fields)), model.fields.values(), strict=True)),
            unique_together=tuple(map(renamed, model.unique_together)),
            constraints={name: renamed(fields) for name, fields in model.constraints.items()},
        )

    def alter_table(self, call: Node) -> None:
        self._change(self._model(call, "name"), db_table=self.reader.name(call.argument(1, "table")))

    def alter_options(self, call: Node) -> None:
        managed = self._options(call.argument(1, "options")).get("managed")
        self._change(self._model(call, "name"), is_managed=not managed or managed.text != "false")

    def alter_order(self, call: Node) -> None:
        field = self.code.text(call.argument(1, "order_with_respect_to"))
        self._change(self._model(call, "name"), is_ordered=bool(field))

    def alter_together(self, call: Node) -> None:
        together = self.reader.together(call.argument(1, "unique_together"))
        self._change(self._model(call, "name"), unique_together=together)

    def add_constraint(self, call: Node) -> None:
        model, given = self._model(call, "model_name"), call.argument(1, "constraint")
        name, fields = self.reader.constraint(self.code.value(given or call))
        if fields:
            self._change(model, constraints=model.constraints | {name: fields})

    def remove_constraint(self, call: Node) -> None:
        model, name = self._model(call, "model_name"), self._text(call, 1, "name")
        self._change(model, constraints={key: one for key, one in model.constraints.items() if key != name})


_CHANGES: Final[dict[str, Callable[[Operations, Node], None]]] = {
    "CreateModel": Operations.create_model,
    "DeleteModel": Operations.delete_model,
    "RenameModel": Operations.rename_model,
    "AddField": Operations.set_field,
    "AlterField": Operations.set_field,
    "RemoveField": Operations.remove_field,
    "RenameField": Operations.rename_field,
    "AlterModelTable": Operations.alter_table,
    "AlterModelOptions": Operations.alter_options,
    "AlterOrderWithRespectTo": Operations.alter_order,
    "AlterUniqueTogether": Operations.alter_together,
    "AddConstraint": Operations.add_constraint,
    "AddConstraintNotValid": Operations.add_constraint,
    "RemoveConstraint": Operations.remove_constraint,
}
