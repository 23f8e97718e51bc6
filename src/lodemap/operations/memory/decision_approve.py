from lodemap.index.view import Index
from lodemap.memory.decisions import editing
from lodemap.model.errors import UsageError
from lodemap.operations.memory.decision_answers import Reviewed, chosen, reviewed, storable_line
from lodemap.operations.registry import Effect, operation


@operation(Effect.WRITE)
def decision_approve(index: Index, ids: list[str], *, note: str = "") -> Reviewed:
    """Approve decisions, so that they bind and retire those that they supersede.

    Their anchors are tied to the code as it is now, so approving again confirms one that has drifted.

    Args:
        ids: As `decision_list` shows them. If one is unknown, none is approved.
        note: Why, or on whose word.

    Example:
        lodemap decision approve 3f9a1c2e --note "Agreed in the design review"
    """
    if not ids:
        raise UsageError("ids: expected at least one id that `decision list` shows")
    with editing.editing(index) as log:
        decisions = chosen(log, "ids", ids)
        editing.approve(index, log, decisions, storable_line("note", note))
    return reviewed(index, decisions)
