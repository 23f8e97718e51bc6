"""The row for a step of a chain."""

from msgspec.structs import replace

from lodemap.analysis.chains import Hop
from lodemap.operations.navigate.shared import link_row
from lodemap.operations.rows import LinkRow


def hop_row(hop: Hop, text: str = "") -> LinkRow:
    row = link_row(hop.edge, text)
    return replace(row, tier=hop.tier.value, rule="passed", confidence=None) if hop.is_passed else row
