from collections.abc import Iterator
from typing import Any, Final, Literal

from lodemap.index.schema import USES
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import RUNNABLE_KINDS, Use, symbol_id
from lodemap.model.links import Rule, Tier
from lodemap.operations.registry import Effect, operation

_EVIDENCE: Final = {int(rule): {"tier": rule.tier.value, "rule": rule.label} for rule in Rule}
_CERTAIN: Final = [int(rule) for rule in Rule if rule.tier in (Tier.PROVEN, Tier.INFERRED)]

# CROSS JOIN fixes the order of the loops, so rows come file by file and nothing large is sorted.
_LINKS: Final = """
    FROM files f CROSS JOIN links l ON l.file = f.id
    CROSS JOIN symbols t ON t.key = l.target CROSS JOIN files tf ON tf.id = t.file
"""
_IN_ORDER: Final = "ORDER BY f.path, l.line, l.col, tf.path, t.line, l.use, l.rule"


@operation(Effect.READ)
def export(index: Index, kind: Literal["calls", "symbols", "references"]) -> Iterator[dict[str, Any]]:
    """Write the graph as JSON Lines, by path and position, with no envelope, limit or budget.

    `calls` has one row for each call site and target, proven and inferred ones only. `references` has
    every reference that has a target in the repository, with its tier. `symbols` has every definition.

    Args:
        kind: Which rows to write.

    Example:
        lodemap export calls
    """
    return {"calls": _calls, "symbols": _symbols, "references": _references}[kind](index)


def _calls(index: Index) -> Iterator[dict[str, Any]]:
    sql = f"""
        SELECT f.path, l.line, l.name, tf.path, t.line, l.rule {_LINKS}
        WHERE l.use = ? AND l.rule {IN_LIST} AND t.kind {IN_LIST} {_IN_ORDER}
    """
    bindings = (USES.index(Use.CALL), listed(_CERTAIN), listed(RUNNABLE_KINDS))
    for file, line, name, target_file, target_line, rule in index.db.execute(sql, bindings):
        site = {"file": file, "line": line, "name": name}
        yield {**site, "target_file": target_file, "target_line": target_line, **_EVIDENCE[rule]}


def _references(index: Index) -> Iterator[dict[str, Any]]:
    columns = "f.path, l.line, l.col, l.name, l.use, tf.path, t.line, t.local_id, l.rule"
    sql = f"SELECT {columns} {_LINKS} {_IN_ORDER}"
    for file, line, column, name, use, target_file, target_line, local_id, rule in index.db.execute(sql):
        site = {"file": file, "line": line, "column": column, "name": name, "use": USES[use].value}
        target = {"target_file": target_file, "target_line": target_line}
        yield {**site, "target": symbol_id(target_file, local_id), **target, **_EVIDENCE[rule]}


def _symbols(index: Index) -> Iterator[dict[str, Any]]:
    names = ("name", "kind", "line", "first_line", "last_line", "signature")
    sql = f"""
        SELECT f.path, s.local_id, {", ".join(names)} FROM files f CROSS JOIN symbols s ON s.file = f.id
        WHERE s.number ORDER BY f.path, s.line, s.number
    """
    for file, local_id, *values in index.db.execute(sql):
        yield {"id": symbol_id(file, local_id), "file": file, **dict(zip(names, values, strict=True))}
