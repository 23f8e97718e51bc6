"""Every language's switch, match and case, in one form."""

from typing import Final

from msgspec import Struct

from lodemap.model.sketch import Form, Node, Part

_FALLING: Final = frozenset({"switch_case", "switch_default", "case_statement", "default_statement"}) | {
    "switch_block_statement_group",
    "switch_section",
}
_DEFAULTS: Final = frozenset(
    {"switch_default", "default_statement", "default_case", "match_default_expression"}
)
_ARMS: Final = (
    _FALLING
    | _DEFAULTS
    | {"case_clause", "switch_rule", "match_conditional_expression", "switch_expression_arm"}
    | {"expression_case", "type_case", "when", "in_clause"}
)
_SWITCHES: Final = frozenset(
    {"switch_statement", "switch_expression", "match_statement", "match_expression", "case", "case_match"}
    | {"expression_switch_statement", "type_switch_statement"}
)
_BLOCKS: Final = frozenset({"switch_body", "switch_block", "match_block"})
_LABEL_LISTS: Final = frozenset(
    {"case_pattern", "union_pattern", "switch_label", "match_condition_list", "pattern"}
    | {"constant_pattern", "or_pattern"}
)
_GUARDS: Final = frozenset({"if_clause", "when_clause", "guard", "if_guard"})


class Arm(Struct, frozen=True):
    labels: list[Node]
    body: list[Node]
    guard: Node | None = None
    is_default: bool = False
    falls_through: bool = False


class Switch(Struct, frozen=True):
    subject: Node | None
    """None if each label is a test of its own, as in `match (true)`."""
    arms: list[Arm]


def kind_of(node: Node) -> str:
    """Give the grammar's name for what the sketch has no form for."""
    return node.text if node.form == Form.OTHER else ""


def switch_at(node: Node, source: bytes) -> Switch | None:
    if kind_of(node) not in _SWITCHES:
        return None
    parts = [one for part in node.parts for one in (part.parts if kind_of(part) in _BLOCKS else [part])]
    places = [at for at, one in enumerate(parts) if kind_of(one) in _ARMS]
    if not places:
        return Switch(None, [])
    arms = [_arm(parts[at], source) for at in places]
    if rest := parts[places[-1] + 1 :]:
        # Ruby's `else` is no node of its own.
        arms.append(Arm([], rest, is_default=True))
    subject = parts[places[0] - 1] if places[0] else None
    return Switch(None if subject and subject.form == Form.CONSTANT else subject, arms)


def _arm(node: Node, source: bytes) -> Arm:
    parts = [one for one in node.parts if one.part != Part.MARK]
    guard = next((one for one in parts if kind_of(one) in _GUARDS and one.parts), None)
    count = _label_count(node, parts, source)
    labels = [label for one in parts[:count] for label in _labels(one)]
    body = [one for one in parts[count:] if one is not guard]
    has_fallthrough = bool(body) and kind_of(body[-1]) == "fallthrough_statement"
    is_default = not labels or any(map(_matches_all, labels))
    return Arm(
        [] if is_default else labels,
        body,
        guard.parts[0] if guard else None,
        is_default,
        node.text in _FALLING or has_fallthrough,
    )


def _label_count(arm: Node, parts: list[Node], source: bytes) -> int:
    if arm.text in _DEFAULTS or source.startswith(b"default", arm.start):
        return sum(kind_of(one) == "switch_label" for one in parts)
    count = 1
    while count < len(parts) and (
        kind_of(parts[count]) in _LABEL_LISTS
        or source[parts[count - 1].end : parts[count].start].strip() == b","
    ):
        count += 1
    return count


def _labels(node: Node) -> list[Node]:
    if kind_of(node) not in _LABEL_LISTS:
        return [node]
    return [label for one in node.parts if one.part != Part.MARK for label in _labels(one)]


def _matches_all(label: Node) -> bool:
    """In Python, a bare name captures whatever is there."""
    return kind_of(label) == "discard" or (kind_of(label) == "dotted_name" and len(label.parts) == 1)
