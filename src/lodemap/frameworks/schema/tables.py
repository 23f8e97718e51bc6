"""A table as one source describes it, and one place that uses it."""

from typing import Literal

from msgspec import Struct

from lodemap.frameworks.gaps import Gap

Source = Literal["migration", "model", "database"]
Operation = Literal["select", "insert", "update", "delete", "ddl"]


class Column(Struct, kw_only=True):
    name: str
    type: str = ""
    """In the source's own words."""
    nullable: bool | None = None
    """None if the source does not say."""
    has_default: bool = False
    """The database fills it, if an insert does not. That includes a generated key."""
    references: str = ""
    """`table.column`, or just the table."""
    field: str = ""
    """Its name in a model."""
    path: str = ""
    line: int = 0


class Table(Struct, kw_only=True):
    name: str
    source: Source
    framework: str
    path: str = ""
    line: int = 0
    columns: list[Column] = []
    key: list[str] = []
    """The columns of the primary key."""
    unique: list[list[str]] = []
    model: str = ""
    """The id of the class or variable that maps it, or the name of a model that is no symbol."""
    is_complete: bool = True
    """False if it may have further columns, as after a step that was not understood."""


class Schema(Struct, frozen=True):
    tables: list[Table] = []
    gaps: list[Gap] = []
    views: list[str] = []
    """Only their names, as a model may map one."""


def qualified(schema: str | None, name: str) -> str:
    """Spell a table's name. In the default schema of a database, that is the bare name."""
    return f"{schema}.{name}" if schema and schema.lower() not in ("public", "dbo", "main") else name


def unqualified(name: str) -> str:
    return name.rpartition(".")[2]


class Access(Struct, frozen=True, kw_only=True):
    table: str
    operation: Operation
    columns: tuple[str, ...] = ()
    """Those that it names, with `*` for all."""
    written: tuple[str, ...] = ()
    """Those of `columns` that it sets."""
    path: str
    line: int
    within: str = ""
    """The id of the symbol around it."""
    through: str = "sql"
    """Or the name of an ORM."""
