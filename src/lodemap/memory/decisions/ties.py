"""What code a decision is about today, and which decisions bear on some code or on a task."""

from collections.abc import Sequence
from itertools import islice
from typing import Final

from msgspec import Struct

from lodemap.analysis.search import query
from lodemap.index.view import Index
from lodemap.index.words import terms
from lodemap.memory.decisions import mentions
from lodemap.memory.decisions.record import Decision
from lodemap.model.anchors import Anchor, Freshness, Placement

_IN_ANY_TITLE: Final = frozenset(
    terms("add adopt all always change code decision file fix keep make never new one only support use")
)


class Tied(Struct, frozen=True):
    decision: Decision
    placements: Sequence[Placement]
    """One for each of its anchors."""
    loose: tuple[str, ...]
    """What it names with no earlier state to compare with: planned files, folders, an ADR's mentions."""

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*(one.target for one in self.placements if one.target), *self.loose]))

    @property
    def is_orphaned(self) -> bool:
        return bool(self.placements) and not self.targets

    @property
    def has_drifted(self) -> bool:
        return any(one.freshness != Freshness.FRESH for one in self.placements)


def tied(index: Index, decisions: Sequence[Decision]) -> list[Tied]:
    anchors = [anchor for one in decisions for anchor in one.anchors]
    placements = iter(_placed(index, anchors) if anchors else ())
    meant = mentions.resolve(index, {mention for one in decisions for mention in one.mentions})
    return [
        Tied(
            one,
            list(islice(placements, len(one.anchors))),
            (*one.planned, *one.folders, *(meant[each] for each in one.mentions if each in meant)),
        )
        for one in decisions
    ]


def _placed(index: Index, anchors: Sequence[Anchor]) -> list[Placement]:
    # Loaded here because it brings in the parsers, and most repositories have no anchored decision.
    from lodemap.memory.anchors import Anchors

    return Anchors(index).place(anchors)


def bearing_on(candidates: Sequence[Tied], targets: Sequence[str], task: str) -> list[Tied]:
    """Keep those that are tied to the targets or clearly match the task, closest and then newest first."""
    asked = _telling(task)

    def score(one: Tied) -> float:
        closeness = max((_closeness(own, target) for own in one.targets for target in targets), default=0)
        return closeness + _likeness(one.decision.title, asked)

    scored = [(score(one), one) for one in candidates if not one.is_orphaned]
    scored.sort(key=lambda pair: (-pair[0], -pair[1].decision.reviewed, pair[1].decision.id))
    return [one for points, one in scored if points or not (targets or task.strip())]


def covers(outer: str, inner: str) -> bool:
    """A folder covers its files, a file its symbols, and a symbol its members and overloads."""
    separators = (".", "#") if "::" in outer else ("::", "/")
    return inner == outer or inner.startswith(tuple(outer + separator for separator in separators))


def _closeness(own: str, target: str) -> float:
    target = target.rstrip("/")
    if own == target:
        return 3
    if covers(own, target) or covers(target, own):
        return 2 if own.partition("::")[0] == target.partition("::")[0] else 1
    return 0


def _likeness(title: str, asked: frozenset[str]) -> float:
    """One shared word is clear only if it is half of what the title or the task says."""
    words = _telling(title) if asked else frozenset()
    shared = len(words & asked)
    share = shared and shared / min(len(words), len(asked))
    return share if shared >= 2 or share >= 0.5 else 0


def _telling(text: str) -> frozenset[str]:
    parsed = query.parse(text)
    return frozenset(terms(parsed.text)).intersection(parsed.weights) - _IN_ANY_TITLE
