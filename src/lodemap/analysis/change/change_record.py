"""One change that has landed: a commit, a range or a pull request."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from lodemap.analysis.comparison.changes import Comparison
from lodemap.analysis.comparison.revisions import compare_files
from lodemap.history import Commit, History, messages
from lodemap.index.memo import Memo
from lodemap.index.view import Index
from lodemap.model.errors import UsageError
from lodemap.model.files import Role
from lodemap.repo.git import TIMEOUT_SECONDS, commit_of, run_git
from lodemap.repo.log.commits import list_commits, read_commits, shallow_edge
from lodemap.repo.revisions import Difference, differences, resolve

MOST_COMMITS: Final = 1000
MOST_COMPARED: Final = 100
_NUMBER: Final = re.compile(r"[#!]?(\d{1,9})")
_SHORTEST_ID: Final = 7


class ChangeRecord(Struct, frozen=True):
    commits: list[Commit]
    """The latest first."""
    files: dict[str, Difference]
    comparison: Comparison
    limits: list[str]


def record_of(index: Index, history: History, name: str) -> ChangeRecord | None:
    """Return None for a pull request that no commit names. An unknown ref is an error."""
    repository, limits = index.repository, []
    resolve(repository, "HEAD")
    if not (ends := _ends(index, history, name)):
        return None
    base, tip = ends
    listed = list_commits(repository.root, tip, MOST_COMMITS if base else 1, base)
    if len(listed) == MOST_COMMITS:
        limits.append(f"Only its latest {MOST_COMMITS} commits were read.")
    if not base and tip in shallow_edge(repository):
        limits.append("This shallow clone lacks what came before, so what it changed is not assessed.")
        base = tip
    base = base or run_git(repository.root, "hash-object", "-t", "tree", "--stdin", feed=b"").decode().strip()
    files = differences(repository.root, base, tip)
    if len(files) > MOST_COMPARED:
        limits.append(f"It has more than {MOST_COMPARED} files, so its symbols are left to `diff`.")
    memo = Memo(index.places)
    try:
        comparison = compare_files(index, memo, files if len(files) <= MOST_COMPARED else {})
    finally:
        memo.save()
    return ChangeRecord(_commits(index, history, [one[0] for one in listed]), files, comparison, limits)


def later_fixes(index: Index, history: History, record: ChangeRecord) -> list[tuple[Commit, list[str]]]:
    """List the fixes that came after the change, the soonest first, with the product code that both touch."""
    if not record.commits or not history.commit(tip := record.commits[0].id):
        return []
    shared: dict[int, list[str]] = {}
    for path in dict.fromkeys(history.name_now(path, tip) for path in list(record.files)[:MOST_COMPARED]):
        if (file := index.file(path)) and file.role == Role.SOURCE and file.language:
            for touch in history.touches(path):
                if touch.is_fix and not touch.is_bulk:
                    shared.setdefault(touch.number, []).append(path)
    repository = index.repository
    later = list_commits(repository.root, repository.head(), history.count, tip)
    ages = {one[0]: age for age, one in enumerate(later)}
    fixes = zip(history.load(list(shared)), shared.values(), strict=True)
    return sorted((pair for pair in fixes if pair[0].id in ages), key=lambda pair: -ages[pair[0].id])


def _ends(index: Index, history: History, name: str) -> tuple[str, str] | None:
    """Give the commit before the change, which a first commit lacks, and its last."""
    root = index.repository.root
    if not name:
        raise UsageError("change: expected a commit, a range such as v1..v2, or a pull request such as #12")
    number = _NUMBER.fullmatch(name)
    if number and not (len(name) >= _SHORTEST_ID and commit_of(root, name)):
        ids = _of_pull_request(index, history, int(number[1]))
        return (commit_of(root, f"{ids[-1]}^"), ids[0]) if ids else None
    names = re.split(r"\.{2,3}", name, maxsplit=1)
    *start, tip = (str(resolve(index.repository, one or "HEAD")) for one in names)
    if not commit_of(root, tip):
        raise UsageError("change: there are no commits yet")
    if not start:
        return commit_of(root, f"{tip}^"), tip
    return run_git(root, "merge-base", start[0], tip, ok=(0, 1)).decode().strip() or start[0], tip


def _of_pull_request(index: Index, history: History, number: int) -> list[str]:
    """Find the line of commits that name it. One that was picked onto another branch names it again."""
    if not (history.count and number):
        return []
    root, pattern = index.repository.root, f"--grep=(#|!|/pull/|PR ){number}([^0-9]|$)"
    lines = run_git(root, "rev-list", "--parents", "-E", pattern, index.repository.head(), "--").decode()
    parents = {
        own: others[:1]
        for own, *others in map(str.split, lines.splitlines())
        if (commit := history.commit(own)) and commit.pull_request == number
    }
    line = list(parents)[:1]
    while line and (before := [one for one in parents[line[-1]] if one in parents]):
        line += before
    return line


def _commits(index: Index, history: History, ids: Sequence[str]) -> list[Commit]:
    """History holds only what leads to HEAD. The commits of another branch are read now."""
    found = {one: commit for one in ids if (commit := history.commit(one))}
    for one in read_commits(index.repository, [one for one in ids if one not in found], TIMEOUT_SECONDS):
        told = (
            not one.is_merge and messages.is_fix(one.subject),
            messages.agent_of(one.author, one.email, one.body),
            messages.pull_request_of(one.subject, one.body),
        )
        found[one.id] = Commit(one.id, one.time, one.author, one.subject, one.body, *told, one.edits)
    return [found[one] for one in ids]
