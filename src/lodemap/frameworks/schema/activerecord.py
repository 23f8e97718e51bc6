"""Active Record's models. They declare no columns, so only those that they happen to name are known."""

from collections.abc import Iterator

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.inflection import plural, singular, snake
from lodemap.frameworks.schema.fluent import classes_in, flag, lineage, with_descendants
from lodemap.frameworks.schema.tables import Column, Schema, Table
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part


def find(code: Values, found: Schema) -> None:
    classes = classes_in(code, ["ruby"], "ActiveRecord", "ApplicationRecord")
    first = [one for one in classes if any(_is_record(code, base) for base in one.all(Part.BASE))]
    # A class in a migration is a copy of a model as it was then.
    models = [
        one
        for one in with_descendants(code, first)
        if "db" not in one.path.split("/")[:-1] or "app/" in one.path
    ]
    for model in (one for one in models if not _is_abstract(code, one)):
        if not (name := _table_of(code, model, models)):
            found.gaps.append(gap_at(model, "the table's name is built at run time"))
            continue
        found.tables.append(
            Table(
                name=name,
                source="model",
                framework="activerecord",
                path=model.path,
                line=model.line,
                columns=list(
                    {one.name: one for each in lineage(code, model) for one in _columns(code, each)}.values()
                ),
                model=code.name_of(model),
                is_complete=False,
            )
        )


def declarations(model: Node, *names: str) -> list[Node]:
    return [one for one in model.all(Part.BODY) if one.form == Form.CALL and one.text in names and one.items]


def _is_record(code: Values, base: Node) -> bool:
    return code.written(base).lstrip(":") in ("ActiveRecord::Base", "ApplicationRecord")


def _setting(model: Node, name: str) -> Node | None:
    """Find the value of `self.name = value`."""
    return next(
        (one.value for one in model.parts for target in one.all(Part.TARGET) if target.text == name), None
    )


def _is_abstract(code: Values, model: Node) -> bool:
    is_primary = any(one.text == "primary_abstract_class" for one in model.all(Part.BODY))
    return is_primary or bool(flag(code, _setting(model, "abstract_class")))


def _table_of(code: Values, model: Node, models: list[Node]) -> str | None:
    concrete = [one for one in lineage(code, model) if one in models and not _is_abstract(code, one)]
    if given := next(filter(None, (_setting(one, "table_name") for one in concrete)), None):
        return code.text(given)
    # The heirs of a model share its table.
    base = concrete[-1]
    name = plural(snake(base.text))
    for outer in _outer_scopes(code, base):
        if outer in models and not _is_abstract(code, outer):
            return (table := _table_of(code, outer, models)) and f"{singular(table)}_{name}"
        if method := code.member(outer, "table_name_prefix"):
            prefix = code.text(next(reversed(method.all(Part.BODY)), None))
            return None if prefix is None else prefix + name
    return name


def _outer_scopes(code: Values, model: Node) -> Iterator[Node]:
    """List the modules and classes around one, wherever they are opened. `class A::B` is in `A`."""
    header = code.index.source(model.path)[model.start :].partition(b"<")[0].decode("utf-8", "replace")
    names = [
        *header.removeprefix("class").strip().split("::")[-2::-1],
        *(one.text for one in model.around(Form.CLASS)),
    ]
    for symbol in (one for name in names for one in code.index.symbols_named(name)):
        if (
            (node := code.node_of(symbol))
            and node.form == Form.CLASS
            and node is not model
            and node.path.endswith(".rb")
        ):
            yield node


def _columns(code: Values, model: Node) -> Iterator[Column]:
    for call in declarations(model, "belongs_to"):
        field, given = code.text(call.items[0]) or "", call.labelled.get("foreign_key")
        if name := code.text(given) if given else field and f"{field}_id":
            yield Column(name=name, field=field, path=call.path, line=call.line)
        if field and flag(code, call.labelled.get("polymorphic")) and "foreign_type" not in call.labelled:
            yield Column(name=f"{field}_type", path=call.path, line=call.line)
    for call in declarations(model, "enum", "serialize", "store"):
        if name := code.text(call.items[0]):
            yield Column(name=name, field=name, path=call.path, line=call.line)
