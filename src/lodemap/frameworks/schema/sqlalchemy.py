"""SQLAlchemy's declarative models and `Table`s, also through Flask-SQLAlchemy."""

import re
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.schema.tables import Column, Schema, Table
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

_COLUMNS: Final = ("Column", "mapped_column")


def find(code: Values, found: Schema) -> None:
    for root in code.sketches_with(["python"], *_COLUMNS, "Mapped"):
        for node in root.walk(Form.CLASS, Form.CALL):
            if node.form == Form.CLASS:
                _model(code, node, found)
            elif _is_call(code, node, "Table") and not next(node.around(Form.FUNCTION), None):
                if not (name := code.text(node.argument(0))):
                    found.gaps.append(gap_at(node, "the name of the table is built at run time"))
                    continue
                table = _table(code, name, node, found)
                table.is_complete = "autoload_with" not in node.labelled
                for item in node.items:
                    table.is_complete &= item.form != Form.SPREAD
                    if _is_call(code, item, "Column"):
                        add_column(code, table, "", item, None)


def _is_ours(code: Values, node: Node | None) -> bool:
    return code.origin(node).startswith(("sqlalchemy.", "flask_sqlalchemy."))


def _is_call(code: Values, node: Node | None, *names: str) -> bool:
    return bool(node and node.form == Form.CALL and node.text in names and _is_ours(code, node.of))


def _table(code: Values, name: str, node: Node, found: Schema) -> Table:
    table = Table(name=name, source="model", framework="sqlalchemy", path=node.path, line=node.line)
    table.model = code.name_of(node)
    found.tables.append(table)
    return table


def _model(code: Values, model: Node, found: Schema) -> None:
    family, own = code.ancestors(model), code.bindings(model)
    if "__abstract__" in own or not any(_is_ours(code, one) for one in family[1:]):
        return
    if given := code.member(model, "__tablename__"):
        name = code.text(given)
    elif any(code.origin(one).endswith("SQLAlchemy().Model") for one in family[1:]):
        name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", model.text).lower()
    else:
        return
    if not name:
        found.gaps.append(gap_at(model, "the name of the table is built at run time"))
        return
    table = _table(code, name, model, found)
    # With a table of its own, a subclass leaves its parent's columns in the parent's.
    mixins = [one for one in family[1:] if one.form == Form.CLASS]
    mixins = [
        one for one in mixins if "__tablename__" not in own or "__tablename__" not in code.bindings(one)
    ]
    members = {
        name: bound[-1] for one in (*reversed(mixins), model) for name, bound in code.bindings(one).items()
    }
    for field, member in members.items():
        hint = member.one(Part.TYPE) if member.form == Form.ASSIGN else None
        if _is_call(code, member.value, *_COLUMNS) or (
            hint and not member.value and "Mapped[" in code.written(hint)
        ):
            add_column(code, table, field, member.value or member, hint)
        elif member.decorator("declared_attr") and not field.startswith("__"):
            table.is_complete = False
            found.gaps.append(gap_at(member, f"{field} is declared at run time"))


def add_column(code: Values, table: Table, field: str, call: Node, hint: Node | None) -> None:
    name = code.text(call.argument(0, "name")) or field
    options = {label: one.text for label, one in call.labelled.items()}
    foreign = next((one for one in call.items if one.text == "ForeignKey"), None)
    kinds = (code.written(one) for one in call.items if one is not foreign and one.form != Form.TEXT)
    written, is_key = code.written(hint) if hint else "", options.get("primary_key") == "true"
    is_optional = call.text == "Column" or not hint or bool(re.search(r"\b(?:Optional|None)\b", written))
    column = Column(
        name=name,
        type=next(kinds, written),
        nullable=not is_key and (options["nullable"] == "true" if "nullable" in options else is_optional),
        references=(foreign and code.text(foreign.argument(0))) or "",
        field=field,
        path=call.path,
        line=call.line,
    )
    column.has_default = "server_default" in options or (
        is_key and not foreign and "int" in column.type.lower()
    )
    table.columns.append(column)
    table.key += [name] * is_key
    table.unique += [[name]] * (options.get("unique") == "true")
