"""What the repository wants done about each finding: the table `[enforce]` of its configuration."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Final, Literal

from msgspec import Struct

from lodemap.operations.rows import FindingRow
from lodemap.repo.config import config_section

Action = Literal["block", "warn", "off"]
_DECISION_GATE: Final = "decision-unreviewed"
"""A draft whose code has changed waits for someone's yes or no."""


class Policy(Struct, frozen=True):
    codes: dict[str, Action] = {}
    """By code, or by a pattern with `*`. The longest that fits decides."""
    accept: dict[str, str] = {}
    """The ids of single findings, each with the reason."""

    def action(self, finding: FindingRow) -> Action:
        if finding.id in self.accept:
            return "off"
        fitting = [pattern for pattern in self.codes if fnmatchcase(finding.code, pattern.lower())]
        if fitting:
            return self.codes[max(fitting, key=lambda pattern: ("*" not in pattern, len(pattern)))]
        return "block" if finding.severity == "error" or finding.code == _DECISION_GATE else "warn"

    def wants(self, prefix: str) -> bool:
        """Tell whether the policy switches on any code that starts like this."""
        starts = (pattern.lower().partition("*") for pattern, action in self.codes.items() if action != "off")
        return any(
            start.startswith(prefix) or (star and prefix.startswith(start)) for start, star, _ in starts
        )


def load_policy(root: Path) -> Policy:
    return config_section(root, "enforce", Policy)
