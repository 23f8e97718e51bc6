"""What history tells the rest of the product. Times are the author's, in seconds since 1970."""

from datetime import UTC, datetime
from typing import Final

from msgspec import Struct

from lodemap.repo.log.commits import Edit

BULK_FILES: Final = 30
"""A commit of more files is a reformatting, a move or an import. It says nothing of any one of them."""
RECENT_DAYS: Final = 180
"""Counted back from the latest commit, so that an answer does not change while the repository does not."""
OWNER_DAYS: Final = 730
"""Whoever has not touched a file for longer has probably left, or forgotten it."""


class Commit(Struct, frozen=True):
    id: str
    time: int
    author: str
    subject: str
    body: str
    is_fix: bool
    agent: str
    """The coding agent that it credits. "" is unknown, and never means a person."""
    pull_request: int
    """0 if neither its message nor that of the merge that brought it names one."""
    files: list[Edit]
    """By the names they had then. `History.name_now` follows them. A merge has none."""

    @property
    def is_bulk(self) -> bool:
        return len(self.files) > BULK_FILES


class Touch(Struct, frozen=True, array_like=True, gc=False):
    """One commit's edit of one file, with what is needed to count it."""

    number: int
    position: int
    """Higher for a later commit."""
    time: int
    author: str
    email: str
    is_fix: bool
    agent: str
    files: int
    path: str
    lines: int

    @property
    def is_bulk(self) -> bool:
        return self.files > BULK_FILES


class Owner(Struct, frozen=True):
    name: str
    commits: int
    share: float
    """Of the commits that people made."""
    last_change: int
    emails: frozenset[str]


class FileHistory(Struct, frozen=True):
    commits: int = 0
    churn: int = 0
    """Lines added and removed."""
    recent_commits: int = 0
    recent_churn: int = 0
    fixes: int = 0
    recent_fixes: int = 0
    first_change: int = 0
    last_change: int = 0
    owners: tuple[Owner, ...] = ()
    bus_factor: int = 0
    """The fewest people who together made more than half of the commits."""
    agent_share: float = 0.0
    """Of the commits, those that credit a coding agent. Who wrote the others is unknown."""


class Partner(Struct, frozen=True):
    path: str
    together: int
    share: float
    """Of the commits to the file that was asked about, those that changed this one too."""


def day_of(time: int) -> str:
    return datetime.fromtimestamp(time, UTC).date().isoformat()
