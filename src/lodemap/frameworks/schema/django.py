"""Django's models. Its migrations are not replayed."""

from collections.abc import Iterator
from posixpath import basename, dirname
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.schema.tables import Column, Schema, Table
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node

_RELATIONS: Final = ("ForeignKey", "OneToOneField")
_USERS: Final = ("AbstractUser", "AbstractBaseUser")


def find(code: Values, found: Schema) -> None:
    for root in code.sketches_with(["python"], "models"):
        if "/models/" in f"/{root.path.removesuffix('.py')}/":
            for model in root.parts:
                if _is_model(code, model) and not _is_set(code, model, "abstract", "proxy"):
                    found.tables.extend(_tables(code, model, found))


def _outside(code: Values, holder: Node) -> list[str]:
    """Name the classes of Django that a class or a field is or extends. Those of other packages are ""."""
    origins = (code.origin(one) for one in code.ancestors(holder) if one.form != Form.CLASS)
    return [one.rpartition(".")[2] if one.startswith("django.") else "" for one in origins]


def _is_model(code: Values, node: Node) -> bool:
    return node.form == Form.CLASS and bool({"Model", *_USERS} & set(_outside(code, node)))


def _option(code: Values, model: Node, name: str) -> Node | None:
    meta = code.bindings(model).get("Meta")
    given = code.bindings(meta[-1]).get(name) if meta else None
    return given[-1].value if given else None


def _is_set(code: Values, model: Node, *names: str) -> bool:
    return any(_is_true(_option(code, model, name)) for name in names)


def _is_true(node: Node | None) -> bool:
    return bool(node and node.text == "true")


def _name(code: Values, model: Node) -> str:
    folder = dirname(model.path).partition("/models")[0]
    label = code.text(_option(code, model, "app_label")) or basename(folder)
    return code.text(_option(code, model, "db_table")) or f"{label}_{model.text.lower()}"


def _fields(code: Values, holder: Node) -> Iterator[tuple[str, str, Node]]:
    for one in holder.parts:
        if one.form == Form.ASSIGN and (call := one.value) and call.form == Form.CALL and call.of:
            kind = next(iter(_outside(code, code.value(call.of))), "") or call.text
            if kind.endswith("Field") or kind in _RELATIONS:
                yield one.text, kind, call


def _tables(code: Values, model: Node, found: Schema) -> Iterator[Table]:
    table = Table(
        name=_name(code, model), source="model", framework="django", path=model.path, line=model.line
    )
    table.model = code.name_of(model)
    own = [one for one in code.ancestors(model) if _is_model(code, one)]
    parents = [one for one in own[1:] if not _is_set(code, one, "abstract", "proxy")]
    theirs = {one for parent in parents for one in code.ancestors(parent)}
    if not parents and set(_outside(code, model)) != {"Model"}:
        table.is_complete = False
        found.gaps.append(gap_at(model, f"{model.text} may inherit fields from an installed package"))
    fields = {
        name: (kind, call)
        for one in reversed(own)
        if one not in theirs
        for name, kind, call in _fields(code, one)
    }
    for name, (kind, call) in fields.items():
        if kind != "ManyToManyField":
            table.columns.append(column := _column(code, name, kind, call))
            table.key += [column.name] * _is_true(call.argument(None, "primary_key"))
            table.unique += [[column.name]] * _is_true(call.argument(None, "unique"))
        elif not call.argument(None, "through"):
            yield from _join_table(code, model, name, call, found)
    if not table.key:
        key = f"{parents[0].text.lower()}_ptr_id" if parents else "id"
        table.key = [key]
        implied = Column(name=key, field=key, nullable=False, has_default=not parents)
        implied.path, implied.line = model.path, model.line
        table.columns.insert(0, implied)
    yield table


def _join_table(code: Values, model: Node, field: str, call: Node, found: Schema) -> Iterator[Table]:
    to = call.argument(0, "to")
    target = code.value(to) if to else call
    # A project may replace the user model, and its name is that of the column.
    if target.form == Form.CALL or target.text == "AUTH_USER_MODEL":
        found.gaps.append(gap_at(call, f"the table behind {model.text}.{field} depends on the settings"))
        return
    ours, theirs = model.text.lower(), target.text.rpartition(".")[2].lower()
    sides = (f"from_{ours}", f"to_{ours}") if theirs in ("self", ours) else (ours, theirs)
    columns = [
        Column(name=name, nullable=False, has_default=name == "id", path=call.path, line=call.line)
        for name in ("id", *(f"{side}_id" for side in sides))
    ]
    name = code.text(call.argument(None, "db_table")) or f"{_name(code, model)}_{field}"
    yield Table(
        name=name,
        source="model",
        framework="django",
        path=call.path,
        line=call.line,
        columns=columns,
        key=["id"],
    )


def _column(code: Values, name: str, kind: str, call: Node) -> Column:
    target = code.value(to) if kind in _RELATIONS and (to := call.argument(0, "to")) else None
    return Column(
        name=code.text(call.argument(None, "db_column")) or name + "_id" * (kind in _RELATIONS),
        type=kind,
        nullable=_is_true(call.argument(None, "null")),
        has_default=kind.endswith(("AutoField", "GeneratedField")) or "db_default" in call.labelled,
        references=_name(code, target) if target and _is_model(code, target) else "",
        field=name,
        path=call.path,
        line=call.line,
    )
