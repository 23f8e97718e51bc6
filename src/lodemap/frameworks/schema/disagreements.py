"""Where two sources describe a table differently. Nothing is merged."""

from collections.abc import Iterator
from itertools import combinations

from lodemap.frameworks.schema.tables import Column, Table
from lodemap.model.findings import Evidence, Finding


def disagreements(group: list[Table]) -> Iterator[Finding]:
    """Compare what describes one table of one application. What a source leaves unsaid is no difference."""
    for first, second in combinations(group, 2):
        if first.source == second.source:
            continue
        for one, other in ((first, second), (second, first)):
            # A model may map only some of the columns.
            if other.is_complete and other.source != "model":
                for name in _columns(one).keys() - _columns(other).keys():
                    column = _columns(one)[name]
                    yield _finding("missing-column", one, other, column, "has it", "does not")
        for name, column in _columns(first).items():
            twin = _columns(second).get(name)
            if twin and {column.nullable, twin.nullable} == {True, False}:
                words = ("allows null", "does not") if column.nullable else ("forbids null", "allows it")
                yield _finding("nullability", first, second, column, *words)
        keys = [sorted(map(str.lower, table.key)) for table in (first, second)]
        if all(keys) and keys[0] != keys[1]:
            ours, theirs = (f"has the key ({', '.join(key)})" for key in keys)
            yield _finding("key", first, second, None, ours, theirs)


def _columns(table: Table) -> dict[str, Column]:
    return {column.name.lower(): column for column in table.columns}


def _finding(kind: str, one: Table, other: Table, column: Column | None, ours: str, theirs: str) -> Finding:
    name, place = (f"{one.name}.{column.name}", column) if column else (one.name, one)
    return Finding(
        code=f"schema-{kind}",
        subject=f"{name} ({one.source}, {other.source})",
        message=f"{name}: the {one.source} {ours}, and the {other.source} {theirs}.",
        fix="Add or run a migration, or change the model.",
        silence="Make the sources agree.",
        path=place.path,
        line=place.line,
        evidence=(Evidence(f"the {other.source}", other.path, other.line),),
    )
