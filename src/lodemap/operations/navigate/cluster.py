"""The group of files that a symbol or a file is most tightly coupled with."""

from typing import Final

from lodemap.analysis.structure.shape import Shape, shape_of, symbols_of
from lodemap.index.view import Index
from lodemap.operations.navigate import shared
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, FileRow, Row, SymbolRow

_LANDMARKS: Final = 20
_NEIGHBOURS: Final = 8


class Neighbour(FileRow, frozen=True, kw_only=True):
    """Another cluster, at its most central file."""

    cluster: str
    links: int


class Size(Row, frozen=True, kw_only=True):
    files: int
    links_inside: int
    links_out: int
    links_in: int


class Cluster(Answer, frozen=True, kw_only=True):
    symbol: SymbolRow
    name: str = ""
    size: Size | None = None
    files: list[FileRow]
    landmarks: list[SymbolRow] = []
    uses: list[Neighbour] = []
    used_by: list[Neighbour] = []


@operation(Effect.READ)
def cluster(index: Index, target: str) -> Cluster:
    """Show the group of tightly coupled files that a symbol or a file belongs to, and its neighbours.

    Example:
        lodemap cluster Cart.total
    """
    (symbol, *_), limits = shared.find_one(index, target)
    shape = shape_of(index)
    if symbol.path not in shape.files:
        note = f"Only source code is clustered, and the role of {symbol.path} is {symbol.role}."
        more = shared.call("dependencies", symbol.path)
        return Cluster(symbol=shared.brief_row(symbol), files=[], limits=(*limits, note), next=(more,))
    file = shape.files.index(symbol.path)
    number, own = next((at, one) for at, one in enumerate(shape.clusters) if file in one.files)
    users = {at: one.uses[number] for at, one in enumerate(shape.clusters) if number in one.uses}
    inside = set(own.files)
    landmarks = [one for one in shape.landmarks if one.file in inside and one.key == one.unit]
    if max(len(own.uses), len(users)) > _NEIGHBOURS:
        limits += (f"Each list of neighbours ends at the {_NEIGHBOURS} with the most links.",)
    return Cluster(
        symbol=shared.brief_row(symbol),
        name=own.name,
        size=Size(
            files=len(own.files),
            links_inside=own.inner_links,
            links_out=sum(own.uses.values()),
            links_in=sum(users.values()),
        ),
        files=[FileRow(path=shape.files[at]) for at in own.files],
        landmarks=[shared.brief_row(one) for one in symbols_of(index, landmarks[:_LANDMARKS])],
        uses=_neighbours(shape, own.uses),
        used_by=_neighbours(shape, users),
        limits=limits,
    )


def _neighbours(shape: Shape, links: dict[int, int]) -> list[Neighbour]:
    return [
        Neighbour(
            path=shape.files[shape.clusters[at].files[0]], cluster=shape.clusters[at].name, links=links[at]
        )
        for at in sorted(links, key=lambda at: (-links[at], at))[:_NEIGHBOURS]
    ]
