"""What SQL statements do to tables.

sqlglot gives up on a whole statement for one clause that it does not know, and vendors have many. So a
statement is cut into its columns, constraints and actions, and each of those is read alone.
"""

import re
from collections.abc import Callable, Iterable
from typing import Final

from sqlglot import exp

from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.schema.sql import between_commas, dialect_of, parse, split
from lodemap.frameworks.schema.tables import Column
from lodemap.frameworks.values import HOLE

_NAME: Final = rf"""(?:"[^"]+"|`[^`]+`|\[[^\]]+\]|'[^']+'|[\w$#{{}}{HOLE}]+)"""
_PATH: Final = rf"(?:{_NAME}\.)*{_NAME}"
_FILLED: Final = (
    exp.AutoIncrementColumnConstraint,
    exp.GeneratedAsIdentityColumnConstraint,
    exp.ComputedColumnConstraint,
)
_Handler = Callable[..., object]


def _shape(pattern: str) -> re.Pattern[str]:
    """A space stands for any white space, NAME for an identifier, and PATH for one with its schema."""
    pattern = (
        pattern.replace("IF_", r"(?:IF\s+(?:NOT\s+)?EXISTS\s+)?").replace(" ?", r"\s*").replace(" ", r"\s+")
    )
    return re.compile(pattern.replace("NAME_", _NAME).replace("PATH_", _PATH), re.IGNORECASE | re.DOTALL)


def run(replay: Replay, text: str, path: str, line: int) -> None:
    dialect = replay.dialect or dialect_of(path, text)
    for statement, offset in split(text, dialect):
        replay.at(path, line + offset)
        _dispatch(_STATEMENTS, statement, _Step(replay, dialect))


def _dispatch(shapes: Iterable[tuple[re.Pattern[str], _Handler]], text: str, step: "_Step") -> bool:
    for shape, handler in shapes:
        if match := shape.match(text):
            step.text = text
            handler(step, *match.groups(""))
            return True
    return False


def _bare(name: str) -> str:
    return name.strip().strip("\"`[]'")


def _table_name(path: str) -> str:
    return _bare(re.findall(_NAME, path)[-1])


def _names(listing: str) -> list[str]:
    """Read `a, b DESC, c(10))`. Give none if one is an expression."""
    found = [_KEY_PART.fullmatch(one.strip()) for one in between_commas(listing)]
    return [_bare(one[1]) for one in found if one] if all(found) else []


class _Step:
    """One statement."""

    def __init__(self, replay: Replay, dialect: str) -> None:
        self.replay, self.dialect = replay, dialect
        self.table = self.text = ""

    def _open(self, path: str) -> bool:
        """Make a table the subject, unless its name is not known."""
        self.table = _table_name(path)
        if re.search(rf"[{HOLE}{{]", self.table):
            self.replay.gap("the name of the table is built at run time")
            return False
        return True

    def create(self, if_missing: str, path: str, rest: str) -> None:
        if not self._open(path) or (if_missing and self.replay.get(self.table)):
            return
        self.replay.create(self.table)
        if copied := _COPY.match(rest):
            self.like(copied[1])
        elif rest.lstrip().startswith("(") and not _QUERY.match(rest):
            self._each(self.text[: len(self.text) - len(rest) + rest.index("(") + 1], _ELEMENTS)
            for parent in _names(inherited[1]) if (inherited := _INHERITS.search(rest)) else ():
                self.like(parent)
        else:
            self._create_from_query(rest)

    def _create_from_query(self, rest: str) -> None:
        query = parse(re.sub(r"(?i)^\s*AS\b", "", rest), self.dialect)
        source = query.find(exp.Table) if isinstance(query, exp.Query) else None
        for name in query.named_selects if isinstance(query, exp.Query) else [""]:
            if name == "*" and source and query and not query.find(exp.Join):
                self.like(source.name, is_plain=True)
            elif name in ("", "*"):
                self.replay.gap(f"the columns of {self.table} come from a query", self.table)
            else:
                self.replay.add(self.table, Column(name=name, nullable=True))

    def like(self, path: str, is_plain: bool = False) -> None:
        other = self.replay.get(_table_name(path))
        if not other or not other.is_complete:
            self.replay.gap(f"{self.table} copies a table whose columns are not known", self.table)
        for one in list(other.columns) if other else ():
            copy = Column(name=one.name, type=one.type, nullable=is_plain or one.nullable)
            copy.has_default = one.has_default and not is_plain
            self.replay.add(self.table, copy)

    def alter(self, if_present: str, path: str, rest: str) -> None:
        if self._open(path) and (not if_present or self.replay.get(self.table)):
            self._each(self.text[: len(self.text) - len(rest)], _ACTIONS)

    def _each(self, head: str, shapes: Iterable[tuple[re.Pattern[str], _Handler]]) -> None:
        line = self.replay.line + head.count("\n")
        for part in between_commas(self.text[len(head) :]):
            self.replay.line = line + part.count("\n", 0, len(part) - len(part.lstrip()))
            line += part.count("\n")
            if part.strip() and not _dispatch(shapes, part.strip(), self):
                self.not_understood()

    def not_understood(self) -> None:
        self.replay.gap(f"this SQL for {self.table} was not understood", self.table)

    def ignore(self, *_: str) -> None:
        """For what changes no column or key."""

    def add(self, if_missing: str, rest: str) -> None:
        for part in between_commas(rest[1:]) if rest.startswith("(") else [rest]:
            name = re.match(_NAME, part.strip())
            is_there = if_missing and name and self.replay.column(self.table, _bare(name[0]))
            if not is_there and not _dispatch(_ELEMENTS, part.strip(), self):
                self.not_understood()

    def column(self, name: str, rest: str) -> None:
        if HOLE in name:
            self.not_understood()
            return
        name, rest = _bare(name), _NOISE.sub("", rest).strip()
        kind = " ".join(_TYPE_END.split(rest, maxsplit=1)[0].split())
        # The type is kept in the author's words, so sqlglot need not know it.
        clauses = rest[len(_TYPE_END.split(rest, maxsplit=1)[0]) :]
        tree = parse(f"CREATE TABLE t (c INT {clauses})", self.dialect) if clauses else exp.Null()
        column = Column(name=name, type=kind, nullable=True if tree else None)
        column.has_default = kind.lower().rstrip("248").endswith("serial")
        self.replay.add(self.table, column)
        if not tree:
            self.replay.gap(f"the constraints of {self.table}.{name} were not understood")
        for constraint in tree.find_all(exp.ColumnConstraint) if tree else ():
            self._constrain(column, constraint.args.get("kind"), constraint.name)

    def _constrain(self, column: Column, kind: exp.Expr | None, name: str) -> None:
        if isinstance(kind, exp.NotNullColumnConstraint):
            column.nullable = bool(kind.args.get("allow_null"))
        elif isinstance(kind, exp.DefaultColumnConstraint):
            column.has_default = not isinstance(kind.this, exp.Null)
        elif isinstance(kind, _FILLED):
            column.has_default = True
        elif isinstance(kind, exp.PrimaryKeyColumnConstraint):
            self.key(name, column.name, [column.name])
        elif isinstance(kind, exp.UniqueColumnConstraint):
            self.replay.add_unique(self.table, [column.name], name)
        elif isinstance(kind, exp.Reference) and (target := kind.find(exp.Table)):
            others = [one.name for one in kind.this.expressions]
            column.references = ".".join((target.name, *others[:1]))
            self.replay.add_foreign_key(self.table, [column.name], target.name, others, name)

    def key(self, name: str, listing: str, columns: list[str] | None = None) -> None:
        columns = columns or _names(listing)
        self.replay.set_key(self.table, columns, _bare(name))
        only = self.replay.column(self.table, columns[0]) if len(columns) == 1 else None
        # SQLite numbers such a key by itself.
        if only and only.type.lower() == "integer" and self.dialect in ("", "sqlite"):
            only.has_default = True

    def unique(self, name: str, index: str, listing: str) -> None:
        if columns := _names(listing):
            self.replay.add_unique(self.table, columns, _bare(name or index))

    def unique_index(self, name: str, path: str, listing: str) -> None:
        if self.replay.get(_table_name(path)) and not re.search(r"(?i)\bWHERE\b", listing):
            self.table = _table_name(path)
            self.unique(name and _table_name(name), "", listing)

    def foreign_key(self, name: str, listing: str, target: str, others: str) -> None:
        self.replay.add_foreign_key(
            self.table, _names(listing), _table_name(target), _names(others), _bare(name)
        )

    def drop(self, listing: str) -> None:
        for part in between_commas(listing):
            if (path := re.match(_PATH, part.strip())) and self._open(path[0]):
                self.replay.drop(self.table)

    def rename_tables(self, listing: str) -> None:
        for old, new in _PAIR.findall(listing):
            self.replay.rename(_table_name(old), _table_name(new))

    def rename(self, path: str) -> None:
        self.replay.rename(self.table, _table_name(path))
        self.table = _table_name(path)

    def rename_column(self, old: str, new: str) -> None:
        self.replay.rename_column(self.table, _bare(old), _bare(new))

    def rename_by_procedure(self, old: str, new: str, kind: str) -> None:
        *outer, name = map(_bare, old.split("."))
        if outer and self.replay.column(outer[-1], name) and kind.upper() != "INDEX":
            self.replay.rename_column(outer[-1], name, new)
        elif self.replay.get(name):
            self.replay.rename(name, new)

    def change(self, old: str, new: str, rest: str) -> None:
        self.rename_column(old, new)
        self.modify(new, rest)

    def modify(self, name: str, rest: str) -> None:
        old = self.replay.column(self.table, _bare(name))
        self.column(name, rest)
        if old and old.references:
            self.replay.alter(self.table, old.name, references=old.references)

    def set(self, name: str, **changes: object) -> None:
        self.replay.alter(self.table, _bare(name), **changes)

    def drop_column(self, name: str) -> None:
        if HOLE in name:
            self.not_understood()
        self.replay.drop_column(self.table, _bare(name))

    def drop_constraint(self, name: str) -> None:
        self.replay.drop_constraint(self.table, _table_name(name))

    def block(self, _: str, body: str) -> None:
        """The conditions in a DO block are mostly guards against running twice, so its steps count."""
        for statement, _offset in split(body):
            if found := _EMBEDDED.search(statement):
                self.replay.gap("a block changes tables under conditions that are not followed")
                if not re.search(r"(?i)\bEXECUTE\b", statement[: found.start()]):
                    _dispatch(_STATEMENTS, statement[found.start() :], _Step(self.replay, self.dialect))


_KEY_PART: Final = _shape(r"(NAME_)(?: ?\(\d+\))?(?: [\w\"]+)*")
_COPY: Final = _shape(r" ?(?:LIKE|PARTITION OF) (PATH_)")
_QUERY: Final = _shape(r" ?\( ?SELECT\b")
_INHERITS: Final = _shape(r"\) ?INHERITS ?\((.*)")
_PAIR: Final = _shape("(PATH_) TO (PATH_)")
_EMBEDDED: Final = _shape(r"\b(?:CREATE|ALTER|DROP) TABLE\b")
_TYPE_END: Final = _shape(
    r"(?<![\w'\"])(?=(?:NOT|NULL|DEFAULT|PRIMARY|UNIQUE|REFERENCES|CHECK|CONSTRAINT|COLLATE|GENERATED|AS"
    r"|AUTO_?INCREMENT|IDENTITY|COMMENT|CHARACTER SET|ON UPDATE)\b)"
)
_NOISE: Final = _shape(r" (?:ON CONFLICT \w+|(?:FIRST|AFTER NAME_)$|(?:NOT )?DEFERRABLE|INITIALLY \w+)")
_NAMED: Final = "(?:CONSTRAINT (?:(NAME_) )?)?"
_ELEMENTS: Final[list[tuple[re.Pattern[str], _Handler]]] = [
    (_shape(_NAMED + r"PRIMARY KEY[^(]*\((.*)"), _Step.key),
    (_shape(_NAMED + r"UNIQUE\b(?: (?:KEY|INDEX)\b)? ?(NAME_)?[^(]*\((.*)"), _Step.unique),
    (_shape(_NAMED + r"FOREIGN KEY[^(]*\(([^)]*)\) ?REFERENCES (PATH_)(?: ?\(([^)]*))?"), _Step.foreign_key),
    (_shape(r"CONSTRAINT |CHECK ?\(|EXCLUDE ?(?:\(|USING)|FULLTEXT |SPATIAL |PERIOD FOR "), _Step.ignore),
    # `key varchar(20)` is a column, and `KEY by_name (name)` is not.
    (_shape(r"(?:KEY|INDEX)\b ?(?!CHECK|DEFAULT)(?:NAME_ ?)?(?:USING \w+ ?)?\( ?[^\d\s']"), _Step.ignore),
    (_shape("LIKE (PATH_)"), _Step.like),
    (_shape("(NAME_)(.*)"), _Step.column),
]
_ALTER: Final = "ALTER (?:COLUMN )?(NAME_) "
_ACTIONS: Final[list[tuple[re.Pattern[str], _Handler]]] = [
    (_shape(r"(?:WITH (?:NO)?CHECK )?ADD\b ?(?:COLUMN\b ?)?(IF NOT EXISTS )?(.*)"), _Step.add),
    (_shape("DROP PRIMARY KEY"), lambda step: step.replay.set_key(step.table, [])),
    (_shape("DROP (?:CONSTRAINT|INDEX|KEY|FOREIGN KEY|CHECK) IF_(NAME_)"), _Step.drop_constraint),
    (_shape("DROP (?:COLUMN )?IF_(NAME_)"), _Step.drop_column),
    (_shape("RENAME (?:CONSTRAINT|INDEX|KEY) NAME_ TO "), _Step.ignore),
    (_shape("RENAME (?:COLUMN )?(NAME_) TO (NAME_)"), _Step.rename_column),
    (_shape("RENAME (?:TO |AS )?(PATH_)"), _Step.rename),
    (_shape("CHANGE (?:COLUMN )?(NAME_) (NAME_)(.*)"), _Step.change),
    (_shape("MODIFY (?:COLUMN )?(NAME_)(.*)"), _Step.modify),
    (_shape(_ALTER + "SET NOT NULL"), lambda step, name: step.set(name, nullable=False)),
    (_shape(_ALTER + "DROP NOT NULL"), lambda step, name: step.set(name, nullable=True)),
    (
        _shape(_ALTER + r"(?:DROP (?:DEFAULT|IDENTITY|EXPRESSION)|SET DEFAULT NULL\b)"),
        lambda step, name: step.set(name, has_default=False),
    ),
    (_shape(_ALTER + "(?:SET DEFAULT|ADD GENERATED)"), lambda step, name: step.set(name, has_default=True)),
    (
        _shape(_ALTER + "(?:SET DATA )?TYPE (.*?)(?: (?:USING|COLLATE)\\b.*)?$"),
        lambda step, name, kind: step.set(name, type=" ".join(kind.split())),
    ),
    (_shape(_ALTER + r"(?:SET|RESET|RESTART)\b|ALTER CONSTRAINT "), _Step.ignore),
    (_shape(_ALTER + "(.*)"), _Step.modify),
    (
        _shape(
            r"(?:OWNER|ENABLE|DISABLE|FORCE|NO|SET|RESET|VALIDATE|CLUSTER|REPLICA|ATTACH|DETACH|ENGINE|CONVERT"
            r"|DEFAULT|CHARACTER|COLLATE|COMMENT|AUTO_INCREMENT|ALGORITHM|LOCK|ROW_FORMAT|CHECK|NOCHECK)\b"
        ),
        _Step.ignore,
    ),
]
_STATEMENTS: Final[list[tuple[re.Pattern[str], _Handler]]] = [
    (
        _shape("CREATE (?:OR REPLACE |UNLOGGED |FOREIGN |VIRTUAL )?TABLE (IF NOT EXISTS )?(PATH_)(.*)"),
        _Step.create,
    ),
    (_shape("ALTER TABLE (IF EXISTS )?(?:ONLY )?(PATH_)(.*)"), _Step.alter),
    (_shape("DROP TABLE IF_(.*)"), _Step.drop),
    (_shape("RENAME TABLE (.*)"), _Step.rename_tables),
    (
        _shape(
            r"CREATE UNIQUE (?:\w+ )?INDEX (?:CONCURRENTLY )?IF_(?:(PATH_) )?ON (?:ONLY )?(PATH_)[^(]*\((.*)"
        ),
        _Step.unique_index,
    ),
    (_shape("DROP INDEX (?:CONCURRENTLY )?IF_(PATH_)"), _Step.drop_constraint),
    (_shape(r"(?:EXEC\w* )?sp_rename N?'([^']+)', ?N?'([^']+)'(?:, ?N?'(\w+)')?"), _Step.rename_by_procedure),
    (_shape(r"DO (?:LANGUAGE \w+ )?(\$\w*\$)(.*)\1"), _Step.block),
    (_shape(r"(?:CREATE|ALTER) TABLE\b"), lambda step: step.replay.gap("this SQL was not understood")),
]
