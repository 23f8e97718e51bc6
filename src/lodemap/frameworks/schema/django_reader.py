"""What Django's models and migrations both write: fields, options, and the names of apps and models."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from posixpath import basename, dirname
from typing import Final

from msgspec import structs

from lodemap.frameworks.gaps import Gap, gap_at
from lodemap.frameworks.schema.applications import Applications
from lodemap.frameworks.schema.django_tables import Field, Model, model_key
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

_REFERENCES: Final = ("ForeignKey", "OneToOneField")
_WITHOUT_COLUMN: Final = ("GenericForeignKey", "GenericRelation", "ForeignObject", "TaggableManager")


class Reader:
    def __init__(self, code: Values, gaps: list[Gap]) -> None:
        self.code, self.gaps = code, gaps
        self.applications = Applications(code.index)
        self._lineages: dict[Node, list[Node]] = {}

    def gap(self, node: Node, reason: str) -> None:
        self.gaps.append(gap_at(node, reason))

    def lineage(self, node: Node) -> list[Node]:
        """List a class and its bases, depth first. It ends at Django's, even in Django's repository."""
        if node not in self._lineages:
            holder = node if self.code.qualified(node) else self.code.value(node)
            found = self._lineages[node] = [holder]
            for base in holder.all(Part.BASE) if holder.form == Form.CLASS else ():
                base = base.of if base.form == Form.INDEX and base.of else base
                found += [one for one in self.lineage(base) if one not in found and not base.label]
        return self._lineages[node]

    def outside(self, node: Node) -> list[str]:
        """Spell the classes of Django and other packages that a class is or extends."""
        return [self.code.origin(one) for one in self.lineage(node) if one.form != Form.CLASS]

    def django_class(self, node: Node | None) -> str:
        """Name the first class of Django that a class is or extends."""
        origins = self.outside(node) if node else []
        return next((one.rpartition(".")[2] for one in origins if one.startswith("django.")), "")

    def is_true(self, node: Node | None) -> bool:
        return bool(node and self.code.value(node).text == "true")

    def elements(self, node: Node | None) -> list[Node]:
        """List what a list holds, through `+` and `*`. What is no list stands for itself."""
        if not node or (value := self.code.value(node)).text == "null":
            return []
        if value.form == Form.SPREAD or (value.form == Form.OPERATION and value.text == "+"):
            return [one for part in value.parts for one in self.elements(part)]
        if value.form == Form.CALL and value.text in ("set", "list", "tuple"):
            return self.elements(value.argument(0))
        if value.form != Form.ITEMS:
            return [value]
        nested = (self.elements(one) if one.form == Form.SPREAD else [one] for one in value.items)
        return [self.code.value(one) for some in nested for one in some]

    def label(self, folder: str) -> str:
        """Give the label of the app in a folder."""
        if folder not in self._labels:
            default = basename(folder) or self.code.index.repository.root.name
            self._labels[folder] = self._label_in_migrations(folder, default)
        return self._labels[folder]

    def _label_in_migrations(self, folder: str, default: str) -> str:
        """Tell by what label an app's migrations name each other, as its `AppConfig` may be elsewhere."""
        own = self.migrations.get(folder, {})
        labels = Counter(
            pair[0]
            for name, migration in own.items()
            for entry in self.elements(self.attribute(migration, "dependencies"))
            if len(pair := self.code.texts(entry) or []) == 2 and pair[1] in own and pair[1] != name
        )
        most = max(labels.values(), default=0)
        likeliest = [label for label, count in labels.items() if count == most]
        return likeliest[0] if len(likeliest) == 1 and default not in labels else default

    @cached_property
    def migrations(self) -> dict[str, dict[str, Node]]:
        """The `Migration` classes, by the folder of their app and their name."""
        found: dict[str, dict[str, Node]] = {}
        for file in self.code.files_with("Migration"):
            folder, name = dirname(file.path), basename(file.path).removesuffix(".py")
            if file.language != "python" or basename(folder) != "migrations" or name.startswith(("_", "~")):
                continue
            root = self.code.sketch(file.path)
            migration = self.code.exported(root, "Migration") if root else None
            if migration and migration.form == Form.CLASS and self.django_class(migration) == "Migration":
                found.setdefault(dirname(folder), {})[name] = migration
        return found

    @cached_property
    def _labels(self) -> dict[str, str]:
        """By folder. It starts with those that an `AppConfig` states."""
        return {
            dirname(root.path): label
            for file in self.code.files_with("label")
            if basename(file.path) in ("apps.py", "__init__.py") and (root := self.code.sketch(file.path))
            for config in root.parts
            if config.form == Form.CLASS and any(one.endswith("AppConfig") for one in self.outside(config))
            if (label := self.code.text(self.attribute(config, "label")))
        }

    def attribute(self, holder: Node, name: str) -> Node | None:
        """Find what a class or one of its bases in the repository assigns to a name."""
        classes = (one for one in self.lineage(holder) if one.form == Form.CLASS)
        return next(
            (given[-1].value for one in classes if (given := self.code.bindings(one).get(name))), None
        )

    def key_of_class(self, model: Node) -> str:
        if model.form != Form.CLASS:
            module, _, name = self.code.origin(model).rpartition(".")
            label = module.partition(".models")[0].rpartition(".")[2]
            return model_key(label, name) if label else ""
        meta = self.code.bindings(model).get("Meta")
        stated = self.code.text(self.attribute(meta[-1], "app_label")) if meta else None
        folder = dirname(model.path)
        if "/models/" in f"/{folder}/":
            folder = f"/{folder}/".rpartition("/models/")[0].lstrip("/")
        return model_key(stated or self.label(folder), model.text)

    def user_model(self, path: str) -> str:
        """Give the key of the user model for a file, or "" if the settings do not agree on one."""
        application = self.applications.of(path)
        keys = {key for where, key in self._user_models if where == application} or {"auth.user"}
        return keys.pop() if len(keys) == 1 else ""

    @cached_property
    def _user_models(self) -> list[tuple[str, str]]:
        return [
            (self.applications.of(root.path), model_key("", name) if name else "")
            for root in self.code.sketches_with(["python"], "AUTH_USER_MODEL")
            for setting in self.code.bindings(root).get("AUTH_USER_MODEL", ())
            if setting.form == Form.ASSIGN and setting.value and not self._means_user(setting.value)
            for name in [self.code.text(setting.value)]
        ]

    def _means_user(self, node: Node) -> bool:
        value = self.code.value(node)
        return value.text == "get_user_model" or any(
            one.text == "AUTH_USER_MODEL" for one in value.walk(Form.MEMBER, Form.TEXT)
        )

    def target(self, node: Node | None, owner: str) -> str:
        """Give the key of the model that a relation of the model `owner` names, or ""."""
        if not node:
            return ""
        if name := self.code.text(node):
            return owner if name == "self" else model_key(owner.partition(".")[0], name)
        value = self.lineage(node)[0]
        if value.form != Form.CLASS and self._means_user(node):
            return self.user_model(node.path)
        return self.key_of_class(value) if value.form in (Form.CLASS, Form.NAME, Form.MEMBER) else ""

    def kind(self, call: Node) -> str:
        """Name the class of a field. A relation of another package shows by its name or arguments."""
        if known := self.django_class(call.of):
            return known
        names = [one.text for one in self.lineage(call.of)] if call.of else [""]
        relations = (kind for kind in (*_REFERENCES, "ManyToManyField") if names[-1].endswith(kind))
        return next(relations, "ForeignKey" if "on_delete" in call.labelled else names[-1])

    def field(self, call: Node, owner: str) -> Field:
        kind, given = self.kind(call), call.labelled
        field = Field(kind=kind, path=call.path, line=call.line)
        if kind == "CompositePrimaryKey":
            parts = tuple(self.code.text(one) or "" for one in call.items)
            return structs.replace(field, storage="nothing", key_parts=parts)
        if kind in _WITHOUT_COLUMN or "through" in given:
            return structs.replace(field, storage="nothing")
        is_relation = kind in (*_REFERENCES, "ManyToManyField")
        target = self.target(call.argument(0, "to"), owner) if is_relation else ""
        if kind == "ManyToManyField":
            if not target:
                self.gap(call, "the other side of a many-to-many field is only known at run time")
            storage = "join table" if target else "nothing"
            return structs.replace(
                field, storage=storage, target=target, db_name=self.name(given.get("db_table"))
            )
        return structs.replace(
            field,
            storage="reference" if is_relation else "column",
            target=target,
            db_name=self.name(given.get("db_column")),
            nullable=self._is_nullable(call, kind),
            has_default=kind.endswith(("AutoField", "GeneratedField")) or "db_default" in given,
            is_key=self.is_true(given.get("primary_key")),
            is_unique=kind == "OneToOneField" or self.is_true(given.get("unique")),
            is_parent_link=self.is_true(given.get("parent_link")),
        )

    def _is_nullable(self, call: Node, kind: str) -> bool | None:
        if kind in ("NullBooleanField", "GeneratedField"):
            return True
        if null := call.argument(None, "null"):
            return {"true": True, "false": False}.get(self.code.value(null).text)
        # A field class of the repository may choose for itself, and so may `**options`.
        own = [one for one in self.lineage(call.of) if one.form == Form.CLASS] if call.of else []
        chooses = any(
            part.label == "null" or (part.text == "null" and part.form != Form.CONSTANT)
            for holder in own
            for part in holder.walk()
        )
        return None if chooses or any(one.form == Form.SPREAD for one in call.items) else False

    def name(self, node: Node | None) -> str:
        """Read the name of a table or a column. "" leaves it to Django."""
        if not node or self.code.value(node).text == "null":
            return ""
        if (text := self.code.text(node)) is None:
            self.gap(node, "the name is built at run time, so Django's default is shown")
        return text or ""

    def with_options(self, model: Model, option: Callable[[str], Node | None]) -> Model:
        managed = option("managed")
        constraints = (self.constraint(one) for one in self.elements(option("constraints")))
        return structs.replace(
            model,
            db_table=self.name(option("db_table")),
            unique_together=self.together(option("unique_together")),
            constraints={name: fields for name, fields in constraints if fields},
            is_ordered=bool(self.code.text(option("order_with_respect_to"))),
            is_managed=not managed or self.code.value(managed).text != "false",
        )

    def together(self, node: Node | None) -> tuple[tuple[str, ...], ...]:
        """Read `unique_together`, which is a list of lists or just one."""
        entries = self.elements(node)
        is_flat = node and entries and entries[0].form == Form.TEXT
        return tuple(
            tuple(names) for one in ([node] if is_flat else entries) if (names := self.code.texts(one))
        )

    def constraint(self, call: Node) -> tuple[str, tuple[str, ...]]:
        """Give a constraint's name, and the fields that it makes unique in all rows."""
        is_whole = self.django_class(call.of) == "UniqueConstraint" and "condition" not in call.labelled
        fields = self.code.texts(call.argument(None, "fields")) if is_whole else None
        return self.code.text(call.argument(None, "name")) or "", tuple(fields or ())
