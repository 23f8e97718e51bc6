from contextlib import nullcontext

from lodemap.index.view import Index
from lodemap.memory.note import normal_key
from lodemap.memory.times import now
from lodemap.memory.upkeep.policies import Policies
from lodemap.memory.upkeep.retention import Conditions, due_notes
from lodemap.model.errors import UsageError
from lodemap.operations.memory.note_rows import NameRow, name_rows, notebook_of, problem_notes
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer


class Groomed(Answer, kw_only=True):
    dry_run: bool
    matched: list[NameRow]
    """Archived, unless this is a dry run."""
    protected: list[NameRow] = []
    """Kept although they match."""


@operation(Effect.WRITE)
def memory_groom(index: Index, *, policy: str = "", run: bool = False, conditions: Conditions) -> Groomed:
    """Preview or archive the notes that a policy or some conditions select. Protected notes stay.

    Args:
        policy: The name of a saved policy, instead of conditions.
        run: Archive them. `memory restore` undoes that.

    Example:
        lodemap memory groom --unseen-days 90 --max-seen-count 1
    """
    if policy:
        if conditions.given:
            raise UsageError(
                f"Give `policy` or conditions such as `{next(iter(conditions.given))}`, not both"
            )
        conditions = Policies().conditions(normal_key(policy))
    with notebook_of(index) as notebook, notebook.changing() if run else nullcontext():
        due = due_notes(notebook, conditions)
        matched = [held for held in due if not held.note.protected]
        for held in matched if run else ():
            notebook.update(held, archived=now())
        return Groomed(
            dry_run=not run,
            matched=name_rows(notebook, matched),
            protected=name_rows(notebook, (held for held in due if held.note.protected)),
            limits=problem_notes(notebook),
            next=("the same with --run archives them",) if matched and not run else (),
        )
