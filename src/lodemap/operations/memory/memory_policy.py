from typing import Any, Literal

from lodemap.index.view import Index
from lodemap.memory.note import normal_key
from lodemap.memory.upkeep.policies import Policies
from lodemap.memory.upkeep.retention import Conditions
from lodemap.model.errors import UnconfirmedError, UsageError
from lodemap.operations.memory.note_rows import notebook_of
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, Row


class PolicyRow(Row, kw_only=True):
    id: str
    conditions: dict[str, Any]


class SavedPolicies(Answer, kw_only=True):
    outcome: str = ""
    policies: list[PolicyRow]
    file: str


@operation(Effect.DESTROY)
def memory_policy(
    index: Index,
    action: Literal["list", "create", "update", "delete"] = "list",
    name: str = "",
    *,
    clear: list[str] | None = None,
    yes: bool = False,
    conditions: Conditions,
) -> SavedPolicies:
    """List or change the saved conditions that `memory groom` can run. None runs by itself.

    Args:
        action: What to do. An update keeps the conditions that it does not name.
        name: The name of the policy.
        clear: The conditions that an update removes, such as `tags`.
        yes: Delete without asking. Required without a terminal.

    Example:
        lodemap memory policy list
    """
    name = normal_key(name)
    if (clear and action != "update") or (conditions.given and action in ("list", "delete")):
        raise UsageError(f"`{action}` takes no {'`clear`' if clear else 'conditions'}")
    if action == "list":
        policies = Policies()
        names = [name] if name else policies.names()
        rows = [PolicyRow(id=each, conditions=policies.written(each)) for each in names]
        return SavedPolicies(policies=rows, file=str(policies.path))
    if not name:
        raise UsageError(f"name: expected that of a policy, as in `memory policy {action} stale`")
    with notebook_of(index) as notebook, notebook.changing():
        policies = Policies()
        if action == "create" and name in policies.names():
            raise UsageError(f"name: the policy {name!r} exists. `update` changes it")
        written = conditions.given if action == "create" else policies.changed(name, conditions, clear or ())
        if action != "delete":
            policies.typed(written).check(notebook)
            policies.save(name, written)
        elif yes:
            policies.delete(name)
        else:
            raise UnconfirmedError(f"This deletes the policy {name!r}, and none of its notes.")
    row = PolicyRow(id=name, conditions=written)
    return SavedPolicies(outcome=f"{action}d", policies=[row], file=str(policies.path))
