"""One allow or deny, and the way to it."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from lodemap.analysis.policy.actions import all_of, negated
from lodemap.analysis.policy.outcomes import Outcome
from lodemap.model.sketch import Form, Node


class Condition(Struct, eq=False):
    text: str
    truth: Callable[[str], bool | None] = lambda _: None
    """What it comes to for an action."""
    is_fallback: bool = False
    """It is an `else` or a `default`."""
    inverse: str = ""
    """If it is a negation, the text of what it negates."""


Path = tuple[Condition, ...]


class Place(Struct, frozen=True):
    when: Path = ()
    exits: tuple[Path, ...] = ()
    """The ways in which the function may have ended before."""
    is_answered: bool = False
    """A response has been sent, so that a bare `return` decides nothing."""

    def under(self, *conditions: Condition) -> "Place":
        return replace(self, when=(*self.when, *conditions))

    @property
    def unless(self) -> list[Path]:
        """The earlier exits, without the conditions that hold here too."""
        return [tuple(one for one in each if one not in self.when) for each in self.exits]

    def is_open_to(self, action: str) -> bool:
        is_taken = (holds(each, action) for each in self.unless)
        return holds(self.when, action) is not False and not any(is_taken)


class Decision(Struct, eq=False):
    outcome: Outcome
    node: Node
    place: Place
    value: Node | None = None
    """The expression that a conditional decision leaves it to."""
    is_implicit: bool = False
    """Nothing is returned here."""

    @property
    def gives_nothing(self) -> bool:
        is_null = self.value is not None and (self.value.form, self.value.text) == (Form.CONSTANT, "null")
        return self.is_implicit or is_null


def holds(path: Path, action: str) -> bool | None:
    return all_of(one.truth(action) for one in path)


def spelled(path: Path) -> str:
    return " and ".join(one.text for one in path)


def opposite(path: Path) -> Condition:
    text = path[0].inverse if len(path) == 1 and path[0].inverse else f"not ({spelled(path)})"
    return Condition(text, lambda action: negated(holds(path, action)), True)
