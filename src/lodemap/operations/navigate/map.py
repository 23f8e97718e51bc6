"""The repository in a budget: its folders, and the symbols that matter most."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Final

from msgspec import Meta

from lodemap.analysis import targets
from lodemap.analysis.structure.layers import divide
from lodemap.analysis.structure.shape import shape_of, symbols_of
from lodemap.index.records import File, Symbol
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import RUNNABLE_KINDS
from lodemap.model.files import Role
from lodemap.operations import text
from lodemap.operations.budget import BYTES_PER_TOKEN
from lodemap.operations.navigate import shared
from lodemap.operations.registry import Effect, operation
from lodemap.operations.reply import reply_of
from lodemap.operations.rows import Answer, FileRow, NoSuchTarget, SymbolRow
from lodemap.operations.signatures import DEFAULT_BUDGET

_SHORTEST_ROW: Final = 30
_SIGNATURE: Final = 100
_SYMBOLS_PER_FILE_ROW: Final = 5


class FolderRow(FileRow, frozen=True, kw_only=True):
    files: int
    lines: int


class SizedFile(FileRow, frozen=True, kw_only=True):
    lines: int


class Map(Answer, frozen=True, kw_only=True):
    folders: list[FolderRow]
    landmarks: list[SymbolRow]
    """By file, the file with the best symbol first."""
    other_files: list[SizedFile] = []
    """The next most central files, none of whose symbols are shown."""


@operation(Effect.READ)
def map(
    index: Index, path: str = "", *, budget: Annotated[int, Meta(ge=100, le=10_000_000)] | None = None
) -> Map:
    """Map the repository within a budget: its folders, and its most central symbols by file.

    Tests, examples, vendored and generated code are only counted, unless `path` holds nothing else.

    Example:
        lodemap map
        lodemap map shop --budget 500
    """
    wanted = targets.path_filter(index, path)
    code = [file for file in index.files("language != '' AND skipped = ''") if wanted(file.path)]
    if path and not code:
        raise NoSuchTarget(f"No indexed code matches {path!r}. `map` without a path shows the folders.", [])
    room = (budget or DEFAULT_BUDGET) * BYTES_PER_TOKEN
    files, symbols, total = _ranked(index, code, room // _SHORTEST_ROW)
    folders = _folders(code)
    rows = [_row(symbol) for symbol in symbols]

    def showing(count: int) -> Map:
        order = {path: at for at, path in enumerate(dict.fromkeys(row.path for row in rows[:count]))}
        others = [file for file in files if file.path not in order]
        whole = count > len(rows)
        others = others if whole else others[: count // _SYMBOLS_PER_FILE_ROW]
        shown = folders if whole else folders[: 2 + count // 3]
        note = (
            f"Shown: {min(count, len(rows))} of {total} symbols, {len(order) + len(others)} of {len(files)} "
            f"files, {len(shown)} of {len(folders)} folders. Give a path to see more."
        )
        return Map(
            folders=shown,
            landmarks=sorted(rows[:count], key=lambda row: (order[row.path], row.line)),
            other_files=[SizedFile(path=one.path, lines=one.lines) for one in others],
            limits=() if whole and len(rows) == total else (note,),
        )

    def size(count: int) -> int:
        return len(text.render(reply_of("map", showing(count), index.revision, index.degraded)).encode())

    everything = len(rows) + 1
    if size(everything) <= room:
        return showing(everything)
    return showing(max(bisect_right(range(everything), room, key=size) - 1, 0))


def _ranked(index: Index, code: list[File], most: int) -> tuple[list[File], list[Symbol], int]:
    """Rank the files and the first `most` symbols, and count all symbols."""
    if source := {file.path: file for file in code if file.role == Role.SOURCE}:
        shape = shape_of(index)
        landmarks = [one for one in shape.landmarks if shape.files[one.file] in source]
        files = [source[path] for path in shape.files if path in source]
        return files, symbols_of(index, landmarks[:most]), len(landmarks)
    where = f"s.file {IN_LIST} AND s.local_id = s.name AND s.kind {IN_LIST}"
    symbols = index.symbols(where, listed(file.id for file in code), listed(RUNNABLE_KINDS))
    uses = index.count_links_to(symbol.key for symbol in symbols)
    symbols.sort(key=lambda symbol: (-uses.get(symbol.key, 0), symbol.line - symbol.last_line))
    return sorted(code, key=lambda file: -file.lines), symbols[:most], len(symbols)


def _row(symbol: Symbol) -> SymbolRow:
    signature = symbol.signature
    return SymbolRow(
        id=symbol.id,
        kind=symbol.kind.value,
        path=symbol.path,
        line=symbol.line,
        last_line=symbol.last_line,
        signature=signature if len(signature) <= _SIGNATURE else f"{signature[: _SIGNATURE - 1]}…",
    )


def _folders(code: list[File]) -> list[FolderRow]:
    """Source is divided into its main folders, and so is any other role that is all there is."""
    rows = []
    for role in Role:
        lines = {file.path: file.lines for file in code if file.role == role}
        parts = divide(lines) if role == Role.SOURCE or len(lines) == len(code) else _by_top_folder(lines)
        rows += [
            FolderRow(
                path=name,
                role=shared.role_label(role),
                files=len(paths),
                lines=sum(lines[path] for path in paths),
            )
            for name, paths in parts.items()
        ]
    return sorted(rows, key=lambda row: (bool(row.role), -row.lines, row.path))


def _by_top_folder(paths: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[path.partition("/")[0] if "/" in path else ""].append(path)
    return {
        f"{posixpath.commonpath([posixpath.dirname(path) for path in group])}/" if top else "*": group
        for top, group in groups.items()
    }
