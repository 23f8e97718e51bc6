"""The calls that a change adds and drops, and how far each changed symbol reaches."""

from collections.abc import Callable, Sequence

from lodemap.analysis.change.ends import Ends
from lodemap.analysis.usage import Edge
from lodemap.index.schema import key_of
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import Use
from lodemap.model.links import Rule


def changed_calls(ends: Ends) -> tuple[list[Edge], list[Edge]]:
    """Give the added calls at the head and the dropped ones at the base, one for each caller and callee.

    Only the files that differ are looked at. A call that merely follows a rename or a move is neither.
    """
    files = [
        one for one in ends.delta.comparison.files if (side := one.new or one.old) and side.version.family
    ]
    if not (files and ends.delta.changes):
        return [], []
    old = _calls(
        ends.before, [one.old.id for one in files if one.old], lambda id: ends.new_id(id) or f"-{id}"
    )
    new = _calls(ends.after, [one.new.id for one in files if one.new], str)
    return [new[pair] for pair in new if pair not in old], [old[pair] for pair in old if pair not in new]


def _calls(index: Index, paths: list[str], renamed: Callable[[str], str]) -> dict[tuple[str, str], Edge]:
    links = index.links_in(index.files(f"path {IN_LIST}", listed(paths)), [Use.CALL])
    targets = index.symbols_by_key(link.target for link in links if link.rule < Rule.AMBIGUOUS)
    found: dict[tuple[str, str], Edge] = {}
    for link in links:
        if link.rule < Rule.AMBIGUOUS and (target := targets.get(link.target)):
            found.setdefault((renamed(link.owner.id), renamed(target.id)), Edge(link, target))
    return found


def count_users(index: Index, ids: Sequence[str]) -> dict[str, int]:
    """Count for each symbol or file the symbols that refer to it."""
    by_key = {key_of(one): one for one in ids}
    users = f"SELECT DISTINCT target, file, owner FROM links WHERE target {IN_LIST} AND rule < ?"
    rows = index.rows(
        f"SELECT target, count(*) FROM ({users}) GROUP BY 1", listed(by_key), int(Rule.AMBIGUOUS)
    )
    return {by_key[key]: count for key, count in rows}
