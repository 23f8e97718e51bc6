"""Laravel's migrations: the `up` of each, in the order of the files' names."""

from posixpath import basename
from typing import Final

from lodemap.frameworks.inflection import laravel_snake, plural
from lodemap.frameworks.schema.fluent import chain, flag, is_null
from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.schema.script import Script
from lodemap.frameworks.schema.tables import Column, Schema
from lodemap.frameworks.values import Values
from lodemap.languages.sketches.lowering import words
from lodemap.model.sketch import Form, Node, Part

_SIZES: Final = ("tiny", "small", "medium", "big")
_SERIALS: Final = frozenset(
    {"id", "increments", "integerIncrements", *(f"{one}Increments" for one in _SIZES)}
)
_INTEGERS: Final = frozenset(
    {"integer", "unsignedInteger", *(f"{one}Integer" for one in _SIZES)}
    | {f"unsigned{one.title()}Integer" for one in _SIZES}
)
_DEFAULT_NAMES: Final = {
    **dict.fromkeys(("softDeletes", "softDeletesTz", "softDeletesDatetime"), "deleted_at"),
    "id": "id",
    "uuid": "uuid",
    "ulid": "ulid",
    "rememberToken": "remember_token",
    "ipAddress": "ip_address",
    "macAddress": "mac_address",
}
_TYPES: Final = words(
    """char string tinyText text mediumText longText float double decimal unsignedDecimal unsignedFloat
    unsignedDouble boolean enum set json jsonb date dateTime dateTimeTz time timeTz timestamp timestampTz year
    binary foreignId foreignUuid foreignUlid foreignIdFor geometry geography point lineString polygon
    geometryCollection multiPoint multiLineString multiPolygon vector computed rawColumn"""
).union(_SERIALS, _INTEGERS, _DEFAULT_NAMES)
_SPELLINGS: Final = {one.lower(): one for one in _TYPES}
"""PHP's methods match in any letter case."""
_TIMESTAMPS: Final = ("timestamps", "timestampsTz", "nullableTimestamps", "nullableTimestampsTz", "datetimes")
_DROPPED: Final = {
    **dict.fromkeys(("dropTimestamps", "dropTimestampsTz"), ("created_at", "updated_at")),
    **dict.fromkeys(("dropSoftDeletes", "dropSoftDeletesTz"), ("deleted_at",)),
    "dropRememberToken": ("remember_token",),
}
_FILLERS: Final = frozenset({"useCurrent", "autoIncrement", "storedAs", "virtualAs", "generatedAs"})
_HARMLESS: Final = words(
    """index fullText fulltext spatialIndex rawIndex dropIndex dropFullText dropSpatialIndex renameIndex
    engine charset collation comment temporary innoDb getTable"""
)


def find(code: Values, found: Schema) -> None:
    roots = [one for one in code.sketches_with(["php"], "Migration") if code.imports(one, "Illuminate")]
    if not roots:
        return
    # Modules and packages have their own manifests, but share the database of the application around them.
    files = code.index.files("path = 'artisan' OR path LIKE '%/artisan'")
    folders = sorted((one.path.removesuffix("artisan") for one in files), key=len, reverse=True)
    scripts: dict[str, _Migrations] = {}
    for root in sorted(roots, key=lambda one: basename(one.path)):
        folder = next((one for one in folders if root.path.startswith(one)), "")
        for holder in root.walk(Form.CLASS):
            is_migration = any(one.text == "Migration" for one in code.ancestors(holder)[1:])
            if is_migration and (up := code.member(holder, "up")):
                scripts.setdefault(folder, _Migrations(code, Replay(found, "laravel", "mysql"))).run(up)
    for script in scripts.values():
        script.replay.finish()


def table_of(code: Values, model: Node) -> str | None:
    """Name the table of a model class. None if that is decided at run time."""
    if model.form == Form.CLASS and (given := code.member(model, "$table")):
        return code.text(given.value)
    if model.form == Form.CLASS and (getter := code.member(model, "getTable")):
        return code.text(next(code.returned(getter), None))
    name = laravel_snake(model.text)
    is_pivot = any(one.text in ("Pivot", "MorphPivot") for one in code.ancestors(model))
    return name if is_pivot else plural(name)


class _Migrations(Script):
    TABLE_TESTS = ("hasTable",)
    COLUMN_TESTS = ("hasColumn",)

    def step(self, call: Node) -> bool:
        calls = chain(call)
        if not (head := calls[0].receiver):
            return False
        if self.table and self._is_blueprint(head):
            if calls[0].text not in _HARMLESS:
                self.at(calls[0])
                self._blueprint(calls[0], {one.text: one for one in calls[1:]})
        elif self._is_schema(call) and call.text in (
            "create",
            "table",
            "rename",
            "drop",
            "dropIfExists",
            "dropColumns",
        ):
            self.at(call)
            self._schema(call)
        elif call.text in ("statement", "unprepared") and self.code.origin(head).endswith("DB"):
            self.run_sql(call)
        else:
            return False
        return True

    def _is_schema(self, call: Node) -> bool:
        """It is the facade, or a builder that a connection gave."""
        calls = chain(self.value(call.receiver)) if call.receiver else []
        head = calls[0].receiver if calls else call.receiver
        is_kept = head and head.form == Form.MEMBER and head.text == "schema"
        is_built = any(one.text == "getSchemaBuilder" for one in calls)
        return bool(is_kept or is_built or self.code.origin(head).rpartition(".")[2] == "Schema")

    def _is_blueprint(self, head: Node) -> bool:
        parameter = self.code.value(head)
        if parameter.form != Form.PARAMETER or not parameter.parent:
            return False
        declared, call = parameter.one(Part.TYPE), parameter.parent.parent
        return declared.text == "Blueprint" if declared else bool(call and self._is_schema(call))

    def _schema(self, call: Node) -> None:
        table, second = self.text(call.argument(0, "table", "from")), call.argument(1, "callback", "to")
        if not table or (call.text == "rename" and not self.text(second)):
            self.replay.gap("the table's name is built at run time", table)
        elif call.text == "rename":
            self.replay.rename(table, self.text(second))
        elif call.text == "dropColumns":
            self._drop_columns(table, self.texts(second))
        elif call.text in ("drop", "dropIfExists"):
            self.replay.drop(table)
        else:
            if call.text == "create":
                self.replay.create(table)
            if second and (function := self.value(second)).form == Form.FUNCTION:
                self.run(function, table=table)
            else:
                self.replay.gap("the columns are built at run time", table)

    def _drop_columns(self, table: str, names: list[str] | tuple[str, ...]) -> None:
        for name in names:
            if name:
                self.replay.drop_column(table, name)
            else:
                self.replay.gap("the column's name is built at run time", table)

    def _blueprint(self, call: Node, modifiers: dict[str, Node]) -> None:
        kind, table, replay = _SPELLINGS.get(call.text.lower(), call.text), self.table, self.replay
        names = self.texts(call.argument(0, "column", "columns", "name", "from"))
        if kind in _TIMESTAMPS:
            for name in ("created_at", "updated_at"):
                replay.add(table, Column(name=name, type="timestamp", nullable=True))
        elif kind == "foreignIdFor":
            self._column_for_model(call, modifiers)
        elif not all(names) or not (names or kind in _DEFAULT_NAMES or kind.startswith("drop")):
            replay.gap(f"{kind} is not understood", table)
        elif kind in _TYPES:
            self._column(names[0] if names else _DEFAULT_NAMES[kind], kind, call, modifiers)
        elif kind.lower().endswith("morphs") and kind != "dropMorphs":
            for ending in ("type", "id"):
                replay.add(
                    table,
                    Column(name=f"{names[0]}_{ending}", type=kind, nullable=kind.startswith("nullable")),
                )
        elif kind == "renameColumn" and (new := self.text(call.argument(1, "to"))):
            replay.rename_column(table, names[0], new)
        elif kind in ("primary", "unique", "foreign"):
            self._constrain(kind, names, self.text(call.argument(1, "name")), modifiers)
        else:
            self._drop(call, names)

    def _drop(self, call: Node, names: list[str]) -> None:
        kind, table = call.text, self.table
        if kind in ("dropColumn", "dropConstrainedForeignId"):
            self._drop_columns(table, self.texts(*call.items))
        elif kind in _DROPPED:
            self._drop_columns(table, names or _DROPPED[kind])
        elif kind == "dropMorphs" and names:
            self._drop_columns(table, [f"{names[0]}_type", f"{names[0]}_id"])
        elif kind == "dropPrimary":
            self.replay.set_key(table, [])
        elif kind in ("dropUnique", "dropForeign") and call.items and names:
            is_list = self.value(call.items[0]).form == Form.ITEMS
            self.replay.drop_constraint(table, self._constraint(kind[4:], names) if is_list else names[0])
        elif kind in ("drop", "dropIfExists"):
            self.replay.drop(table)
        else:
            self.replay.gap(f"{kind} is not understood", table)

    def _constraint(self, kind: str, columns: list[str]) -> str:
        return "_".join((self.table, *columns, kind)).lower()

    def _constrain(self, kind: str, columns: list[str], name: str, modifiers: dict[str, Node]) -> None:
        name = name or self._constraint(kind, columns)
        if kind == "primary":
            self.replay.set_key(self.table, columns)
        elif kind == "unique":
            self.replay.add_unique(self.table, columns, name)
        elif "on" in modifiers and (target := self.text(modifiers["on"].argument(0))):
            targets = self.texts(*modifiers["references"].items) if "references" in modifiers else []
            self.replay.add_foreign_key(self.table, columns, target, targets, name)

    def _column_for_model(self, call: Node, modifiers: dict[str, Node]) -> None:
        model = self.value(call.items[0]) if call.items else None
        if model and model.form in (Form.CLASS, Form.IMPORT):
            name = self.text(call.argument(1, "column")) or f"{laravel_snake(model.text)}_id"
            self._column(name, "foreignId", call, modifiers, table_of(self.code, model))
        else:
            self.replay.gap("the model is not known", self.table)

    def _column(
        self, name: str, kind: str, call: Node, modifiers: dict[str, Node], target: str | None = None
    ) -> None:
        is_serial = kind in _SERIALS or "autoIncrement" in modifiers
        is_serial = is_serial or (
            kind in _INTEGERS and bool(flag(self.code, call.argument(1, "autoIncrement")))
        )
        nullable = "nullable" in modifiers and flag(self.code, modifiers["nullable"].argument(0)) is not False
        default = modifiers["default"].argument(0) if "default" in modifiers else None
        column = Column(
            name=name,
            type=kind,
            nullable=nullable or kind == "rememberToken" or kind.startswith("softDeletes"),
            has_default=is_serial or not is_null(default) or not _FILLERS.isdisjoint(modifiers),
        )
        if "change" in modifiers and (old := self.replay.column(self.table, name)):
            column.references = old.references
            # Laravel 11 drops a modifier that is not repeated, and earlier versions keep it.
            column.nullable = None if old.nullable and "nullable" not in modifiers else column.nullable
            column.has_default |= old.has_default and "default" not in modifiers
        self.replay.add(self.table, column)
        for constraint in {"primary", "unique"} & {*modifiers, "primary" * is_serial}:
            given = modifiers[constraint].argument(0) if constraint in modifiers else None
            self._constrain(constraint, [name], self.text(given), {})
        if constrained := modifiers.get("constrained"):
            key = self.text(constrained.argument(1, "column")) or "id"
            target = (
                self.text(constrained.argument(0, "table")) or target or plural(name.removesuffix(f"_{key}"))
            )
            self.replay.add_foreign_key(
                self.table, [name], target, [key], self._constraint("foreign", [name])
            )
        self._constrain("foreign", [name], "", modifiers)
