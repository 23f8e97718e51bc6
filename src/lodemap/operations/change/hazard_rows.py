"""What the answers of `plan` and `conflicts` have in common."""

from typing import Final

from lodemap.analysis.coordination.footprints import Hazard
from lodemap.operations.rows import Row

_LISTED: Final = 5


class HazardRow(Row, kw_only=True):
    kind: str
    first: str
    """Where one reads what the other writes, the writer."""
    second: str
    witnesses: tuple[str, ...]
    more_witnesses: int = 0


def hazard_row(hazard: Hazard) -> HazardRow:
    return HazardRow(
        kind=hazard.kind.value,
        first=hazard.first,
        second=hazard.second,
        witnesses=tuple(hazard.witnesses[:_LISTED]),
        more_witnesses=len(hazard.witnesses[_LISTED:]),
    )
