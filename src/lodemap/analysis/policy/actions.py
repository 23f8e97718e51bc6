"""Which expression of a function is the action, and what a test comes to for one action."""

from collections.abc import Iterable, Iterator
from typing import Final

from lodemap.analysis.policy.switches import kind_of, switch_at
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

UNLISTED: Final = "\0"
"""An action that the function does not name."""
NEGATIONS: Final = frozenset({"not", "!"})
_USUAL_NAMES: Final = frozenset(
    {"action", "act", "operation", "op", "permission", "perm", "attribute", "ability", "method", "verb"}
)
_EQUAL: Final = frozenset({"==", "===", "is"})
_UNEQUAL: Final = frozenset({"!=", "!==", "<>", "is not", "not in"})
_CONTAINS: Final = frozenset({"includes", "include?", "contains", "Contains", "has"})
_EQUALS: Final = frozenset({"equals", "Equals", "equalsIgnoreCase"})

_Comparison = tuple[Node, list[Node]]
"""An expression, and the values that it is compared with."""


class Actions:
    def __init__(self, code: Values, function: Node, asked: str = "") -> None:
        self._code = code
        comparisons = [
            (subject, names)
            for subject, values in self._comparisons(function)
            if (names := [spellings for one in values if (spellings := self._spellings(one))])
        ]
        parameters = {one.text for one in function.all(Part.PARAMETER)}
        choices = (
            [one for one, names in comparisons if any(_is_among(asked, each) for each in names)],
            [one for one, _ in comparisons if one.text.lower().removeprefix("get") in _USUAL_NAMES],
            [one for one, _ in comparisons if one.form == Form.NAME and one.text in parameters - {"role"}],
        )
        self.subject = next((code.written(each[0]) for each in choices if each), "")
        """The expression that holds the action, as it is written."""
        own = [each for one, names in comparisons if self.is_subject(one) for each in names]
        self.named = list(dict.fromkeys(each[0] for each in own))
        self.asked = next((each[0] for each in own if _is_among(asked, each)), UNLISTED)

    def is_subject(self, node: Node) -> bool:
        return self._code.written(node) == self.subject

    def truth(self, test: Node, action: str) -> bool | None:
        """Work a test out for an action. None if it depends on anything else."""
        if test.form == Form.CONSTANT and test.text in ("true", "false"):
            return test.text == "true"
        if test.form == Form.OPERATION and test.text in NEGATIONS and test.items:
            return negated(self.truth(test.items[0], action))
        if test.form == Form.OPERATION and test.text in ("or", "||"):
            return any_of(self.truth(one, action) for one in test.items)
        if test.form == Form.OPERATION and test.text in ("and", "&&"):
            return all_of(self.truth(one, action) for one in test.items)
        for subject, values in self._compared(test):
            if self.is_subject(subject):
                matches = self.matches(values, action)
                return negated(matches) if test.text in _UNEQUAL else matches
        return None

    def matches(self, values: list[Node], action: str) -> bool | None:
        return any_of(_is_among(action, names) if names else None for names in map(self._spellings, values))

    def _comparisons(self, function: Node) -> Iterator[_Comparison]:
        source = self._code.index.source(function.path)
        for node in function.walk():
            yield from self._compared(node)
            if (switch := switch_at(node, source)) and switch.subject:
                yield switch.subject, [label for arm in switch.arms for label in arm.labels]

    def _compared(self, test: Node) -> list[_Comparison]:
        sides = [test.receiver, *test.items] if test.receiver else test.items
        if test.form not in (Form.OPERATION, Form.CALL) or len(sides) < 2:
            return []
        left, right = sides[:2]
        if test.text in ("in", "not in", "in_array", "in?"):
            return [(left, self._elements(right))]
        if test.text in _CONTAINS:
            return [(right, self._elements(left))]
        return [(left, [right]), (right, [left])] if test.text in _EQUAL | _UNEQUAL | _EQUALS else []

    def _elements(self, collection: Node) -> list[Node]:
        """What cannot be listed gives one value that has no spelling."""
        value = self._code.value(collection)
        if value.form == Form.CALL and value.text in ("of", "asList"):
            return value.items
        if value.form == Form.CALL and value.text in ("frozenset", "set", "Set") and value.items:
            value = value.items[0]
        return value.items if value.form == Form.ITEMS else [Node(Form.OTHER, "", 0, 0, 0, 0)]

    def _spellings(self, value: Node) -> tuple[str, ...]:
        """A constant goes by its text and by its name. A variable has neither."""
        if kind_of(value) == "dotted_name":
            value = value.parts[-1]
        elif value.form == Form.TEXT:
            return (value.text,) if value.text else ()
        is_constant = value.form in (Form.NAME, Form.MEMBER) and value.text[:1].isupper()
        if not is_constant or (value.of and value.of.text.islower() and self._is_variable(value.of)):
            return ()
        text = self._code.text(value)
        return (text, value.text) if text and not text.isdigit() else (value.text,)

    def _is_variable(self, node: Node) -> bool:
        """Go's fields start with a capital, as constants do."""
        found = self._code.definition(node)
        return found is not None and found.form in (Form.PARAMETER, Form.ASSIGN) and found.text != "self"


def _is_among(action: str, spellings: tuple[str, ...]) -> bool:
    return action.casefold() in map(str.casefold, spellings)


def negated(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def any_of(truths: Iterable[bool | None]) -> bool | None:
    found = set(truths)
    return True if True in found else None if None in found else False


def all_of(truths: Iterable[bool | None]) -> bool | None:
    return negated(any_of(map(negated, truths)))
