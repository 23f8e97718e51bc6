"""Findings in the formats that code hosts read."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, Final
from urllib.parse import quote

from msgspec import json

from lodemap.operations.rows import FindingRow

_SARIF_SCHEMA: Final = "https://json.schemastore.org/sarif-2.1.0.json"
_IN_MESSAGE: Final = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY: Final = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def sarif(blocking: Sequence[FindingRow], others: Sequence[FindingRow]) -> str:
    results = [_result(one, "error") for one in blocking]
    results += [_result(one, "note" if one.severity == "info" else "warning") for one in others]
    rules = [{"id": code} for code in sorted({one.code for one in (*blocking, *others)})]
    run = {
        "tool": {"driver": {"name": "lodemap", "version": version("lodemap"), "rules": rules}},
        "results": results,
    }
    return json.format(json.encode({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})).decode()


def _result(finding: FindingRow, level: str) -> dict[str, Any]:
    result = {
        "ruleId": finding.code,
        "level": level,
        # Single braces would be placeholders.
        "message": {"text": f"{finding.message} {finding.fix}".replace("{", "{{").replace("}", "}}")},
        "partialFingerprints": {"lodemap/v1": finding.id},
    }
    place = {"artifactLocation": {"uri": quote(finding.path)}, "region": {"startLine": finding.line or 1}}
    return result | ({"locations": [{"physicalLocation": place}]} if finding.path else {})


def github(blocking: Sequence[FindingRow], others: Sequence[FindingRow]) -> str:
    lines = [_command(one, "error") for one in blocking]
    return "\n".join(
        lines + [_command(one, "notice" if one.severity == "info" else "warning") for one in others]
    )


def _command(finding: FindingRow, level: str) -> str:
    properties = {"file": finding.path, "line": finding.line, "title": finding.id}
    listed = ",".join(
        f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items() if value
    )
    return f"::{level} {listed}::{f'{finding.message} {finding.fix}'.translate(_IN_MESSAGE)}"
