from lodemap.index.view import Index
from lodemap.memory.decisions import editing
from lodemap.model.errors import UsageError
from lodemap.operations.memory.decision_answers import Reviewed, chosen, reviewed, storable_line
from lodemap.operations.registry import Effect, operation


@operation(Effect.WRITE)
def decision_reject(index: Index, id: str, *, reason: str) -> Reviewed:
    """Turn a decision down. It is kept with the reason, so that nobody has to propose it again.

    Args:
        id: As `decision_list` shows it.
        reason: Why not.

    Example:
        lodemap decision reject 3f9a1c2e --reason "One more service to run"
    """
    if not reason.strip():
        raise UsageError('reason: expected why it is rejected, such as "One more service to run"')
    with editing.editing(index) as log:
        decisions = chosen(log, "id", [id])
        editing.reject(index, log, decisions[0], storable_line("reason", reason))
    return reviewed(index, decisions)
