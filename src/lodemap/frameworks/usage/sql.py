"""SQL in strings, and in files of queries."""

import re
from collections.abc import Iterator
from typing import Final

from msgspec.structs import replace

from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.schema.comparison import named
from lodemap.frameworks.schema.sql import split
from lodemap.frameworks.schema.tables import Access, Table
from lodemap.frameworks.usage.found import Usage
from lodemap.frameworks.usage.statements import Parsed, Touch, read_statement
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

LONGEST: Final = 50_000
_START: Final = re.compile(
    r"(?i)\s*(?:(?:--[^\n]*\n|/\*.*?\*/)\s*)*\(?\s*(select|insert|replace|update|delete|with|merge|create|alter|drop|truncate)\b"
)
_SHAPE: Final = re.compile(
    r"(?is)select\s.*\bfrom\s|(?:insert|replace|merge)\s+(?:\w+\s+){0,2}into\s|update\s+(?:\S+\s+){1,4}set\s"
    r"|delete\s+(?:\w+\s+)?from\s|with\s+(?:\S+\s+){1,9}as\s*\(|(?:create|alter|drop|truncate)\s+(?:\w+\s+){0,2}table\s"
)
_RUNS_SQL: Final = re.compile(r"(?i).*(?:exec|query|sql|prepare|fetch|statement).*|raw|text")
_JOINS_TEXT: Final = frozenset({"format", "Format", "Sprintf", "sprintf", "strip", "squish", "stripIndent"})
_APPENDS: Final = "+=", ".="


def find(code: Values, tables: list[Table], root: Node, found: Usage) -> None:
    starts = (node for node in root.walk(Form.TEXT) if _START.match(node.text))
    for whole in dict.fromkeys(map(_whole, starts)):
        call = (
            whole.parent
            if whole.part == Part.ITEM and whole.parent and whole.parent.form == Form.CALL
            else None
        )
        # JPA's own query language names entities, and has its own finder.
        if call and (call.text == "createQuery" or _is_jpql(call)):
            continue
        place = Access(
            table="",
            operation="select",
            path=root.path,
            line=next(whole.walk(Form.TEXT)).line,
            within=code.name_of(whole),
        )
        is_run = bool(call and _RUNS_SQL.fullmatch(call.text))
        head, *appended = map(code.pattern, _pieces(code, whole))
        if appended and _parsed(code, joined := " ".join([head, *appended])):
            head, appended = joined, []
        for statement, _ in split(head):
            _add(code, tables, statement, place, found, is_run=is_run)
        if appended and _SHAPE.search(head):
            found.gaps.append(Gap(root.path, place.line, "more is added to this SQL at run time"))


def find_in_file(code: Values, tables: list[Table], path: str, word: str, found: Usage) -> None:
    """Read those statements of a .sql file that have a word. What defines tables is `schema`'s."""
    for statement, line in split("\n".join(code.index.lines(path))):
        if word.lower() in statement.lower() and not re.match(r"(?i)create|alter|drop", statement):
            place = Access(table="", operation="select", path=path, line=line + 1, within=path)
            _add(code, tables, statement, place, found, is_run=True)


def _is_jpql(call: Node) -> bool:
    return (
        call.part == Part.DECORATOR
        and call.path.endswith(".java")
        and call.text in ("Query", "NamedQuery")
        and "nativeQuery" not in call.labelled
    )


def _whole(node: Node) -> Node:
    """Go out to the expression that builds the whole text."""
    while outer := node.parent:
        call = outer.parent if outer.form == Form.MEMBER else outer
        if outer.form == Form.TEMPLATE or (outer.form == Form.OPERATION and outer.text in ("+", ".", "%")):
            node = outer
        elif call and call.form == Form.CALL and call.text in _JOINS_TEXT:
            node = call
        else:
            break
    return node


def _pieces(code: Values, whole: Node) -> Iterator[Node | None]:
    """Give a text, and what `+=` adds to the variable that it is assigned to."""
    yield whole
    assignment = whole.parent
    target = assignment.one(Part.TARGET) if assignment and assignment.form == Form.ASSIGN else None
    for later in code.assignments(target) if target and target.form == Form.NAME else ():
        if later.start > whole.start:
            if not later.has_mark(*_APPENDS):
                return
            yield later.value


def _parsed(code: Values, statement: str) -> Parsed | None:
    if len(statement) > LONGEST:
        return None
    known = code.memo.once(
        ("sql", statement), list[Parsed], lambda: list(filter(None, [read_statement(statement)]))
    )
    return next(iter(known), None)


def _add(
    code: Values, tables: list[Table], statement: str, place: Access, found: Usage, *, is_run: bool
) -> None:
    start = _START.match(statement)
    if not start or not _SHAPE.match(statement[start.start(1) : LONGEST]):
        return
    # "Select a file from the list" parses too. Prose does not shout, and names no table of ours.
    is_sure = is_run or start[1].isupper()
    if not is_sure and not (start[1].islower() and tables):
        return
    parsed = _parsed(code, statement)
    for touch in parsed.touches if parsed else ():
        if (described := named(tables, touch.table)) or is_sure:
            found.accesses.append(_access(touch, described, place))
    if is_sure and not (parsed and parsed.is_whole):
        reason = "a part of this SQL is built at run time" if parsed else "this SQL does not parse"
        found.gaps.append(Gap(place.path, place.line, reason))


def _access(touch: Touch, described: list[Table], place: Access) -> Access:
    """Without a schema, a column that may be any joined table's is none's."""
    known = {column.name.lower() for table in described for column in table.columns}
    settled = (name for name in touch.perhaps if name.lower() in known)
    return replace(
        place,
        table=described[0].name if described else touch.table,
        operation=touch.operation,
        columns=tuple(dict.fromkeys((*touch.written, *touch.columns, *settled))),
        written=tuple(touch.written),
    )
