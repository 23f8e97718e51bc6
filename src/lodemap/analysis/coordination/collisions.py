"""How each change in flight meets the base, and each other change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from lodemap.analysis.comparison.changes import Comparison
from lodemap.analysis.comparison.revisions import compare_versions
from lodemap.analysis.comparison.versions import Version
from lodemap.analysis.coordination.flight import Work
from lodemap.analysis.coordination.footprints import Footprint, Hazard, Kind, hazards_between
from lodemap.analysis.coordination.observed import observed_footprint
from lodemap.analysis.coordination.schedule import Precedence
from lodemap.index.memo import Memo
from lodemap.index.view import Index
from lodemap.model.errors import SkippedError
from lodemap.repo.git import GitError
from lodemap.repo.merging.scratch import Scratch
from lodemap.repo.revisions import Difference, differences, read_blobs

MAX_FILES: Final = 400


class Outcome(StrEnum):
    """Of a merge. The gravest first."""

    CONFLICT = "conflict"
    NOT_ASSESSED = "not assessed"
    CLEAN = "clean"


@dataclass
class Meeting:
    """Two changes, or one and the base."""

    outcome: Outcome = Outcome.NOT_ASSESSED
    conflicted: list[str] = field(default_factory=list)
    hazards: list[Hazard] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    tree: str = ""
    contained: str = ""
    """The one whose commits are all part of the other."""


@dataclass
class Candidate:
    work: Work
    footprint: Footprint
    with_base: Meeting = field(default_factory=Meeting)
    start: str = ""
    """Its merge base with the base. Empty if that is unknown."""
    paths: Collection[str] = ()
    landed: str = ""
    """The commit that the base would be after a clean merge."""


class Assessor:
    def __init__(self, index: Index, memo: Memo, scratch: Scratch, base: Work) -> None:
        self._index, self._memo, self._scratch, self._base = index, memo, scratch, base
        self._base_tree = scratch.tree_of(base.tip)
        self._footprints: dict[tuple[str, str, tuple[str, ...]], Footprint] = {}

    def has_landed(self, candidate: Candidate) -> bool:
        """Tell whether merging it would change nothing, as after a squash."""
        return bool(candidate.landed) and candidate.with_base.tree == self._base_tree

    def against_base(self, work: Work) -> Candidate:
        candidate = Candidate(work, Footprint(work.name), Meeting(gaps=[work.gap] * bool(work.gap)))
        try:
            if work.tip:
                self._assess(candidate)
        except GitError as error:
            candidate.with_base.gaps.append(f"git failed ({error})")
        return candidate

    def _assess(self, candidate: Candidate) -> None:
        work, base, meeting = candidate.work, self._base, candidate.with_base
        if not (start := self._scratch.merge_base(base.tip, work.tip)):
            meeting.gaps.append(f"it has no common ancestor with {base.name} in this clone")
            return
        candidate.paths = differences(self._scratch.root, start, work.tip).keys()
        candidate.footprint = self._footprint(work, start)
        candidate.start = start
        meeting.gaps += candidate.footprint.gaps
        if work.gap:
            return
        if start == base.tip:
            meeting.outcome, meeting.tree = Outcome.CLEAN, self._scratch.tree_of(work.tip)
            candidate.landed = work.tip
            return
        self._merge(meeting, base.tip, work.tip)
        if meeting.outcome is Outcome.CLEAN:
            candidate.landed = self._scratch.commit(meeting.tree, [base.tip, work.tip])
        if self.has_landed(candidate):
            return
        since = self._footprint(base, start, candidate.paths)
        meeting.hazards = hazards_between(since, candidate.footprint)
        meeting.gaps += since.gaps

    def between(self, one: Candidate, other: Candidate) -> Meeting:
        """What already stops one of the two from being judged is told with that one, and not again here."""
        meeting = Meeting()
        try:
            if one.start and other.start:
                self._meet(meeting, one, other)
            else:
                meeting.hazards = hazards_between(one.footprint, other.footprint)
        except GitError as error:
            meeting.gaps.append(f"git failed ({error})")
        return meeting

    def _meet(self, meeting: Meeting, one: Candidate, other: Candidate) -> None:
        fork = self._scratch.merge_base(one.work.tip, other.work.tip)
        if inner := [each.work.name for each in (one, other) if each.work.tip == fork]:
            meeting.outcome, meeting.contained = Outcome.CLEAN, inner[0]
            return
        footprints = [one.footprint, other.footprint]
        if (
            fork
            and fork not in (one.start, other.start)
            and self._scratch.merge_base(fork, self._base.tip) != fork
        ):
            # The commits that they share are no hazard.
            footprints = [self._footprint(each.work, fork) for each in (one, other)]
            meeting.gaps += [gap for footprint in footprints for gap in footprint.gaps]
        meeting.hazards = hazards_between(*footprints)
        first, second = (one, other) if one.landed else (other, one)
        if first.work.gap or second.work.gap:
            return
        self._merge(meeting, first.landed or first.work.tip, second.work.tip)
        inherited = {*one.with_base.conflicted, *other.with_base.conflicted}
        meeting.conflicted = [
            path
            for path in meeting.conflicted
            if path not in inherited or (path in one.paths and path in other.paths)
        ]
        if not (meeting.conflicted or (one.landed and other.landed)):
            meeting.outcome = Outcome.NOT_ASSESSED

    def _merge(self, meeting: Meeting, ours: str, theirs: str) -> None:
        try:
            merge = self._scratch.merge(ours, theirs)
        except (GitError, SkippedError) as error:
            meeting.gaps.append(str(error))
            return
        meeting.tree, meeting.conflicted = merge.tree, merge.conflicted
        meeting.gaps += [f"{path} needs a merge driver, a filter or a submodule" for path in merge.undecided]
        if merge.conflicted or not merge.undecided:
            meeting.outcome = Outcome.CONFLICT if merge.conflicted else Outcome.CLEAN

    def _footprint(self, work: Work, start: str, at_least: Collection[str] = ()) -> Footprint:
        """Of a change past the limit, read only the files `at_least`."""
        files = differences(self._scratch.root, start, work.tip)
        gaps = []
        if len(files) > MAX_FILES:
            kept = sorted(files.keys() & set(at_least)) if len(at_least) <= MAX_FILES else []
            part = "its symbols in other files than the shared ones" if kept else "its symbols"
            gaps = [f"{work.name} changes {len(files)} files, past the limit of {MAX_FILES} for {part}"]
            files = {path: files[path] for path in kept}
        key = work.name, start, tuple(files)
        if key not in self._footprints:
            self._footprints[key] = observed_footprint(self._index, work.name, self._compare(files))
            self._footprints[key].gaps += gaps
        return self._footprints[key]

    def _compare(self, files: Mapping[str, Difference]) -> Comparison:
        blobs = read_blobs(
            self._scratch.root, {blob for one in files.values() for blob in (one.old, one.new)} - {""}
        )
        unread = [path for path, one in files.items() if {one.old, one.new} - {""} - blobs.keys()]
        before, after = (
            [
                Version.of(self._index, self._memo, path, blobs[blob])
                for path, one in files.items()
                if (blob := one.new if is_new else one.old) and path not in unread
            ]
            for is_new in (False, True)
        )
        return compare_versions(before, after, unread)


def landing_order(
    candidates: list[Candidate], meetings: Mapping[tuple[str, str], Meeting], declared: list[tuple[str, str]]
) -> list[str]:
    """Put what others build on or use first. Apart from that, what is ready and disturbs least."""

    def trouble(candidate: Candidate) -> tuple[int, int, int]:
        own = [meeting for pair, meeting in meetings.items() if candidate.work.name in pair]
        return (
            candidate.with_base.outcome is not Outcome.CLEAN,
            sum(meeting.outcome is Outcome.CONFLICT for meeting in own),
            sum(len(meeting.hazards) for meeting in own),
        )

    stacked = [
        pair if meeting.contained == pair[0] else pair[::-1]
        for pair, meeting in meetings.items()
        if meeting.contained
    ]
    ready = {one.work.name for one in candidates if one.landed}
    # Work that could land now does not wait for work that cannot.
    reads = [
        (hazard.first, hazard.second)
        for meeting in meetings.values()
        for hazard in meeting.hazards
        if hazard.kind in (Kind.READ_AFTER_WRITE, Kind.POSSIBLE_READ)
        and (hazard.first in ready or hazard.second not in ready)
    ]
    names = [one.work.name for one in sorted(candidates, key=trouble)]
    return Precedence(names, [*stacked, *declared, *reads]).in_line()
