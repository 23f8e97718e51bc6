from lodemap.index import cache
from lodemap.memory.times import format_time
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, Row


class IndexRow(Row, kw_only=True):
    root: str
    state: str
    megabytes: float
    files: int | None = None
    revision: int | None = None


class RunRow(Row, kw_only=True):
    root: str
    revision: int
    time: str
    trigger: str
    changed: int
    parsed: int
    linked: int
    seconds: float


class Catalog(Answer, kw_only=True):
    megabytes: float
    cap_megabytes: float
    indexes: list[IndexRow]
    runs: list[RunRow]


@operation(Effect.READ)
def catalog() -> Catalog:
    """List this machine's indexes with their state, and their latest runs with what triggered each.

    A `ready` index is whole. It catches up with its working tree at the next question.

    Example:
        lodemap catalog
    """
    indexes = cache.cached_indexes()
    runs = [(run, one.state.root) for one in indexes if one.state for run in one.state.runs]
    return Catalog(
        megabytes=megabytes(cache.total_size()),
        cap_megabytes=megabytes(cache.cap_bytes()),
        indexes=[index_row(one, one.status) for one in indexes],
        runs=[
            RunRow(
                root=root,
                revision=run.revision,
                time=format_time(run.time),
                trigger=run.trigger,
                changed=run.changed,
                parsed=run.parsed,
                linked=run.linked,
                seconds=run.seconds,
            )
            for run, root in sorted(runs, key=lambda pair: -pair[0].time)
        ],
        next=("catalog_prune",) if any(one.status != "ready" for one in indexes) else (),
    )


def index_row(cached: cache.Cached, state: str) -> IndexRow:
    known = cached.state
    return IndexRow(
        root=known.root if known else str(cached.path),
        state=state,
        megabytes=megabytes(cached.size),
        files=cached.files or None,
        revision=known.revision if known else None,
    )


def megabytes(size: int) -> float:
    return round(size / 1_000_000, 1)
