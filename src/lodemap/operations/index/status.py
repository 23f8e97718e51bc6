from lodemap.index.imported import Imported
from lodemap.index.view import Index
from lodemap.model.files import Role
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, FileRow, Row
from lodemap.repo.config import load_config


class LanguageRow(Row, kw_only=True):
    language: str
    files: int
    lines: int


class RoleRow(Row, kw_only=True):
    role: str
    files: int


class CallsRow(Row, kw_only=True):
    language: str
    proven: int
    inferred: int
    possible: int
    external: int
    unknown: int


class SkippedRow(FileRow, kw_only=True):
    reason: str


class Status(Answer, kw_only=True):
    root: str
    commit: str
    files: int
    symbols: int
    integrity: str
    imported_files: int = 0
    lapsed_imports: int = 0
    config_problems: tuple[str, ...] = ()
    languages: list[LanguageRow]
    roles: list[RoleRow]
    calls: list[CallsRow]
    skipped: list[SkippedRow]
    syntax_errors: list[FileRow]


@operation(Effect.READ)
def status(index: Index) -> Status:
    """Show what is indexed, what was skipped and why, and how many calls were resolved.

    Example:
        lodemap status
    """
    by_language = (
        "SELECT language, count(*), sum(lines) FROM files WHERE skipped = '' GROUP BY 1 ORDER BY 3 DESC, 1"
    )
    by_role = dict(index.rows("SELECT role, count(*) FROM files WHERE skipped = '' GROUP BY 1"))
    integrity = "; ".join(finding for (finding,) in index.rows("PRAGMA quick_check(3)"))
    imported = Imported(index.places.imported).digests()
    current = sum(imported.get(file.path) == file.digest for file in index.files()) if imported else 0
    return Status(
        root=str(index.repository.root),
        commit=index.repository.head(),
        files=sum(by_role.values()),
        symbols=index.rows("SELECT count(*) FROM symbols WHERE number")[0][0],
        integrity=integrity,
        imported_files=current,
        lapsed_imports=len(imported) - current,
        config_problems=load_config(index.repository.root).problems,
        languages=[
            LanguageRow(language=language or "text", files=files, lines=lines)
            for language, files, lines in index.rows(by_language)
        ],
        roles=[RoleRow(role=role.value, files=by_role[role]) for role in Role if role in by_role],
        calls=[
            CallsRow(language=language, **{tier.value: count for tier, count in tiers.items()})
            for language, tiers in index.calls_by_tier()
        ],
        skipped=_skipped(index),
        syntax_errors=[FileRow(path=file.path) for file in index.files("has_errors")],
        next=() if integrity == "ok" else ("index --force",),
    )


def _skipped(index: Index) -> list[SkippedRow]:
    """List binary files last: there are often many, and nobody misses them."""
    files = sorted(index.files("skipped != ''"), key=lambda file: file.skipped == "binary")
    return [SkippedRow(path=file.path, reason=file.skipped) for file in files]
