"""The classes that JavaScript names: in JSX, through helpers and CSS modules, and on the DOM."""

from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.styles.mentions import How, joined
from lodemap.frameworks.styles.sheets import classes_in
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_MOST_STEPS: Final = 8
_JOINERS: Final = frozenset(
    {"clsx", "clsx.clsx", "clsx/lite", "classnames", "tailwind-merge.twMerge", "tailwind-merge.twJoin"}
)
_JOINER_NAMES: Final = frozenset({"clsx", "classnames", "classNames", "cn"})
"""For the expressions of a template, whose names are not resolved."""
_ATTRIBUTES: Final = ("className", "class")
_SELECTING: Final = frozenset({"querySelector", "querySelectorAll", "closest", "matches", "$", "jQuery"})
_ON_CLASS_LIST: Final = {
    "add": How.APPLIED,
    "toggle": How.APPLIED,
    "replace": How.APPLIED,
    "remove": How.SELECTED,
    "contains": How.SELECTED,
}
_ON_ELEMENTS: Final = {
    "addClass": How.APPLIED,
    "toggleClass": How.APPLIED,
    "removeClass": How.SELECTED,
    "hasClass": How.SELECTED,
    "getElementsByClassName": How.SELECTED,
}


class Script:
    """Reads expressions. Without `code`, they are not part of an indexed file, and names are not followed."""

    def __init__(self, code: Values | None = None) -> None:
        self._code = code

    def class_lists(self, root: Node) -> Iterator[tuple[Node, How, list[str]]]:
        """List the places that name classes, each with the texts that it may be."""
        for node in root.walk(Form.OTHER, Form.CALL, Form.ASSIGN):
            if node.form == Form.CALL:
                yield from self._in_call(node)
            elif node.form == Form.ASSIGN:
                target = node.one(Part.TARGET)
                if node.text == "className" and node.value and target and target.form == Form.MEMBER:
                    yield node, How.APPLIED, self.texts(node.value)
            elif node.text == "jsx_attribute" and node.parts[1:] and node.parts[0].text in _ATTRIBUTES:
                yield node, How.APPLIED, self.texts(node.parts[1])

    def _in_call(self, call: Node) -> Iterator[tuple[Node, How, list[str]]]:
        receiver, given = call.receiver, call.items
        if receiver and receiver.text == "classList" and call.text in _ON_CLASS_LIST:
            given = given[:1] if call.text == "toggle" else given
            yield call, _ON_CLASS_LIST[call.text], [text for one in given for text in self.texts(one)]
        elif receiver and given and call.text in _ON_ELEMENTS:
            yield call, _ON_ELEMENTS[call.text], self.texts(given[0])
        elif given and call.text in _SELECTING:
            selectors = [text for text in self.texts(given[0]) if "<" not in text]
            yield call, How.SELECTED, [name for text in selectors for name, _ in classes_in(text)]
        elif call.text == "setAttribute" and len(given) == 2 and given[0].text == "class":
            yield call, How.APPLIED, self.texts(given[1])
        elif call.text in _JOINER_NAMES and self._is_joiner(call):
            yield call, How.APPLIED, self.texts(call)

    def texts(self, node: Node, steps: int = _MOST_STEPS) -> list[str]:
        """List what an expression may give as a list of classes."""
        if node.form == Form.NAME and self._code and steps:
            value = self._code.value(node)
            return [HOLE] if value.form == Form.NAME else self.texts(value, steps - 1)
        if node.form == Form.TEXT:
            return [node.text]
        if node.form == Form.CONSTANT:
            return [HOLE if node.text.isdigit() else ""]
        if node.form == Form.TEMPLATE or (node.form == Form.OPERATION and node.text == "+"):
            return joined(self.texts(one, steps) for one in node.items)
        if node.form == Form.ITEMS:
            return [*node.labelled, *self._any_of([_key(one) for one in node.items], steps)] or [""]
        return self._any_of(self._choices(node), steps) or [HOLE]

    def _any_of(self, nodes: list[Node], steps: int) -> list[str]:
        return [text for one in nodes for text in self.texts(one, steps)]

    def _choices(self, node: Node) -> list[Node]:
        if node.form == Form.IF:
            return [*node.all(Part.BODY), *node.all(Part.ELSE)]
        if node.form == Form.OPERATION:
            return {"&&": node.items[1:], "||": node.items, "??": node.items}.get(node.text, [])
        if node.form != Form.CALL:
            return []
        is_spaced = node.text == "join" and [one.text for one in node.items] == [" "]
        if node.receiver and (is_spaced or node.text in ("filter", "trim")):
            return [node.receiver]
        return node.items if self._is_joiner(node) else []

    def _is_joiner(self, call: Node) -> bool:
        if not self._code:
            return call.text in _JOINER_NAMES
        # The origin of a call looks through a wrapper of our own, such as the usual `cn`.
        return self._code.origin(call).removesuffix("()") in _JOINERS


def _key(entry: Node) -> Node:
    return (entry.one(Part.TARGET) or entry) if entry.form == Form.PAIR else entry
