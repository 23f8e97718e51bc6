"""Rails' migrations. Where there is a db/schema.rb, it stands for all of them up to its version."""

import re
from posixpath import basename, commonprefix
from typing import Final

from lodemap.frameworks.code import APPLICATION
from lodemap.frameworks.inflection import plural, singular
from lodemap.frameworks.schema.fluent import entries, flag, is_null
from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.schema.script import Script
from lodemap.frameworks.schema.tables import Column, Schema
from lodemap.frameworks.values import Values
from lodemap.languages.sketches.lowering import words
from lodemap.model.files import Role
from lodemap.model.sketch import Form, Node, Part

_PLACE: Final = re.compile(r"(.*/)?db/(\w+_)?(?:schema\.rb|migrate/(?:.*/)?(\d{1,30})_[^/]*\.rb)")
_TYPES: Final = words(
    """string text integer bigint float decimal numeric datetime timestamp timestamptz time date binary blob
    boolean json jsonb uuid citext inet cidr macaddr hstore ltree tsvector interval money enum virtual vector
    serial bigserial primary_key xml oid point bit bit_varying daterange tsrange tstzrange numrange int4range
    int8range tinytext mediumtext longtext tinyblob mediumblob longblob unsigned_integer unsigned_bigint
    geometry geography st_point"""
)
_IN_BLOCK: Final = {
    "column": "add_column",
    "references": "add_reference",
    "belongs_to": "add_reference",
    "timestamps": "add_timestamps",
    "index": "add_index",
    "foreign_key": "add_foreign_key",
    "unique_constraint": "add_unique_constraint",
    "change": "change_column",
    "change_default": "change_column_default",
    "change_null": "change_column_null",
    "rename": "rename_column",
    "remove": "remove_columns",
    "remove_references": "remove_reference",
    "remove_belongs_to": "remove_reference",
}
"""What `t.x(...)` is outside a block, where it takes the table first."""
_ALIASES: Final = {"add_belongs_to": "add_reference", "remove_belongs_to": "remove_reference"}
_HARMLESS: Final = frozenset(
    {"check_constraint", "remove_check_constraint", "exclusion_constraint", "rename_index"}
)
Options = dict[str, Node]


def find(code: Values, found: Schema) -> None:
    databases: dict[tuple[str, str], list[tuple[int, Node]]] = {}
    for file in code.index.files("path LIKE '%db/%.rb'"):
        place = _PLACE.fullmatch(file.path) if file.role in (*APPLICATION, Role.GENERATED) else None
        if place and (root := code.sketch(file.path)):
            databases.setdefault((place[1] or "", place[2] or ""), []).append((int(place[3] or -1), root))
    for files in databases.values():
        script, done = _Migrations(code, Replay(found, "rails")), -1
        for version, root in sorted(files, key=lambda one: (one[0], basename(one[1].path))):
            if version < 0:
                done = script.load(root)
            elif version > done:
                script.migrate(root)
        script.replay.finish()


class _Migrations(Script):
    TABLE_TESTS = ("table_exists?", "data_source_exists?")
    COLUMN_TESTS = ("column_exists?",)
    has_required_timestamps = True

    def load(self, root: Node) -> int:
        """Run a schema.rb, and give its version."""
        define = next((one for one in root.walk(Form.CALL) if one.text == "define"), None)
        for block in define.all(Part.BODY) if define else ():
            self.run(block)
        version = define.argument(None, "version") if define else None
        return int(version.text) if version and re.fullmatch(r"\d+(_\d+)*", version.text) else -1

    def migrate(self, root: Node) -> None:
        for holder in (one for one in root.parts if one.form == Form.CLASS):
            base = holder.one(Part.BASE)
            self.has_required_timestamps = bool(base and base.items and base.items[0].text != "4.2")
            if method := self.code.member(holder, "change") or self.code.member(holder, "up"):
                self.run(method)

    def step(self, call: Node) -> bool:
        kind, receiver = _ALIASES.get(call.text, call.text), call.receiver
        if kind == "down" and receiver:
            return True
        if self.table and receiver and self._is_table(receiver):
            self.at(call)
            self._in_block(call)
        elif receiver and receiver.text not in ("self", "connection"):
            return False
        elif kind == "execute":
            self.run_sql(call)
        elif kind == "revert":
            self.at(call)
            self.replay.gap("revert is not understood")
        elif hasattr(self, f"on_{kind}"):
            self.at(call)
            self._apply(kind, self.text(call.argument(0)), call.items[1:], call)
        else:
            return False
        return True

    def _is_table(self, receiver: Node) -> bool:
        parameter = self.code.value(receiver)
        call = next(parameter.around(Form.CALL), None) if parameter.form == Form.PARAMETER else None
        return parameter.form == Form.PARAMETER and (not call or call.text.endswith("_table"))

    def _in_block(self, call: Node) -> None:
        kind = _IN_BLOCK.get(call.text, call.text)
        if kind in _TYPES:
            for name in self.texts(*(one for one in call.items if one.form != Form.ITEMS)):
                self._add(self.table, name, kind, self._options(call))
        elif hasattr(self, f"on_{kind}"):
            self._apply(kind, self.table, call.items, call)
        elif kind not in _HARMLESS and not kind.endswith("?"):
            self.replay.gap(f"{kind} is not understood", self.table)

    def _options(self, call: Node) -> Options:
        last = call.argument(-1)
        return (
            self.value(last).labelled if last and self.value(last).form == Form.ITEMS else {}
        ) | call.labelled

    def _apply(self, kind: str, table: str, arguments: list[Node], call: Node) -> None:
        if not table:
            self.replay.gap("the table's name is built at run time")
            return
        arguments = [one for one in arguments if not (one.form == Form.ITEMS and one.labelled)]
        if arguments and not all(self.texts(arguments[0])) and "index" not in kind:
            self.replay.gap("the name is built at run time", table)
            return
        table = getattr(self, f"on_{kind}")(table, arguments, self._options(call)) or table
        # The block of drop_table only says how to undo it.
        for block in () if kind.startswith("drop_") else call.all(Part.BODY):
            self.run(block, table=table)

    def _is(self, options: Options, label: str, value: bool) -> bool:
        return flag(self.code, options.get(label)) is value

    def _add(self, table: str, name: str, kind: str, options: Options) -> None:
        if not name:
            self.replay.gap("the column's name is built at run time", table)
            return
        is_filled = not is_null(options.get("default")) or kind in (
            "primary_key",
            "serial",
            "bigserial",
            "virtual",
        )
        nullable = not self._is(options, "null", False)
        self.replay.add(table, Column(name=name, type=kind, nullable=nullable, has_default=is_filled))
        if kind == "primary_key" or self._is(options, "primary_key", True):
            self.replay.set_key(table, [name])
        self.on_add_index(table, [], entries(self.code, options.get("index")), name)

    def _first(self, arguments: list[Node], count: int = 1) -> list[str]:
        return [*map(self.text, arguments), "", ""][:count]

    def on_create_table(self, table: str, _: list[Node], options: Options) -> None:
        if self._is(options, "if_not_exists", True) and self.replay.get(table):
            return
        key, given = self.texts(options.get("primary_key")) or ["id"], options.get("id")
        self.replay.create(table, key=[] if self._is(options, "id", False) and key == ["id"] else key)
        if len(key) == 1 and not self._is(options, "id", False):
            kind = self.text(entries(self.code, given).get("type") or given) or "primary_key"
            self.replay.add(table, Column(name=key[0], type=kind, has_default=kind != "string"))

    def on_create_virtual_table(self, table: str, *_: object) -> None:
        self.replay.create(table)
        self.replay.gap("the columns of a virtual table are not read", table)

    def _join_table(self, first: str, arguments: list[Node], options: Options) -> str:
        """`shop_a` and `shop_b` make `shop_a_b`."""
        low, high = sorted([first, *self._first(arguments)])
        shared = commonprefix([low, high]).rfind("_") + 1
        return self.text(options.get("table_name")) or f"{low}_{high[shared:]}"

    def on_create_join_table(self, first: str, arguments: list[Node], options: Options) -> str:
        table, nullable = (
            self._join_table(first, arguments, options),
            self._is(entries(self.code, options.get("column_options")), "null", True),
        )
        names = (f"{singular(one)}_id" for one in (first, *self._first(arguments)))
        self.replay.create(table, [Column(name=one, type="bigint", nullable=nullable) for one in names])
        return table

    def on_drop_join_table(self, first: str, arguments: list[Node], options: Options) -> None:
        self.replay.drop(self._join_table(first, arguments, options))

    def on_change_table(self, *_: object) -> None:
        """Its block does all."""

    def on_drop_table(self, table: str, arguments: list[Node], _: Options) -> None:
        for one in (table, *self.texts(*arguments)):
            self.replay.drop(one)

    def on_rename_table(self, table: str, arguments: list[Node], _: Options) -> None:
        self.replay.rename(table, *self._first(arguments))

    def on_add_column(self, table: str, arguments: list[Node], options: Options) -> None:
        name, kind = self._first(arguments, 2)
        self._add(table, name, kind, options)

    def on_change_column(self, table: str, arguments: list[Node], options: Options) -> None:
        name, kind = self._first(arguments, 2)
        self.replay.alter(table, name, type=kind)
        if "null" in options:
            self.replay.alter(table, name, nullable=not self._is(options, "null", False))
        if "default" in options:
            self.replay.alter(table, name, has_default=not is_null(options["default"]))

    def on_change_column_null(self, table: str, arguments: list[Node], _: Options) -> None:
        self.replay.alter(
            table, *self._first(arguments), nullable=flag(self.code, next(iter(arguments[1:]), None))
        )

    def on_change_column_default(self, table: str, arguments: list[Node], options: Options) -> None:
        default = options.get("to") or next(iter(arguments[1:]), None)
        self.replay.alter(table, *self._first(arguments), has_default=not is_null(default))

    def on_rename_column(self, table: str, arguments: list[Node], _: Options) -> None:
        old, new = self._first(arguments, 2)
        if new:
            self.replay.rename_column(table, old, new)
        else:
            self.replay.gap("the column's name is built at run time", table)

    def on_remove_column(self, table: str, arguments: list[Node], options: Options) -> None:
        self.on_remove_columns(table, arguments[:1], options)

    def on_remove_columns(self, table: str, arguments: list[Node], _: Options) -> None:
        for name in self.texts(*arguments):
            self.replay.drop_column(table, name)

    def on_add_timestamps(self, table: str, _: list[Node], options: Options) -> None:
        for name in ("created_at", "updated_at"):
            self._add(table, name, "datetime", options)
            if "null" not in options:
                self.replay.alter(table, name, nullable=not self.has_required_timestamps)

    def on_remove_timestamps(self, table: str, *_: object) -> None:
        for name in ("created_at", "updated_at"):
            self.replay.drop_column(table, name)

    def on_add_reference(self, table: str, arguments: list[Node], options: Options) -> None:
        for name in self.texts(*arguments):
            columns = [f"{name}_type"] * (
                "polymorphic" in options and not self._is(options, "polymorphic", False)
            )
            for column in columns:
                self._add(table, column, "string", {key: options[key] for key in options.keys() & {"null"}})
            plain = {key: one for key, one in options.items() if key != "index"}
            self._add(table, f"{name}_id", self.text(options.get("type")) or "bigint", plain)
            self.on_add_index(table, [], entries(self.code, options.get("index")), *columns, f"{name}_id")
            if "foreign_key" in options and not self._is(options, "foreign_key", False):
                given = entries(self.code, options["foreign_key"])
                self._link(table, f"{name}_id", self.text(given.get("to_table")) or plural(name), given)

    def on_remove_reference(self, table: str, arguments: list[Node], options: Options) -> None:
        for name in self.texts(*arguments):
            for ending in ("id", "type") if "polymorphic" in options else ("id",):
                self.replay.drop_column(table, f"{name}_{ending}")

    def _link(self, table: str, column: str, target: str, options: Options) -> None:
        columns, keys = self.texts(options.get("column")) or [column], self.texts(options.get("primary_key"))
        self.replay.add_foreign_key(table, columns, target, keys or ["id"], self.text(options.get("name")))

    def on_add_foreign_key(self, table: str, arguments: list[Node], options: Options) -> None:
        (target,) = self._first(arguments)
        self._link(table, f"{singular(target)}_id", target, options)

    def on_remove_foreign_key(self, table: str, arguments: list[Node], options: Options) -> None:
        target = self.text(options.get("to_table")) or self._first(arguments)[0]
        name, known = self.text(options.get("column")), self.replay.get(table)
        self.replay.drop_constraint(table, self.text(options.get("name")))
        for column in known.columns if known else ():
            if column.name == name or (not name and column.references.partition(".")[0] == target):
                column.references = ""

    def on_add_index(self, table: str, arguments: list[Node], options: Options, *names: str) -> None:
        if self._is(options, "unique", True) and "where" not in options:
            self.on_add_unique_constraint(table, arguments, options, *names)

    def on_add_unique_constraint(
        self, table: str, arguments: list[Node], options: Options, *names: str
    ) -> None:
        columns = list(names) or self.texts(*arguments[:1])
        if columns and all(self.replay.column(table, one) for one in columns):
            name = self.text(options.get("name")) or f"index_{table}_on_{'_and_'.join(columns)}"
            self.replay.add_unique(table, columns, name)

    def on_remove_index(self, table: str, arguments: list[Node], options: Options) -> None:
        if name := self.text(options.get("name")):
            self.replay.drop_constraint(table, name)
        else:
            self.replay.drop_unique(table, self.texts(*arguments[:1], options.get("column")))
