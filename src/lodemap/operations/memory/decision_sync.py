from collections.abc import Sequence
from typing import Literal

from lodemap.index.view import Index
from lodemap.memory.decisions import sync
from lodemap.memory.decisions.editing import editing
from lodemap.operations.memory.decision_answers import chosen
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, QuoteRow


class AdditionRow(QuoteRow, kw_only=True):
    """Its text is all that is added in a dry run, and otherwise the decision's title."""

    file: str
    action: Literal["create", "append"]


class Synced(Answer, kw_only=True):
    written: int
    dry_run: bool = False
    additions: Sequence[AdditionRow] = ()


@operation(Effect.WRITE)
def decision_sync(index: Index, *, ids: list[str] | None = None, dry_run: bool = False) -> Synced:
    """Write approved decisions as ADRs, and add a line to the ADRs that they supersede.

    No text is ever rewritten, and a second run adds nothing. New files follow the folder and the
    numbering of the repository's ADRs.

    Args:
        ids: Only these decisions.
        dry_run: Show what would be written.

    Example:
        lodemap decision sync --dry-run
    """
    with editing(index) as log:
        named = chosen(log, "ids", ids or ())
        additions = sync.plan(index, log, {one.id for one in named})
        for addition in () if dry_run else additions:
            sync.carry_out(index.repository, addition)
    waiting = [one for one in named or filter(log.binds, log.decisions) if not one.adr]
    held = tuple(
        f"{one.id} was not synced: "
        + ("a file that cannot be read names it." if log.binds(one) else f"its status is {log.status(one)}.")
        for one in waiting
        if not sync.is_syncable(log, one)
    )
    rows = [
        AdditionRow(
            id=one.decision.id,
            text=one.text if dry_run else one.decision.title,
            file=one.path,
            action="create" if one.is_new else "append",
        )
        for one in additions
    ]
    written = 0 if dry_run else len(rows)
    return Synced(written=written, dry_run=dry_run, additions=rows, limits=held + log.problems())
