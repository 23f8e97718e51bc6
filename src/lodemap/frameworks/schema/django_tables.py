"""A Django model, whether a class or a migration states it, and the tables that Django makes of it."""

from collections.abc import Iterable, Mapping
from typing import Final, Literal

from msgspec import Struct, structs

from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.schema.tables import Column, Table

_TABLES_OF_DJANGO: Final = {
    "auth.user": "auth_user",
    "auth.group": "auth_group",
    "auth.permission": "auth_permission",
    "contenttypes.contenttype": "django_content_type",
    "sites.site": "django_site",
}


class Field(Struct, frozen=True, kw_only=True):
    kind: str
    storage: Literal["column", "reference", "join table", "nothing"] = "column"
    target: str = ""
    """The key of the related model."""
    db_name: str = ""
    """`db_column`, or the `db_table` of a join table."""
    nullable: bool | None = False
    has_default: bool = False
    is_key: bool = False
    is_unique: bool = False
    is_parent_link: bool = False
    key_parts: tuple[str, ...] = ()
    """The fields of a `CompositePrimaryKey`."""
    path: str = ""
    line: int = 0


class Model(Struct, frozen=True, kw_only=True):
    key: str
    """Such as `shop.item`: the app's label, and the name in lower case."""
    fields: dict[str, Field] = {}
    db_table: str = ""
    unique_together: tuple[tuple[str, ...], ...] = ()
    constraints: dict[str, tuple[str, ...]] = {}
    """The unique ones, by name."""
    is_ordered: bool = False
    """It has `order_with_respect_to`."""
    is_managed: bool = True
    proxy_of: str = ""
    is_complete: bool = True
    path: str = ""
    line: int = 0

    @property
    def table(self) -> str:
        return self.db_table.strip('"').rpartition('"')[2] or self.key.replace(".", "_")


def model_key(label: str, name: str) -> str:
    """Spell `Item` or `shop.Item` as a key."""
    other, _, name = name.rpartition(".")
    return f"{other or label}.{name.lower()}"


def tables_of(
    model: Model, models: Mapping[str, Model], source: Literal["model", "migration"]
) -> dict[str, Table]:
    """Give a model's own table under "", and each join table under the name of its field."""
    if model.proxy_of:
        return {}
    own = Table(name=model.table, source=source, framework="django", path=model.path, line=model.line)
    own.is_complete = model.is_complete
    tables = {"": own}
    for name, field in model.fields.items():
        if field.storage == "join table":
            tables[name] = tables_of(_join_model(model, name, field), models, source)[""]
        elif field.storage != "nothing":
            own.columns.append(column := _column(name, field, models))
            own.key += [column.name] * field.is_key
            own.unique += [[column.name]] * (field.is_unique and not field.is_key)
    if model.is_ordered:
        order = Field(kind="OrderWrt", path=model.path, line=model.line)
        own.columns.append(_column("_order", order, models))
    own.key += _column_names(own, (name for field in model.fields.values() for name in field.key_parts))
    for names in (*model.unique_together, *model.constraints.values()):
        if (columns := _column_names(own, names)) not in own.unique:
            own.unique.append(columns)
    return tables


def _column_names(table: Table, fields: Iterable[str]) -> list[str]:
    names = {column.field: column.name for column in table.columns}
    return [names.get(field, field) for field in fields]


def _column(name: str, field: Field, models: Mapping[str, Model]) -> Column:
    return Column(
        name=field.db_name or name + "_id" * (field.storage == "reference"),
        type=field.kind,
        nullable=field.nullable,
        has_default=field.has_default,
        references=_table_behind(field.target, models),
        field=name,
        path=field.path,
        line=field.line,
    )


def _table_behind(key: str, models: Mapping[str, Model]) -> str:
    seen = set()
    while key in models and models[key].proxy_of and key not in seen:
        seen.add(key)
        key = models[key].proxy_of
    return models[key].table if key in models else _TABLES_OF_DJANGO.get(key, "")


def _join_model(model: Model, name: str, field: Field) -> Model:
    ours, theirs = (key.rpartition(".")[2] for key in (model.key, field.target))
    sides = (f"from_{ours}", f"to_{ours}") if ours == theirs else (ours, theirs)
    fields = {"id": implied_key(field.path, field.line)}
    link = Field(kind="ForeignKey", storage="reference", path=field.path, line=field.line)
    # These names stay when a model is renamed, so a replay knows the columns again.
    fields["from"] = structs.replace(link, db_name=f"{sides[0]}_id", target=model.key)
    fields["to"] = structs.replace(link, db_name=f"{sides[1]}_id", target=field.target)
    table = field.db_name or f"{model.table}_{name}"
    return Model(
        key="",
        db_table=table,
        fields=fields,
        unique_together=(("from", "to"),),
        path=field.path,
        line=field.line,
    )


def implied_key(path: str, line: int) -> Field:
    return Field(kind="AutoField", is_key=True, has_default=True, path=path, line=line)


def migrate_table(replay: Replay, old: Table | None, new: Table | None, renamed: dict[str, str]) -> None:
    """Apply only the difference, as raw SQL may have changed the table too."""
    if not new:
        replay.drop(old.name if old else "")
        return
    if not old:
        replay.create(new.name).is_complete = new.is_complete
        old = structs.replace(new, columns=[], key=[], unique=[])
    if old.name != new.name:
        replay.rename(old.name, new.name)
    for names in old.unique:
        if names not in new.unique:
            replay.drop_unique(new.name, names)
    were = {renamed.get(column.field, column.field): column for column in old.columns}
    for column in new.columns:
        if (was := were.pop(column.field, None)) and was.name != column.name:
            replay.rename_column(new.name, was.name, column.name)
        if was != column:
            replay.add(new.name, structs.replace(column, field=""))
    for column in were.values():
        replay.drop_column(new.name, column.name)
    if old.key != new.key:
        replay.set_key(new.name, new.key)
    for names in new.unique:
        if names not in old.unique:
            replay.add_unique(new.name, names)
