"""Eloquent's models. They declare no columns, so only those that they happen to name are known."""

from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.inflection import camel, laravel_snake
from lodemap.frameworks.schema.fluent import (
    UNREAD,
    classes_in,
    elements,
    entries,
    lineage,
    lower_first,
    with_descendants,
)
from lodemap.frameworks.schema.laravel import table_of
from lodemap.frameworks.schema.tables import Column, Schema, Table
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

_BASES: Final = frozenset(
    {f"Illuminate.Database.Eloquent.{one}" for one in ("Model", "Relations.Pivot", "Relations.MorphPivot")}
    | {"Illuminate.Foundation.Auth.User"}
)


def find(code: Values, found: Schema) -> None:
    classes = classes_in(code, ["php"], "Eloquent", "Authenticatable")
    first = [one for one in classes if any(code.origin(base) in _BASES for base in one.all(Part.BASE))]
    models = with_descendants(code, first)
    bases = {base for one in models for base in lineage(code, one)[1:]}
    for model in models:
        columns = list({one.name: one for one in _columns(code, model)}.values())
        is_only_a_base = model in bases and not columns and not code.member(model, "$table")
        if model.has_mark("abstract") or is_only_a_base or not model.text:
            continue
        if not (name := table_of(code, model)):
            found.gaps.append(gap_at(model, "the table's name is built at run time"))
            continue
        found.tables.append(
            Table(
                name=name,
                source="model",
                framework="eloquent",
                path=model.path,
                line=model.line,
                columns=columns,
                model=code.name_of(model),
                is_complete=False,
            )
        )


def _columns(code: Values, model: Node) -> Iterator[Column]:
    for listed in filter(None, (code.member(model, one) for one in ("$primaryKey", "$fillable"))):
        for node in elements(code, listed.value):
            if (name := code.text(node)) and not _is_computed(code, model, name):
                yield _column(name, node)
    for casts in filter(None, [code.member(model, "casts")]):
        for name, node in entries(code, casts).items():
            if name != UNREAD and not _is_computed(code, model, name):
                yield _column(name, node)
    for member in (one for each in lineage(code, model) for one in each.all(Part.BODY)):
        if member.text == "trait" and any(one.text == "SoftDeletes" for one in member.parts):
            renamed = code.member(model, "DELETED_AT")
            yield _column(code.text(renamed) or "deleted_at", member)
        elif member.form == Form.FUNCTION:
            yield from _foreign_keys(code, member)


def _is_computed(code: Values, model: Node, name: str) -> bool:
    """With a mutator, an attribute need not be a column."""
    members = (code.member(model, one) for one in (f"set{camel(name)}Attribute", lower_first(camel(name))))
    return "->" in name or any(one and one.form == Form.FUNCTION for one in members)


def _foreign_keys(code: Values, method: Node) -> Iterator[Column]:
    for call in method.walk(Form.CALL):
        if call.text == "belongsTo" and call.items and call.receiver and call.receiver.text == "this":
            given, target = call.argument(1, "foreignKey"), code.value(call.items[0])
            key = code.text(code.member(target, "$primaryKey")) or "id"
            if name := code.text(given) if given else f"{laravel_snake(method.text)}_{key}":
                yield _column(name, call)


def _column(name: str, node: Node) -> Column:
    return Column(name=name, field=name, path=node.path, line=node.line)
