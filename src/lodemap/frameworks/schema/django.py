"""Django's models."""

from typing import Final

from msgspec import structs

from lodemap.frameworks.schema.django_reader import Reader
from lodemap.frameworks.schema.django_tables import Field, Model, implied_key, tables_of
from lodemap.frameworks.schema.tables import Schema
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node

_TEXT: Final = Field(kind="CharField")
_FLAG: Final = Field(kind="BooleanField")
_TIME: Final = Field(kind="DateTimeField")
_BASE_USER: Final = {"password": _TEXT, "last_login": Field(kind="DateTimeField", nullable=True)}
_PERMISSIONS: Final = {
    "is_superuser": _FLAG,
    "groups": Field(kind="ManyToManyField", storage="join table", target="auth.group"),
    "user_permissions": Field(kind="ManyToManyField", storage="join table", target="auth.permission"),
}
_ABSTRACT: Final[dict[str, dict[str, Field]]] = {
    "Model": {},
    "AbstractBaseUser": _BASE_USER,
    "PermissionsMixin": _PERMISSIONS,
    "AbstractUser": {
        **_BASE_USER,
        **_PERMISSIONS,
        "username": Field(kind="CharField", is_unique=True),
        "first_name": _TEXT,
        "last_name": _TEXT,
        "email": Field(kind="EmailField"),
        "is_staff": _FLAG,
        "is_active": _FLAG,
        "date_joined": _TIME,
    },
    "AbstractBaseSession": {
        "session_key": Field(kind="CharField", is_key=True),
        "session_data": Field(kind="TextField"),
        "expire_date": _TIME,
    },
}
"""The fields of Django's own abstract models."""
_CONCRETE: Final = ("User", "Group", "Permission", "Site", "FlatPage", "Redirect", "Session", "LogEntry")
_WITHOUT_FIELDS: Final = ("object", "typing.", "abc.")
_OTHER_FIELDS: Final = ("ForeignKey", "CompositePrimaryKey")


def find(code: Values, found: Schema) -> None:
    classes = _Classes(code, found.gaps)
    applications: dict[str, dict[Node, Model]] = {}
    for file in code.files_with("models", "Meta"):
        is_read = file.language == "python" and "/models/" in f"/{file.path.removesuffix('.py')}/"
        # Django's ORM is large, and has no model.
        if is_read and "/django/db/" not in f"/{file.path}" and (root := code.sketch(file.path)):
            for node in root.parts:
                if classes.is_model(node) and not classes.is_set(node, "abstract"):
                    applications.setdefault(classes.applications.of(file.path), {})[node] = classes.model(
                        node
                    )
    for models in applications.values():
        by_key = {model.key: model for model in models.values()}
        for node, model in models.items():
            for field, table in tables_of(model, by_key, "model").items():
                table.model = "" if field else code.name_of(node)
                found.tables.append(table)


class _Classes(Reader):
    def is_model(self, node: Node) -> bool:
        if node.form != Form.CLASS:
            return False
        if any(self._of_django(one) in (*_ABSTRACT, *_CONCRETE) for one in self.lineage(node)):
            return True
        # A base from another package is a model if the class has Django's fields.
        return any(map(self._is_unknown, self.lineage(node))) and any(
            self.code.origin(call.of).startswith("django.db.models.") and call.text.endswith(("Field", "Key"))
            for holder in self.lineage(node)
            for one in holder.parts
            if one.form == Form.ASSIGN and (call := one.value) and call.form == Form.CALL
        )

    def _of_django(self, base: Node) -> str:
        return "" if base.form == Form.CLASS else self.django_class(base)

    def _is_unknown(self, base: Node) -> bool:
        return base.form != Form.CLASS and not self.code.origin(base).startswith(
            ("django.", *_WITHOUT_FIELDS)
        )

    def is_set(self, model: Node, name: str) -> bool:
        """Read an option that is not inherited."""
        meta = self.code.bindings(model).get("Meta")
        given = self.code.bindings(meta[-1]).get(name) if meta else None
        return bool(given and self.is_true(given[-1].value))

    def _has_table(self, base: Node) -> bool:
        if base.form != Form.CLASS:
            return self._of_django(base) in _CONCRETE
        return self.is_model(base) and not self.is_set(base, "abstract") and not self.is_set(base, "proxy")

    def model(self, node: Node) -> Model:
        model = Model(key=self.key_of_class(node), path=node.path, line=node.line)
        concrete = [one for one in self.lineage(node)[1:] if self._has_table(one)]
        if self.is_set(node, "proxy"):
            return structs.replace(model, proxy_of=self.key_of_class(concrete[0]) if concrete else model.key)
        above = {one for parent in concrete for one in self.lineage(parent)[1:]}
        parents = [one for one in concrete if one not in above]
        own = [one for one in self.lineage(node) if one not in above and one not in parents]
        if unknown := any(map(self._is_unknown, own)):
            self.gap(node, f"{node.text} may inherit fields from an installed package")
        fields = self._with_key(node, self._fields(own, model), parents)
        metas = (self.code.bindings(one).get("Meta") for one in own if one.form == Form.CLASS)
        meta = next(filter(None, metas), None)
        return self.with_options(
            structs.replace(model, fields=fields, is_complete=not unknown),
            lambda name: self.attribute(meta[-1], name) if meta else None,
        )

    def _fields(self, holders: list[Node], model: Model) -> dict[str, Field]:
        fields: dict[str, Field] = {}
        for holder in reversed(holders):
            for name, field in _ABSTRACT.get(self._of_django(holder), {}).items():
                fields[name] = structs.replace(field, path=model.path, line=model.line)
            for one in holder.parts if self.is_model(holder) else ():
                if one.form != Form.ASSIGN or not one.value:
                    continue
                call = one.value
                if call.form == Form.CALL and self.kind(call).endswith(("Field", *_OTHER_FIELDS)):
                    fields[one.text] = self.field(call, model.key)
                else:
                    fields.pop(one.text, None)
        return fields

    def _with_key(self, node: Node, fields: dict[str, Field], parents: list[Node]) -> dict[str, Field]:
        """Add the links to parents. Without a stated key, the first is the key, or else `id`."""
        links = {field.target: name for name, field in fields.items() if field.is_parent_link}
        link = Field(
            kind="OneToOneField", storage="reference", is_unique=True, path=node.path, line=node.line
        )
        for parent in reversed(parents):
            if (key := self.key_of_class(parent)) not in links:
                links[key] = f"{key.rpartition('.')[2]}_ptr"
                fields = {links[key]: structs.replace(link, target=key)} | fields
        if any(field.is_key or field.key_parts for field in fields.values()):
            return fields
        if not parents:
            return {"id": implied_key(node.path, node.line)} | fields
        first = links[self.key_of_class(parents[0])]
        return fields | {first: structs.replace(fields[first], is_key=True)}
