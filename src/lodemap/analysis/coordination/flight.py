"""Which changes are in flight: the working tree, branches and pull requests."""

from typing import Final

from msgspec import Struct

from lodemap.model.errors import SkippedError
from lodemap.repo.git import GitError, commit_of
from lodemap.repo.merging.branches import current_branch, has_conflict_markers, unmerged_branches
from lodemap.repo.merging.pull_requests import PullRequest, open_pull_requests, patch_of
from lodemap.repo.merging.scratch import Scratch
from lodemap.repo.repository import Repository

MAX_BRANCHES: Final = 20
MAX_PULL_REQUESTS: Final = 20
WORKING_TREE: Final = "working tree"
"""No branch or task has a space in its name."""


class Work(Struct, frozen=True):
    name: str
    kind: str
    tip: str
    """A commit in the scratch repository, or "" if there is none to be had."""
    gap: str = ""
    """Why there is no tip, or why merging it would prove nothing."""


def local_work(
    repository: Repository, scratch: Scratch, base: str, chosen: dict[str, str]
) -> tuple[list[Work], list[str]]:
    """List the work in this clone, and the branches that are past the limit.

    Args:
        chosen: The tips of the only branches to look at. If it is empty, all count, as does the working tree.
    """
    tips = chosen or unmerged_branches(repository.root, base)
    found = {} if chosen else {one.name: one for one in _checked_out(repository, scratch, tips)}
    found |= {name: Work(name, "branch", tip) for name, tip in tips.items() if name not in found}
    return list(found.values())[:MAX_BRANCHES], list(found)[MAX_BRANCHES:]


def _checked_out(repository: Repository, scratch: Scratch, tips: dict[str, str]) -> list[Work]:
    """What is not committed will land with the branch that it sits on, so they are one piece of work."""
    if not (head := commit_of(repository.root, "HEAD")):
        return [Work(WORKING_TREE, "uncommitted", "", "its branch has no commit yet")]
    branch = current_branch(repository.root)
    try:
        # Conflict markers would merge like any other text, and pass for clean.
        if has_conflict_markers(repository.root):
            return [Work(WORKING_TREE, "uncommitted", "", "it has unresolved conflicts")]
        tip = scratch.commit_working_tree(head)
    except (GitError, SkippedError) as error:
        return [Work(WORKING_TREE, "uncommitted", "", str(error))]
    if branch in tips:
        return [Work(branch, "branch" if tip == head else "branch with uncommitted edits", tip)]
    if tip != head:
        return [Work(WORKING_TREE, "uncommitted", tip)]
    return [] if branch or head in tips.values() else [Work(WORKING_TREE, "detached head", tip)]


def remote_work(
    repository: Repository, scratch: Scratch, base: str, known: set[str]
) -> tuple[list[Work], list[str]]:
    """List the open pull requests whose tips are not `known`, and say what is missing."""
    try:
        requests = open_pull_requests(repository.root, MAX_PULL_REQUESTS + 1)
    except SkippedError as error:
        return [], [f"Pull requests are not assessed: {error}."]
    latest = [one for one in requests[:MAX_PULL_REQUESTS] if one.tip not in known]
    rest = f"Pull requests before the latest {MAX_PULL_REQUESTS} are not assessed."
    return [_pulled(repository, scratch, base, one) for one in latest], [rest] * bool(
        requests[MAX_PULL_REQUESTS:]
    )


def _pulled(repository: Repository, scratch: Scratch, base: str, request: PullRequest) -> Work:
    name, kind = f"#{request.number}", "pull request"
    if commit_of(repository.root, request.tip):
        return Work(name, kind, request.tip)
    gap = f"a merge needs its commits (git fetch origin pull/{request.number}/head)"
    try:
        return Work(name, kind, scratch.commit_patch(base, patch_of(repository.root, request)), gap)
    except SkippedError as error:
        return Work(name, kind, "", f"{error}, and {gap}")
    except GitError:
        return Work(name, kind, "", f"its diff does not apply to the base, and {gap}")
