from typing import Annotated

from msgspec import Meta

from lodemap.analysis.api.baseline import accept
from lodemap.analysis.api.changes import surface_change
from lodemap.analysis.change.delta import Delta, Span
from lodemap.index.view import Index
from lodemap.model.errors import UsageError
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, Row


class AcceptedRow(Row, kw_only=True):
    id: str
    subject: str
    file: str


class Acceptance(Answer, kw_only=True):
    accepted: list[AcceptedRow]


@operation(Effect.WRITE)
def api_accept(
    index: Index, breaks: list[str], *, reason: Annotated[str, Meta(max_length=2000)], span: Span
) -> Acceptance:
    """Accept breaks of the public surface, with a reason, in files to commit. They then fail no gate.

    Args:
        breaks: Their ids or their subjects as `api` shows them, or `all` for each break of the change.
        reason: Why users must bear it, or what they should do.

    Example:
        lodemap api-accept all --reason "Announced for 2.0"
    """
    if not reason.strip():
        raise UsageError("reason: expected some words on why the break is made")
    delta = Delta(index, span)
    found = surface_change(delta).breaks
    if unknown := set(breaks) - {"all", *(one.id for one in found), *(one.subject for one in found)}:
        raise UsageError(
            f"breaks: {min(unknown)!r} is no break from {delta.label}, so nothing was accepted. "
            "Give the same base as to `api`"
        )
    chosen = [one for one in found if {"all", one.id, one.subject} & set(breaks)]
    rows = [
        AcceptedRow(id=one.id, subject=one.subject, file=accept(index.repository, one, reason.strip()))
        for one in chosen
    ]
    return Acceptance(accepted=rows)
