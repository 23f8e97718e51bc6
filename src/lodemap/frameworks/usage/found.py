"""What a finder adds to."""

from collections.abc import Iterable

from msgspec import Struct

from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.schema.tables import Access, Operation
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Node


class Usage(Struct, frozen=True):
    accesses: list[Access] = []
    gaps: list[Gap] = []


def access_at(
    code: Values,
    node: Node,
    table: str,
    operation: Operation,
    through: str,
    columns: Iterable[str] = (),
    written: Iterable[str] = (),
) -> Access:
    """Describe a site. What is `written` need not be among `columns` too."""
    sets = tuple(dict.fromkeys(written))
    return Access(
        table=table,
        operation=operation,
        columns=tuple(dict.fromkeys((*sets, *columns))),
        written=sets,
        path=node.path,
        line=node.line,
        within=code.name_of(node),
        through=through,
    )
