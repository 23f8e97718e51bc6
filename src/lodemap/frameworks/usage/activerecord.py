"""Queries through Active Record's models."""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from lodemap.frameworks.schema.activerecord import declarations
from lodemap.frameworks.schema.fluent import lineage
from lodemap.frameworks.schema.tables import Table
from lodemap.frameworks.usage.chains import ALL, FIRST, NONE, Chains, Verb, verbs
from lodemap.frameworks.usage.found import Usage
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

_ASSOCIATIONS: Final = ("has_many", "has_one", "has_and_belongs_to_many", "belongs_to")
_COMPARED: Final = re.compile(
    r"(?i)(?:^|\(|\b(?:and|or)\s)\s*([a-z_][\w.]*)\s*(?:[=<>]|!=|\s(?:is|in|like|ilike|between|not)\b)"
)
"""The left side of each comparison in a piece of SQL, such as `age > ? AND name IS NULL`."""


def find(code: Values, tables: list[Table], root: Node, found: Usage) -> None:
    if (file := code.index.file(root.path)) and file.language == "ruby":
        _Queries(code, tables, found).read(root)


class _Queries(Chains):
    THROUGH = "activerecord"
    VERBS = verbs(
        ("where not rewhere", Verb(names=FIRST)),
        ("select reselect order reorder group", Verb(names=ALL)),
        ("all joins left_joins left_outer_joins includes preload eager_load references merge or and", Verb()),
        ("limit offset distinct having unscoped unscope lock readonly reverse_order in_batches", Verb()),
        ("find first first! last last! take take! sole reload", Verb(("select",))),
        ("find_by find_by! find_sole_by find_or_initialize_by", Verb(("select",), FIRST)),
        ("pluck pick count sum average minimum maximum exists?", Verb(("select",), ALL, is_last=True)),
        ("ids any? none? many? find_each find_in_batches", Verb(("select",), is_last=True)),
        ("create create!", Verb(("insert",), sets=FIRST)),
        ("insert insert! insert_all insert_all!", Verb(("insert",), sets=FIRST, is_last=True)),
        ("find_or_create_by find_or_create_by! create_or_find_by", Verb(("select", "insert"), sets=FIRST)),
        ("first_or_create first_or_create!", Verb(("select", "insert"), sets=FIRST)),
        ("upsert upsert_all", Verb(("insert", "update"), sets=FIRST, is_last=True)),
        ("update update! update_all update_columns", Verb(("update",), sets=slice(-1, None), is_last=True)),
        (
            "update_column update_attribute increment! decrement! toggle!",
            Verb(("update",), sets=FIRST, is_last=True),
        ),
        ("increment_counter decrement_counter touch touch_all", Verb(("update",), sets=FIRST, is_last=True)),
        ("save save!", Verb(("insert", "update"), is_last=True)),
        ("delete destroy destroy! delete_all destroy_all", Verb(("delete",), is_last=True)),
        ("delete_by destroy_by", Verb(("delete",), FIRST, is_last=True)),
    )

    def start(self, calls: list[Node]) -> Table | None:
        head = calls[0].receiver
        if not head or head.text == "self":
            # The lambda of `has_many` speaks of the other table.
            if any(one.text in _ASSOCIATIONS for one in calls[0].around(Form.CALL)):
                return None
            return self.table_of(next(calls[0].around(Form.CLASS), None))
        return self.table_of(head)

    def passes(self, table: Table, call: Node) -> bool:
        if call.text == "new":
            return True
        model = self.model_of(table)
        scopes = (
            one
            for each in (lineage(self.code, model) if model else ())
            for one in declarations(each, "scope")
        )
        return any(one.items[0].text == call.text for one in scopes)

    def arguments(self, call: Node, which: slice) -> list[Node]:
        """Keywords are one more argument, as if they were in braces."""
        keywords = list(call.labelled.values()) if which != NONE else []
        record = Node(Form.ITEMS, "", call.line, call.column, call.start, call.end, keywords, Part.ITEM)
        return [*call.items, *[record] * bool(keywords)][which]

    def columns_in(self, table: Table, node: Node) -> Iterable[str]:
        value = self.code.value(node)
        if value.form == Form.ITEMS:
            # In `where(users: {name: n})`, the key is a table.
            nested = {key: one.labelled for key, one in value.labelled.items() if one.form == Form.ITEMS}
            return self.spelled(
                table, [*(key for key in value.labelled if not nested.get(key)), *nested.get(table.name, ())]
            )
        return self.spelled(table, [self.code.pattern(value)])

    def spelled(self, table: Table, names: Iterable[str]) -> Iterator[str]:
        model = self.model_of(table)
        elsewhere = {one.items[0].text for one in declarations(model, *_ASSOCIATIONS[:3])} if model else set()
        for name in (one for one in names if one not in elsewhere):
            # A subquery has its own tables.
            own = re.split(r"(?i)\bselect\b", name)[0]
            yield from super().spelled(
                table, _COMPARED.findall(own) or own.split(",")[: 1 if "(" in own else None]
            )
