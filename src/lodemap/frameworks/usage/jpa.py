"""Queries through Spring Data's repositories and JPA's `EntityManager`."""

import re
from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.schema.fluent import flag, lineage, upper_first
from lodemap.frameworks.schema.tables import Operation, Table
from lodemap.frameworks.usage.chains import Chains, declared_type
from lodemap.frameworks.usage.found import Usage, access_at
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_OPERATIONS: Final[dict[str, tuple[Operation, ...]]] = {
    **dict.fromkeys(("find", "read", "get", "query", "search", "stream", "count", "exists"), ("select",)),
    **dict.fromkeys(("delete", "remove"), ("delete",)),
    **dict.fromkeys(("save", "merge"), ("insert", "update")),
    "persist": ("insert",),
}
_VERB: Final = re.compile(r"[a-z]*")
_BETWEEN_PROPERTIES: Final = re.compile(r"(?:And|Or|OrderBy|Asc|Desc)(?=[A-Z])")
_ENTITY: Final = re.compile(r"(?i)\b(?:from|update|join)\s+(\w+)\b(?!\.)(?=(?:\s+(?:as\s+)?(\w+))?)")
_ASSIGNMENTS: Final = re.compile(r"(?is)\bset\b(.*?)(?:\bwhere\b|$)")


def find(code: Values, tables: list[Table], root: Node, found: Usage) -> None:
    if root.path.endswith(".java"):
        _Queries(code, tables, found).read(root)


class _Queries(Chains):
    THROUGH = "jpa"

    def read(self, root: Node) -> None:
        for holder in root.walk(Form.CLASS):
            if holder.has_mark("interface") and (table := self._repository(holder)):
                for method in holder.all(Part.BODY):
                    if method.form == Form.FUNCTION and not method.has_mark("default"):
                        self._add_method(method, table, method)
        for call in root.walk(Form.CALL):
            declared = declared_type(self.code, call.receiver) if call.receiver else None
            owner = self.code.value(declared) if declared else None
            if owner and (table := self._repository(owner)):
                self._add_method(call, table, self.code.member(owner, call.text))
            elif declared and declared.text == "EntityManager" and call.items:
                self._add_managed(call, call.items[0])

    def _repository(self, holder: Node) -> Table | None:
        bases = (base for one in lineage(self.code, holder) for base in one.all(Part.BASE))
        entities = (base.one(Part.TYPE) for base in bases if base.text.endswith("Repository"))
        return next(filter(None, map(self.table_of, entities)), None)

    def _add_managed(self, call: Node, first: Node) -> None:
        if call.text == "createQuery":
            self._add_jpql(call, self.code.pattern(first))
            return
        made = self.code.value(first)
        table = (
            self.table_of(first)
            or self.table_of(declared_type(self.code, first))
            or self.table_of(made.of if made.has_mark("new") else None)
        )
        if table:
            self._add_named(call, table, [])

    def _add_method(self, site: Node, table: Table, method: Node | None) -> None:
        query = method.decorator("Query") if method else None
        if not query:
            self._add_named(site, table, list(self._derived(table, site.text.partition("By")[2])))
        elif not flag(self.code, query.argument(None, "nativeQuery")):
            self._add_jpql(site, self.code.pattern(query.argument(0, "value")))

    def _add_named(self, site: Node, table: Table, columns: list[str]) -> None:
        for operation in _OPERATIONS.get(_VERB.findall(site.text)[0], ()):
            self.found.accesses.append(
                access_at(self.code, site, table.name, operation, self.THROUGH, columns)
            )

    def _derived(self, table: Table, criteria: str) -> Iterator[str]:
        """`LastNameStartingWithAndCity` names the longest field that each part starts with."""
        fields = {
            "".join(map(upper_first, one.field.split("."))): [one.name] for one in table.columns if one.field
        }
        for part in _BETWEEN_PROPERTIES.split(criteria.replace("_", "")):
            known = {"Id": table.key} | fields
            yield from known.get(max((one for one in known if part.startswith(one)), key=len, default=""), ())

    def _add_jpql(self, site: Node, text: str) -> None:
        if text == HOLE:
            self.found.gaps.append(gap_at(site, "the query is built at run time"))
        by_entity = {re.split(r"[.:]", one.model)[-1]: one for one in self.tables}
        kinds: dict[str, Operation] = {"update": "update", "delete": "delete"}
        operation = kinds.get(text.lstrip()[:6].lower(), "select")
        for entity, alias in _ENTITY.findall(text):
            if table := by_entity.get(entity):
                names = {one.field: one.name for one in table.columns}
                named = re.findall(rf"\b{alias}\.(\w+)", text) if alias else []
                assigned = (
                    re.findall(r"(\w+)\s*=", " ".join(_ASSIGNMENTS.findall(text)))
                    if operation == "update"
                    else []
                )
                columns, written = (
                    [names[one] for one in each if one in names] for each in (named, assigned)
                )
                self.found.accesses.append(
                    access_at(self.code, site, table.name, operation, self.THROUGH, columns, written)
                )
            # Any further entity is only read.
            operation = "select"
