"""The release that a change calls for."""

import re
from pathlib import Path
from typing import Final

from lodemap.analysis.api.changes import LibraryChange
from lodemap.model.findings import Severity
from lodemap.repo.git import run_git

_NUMBER: Final = re.compile(r"\d+\.\d+(?:\.\d+)?")


def tagged_version(root: Path, commit: str) -> str:
    """Read the nearest tag, for a manifest that names no version."""
    tag = run_git(root, "describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*", commit, ok=(0, 128))
    return found[0] if (found := _NUMBER.search(tag.decode(errors="replace"))) else ""


def bump_for(change: LibraryChange, version: str) -> str:
    """Before 1.0 each step is one lower, as package managers read 0.x."""
    severities = {finding.severity for finding in change.findings}
    if version.startswith("0."):
        return "minor" if Severity.ERROR in severities else "patch"
    return "major" if Severity.ERROR in severities else "minor" if severities else "patch"
