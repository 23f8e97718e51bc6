"""How much a changed symbol should surprise someone who has been away."""

from collections.abc import Sequence
from functools import cache
from typing import Final

from msgspec import Struct

from lodemap.analysis.comparison.changes import Change
from lodemap.analysis.surroundings import FIRM
from lodemap.history import History
from lodemap.history.view import one_per_commit
from lodemap.index.schema import USES, key_of
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import Use

SURPRISING: Final = "surprising"
HUB: Final = "hub"
ORDINARY: Final = "ordinary"
TIERS: Final = (SURPRISING, HUB, ORDINARY)
HUB_USERS: Final = 5
SELDOM: Final = 2
"""At most this many commits in the year before."""
ENOUGH_HISTORY: Final = 10
_YEAR: Final = 365 * 86400


class Moved(Struct, frozen=True):
    change: Change
    tier: str
    users: int
    earlier_commits: int | None
    """To its file, in the year before. Counted only for hubs."""


def by_surprise(index: Index, history: History, changes: Sequence[Change], start: int | None) -> list[Moved]:
    """Order changes that have both sides. `history` must ignore the commits that made them.

    Args:
        start: The time of the base, or None if there is too little history to call anything seldom.
    """

    @cache
    def earlier(path: str) -> int | None:
        if start is None:
            return None
        return sum(
            not one.is_bulk and one.time > start - _YEAR for one in one_per_commit(history.touches(path))
        )

    users = _users(index, [change.new.id for change in changes if change.new and change.new.local_id])
    found = []
    for change in changes:
        assert change.old
        assert change.new
        count = users.get(key_of(change.new.id), 0)
        # What was only moved or renamed does what it did.
        if count < HUB_USERS or _only_moved(change):
            found.append(Moved(change, ORDINARY, count, None))
        else:
            path = change.old.version.path
            commits = earlier(path if index.file(path) else change.new.version.path)
            found.append(
                Moved(change, HUB if commits is None or commits > SELDOM else SURPRISING, count, commits)
            )
    return sorted(found, key=lambda one: (TIERS.index(one.tier), _only_moved(one.change), -one.users))


def _only_moved(change: Change) -> bool:
    return not {"signature", "body"}.intersection(change.kinds)


def _users(index: Index, ids: list[str]) -> dict[int, int]:
    """Count the symbols of product code that use each, by its key."""
    sql = f"""SELECT target, count(*) FROM (SELECT DISTINCT target, file, owner FROM links l
        WHERE target {IN_LIST} AND {FIRM} AND use != {USES.index(Use.IMPORT)})
        JOIN files ON id = file WHERE role = 'source' GROUP BY 1"""
    return dict(index.rows(sql, listed(map(key_of, ids))))
