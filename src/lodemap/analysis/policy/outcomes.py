"""What a returned value or a call means for the one who asked."""

from collections.abc import Iterable
from typing import Final, Literal

from lodemap.analysis.policy.switches import kind_of
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

Outcome = Literal["allow", "deny", "abstain", "conditional"]

_THROWS: Final = frozenset({"raise_statement", "throw_statement", "throw_expression"})
_ABORTS: Final = frozenset({"abort", "raise", "panic", "die", "exit"})
_WORDS: Final[dict[Outcome, str]] = {
    "allow": "true allow allowed accessgranted granted permit succeed",
    "deny": "false null deny denied accessdenied denyasnotfound denywithstatus fail",
    "abstain": "abstain accessabstain",
}
_MEANINGS: Final = {word: outcome for outcome, words in _WORDS.items() for word in words.split()}
_REFUSALS: Final = frozenset(
    {"401", "403", "forbid", "forbidden", "unauthorized", "statusforbidden", "statusunauthorized"}
    | {"httpresponseforbidden", "redirect", "redirecttologin", "handlenopermission"}
)
_CONTINUATIONS: Final = frozenset({"next", "call_next", "get_response", "ServeHTTP"})
_NOTHING_IN_HOOKS: Final[dict[tuple[str, str], Outcome]] = {
    ("py", "process_request"): "allow",
    ("py", "process_view"): "allow",
    ("php", "before"): "abstain",
}
"""Django goes on if middleware returns nothing, and Laravel asks the policy's other methods."""


def is_abort(node: Node) -> bool:
    return kind_of(node) in _THROWS or (node.form == Form.CALL and node.text in _ABORTS)


class Outcomes:
    def __init__(self, code: Values, function: Node) -> None:
        self._code = code
        self._function = function
        results = [one.one(Part.TYPE) or one for one in function.all(Part.TYPE)]
        self._returns_error = function.path.endswith(".go") and [one.text for one in results] == ["error"]

    def of_value(self, value: Node) -> Outcome:
        held = self._code.value(value) if value.text.isupper() else value
        if self._returns_error:
            is_new = held.form == Form.CALL and held.text in ("New", "Errorf")
            is_error = is_new or value.text.startswith("Err")
            return "allow" if held.text == "null" else "deny" if is_error else "conditional"
        if held.form == Form.CONSTANT and held.text in _MEANINGS:
            return _MEANINGS[held.text]
        # `Decision.ALLOW` and `Response::deny()` say what they are. `rule.allowed` does not.
        holder = value.receiver or value.of
        is_named = value.text[:1].isupper() or (holder is not None and holder.text[:1].isupper())
        return (is_named and _MEANINGS.get(_word(value))) or self.of_call(value) or "conditional"

    def of_nothing(self, *, only_refuses: bool) -> Outcome:
        """Nothing is a no from a predicate, and a yes from a guard that objects by other means."""
        hook = self._function.path.rpartition(".")[2], self._function.text
        return _NOTHING_IN_HOOKS.get(hook, "allow" if only_refuses else "deny")

    def is_failure(self, value: Node, conditions: Iterable[str]) -> bool:
        """Tell Go's `if err != nil { return err }`."""
        return self._returns_error and value.form == Form.NAME and f"{value.text} != nil" in conditions

    def of_call(self, call: Node) -> Outcome | None:
        """Middleware and decorators answer with a refusal, or by calling what they wrap."""
        if call.form != Form.CALL:
            return None
        if self._is_wrapped(call):
            passes_error = call.text == "next" and call.items and not call.path.endswith(".php")
            return "deny" if passes_error and self._is_error(call.items[0]) else "allow"
        link: Node | None = call
        while link and link.form == Form.CALL:
            arguments = (one for one in link.parts if one.part == Part.ITEM and one.form != Form.TEXT)
            if any(_word(one) in _REFUSALS for one in (link, *arguments)):
                return "deny"
            link = link.receiver
        return None

    def _is_wrapped(self, call: Node) -> bool:
        found = self._code.definition(call.of) if call.of else None
        if not found or found.form != Form.PARAMETER:
            return call.text in _CONTINUATIONS and call.receiver is not None and call.text != "next"
        is_forwarded = any(one.form == Form.SPREAD for one in call.items)
        return call.text in _CONTINUATIONS or (is_forwarded and found.parent is not self._function)

    @staticmethod
    def _is_error(argument: Node) -> bool:
        return argument.form == Form.CALL or argument.text in ("e", "err", "error")


def _word(node: Node) -> str:
    return node.text.replace("_", "").lower()
