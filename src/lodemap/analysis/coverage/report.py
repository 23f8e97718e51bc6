"""What a coverage report says, whatever its format, and before its paths mean anything."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final

_LAST_LINE: Final = 1_000_000


@dataclass(slots=True)
class Reported:
    """One file of a report."""

    lines: dict[int, bool] = field(default_factory=dict)
    """The lines that can run, and whether each did."""
    contexts: dict[str, int] = field(default_factory=dict)
    """The lines that ran, as bits, by the label of what ran them. "" is outside any test."""

    def mark(self, line: int, ran: bool) -> None:
        # Some tools put code that the compiler made up on line 0.
        if checked(line) > 0:
            self.lines[line] = ran or self.lines.get(line, False)

    def ran_in(self, context: str, lines: int) -> None:
        self.contexts[context] = self.contexts.get(context, 0) | lines


@dataclass(slots=True)
class Report:
    format: str
    files: defaultdict[str, Reported] = field(default_factory=lambda: defaultdict(Reported))
    folders: list[str] = field(default_factory=list)
    """Where its relative paths may start."""
    is_trace: bool = False
    """It has only `contexts`, so the lines that did not run must be found in the source."""


def checked(line: int) -> int:
    if line > _LAST_LINE:
        raise ValueError(f"line {line} is past the limit of {_LAST_LINE}")
    return line


def bits_of(lines: Iterable[int]) -> int:
    return sum(1 << checked(line) for line in set(lines) if line > 0)


def bits_between(first: int, last: int) -> int:
    return (1 << last + 1) - (1 << first) if first <= last else 0


def numbers_in(bits: int) -> list[int]:
    return [number for number, digit in enumerate(reversed(f"{bits:b}")) if digit == "1"]
