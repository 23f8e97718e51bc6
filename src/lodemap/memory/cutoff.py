"""A point in the past, named by a date or by a commit."""

import re
from contextlib import suppress

from lodemap.memory.times import Moment, now, parse_time
from lodemap.model.errors import UsageError
from lodemap.repo.git import commit_of, run_git
from lodemap.repo.repository import Repository


class Cutoff:
    """A bare date lasts until its end. A commit lasts for as long as it is the one checked out."""

    def __init__(self, repository: Repository, ref_or_date: str) -> None:
        self._before: frozenset[str] = frozenset()
        self._after: frozenset[str] = frozenset()
        with suppress(ValueError):
            if re.match(r"\s*\d{4}-", ref_or_date):
                self.time = parse_time(ref_or_date, end_of_day=True)
                return
        root = repository.root
        if not (repository.git_dir and (commit := commit_of(root, ref_or_date))):
            raise UsageError(f"{ref_or_date[:60]!r} is neither a git ref nor a date such as 2026-01-31")
        self._before = frozenset(run_git(root, "rev-list", commit, "--").decode().split())
        later = run_git(root, "rev-list", "--timestamp", f"{commit}..HEAD", "--").decode().split()
        self._after = frozenset(later[1::2])
        self.time = min(map(int, later[::2]), default=now())

    def precedes(self, time: Moment, commit: str = "") -> bool:
        """Tell whether something happened after this point. Its commit decides, if that is in the history."""
        return commit not in self._before and (commit in self._after or time > self.time)
