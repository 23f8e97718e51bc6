"""Which merge brought each commit in. That is how a commit is known to belong to a pull request."""

from collections.abc import Mapping, Sequence


def merges_of(tip: str, parents: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Map each commit to the merge that ended its branch, or to "" on the line of `tip` itself."""
    merges: dict[str, str] = {}
    branches = [(tip, "")]
    while branches:
        # The oldest merge is taken first, because a later branch may contain an earlier one.
        commit, merge = branches.pop()
        while commit in parents and commit not in merges:
            merges[commit] = merge
            first, *others = parents[commit] or [""]
            branches += [(other, commit) for other in others]
            commit = first
    return merges
