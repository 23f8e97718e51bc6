"""What the stack answers have in common."""

from collections.abc import Iterable

from lodemap.frameworks.gaps import Gap
from lodemap.operations.rows import SiteRow


class GapRow(SiteRow, kw_only=True):
    """A place that was not understood. `text` says why."""


def gap_rows(gaps: Iterable[Gap]) -> list[GapRow]:
    ordered = sorted(set(gaps), key=lambda gap: (gap.path, gap.line, gap.reason))
    return [GapRow(path=gap.path, line=gap.line, text=gap.reason) for gap in ordered]
