"""Local variables whose type is that of the last assignment, followed through branches."""

from collections.abc import Sequence

from lodemap.languages.terms import Terms
from lodemap.model.terms import Slot

State = dict[str, Slot]
"""What each local holds at one point. A key with a dot is a field that a test or an assignment narrowed."""


class Flow:
    """The locals of one function, as its statements are read in order. Loops are read once."""

    __slots__ = ("_assigned", "_before_narrowing", "_terms", "ended", "now")

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.now: State = {}
        self.ended = False
        """The statements read so far cannot fall through to the next."""
        self._assigned: dict[str, list[Slot]] = {}
        self._before_narrowing: dict[Slot, Slot] = {}

    def assign(self, name: str, value: Slot) -> None:
        self.now[name] = value
        self._assigned.setdefault(name, []).append(value)

    def narrow(self, name: str, before: Slot, after: Slot) -> None:
        self.now[name] = after
        if after != before:
            self._before_narrowing[after] = before

    def ever(self, name: str) -> Slot | None:
        """Return all that a local may hold when a closure runs, or None if there is no such local."""
        values = self._assigned.get(name)
        return self._terms.union(values) if values else None

    def fork(self, start: State) -> None:
        """Begin a branch."""
        self.now, self.ended = start.copy(), False

    def outcome(self) -> State | None:
        return None if self.ended else self.now

    def join(self, outcomes: Sequence[State | None]) -> None:
        """Go on after branches, with what those that fall through have left."""
        live = [state for state in outcomes if state is not None]
        self.ended = not live
        if len(live) == 1:
            self.now = live[0]
        elif live and live.count(live[0]) == len(live):
            self.now = live[0].copy()
        elif live:
            self.now = live[0].copy()
            for name in sorted({name for state in live[1:] for name, _ in state.items() ^ live[0].items()}):
                options = [state[name] for state in live if name in state]
                if "." in name and len(options) < len(live):
                    self.now.pop(name, None)
                else:
                    self.now[name] = self._either(options)

    def _either(self, options: list[Slot]) -> Slot:
        """Where the branches of a test meet again, the value is what it was before the test."""
        if self._before_narrowing.keys().isdisjoint(options):
            return self._terms.union(options)
        unique = list(dict.fromkeys(options))
        for option in reversed(options):
            before = self._before_narrowing.get(option)
            siblings = [one for one in unique if before in (one, self._before_narrowing.get(one))]
            if before is not None and len(siblings) > 1:
                return self._either([before, *[one for one in unique if one not in siblings]])
        return self._terms.union(unique)
