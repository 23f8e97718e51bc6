"""What each check gives."""

from msgspec import Struct

from lodemap.model.findings import Finding


class Report(Struct, frozen=True):
    findings: list[Finding] = []
    checked: int = 0
    """How many things could be compared, so that silence does not pass for agreement."""
    limits: list[str] = []
