"""What can break when symbols or files change."""

from collections import Counter
from collections.abc import Iterable, Sequence

from lodemap.analysis.inheritance import Inheritance
from lodemap.analysis.reach import MAX_USES_PER_LEVEL, Reach, dependents
from lodemap.analysis.usage import Edge, with_nested
from lodemap.index.records import Symbol
from lodemap.index.view import Index
from lodemap.model.errors import UsageError
from lodemap.model.facts import Kind, Use
from lodemap.model.files import Role
from lodemap.operations.navigate import shared
from lodemap.operations.navigate.flow_shapes import StepRow, StopRow, narrowing
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, FileRow, LinkRow, SymbolRow


class AffectedFile(FileRow, frozen=True, kw_only=True):
    depth: int = 1
    symbols: int = 1
    """How many of its symbols are reached."""


class TestFile(FileRow, frozen=True, kw_only=True):
    depth: int = 1
    tests: str = ""
    """The nearest of its symbols that are reached."""


class Impact(Answer, frozen=True, kw_only=True):
    symbol: SymbolRow | None = None
    symbols: list[SymbolRow] = []
    """Stands in for `symbol` where there are several targets."""
    flow: list[StepRow] = []
    """With `parameter`, the lines that its value reaches."""
    dependents: list[LinkRow]
    """One line for each symbol that is reached, outside tests."""
    overrides: list[SymbolRow] = []
    """The members that must keep the same contract: those above the targets and those below."""
    files: list[AffectedFile]
    tests: list[TestFile]
    possible: list[LinkRow]
    stops: list[StopRow] = []


@operation(Effect.READ)
def impact(
    index: Index, target: list[str], *, depth: int = 2, proven_only: bool = False, parameter: str = ""
) -> Impact:
    """Show what can break if symbols or files change: dependents with their lines, files and tests.

    Args:
        target: Names such as `Cart.total`, ids, `path:line` or files.
        depth: How many steps to follow.
        proven_only: Leave out inferred and possible links.
        parameter: Narrow to this parameter: the calls that pass it, and where its value goes.

    Example:
        lodemap impact Cart.total
    """
    shared.check_depth(depth)
    if parameter and len(target) != 1:
        raise UsageError(f"parameter: expected one target with it, but got {len(target)}")
    found = [shared.find_one(index, one) for one in target]
    asked = list(dict.fromkeys(symbol for symbols, _ in found for symbol in symbols))
    changed = with_nested(index, asked)
    reach = dependents(index, changed, depth, proven_only=proven_only)
    narrowed = narrowing(index, target[0], parameter) if parameter else None
    flow, stops, flow_notes = narrowed.flow(depth) if narrowed else ([], [], ())
    edges, call_notes = narrowed.dependents(reach.edges) if narrowed else (reach.edges, ())
    inside = {symbol.key for symbol in changed}
    reached = _first_per_owner(edges, inside)
    possible = _first_per_owner(reach.possible, inside | {edge.link.owner.key for edge in reached})
    reached = _without_idle_imports(reached)
    code = [edge for edge in reached if not _is_test(edge)]
    quoter = shared.Quoter(index)
    rows = [shared.symbol_row(symbol) for symbol in asked]
    return Impact(
        symbol=rows[0] if len(rows) == 1 else None,
        symbols=rows if len(rows) > 1 else [],
        flow=flow,
        dependents=shared.link_rows(quoter, code),
        overrides=[shared.brief_row(one) for one in _overrides(index, asked)],
        files=_files(code),
        tests=_tests(edge for edge in reached if _is_test(edge)),
        possible=shared.link_rows(quoter, possible),
        stops=stops,
        limits=(
            *(note for _, notes in found for note in notes),
            *call_notes,
            *flow_notes,
            *_limits(index, reach, depth),
        ),
    )


def _is_test(edge: Edge) -> bool:
    return edge.link.owner.role == Role.TEST or edge.link.owner.is_test


def _first_per_owner(edges: Iterable[Edge], excluded: set[int]) -> list[Edge]:
    """Keep one line for each symbol: the nearest, and rather a use than the import for it."""
    first: dict[int, Edge] = {}
    for edge in edges:
        key = edge.link.owner.key
        known = first.get(key)
        if key not in excluded and (
            not known or (known.link.use == Use.IMPORT != edge.link.use and known.depth == edge.depth)
        ):
            first[key] = edge
    return list(first.values())


def _without_idle_imports(edges: list[Edge]) -> list[Edge]:
    """An import adds nothing where the file also has a use that is no further away."""
    nearest = {edge.link.owner.file: edge.depth for edge in reversed(edges) if edge.link.use != Use.IMPORT}
    return [
        edge
        for edge in edges
        if edge.link.use != Use.IMPORT or nearest.get(edge.link.owner.file, edge.depth + 1) > edge.depth
    ]


def _overrides(index: Index, symbols: Sequence[Symbol]) -> list[Symbol]:
    inheritance = Inheritance(index)
    members = [symbol for symbol in symbols if symbol.kind != Kind.CONSTRUCTOR]
    lists = *inheritance.overridden(members).values(), *inheritance.overriders(members).values()
    related = dict.fromkeys(symbol for found in lists for symbol in found if symbol not in symbols)
    return sorted(related, key=lambda symbol: symbol.role != Role.SOURCE)


def _files(edges: list[Edge]) -> list[AffectedFile]:
    counts = Counter(edge.link.owner.path for edge in edges)
    nearest = {edge.link.owner.path: edge for edge in reversed(edges)}
    rows = [
        AffectedFile(
            path=path, role=shared.role_label(edge.link.owner.role), depth=edge.depth, symbols=counts[path]
        )
        for path, edge in nearest.items()
    ]
    return sorted(rows, key=lambda row: (row.depth, row.role, -row.symbols, row.path))


def _tests(edges: Iterable[Edge]) -> list[TestFile]:
    by_file: dict[str, list[Edge]] = {}
    for edge in edges:
        by_file.setdefault(edge.link.owner.path, []).append(edge)

    def rank(path: str) -> tuple[bool, int, int]:
        found = by_file[path]
        return not any(edge.link.owner.is_test for edge in found), found[0].depth, -len(found)

    return [
        TestFile(path=path, depth=by_file[path][0].depth, tests=_test_names(by_file[path]))
        for path in sorted(by_file, key=rank)
    ]


def _test_names(edges: list[Edge]) -> str:
    owners = [edge.link.owner for edge in edges if edge.link.owner.number]
    return shared.some_of([owner.local_id for owner in [one for one in owners if one.is_test] or owners])


def _limits(index: Index, reach: Reach, depth: int) -> tuple[str, ...]:
    notes = shared.unfollowed_note(reach.unfollowed, f"{MAX_USES_PER_LEVEL} uses")
    if still_used := len(index.count_links_to(symbol.key for symbol in reach.frontier)):
        notes += (f"Stopped at depth {depth}, with further uses of {shared.counted(still_used, 'symbol')}.",)
    if reach.possible:
        notes += ("Possible links are listed but not followed.",)
    return notes
