"""What Python's ORMs have in common: a record is made by calling its class, and changed by assignment."""

from functools import cached_property

from lodemap.frameworks.schema.fluent import chain
from lodemap.frameworks.schema.tables import Table
from lodemap.frameworks.usage.chains import Chains, declared_type
from lodemap.frameworks.usage.found import access_at
from lodemap.model.sketch import Form, Node, Part


class Records(Chains):
    def arguments(self, call: Node, which: slice) -> list[Node]:
        """Keywords are one more argument, as if they were a dictionary."""
        keywords = [one for one in call.all(Part.ITEM) if one.label or one.form == Form.SPREAD]
        record = Node(Form.ITEMS, "", call.line, call.column, call.start, call.end, keywords, Part.ITEM)
        return [*(one for one in call.items if one.form != Form.SPREAD), *[record] * bool(keywords)][which]

    def record(self, node: Node | None) -> Table | None:
        """Tell which table an expression is a record of."""
        if not node:
            return None
        if node.form == Form.NAME and node.text == "self":
            return self.table_of(next(node.around(Form.CLASS), None))
        if declared := self.table_of(declared_type(self.code, node)):
            return declared
        calls = chain(self.code.value(node))
        return self.table_of(calls[-1].of) or self.subject(calls) if calls else None

    def read_assignments(self, root: Node) -> None:
        for assignment in root.walk(Form.ASSIGN):
            target = assignment.one(Part.TARGET)
            if not target or target.form != Form.MEMBER or target.text not in self._fields:
                continue
            if (table := self.record(target.of)) and (written := self.own_columns(table, [target.text])):
                self.found.accesses.append(
                    access_at(self.code, assignment, table.name, "update", self.THROUGH, (), written)
                )

    @cached_property
    def _fields(self) -> set[str]:
        return {name for table in self.tables for one in table.columns for name in (one.field, one.name)}

    def own_columns(self, table: Table, names: list[str]) -> list[str]:
        """Turn fields into columns, and leave out relations and whatever else is none."""
        columns = {name: one.name for one in table.columns for name in (one.name, one.field)}
        return [columns[name] for name in names if name in columns]
