"""Queries through Drizzle's builders and its relational API."""

from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.schema.fluent import called_on, chain, entries, flag
from lodemap.frameworks.schema.tables import Operation, Table
from lodemap.frameworks.usage.chains import FIRST, Chains
from lodemap.frameworks.usage.found import Usage, access_at
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

_OPERATIONS: Final[dict[str, Operation]] = {
    **dict.fromkeys(
        ("from", "leftJoin", "rightJoin", "innerJoin", "fullJoin", "crossJoin", "$count"), "select"
    ),
    "insert": "insert",
    "update": "update",
    "delete": "delete",
}
_AFTERWARDS: Final = ("then", "catch", "finally")


def find(code: Values, tables: list[Table], root: Node, found: Usage) -> None:
    _Queries(code, tables, found).read(root)


class _Queries(Chains):
    THROUGH = "drizzle"

    def table_of(self, model: Node | None) -> Table | None:
        calls = chain(self.code.value(model)) if model else []
        if calls and calls[0].text in ("alias", "aliasedTable"):
            calls = chain(self.code.value(calls[0].items[0])) if calls[0].items else []
        places = {(one.path, one.line) for one in calls}
        return next((one for one in self.tables if (one.path, one.line) in places), None)

    def read(self, root: Node) -> None:
        for last in root.walk(Form.CALL):
            calls = [] if called_on(last) else [one for one in chain(last) if one.text not in _AFTERWARDS]
            for call in calls:
                if call.text in _OPERATIONS and call.receiver and (table := self.table_of(call.argument(0))):
                    self._add_built(table, call, calls)
                elif call.text in ("findMany", "findFirst") and call.receiver:
                    self._add_relational(call, call.receiver)

    def _members(self, table: Table, calls: list[Node], row: Node | None = None) -> Iterator[str]:
        """List the columns that are written as `users.name`, or as a member of the row of a callback."""
        for member in (one for call in calls for given in call.items for one in given.walk(Form.MEMBER)):
            owner = self.code.value(member.of) if member.of else None
            function = owner.parent if owner and owner.form == Form.PARAMETER else None
            is_row = row and function and function.parent is row and function.one(Part.PARAMETER) is owner
            if is_row or self.table_of(member.of) is table:
                yield from self.spelled(table, [member.text])

    def _add_built(self, table: Table, call: Node, calls: list[Node]) -> None:
        operation, columns = _OPERATIONS[call.text], list(self._members(table, calls))
        columns += [
            "*" for one in calls if one.text in ("select", "selectDistinct", "returning") and not one.items
        ]
        sets = [one for one in calls if one.text in ("values", "set") and operation != "select"]
        written = [name for one in sets for name in self.written(table, one, FIRST)]
        self.found.accesses.append(
            access_at(self.code, call, table.name, operation, self.THROUGH, columns, written)
        )
        for one in calls if operation == "insert" else ():
            if one.text in ("onConflictDoUpdate", "onDuplicateKeyUpdate"):
                changed = self.spelled(
                    table, entries(self.code, entries(self.code, one.argument(0)).get("set"))
                )
                self.found.accesses.append(
                    access_at(self.code, one, table.name, "update", self.THROUGH, (), changed)
                )

    def _add_relational(self, call: Node, member: Node) -> None:
        """As in `db.query.users.findMany()`, where `users` is the name of the table's variable."""
        named = (one for one in self.tables if one.model.rpartition("::")[2] == member.text)
        if member.of and member.of.text == "query" and (table := next(named, None)):
            chosen = entries(self.code, entries(self.code, call.argument(0)).get("columns"))
            kept = [key for key, one in chosen.items() if flag(self.code, one)] or ["*"]
            columns = [*self._members(table, [call], call.argument(0)), *self.spelled(table, kept)]
            self.found.accesses.append(
                access_at(self.code, call, table.name, "select", self.THROUGH, columns)
            )
