"""Choosing the comments and the commits that best explain some code, or answer a question."""

from typing import Final

from msgspec import Struct

from lodemap.analysis.rationale.comments import Comment, comments_of
from lodemap.analysis.rationale.lineage import CHANGED, INTRODUCED, Step, lineage
from lodemap.analysis.rationale.prose import Question, strength
from lodemap.analysis.search.ranking import rank
from lodemap.history import Commit, History
from lodemap.index.records import Symbol
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.files import Role
from lodemap.repo.git import GitError
from lodemap.repo.log.commits import shallow_edge

_SUBJECTS: Final = 3
_FILES: Final = 12
_COMMITS: Final = 300
_SEARCHED: Final = 40
_NEAR_BEST: Final = 0.6
_LINES_ABOVE: Final = 3


class Subject(Struct, frozen=True):
    path: str
    """A file or a folder."""
    symbol: Symbol | None = None
    lines: tuple[int, int] | None = None

    @property
    def id(self) -> str:
        return self.symbol.id if self.symbol else self.path

    @property
    def span(self) -> tuple[int, int] | None:
        return self.lines or ((self.symbol.first_line, self.symbol.last_line) if self.symbol else None)


class Trail(Struct, frozen=True):
    subject: Subject
    commits: list[tuple[Commit, Step]]
    """The latest first."""
    limits: list[str]


def subjects_of(index: Index, question: Question) -> list[Subject]:
    """Find the code that a question is about."""
    hits = [hit for hit in rank(index, question.query).hits[:_FILES] if hit.symbol and hit.symbol.number]
    best = [hit for hit in hits if hit.score >= _NEAR_BEST * hits[0].score]
    return [Subject(hit.file.path, hit.symbol) for hit in best[:_SUBJECTS]]


def worth(text: str, question: Question) -> float:
    return 6 * question.share(text) + strength(text)


def message(commit: Commit) -> str:
    return f"{commit.subject}\n\n{commit.body}"


def comments_on(index: Index, subjects: list[Subject], question: Question, further: bool) -> list[Comment]:
    """List those that give a reason or have the question's words. `further` adds what search finds."""
    paths = [one.path for one in subjects]
    paths += [file.path for file in rank(index, question.query).files[:_FILES]] if further else []
    scores: dict[Comment, float] = {}
    for file in index.files(f"path {IN_LIST}", listed(paths)):
        spans = [one.span or (1, file.lines) for one in subjects if one.path == file.path]
        for comment in comments_of(index, file):
            is_near = any(_is_near(comment, *span) for span in spans)
            is_about = question.is_about(comment.text)
            if (comment.gives_reason and (is_about or is_near)) or (is_about and is_near):
                scores[comment] = worth(comment.text, question) + is_near - (file.role != Role.SOURCE)
    return sorted(scores, key=lambda one: (-scores[one], one.path, one.line))


def _is_near(comment: Comment, first: int, last: int) -> bool:
    """A comment above one line often speaks for the few after it too."""
    reach = _LINES_ABOVE if first == last else 0
    is_above = not comment.is_docstring and comment.last_line < first <= comment.above + reach
    return is_above or (comment.line <= last and first <= comment.last_line)


def commits_about(history: History, question: Question) -> list[Commit]:
    found = history.search(question.words, _SEARCHED)
    return [one for one in found if question.is_about(f"{one.subject} {question.telling_part(one.body)}")]


def trail_of(index: Index, history: History, subject: Subject) -> Trail:
    limits: list[str] = []
    steps = _steps(index, history, subject, limits) if history.count else []
    if any(not step.commit for step in steps):
        did = next(step.kind for step in steps if not step.commit)
        limits.append(f"{subject.id} was {did} by an edit that is not committed.")
    # The edge of a shallow clone seems to add all that it has.
    edge = {"", *shallow_edge(index.repository)}
    found = [
        (commit, step)
        for step in steps
        if step.commit not in edge and (commit := history.commit(step.commit))
    ]
    return Trail(subject, found, limits)


def most_telling(trail: Trail, question: Question) -> list[tuple[Commit, Step]]:
    def order(pair: tuple[Commit, Step]) -> float:
        commit, step = pair
        body = question.telling_part(commit.body)
        told = worth(f"{commit.subject} {body}", question) + bool(body) / 2 + commit.is_fix / 2
        # The more files a commit has, the less of its message is about this one.
        return -told / (1 + len(commit.files) / 10) - 3 * (step.kind == INTRODUCED)

    return sorted(trail.commits, key=order)


def _steps(index: Index, history: History, subject: Subject, limits: list[str]) -> list[Step]:
    if span := subject.span:
        name = subject.symbol.name if subject.symbol and not subject.lines else ""
        try:
            return lineage(index, subject.path, *span, name)
        except GitError as error:
            limits.append(f"Git could not follow {subject.id} ({error}), so these are its file's commits.")
    commits = history.commits(subject.path, _COMMITS)
    steps = [Step(one.id, CHANGED) for one in commits if not one.is_bulk]
    if len(commits) == _COMMITS:
        limits.append(f"Only the latest {_COMMITS} commits to {subject.path or 'the repository'} were read.")
    elif commits and _adds(history, commits[-1], subject.path):
        steps = [*(step for step in steps if step.commit != commits[-1].id), Step(commits[-1].id, INTRODUCED)]
    return steps


def _adds(history: History, commit: Commit, path: str) -> bool:
    return any(one.status == "A" and history.name_now(one.path, commit.id) == path for one in commit.files)
