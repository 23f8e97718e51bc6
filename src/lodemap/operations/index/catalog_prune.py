from lodemap.index import cache
from lodemap.operations.index.catalog import IndexRow, index_row, megabytes
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer


class Pruned(Answer, kw_only=True):
    dropped: list[IndexRow]
    dropped_facts: int
    megabytes: float


@operation(Effect.DESTROY)
def catalog_prune(*, dry_run: bool = False) -> Pruned:
    """Drop the indexes of deleted folders and of other versions, and the facts that no index uses.

    Only the cache is touched. Whatever is needed again is built again.

    Args:
        dry_run: Only say what would be dropped.

    Example:
        lodemap catalog-prune --dry-run
    """
    pruned = cache.prune(dry_run)
    return Pruned(
        dropped=[index_row(cached, reason) for cached, reason in pruned.indexes],
        dropped_facts=pruned.facts,
        megabytes=megabytes(cache.total_size()),
    )
