"""Queries through Django's models."""

from collections.abc import Iterable, Iterator
from typing import Final

from lodemap.frameworks.schema.fluent import UNREAD, entries
from lodemap.frameworks.schema.tables import Operation, Table
from lodemap.frameworks.usage.chains import ALL, Verb, verbs
from lodemap.frameworks.usage.found import Usage, access_at
from lodemap.frameworks.usage.records import Records
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node

_SHORTCUTS: Final = ("get_object_or_404", "get_list_or_404")
_LAST: Final = slice(-1, None)


def find(code: Values, tables: list[Table], root: Node, found: Usage) -> None:
    if root.path.endswith(".py"):
        queries = _Queries(code, tables, found)
        queries.read(root)
        queries.read_assignments(root)
        queries.read_constructions(root)


def _both(names: str) -> str:
    """Each has a twin for `async` code."""
    return " ".join(f"{name} a{name}" for name in names.split())


class _Queries(Records):
    THROUGH = "django"
    VERBS = verbs(
        ("filter exclude order_by values values_list only defer distinct annotate alias", Verb(names=ALL)),
        ("all none using reverse select_related prefetch_related select_for_update union", Verb()),
        (f"{_both('get first last latest earliest')} {' '.join(_SHORTCUTS)}", Verb(("select",), ALL)),
        (
            _both("count exists aggregate in_bulk iterator refresh_from_db"),
            Verb(("select",), ALL, is_last=True),
        ),
        (_both("create"), Verb(("insert",), sets=ALL)),
        (_both("bulk_create"), Verb(("insert",), is_last=True)),
        (_both("get_or_create"), Verb(("select", "insert"), sets=ALL, is_last=True)),
        (_both("update_or_create"), Verb(("update", "insert"), sets=ALL, is_last=True)),
        (_both("update"), Verb(("update",), sets=ALL, is_last=True)),
        (_both("bulk_update"), Verb(("update",), sets=_LAST, is_last=True)),
        (_both("save"), Verb(("insert", "update"), sets=_LAST, is_last=True)),
        (_both("delete"), Verb(("delete",), is_last=True)),
    )

    def start(self, calls: list[Node]) -> Table | None:
        first, head = calls[0], calls[0].receiver
        if first.text in _SHORTCUTS:
            return self.table_of(first.argument(0))
        if head and head.form == Form.MEMBER and head.text.endswith(("objects", "manager")):
            return self.table_of(head.of)
        if first.text.removeprefix("a") in ("save", "delete", "refresh_from_db"):
            return self.record(head)
        return self.table_of(first.of) if len(calls) > 1 else None

    def does(self, call: Node, verb: Verb) -> tuple[Operation, ...]:
        return (
            ("update",)
            if "update_fields" in call.labelled and call.text.endswith("save")
            else verb.operations
        )

    def passes(self, table: Table, call: Node) -> bool:
        return self.table_of(call.of) is table

    def read_constructions(self, root: Node) -> None:
        """`Post(title=x)` writes nothing yet, but names the columns that a later `save` will write."""
        for call in root.walk(Form.CALL):
            if call.labelled and call.text[:1].isupper() and (table := self.table_of(call.of)):
                written = self.spelled(table, call.labelled)
                self.found.accesses.append(
                    access_at(self.code, call, table.name, "insert", self.THROUGH, (), written)
                )

    def columns_in(self, table: Table, node: Node) -> Iterable[str]:
        value = self.code.value(node)
        calls = [] if value.form in (Form.CLASS, Form.FUNCTION) else list(value.walk(Form.CALL))
        conditions = [name for call in calls if call.text == "Q" for name in call.labelled]
        # `F("a")` and `Sum("a")` name a field.
        inner = [
            self.code.text(call.argument(0)) or ""
            for call in calls
            if call.text[:1].isupper() and call.text != "Value"
        ]
        return self.spelled(table, [self.code.text(value) or "", *value.labelled, *conditions, *inner])

    def written(self, table: Table, call: Node, which: slice) -> Iterator[str]:
        for name in "defaults", "create_defaults":
            yield from self.spelled(
                table, [key for key in entries(self.code, call.argument(None, name)) if key != UNREAD]
            )
        yield from self.spelled(table, self.code.texts(call.argument(None, "update_fields", "fields")) or ())
        if call.text.removeprefix("a") != "save":
            yield from super().written(table, call, which)

    def spelled(self, table: Table, names: Iterable[str]) -> Iterator[str]:
        fields = [name.removeprefix("-").partition("__")[0] for name in names if name]
        return iter(
            self.own_columns(
                table, [key for name in fields for key in (table.key if name == "pk" else [name])]
            )
        )
