"""Queries through Eloquent's models and `DB::table`."""

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.schema.fluent import upper_first, with_descendants
from lodemap.frameworks.schema.tables import Table
from lodemap.frameworks.usage.chains import ALL, FIRST, SECOND, Chains, Verb, declared_type, verbs
from lodemap.frameworks.usage.found import Usage
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node


def find(code: Values, tables: list[Table], root: Node, found: Usage) -> None:
    if (file := code.index.file(root.path)) and file.language == "php":
        _Queries(code, tables, found).read(root)


class _Queries(Chains):
    THROUGH = "eloquent"
    VERBS = verbs(
        (
            "where orWhere whereNot whereIn orWhereIn whereNotIn whereNull orWhereNull whereNotNull",
            Verb(names=FIRST),
        ),
        (
            "orWhereNotNull orWhereNotIn whereBetween whereNotBetween whereDate whereMonth whereYear",
            Verb(names=FIRST),
        ),
        ("whereLike whereJsonContains whereColumn orderBy orderByDesc latest oldest", Verb(names=FIRST)),
        ("select addSelect groupBy", Verb(names=ALL)),
        ("with withCount without has whereHas orWhereHas doesntHave whereDoesntHave whereKey when", Verb()),
        (
            "join leftJoin rightJoin crossJoin joinSub leftJoinSub whereExists whereNotExists having tap",
            Verb(),
        ),
        ("limit take skip offset distinct inRandomOrder whereRaw orWhereRaw selectRaw orderByRaw", Verb()),
        (
            "withTrashed onlyTrashed lockForUpdate withoutGlobalScope withoutGlobalScopes scopes toBase",
            Verb(),
        ),
        ("find findOrFail findOr first firstOrFail sole fresh refresh", Verb(("select",))),
        ("firstWhere", Verb(("select",), FIRST)),
        ("get all value count sum avg min max", Verb(("select",), FIRST, is_last=True)),
        ("pluck", Verb(("select",), ALL, is_last=True)),
        (
            "exists doesntExist paginate simplePaginate cursorPaginate findMany",
            Verb(("select",), is_last=True),
        ),
        ("chunk chunkById each cursor lazy", Verb(("select",), is_last=True)),
        ("create forceCreate", Verb(("insert",), sets=FIRST)),
        ("insert insertGetId insertOrIgnore", Verb(("insert",), sets=FIRST, is_last=True)),
        ("insertUsing", Verb(("insert",), sets=FIRST, is_last=True)),
        ("firstOrCreate createOrFirst", Verb(("select", "insert"), sets=ALL)),
        ("firstOrNew", Verb(("select",), FIRST)),
        ("updateOrCreate updateOrInsert", Verb(("insert", "update"), FIRST, SECOND)),
        ("upsert", Verb(("insert", "update"), SECOND, FIRST, is_last=True)),
        ("update updateQuietly increment decrement", Verb(("update",), sets=FIRST, is_last=True)),
        ("touch restore", Verb(("update",), is_last=True)),
        ("save saveQuietly saveOrFail", Verb(("insert", "update"), is_last=True)),
        ("delete forceDelete destroy truncate", Verb(("delete",), is_last=True)),
    )

    def start(self, calls: list[Node]) -> Table | None:
        first, head = calls[0], calls[0].receiver
        if first.has_mark("new"):
            return self.table_of(first.of)
        if not head:
            return None
        if head.text in ("this", "self", "static") and head.form == Form.NAME:
            return self.table_of(next(head.around(Form.CLASS), None))
        named = next((one for one in calls[:2] if one.text == "table"), None)
        if named and self.code.origin(head).rpartition(".")[2] == "DB":
            return self._named_table(named)
        return self.table_of(head) or self.table_of(declared_type(self.code, head))

    def _named_table(self, call: Node) -> Table | None:
        given, holder = call.argument(0), next(call.around(Form.CLASS), None)
        heirs = (
            with_descendants(self.code, [holder])[1:]
            if holder and given and given.form == Form.MEMBER
            else []
        )
        is_overridden = given and any(f"${given.text}" in self.code.bindings(one) for one in heirs)
        if is_overridden or not (words := (self.code.text(given) or "").split()):
            self.found.gaps.append(gap_at(call, "the table's name is built at run time"))
            return None
        return Table(name=words[0], source="model", framework="eloquent")

    def passes(self, table: Table, call: Node) -> bool:
        if call.has_mark("new") or call.text in (
            "query",
            "newQuery",
            "table",
            "connection",
            "on",
            "fill",
            "forceFill",
        ):
            return True
        model = self.model_of(table)
        return bool(model and self.code.member(model, f"scope{upper_first(call.text)}"))
