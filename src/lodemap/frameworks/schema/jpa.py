"""JPA's entities, named as Spring Boot does if the repository uses it, and else as the standard says."""

import re
from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.schema.fluent import classes_in, flag, lineage, lower_first
from lodemap.frameworks.schema.tables import Column, Schema, Table
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

_PACKAGES: Final = ("jakarta.persistence", "javax.persistence")
_WORD_START: Final = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z0-9])")
_GETTER: Final = re.compile(r"(?:get|is)([A-Z]\w*)")
_KEYS: Final = ("Id", "EmbeddedId")


def find(code: Values, found: Schema) -> None:
    classes = classes_in(code, ["java"], "persistence")
    entities = [one for one in classes if one.decorator("Entity") and code.imports(one, *_PACKAGES)]
    if entities:
        reader = _Reader(code, found)
        for holder in sorted(entities, key=lambda one: len(code.ancestors(one))):
            reader.add_entity(holder)
        for holder in entities:
            reader.add_collections(holder)


def _property(member: Node) -> str:
    getter = _GETTER.fullmatch(member.text) if member.form == Form.FUNCTION else None
    return lower_first(getter[1]) if getter else member.text


class _Reader:
    def __init__(self, code: Values, found: Schema) -> None:
        self.code, self.found = code, found
        self.tables: dict[Node, Table] = {}
        self.is_spring = bool(code.files_with("springframework"))
        self.is_snake_case = bool(code.files_with("CamelCaseToUnderscoresNamingStrategy")) or (
            self.is_spring and not code.files_with("PhysicalNamingStrategyStandardImpl")
        )

    def _spelled(self, name: str) -> str:
        name = name.strip('`"')
        return _WORD_START.sub("_", name).lower() if self.is_snake_case else name

    def _name(self, annotation: Node | None, default: str, label: str = "name") -> str:
        given = annotation.argument(None, label) if annotation else None
        if given and self.code.text(given) is None:
            self.found.gaps.append(gap_at(given, "the name is a constant from elsewhere"))
        return self._spelled(self.code.text(given) or default)

    def _is_false(self, annotation: Node | None, label: str) -> bool:
        return bool(annotation) and flag(self.code, annotation and annotation.argument(None, label)) is False

    def _entities(self, holder: Node) -> list[Node]:
        return [one for one in lineage(self.code, holder) if one.decorator("Entity")] or [holder]

    def _strategy(self, holder: Node) -> str:
        inheritance = self._entities(holder)[-1].decorator("Inheritance")
        strategy = inheritance.argument(None, "strategy") if inheritance else None
        return strategy.text if strategy else "SINGLE_TABLE"

    def _table_name(self, holder: Node) -> str:
        holder = self._entities(holder)[-1] if self._strategy(holder) == "SINGLE_TABLE" else holder
        return self._name(holder.decorator("Table"), self._name(holder.decorator("Entity"), holder.text))

    def _members(self, holder: Node, *, is_own: bool = False) -> list[Node]:
        """List the fields, or the getters if the key is on one. `is_own` stops at the next entity."""
        bases = [one for one in lineage(self.code, holder)[1:] if one.decorator("MappedSuperclass", "Entity")]
        members = [one for each in [*bases[::-1], holder] for one in each.all(Part.BODY)]
        if any(one.form == Form.FUNCTION and one.decorator(*_KEYS) for one in members):
            members = [one for one in members if _property(one) != one.text and not one.one(Part.PARAMETER)]
        else:
            members = [one for one in members if one.form == Form.ASSIGN and one.one(Part.TYPE)]
        above = (
            [base for one in self._entities(holder)[1:2] for base in lineage(self.code, one)]
            if is_own
            else []
        )
        return [
            one
            for one in members
            if not (
                one.has_mark("static", "transient")
                or one.decorator("Transient", "Formula")
                or one.parent in above
            )
        ]

    def _class_of(self, member: Node) -> Node | None:
        """Find the class of a member, or of what its collection holds."""
        given = (one.argument(None, "targetEntity") for one in member.all(Part.DECORATOR))
        declared = next(filter(None, given), member.one(Part.TYPE))
        value = self.code.value([declared, *declared.all(Part.TYPE)][-1]) if declared else None
        return value if value and value.form == Form.CLASS else None

    def _key(self, holder: Node) -> list[str]:
        keys = [one for one in self._members(holder) if one.decorator(*_KEYS)]
        return [column.name for one in keys for column in self._columns(one, self._overrides(holder))]

    def _new_table(self, name: str, node: Node, model: str = "") -> Table:
        table = Table(name=name, source="model", framework="jpa", path=node.path, line=node.line, model=model)
        self.found.tables.append(table)
        return table

    def add_entity(self, holder: Node) -> None:
        root, strategy = self._entities(holder)[-1], self._strategy(holder)
        is_shared = root is not holder and root in self.tables and strategy == "SINGLE_TABLE"
        table = (
            self.tables[root]
            if is_shared
            else self._new_table(self._table_name(holder), holder, self.code.name_of(holder))
        )
        self.tables[holder], table.key = table, self._key(holder)
        if is_shared:
            _add(table, _column(self._name(root.decorator("DiscriminatorColumn"), "DTYPE"), root))
        elif root is not holder and strategy == "JOINED":
            table.key = [self._name(holder.decorator("PrimaryKeyJoinColumn"), one) for one in table.key]
            table.columns += [_column(one, holder, self._table_name(root)) for one in table.key]
        for member in self._members(holder, is_own=strategy != "TABLE_PER_CLASS"):
            for column in self._columns(member, self._overrides(holder)):
                column.nullable = (
                    True if is_shared else False if column.name in table.key else column.nullable
                )
                _add(table, column)
                if any(flag(self.code, one.argument(None, "unique")) for one in member.all(Part.DECORATOR)):
                    table.unique.append([column.name])
        for each in self.code.ancestors(holder):
            # A base from a library, such as AbstractPersistable, may bring columns.
            table.is_complete &= each.form == Form.CLASS or bool(table.key)
        for one in _nested(holder.decorator("Table"), "UniqueConstraint"):
            table.unique.append(
                [self._spelled(name) for name in self.code.texts(one.argument(None, "columnNames")) or ()]
            )
        if second := holder.decorator("SecondaryTable", "SecondaryTables"):
            self.found.gaps.append(gap_at(second, "a secondary table is not read"))

    def _overrides(self, node: Node) -> dict[str, Node]:
        listed = (one for each in node.all(Part.DECORATOR) for one in _nested(each, "AttributeOverride"))
        return {
            self.code.text(one.argument(None, "name")) or "": column
            for one in listed
            for column in _nested(one, "Column")
        }

    def _columns(self, member: Node, overrides: dict[str, Node], outer: str = "") -> Iterator[Column]:
        name, target = _property(member), self._class_of(member)
        if member.decorator("OneToMany", "ManyToMany", "ElementCollection", "JoinTable"):
            return
        if relation := member.decorator("ManyToOne", "OneToOne"):
            is_shared = member.decorator("PrimaryKeyJoinColumn", "MapsId") and not member.decorator(
                "JoinColumn"
            )
            if not relation.argument(None, "mappedBy") and not is_shared:
                for column in self._foreign(member, target, name, _joins(member)):
                    column.field = outer + name
                    column.nullable = False if self._is_false(relation, "optional") else column.nullable
                    yield column
        elif target and (member.decorator("Embedded", "EmbeddedId") or target.decorator("Embeddable")):
            inner = self._overrides(member) | {
                key.removeprefix(f"{name}."): one for key, one in overrides.items()
            }
            for each in self._members(target) if target is not member.parent else ():
                yield from self._columns(each, inner, f"{outer}{name}.")
        elif member.decorator("Embedded", "EmbeddedId"):
            self.found.gaps.append(gap_at(member, "the embedded class is not known"))
        elif not any(one.argument(None, "table") for one in member.all(Part.DECORATOR)):
            yield self._plain(member, overrides.get(name) or member.decorator("Column"), outer)

    def _plain(self, member: Node, given: Node | None, outer: str) -> Column:
        declared = member.one(Part.TYPE)
        return Column(
            name=self._name(given, _property(member)),
            type=self.code.written(declared) if declared else "",
            nullable=False if self._is_false(given, "nullable") else None,
            has_default=bool(member.decorator("GeneratedValue", "ColumnDefault", "Generated")),
            field=outer + _property(member),
            path=member.path,
            line=member.line,
        )

    def _foreign(self, member: Node, target: Node | None, prefix: str, joins: list[Node]) -> Iterator[Column]:
        keys = (
            self._key(target) if target and not (target is member.parent and member.decorator(*_KEYS)) else []
        )
        if not keys and not joins:
            self.found.gaps.append(gap_at(member, "the key of the related entity is not known"))
        for at in range(len(joins) or len(keys)):
            join = joins[at] if joins else None
            key = self._name(join, keys[at] if at < len(keys) else "", "referencedColumnName")
            references = f"{self._table_name(target)}.{key}".rstrip(".") if target else ""
            column = _column(self._name(join, f"{prefix}_{key}"), member, references)
            column.nullable = False if self._is_false(join, "nullable") else None
            yield column

    def add_collections(self, holder: Node) -> None:
        """A collection is a column of the other side, or a table of its own."""
        for member in self._members(holder, is_own=True):
            relation = member.decorator("OneToMany", "ManyToMany", "ElementCollection", "JoinTable")
            if not relation or relation.argument(None, "mappedBy"):
                continue
            target = self._class_of(member)
            if relation.text == "OneToMany" and _joins(member) and target and target in self.tables:
                for column in self._foreign(member, holder, _property(member), _joins(member)):
                    _add(self.tables[target], column)
            else:
                self._add_join_table(holder, member, target)

    def _add_join_table(self, holder: Node, member: Node, target: Node | None) -> None:
        name, given = _property(member), member.decorator("JoinTable", "CollectionTable")
        own, inverse = (
            _nested(
                next((one for one in (given.parts if given else ()) if one.label == label), None),
                "JoinColumn",
            )
            for label in ("joinColumns", "inverseJoinColumns")
        )
        is_values = member.decorator("ElementCollection")
        first = holder.text if is_values else self._table_name(holder)
        second = name if is_values or self.is_spring or not target else self._table_name(target)
        table = self._new_table(self._name(given, f"{first}_{second}"), member)
        facing = (
            _property(one)
            for one in (self._members(target) if target else ())
            for annotation in one.all(Part.DECORATOR)
            if self.code.text(annotation.argument(None, "mappedBy")) == name
        )
        table.columns += self._foreign(member, holder, next(facing, holder.text), own)
        if not is_values:
            table.columns += self._foreign(member, target, name, inverse)
        elif target and target.decorator("Embeddable"):
            table.columns += (
                one for each in self._members(target) for one in self._columns(each, self._overrides(member))
            )
        else:
            table.columns.append(_column(self._name(member.decorator("Column"), name), member))
        declared = member.one(Part.TYPE)
        table.is_complete = not member.decorator("OrderColumn") and not (
            declared and declared.text.endswith("Map")
        )


def _nested(annotation: Node | None, name: str) -> list[Node]:
    return [one for one in annotation.walk(Form.CALL) if one.text == name] if annotation else []


def _joins(member: Node) -> list[Node]:
    return _nested(member.decorator("JoinColumn", "JoinColumns"), "JoinColumn")


def _column(name: str, node: Node, references: str = "") -> Column:
    return Column(name=name, references=references, path=node.path, line=node.line)


def _add(table: Table, column: Column) -> None:
    """A relation may share its column with a plain field."""
    if known := next((one for one in table.columns if one.name == column.name), None):
        known.references = known.references or column.references
    else:
        table.columns.append(column)
