from collections import Counter, defaultdict

from lodemap.index.view import Index
from lodemap.memory.notebook import Status
from lodemap.memory.placements import Placements
from lodemap.memory.scopes import KINDS
from lodemap.model.anchors import Freshness
from lodemap.operations.memory.note_rows import freshness_of, notebook_of, problem_notes
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, Row


class ScopeRow(Row, kw_only=True):
    scope: str
    store: str
    applies: bool
    active: int = 0
    drifted: int = 0
    """Of the active ones, as is `orphaned`."""
    orphaned: int = 0
    archived: int = 0
    expired: int = 0
    superseded: int = 0


class Stats(Answer, kw_only=True):
    active: int
    """The notes that apply here."""
    total: int
    scopes: list[ScopeRow]
    writes_to: list[str]
    """What `project`, `branch`, `repo` and `global` stand for here."""


@operation(Effect.READ)
def memory_stats(index: Index, *, scope: str = "all") -> Stats:
    """Count the notes of every scope in each store, and say which scopes apply here.

    Args:
        scope: A kind such as `repo`, a full scope, or one with `*`.

    Example:
        lodemap memory stats
    """
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    with notebook_of(index) as notebook:
        placements, scopes, notes = Placements(notebook, index), notebook.scopes, notebook.notes(scope)
        for held in notes:
            status, freshness = notebook.status(held), freshness_of(placements.of(held))
            is_doubtful = status is Status.ACTIVE and freshness in (Freshness.DRIFTED, Freshness.ORPHANED)
            counts[held.note.scope, held.store].update(
                [status.value, freshness] if is_doubtful else [status.value]
            )
        rows = [
            ScopeRow(scope=name, store=store, applies=name in scopes.ranks, **counts[name, store])
            for name, store in sorted(counts, key=lambda one: (scopes.ranks.get(one[0], len(KINDS)), one))
        ]
        return Stats(
            active=sum(row.active for row in rows if row.applies),
            total=len(notes),
            scopes=rows,
            writes_to=[scopes.to_write(kind) for kind in KINDS if kind != "branch" or scopes.branch],
            limits=problem_notes(notebook),
        )
