from lodemap.index.view import Index
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, Row


class Work(Row, kw_only=True):
    changed: int
    removed: int
    parsed: int
    linked: int


class Indexed(Answer, kw_only=True):
    files: int
    symbols: int
    work: Work
    removed: tuple[str, ...] = ()
    parsed: tuple[str, ...] = ()
    linked: tuple[str, ...] = ()


@operation(Effect.READ, rebuild_if="force")
def index(index: Index, *, force: bool = False) -> Indexed:
    """Bring the index up to date now, and report the work that took.

    This is optional, since every question does the same first. Up to 50 files of each kind are named.

    Args:
        force: Build the index again from nothing.

    Example:
        lodemap index --force
    """
    update = index.update
    return Indexed(
        files=index.rows("SELECT count(*) FROM files WHERE skipped = ''")[0][0],
        symbols=index.rows("SELECT count(*) FROM symbols WHERE number")[0][0],
        work=Work(
            changed=len(update.changed),
            removed=len(update.removed),
            parsed=len(update.parsed),
            linked=len(update.linked),
        ),
        removed=_if_few(update.removed),
        parsed=_if_few(update.parsed),
        linked=_if_few(update.linked),
    )


def _if_few(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(paths)) if len(paths) <= 50 else ()
