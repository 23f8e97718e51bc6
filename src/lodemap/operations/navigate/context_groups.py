"""The context of a folder or a component."""

from collections.abc import Sequence

from msgspec import structs

from lodemap.analysis.declared_components import components_of, files_of
from lodemap.analysis.surroundings import (
    traffic,
)
from lodemap.index.records import File
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import Kind
from lodemap.model.files import Role
from lodemap.operations.navigate import shared
from lodemap.operations.navigate.context_rows import ComponentRow, Context, CountedFile
from lodemap.operations.rows import NoSuchTarget
from lodemap.repo.config import CONFIG_PATH


def of_folder(index: Index, files: Sequence[File]) -> Context:
    counts = traffic(index, files)
    where = f"s.file {IN_LIST} AND s.number AND NOT s.private AND s.kind != ? AND s.local_id = s.name"
    public = index.symbols(where, listed(file.id for file in files), Kind.FIELD)
    public.sort(key=lambda one: (one.role != Role.SOURCE, -counts.uses_of[one.key]))
    files = sorted(files, key=lambda file: (file.role != Role.SOURCE, not file.language, -file.lines))
    users = [_counted(file, uses=uses) for file, uses in counts.used_by.items()]
    return Context(
        files=[_counted(file, lines=file.lines) for file in files],
        members=[shared.brief_row(one, signature=True) for one in public],
        used_by=[row for row in users if row.role != Role.TEST],
        depends_on=[_counted(file, uses=uses) for file, uses in counts.depends_on.items()],
        test_files=[row for row in users if row.role == Role.TEST],
        limits=("A folder's members are its public top-level names, the most used from outside first.",),
    )


def of_component(index: Index, name: str) -> Context:
    declared = components_of(index)
    if not (component := declared.get(name)):
        hint = (
            f"These are: {', '.join(declared)}."
            if declared
            else 'Add [components.NAME] with paths = ["shop/"].'
        )
        raise NoSuchTarget(f"No component {name!r} is declared in {CONFIG_PATH}. {hint}", [])
    row = ComponentRow(id=f"component:{name}", **structs.asdict(component))
    if not (files := files_of(index, component)):
        return Context(components=[row], limits=(f"No file matches the paths of {name}.",))
    return structs.replace(of_folder(index, files), components=[row])


def _counted(file: File, *, lines: int | None = None, uses: int | None = None) -> CountedFile:
    return CountedFile(path=file.path, role=shared.role_label(file.role), lines=lines, uses=uses)
