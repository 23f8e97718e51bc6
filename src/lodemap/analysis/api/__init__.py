"""The public surface of the repository's libraries, and what a change does to it."""

from lodemap.analysis.api.changes import api_findings

__all__ = ["api_findings"]
