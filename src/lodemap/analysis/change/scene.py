"""The code that a symptom points to, and what lies around it."""

import re
from functools import cache
from typing import Final

from msgspec import Struct

from lodemap.analysis.rationale.prose import Question
from lodemap.analysis.search.clues import clues
from lodemap.analysis.search.ranking import rank
from lodemap.analysis.surroundings import FIRM, resolved
from lodemap.index.records import Symbol
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import CLASS_KINDS, Kind, Use, symbol_id
from lodemap.model.files import Role

_HITS: Final = 20
_BY_WORDS: Final = 0.8
_BESIDE_FRAMES: Final = 0.5
"""Words say less where the symptom also has a stack."""
_IN_TEST: Final = 0.8
_STEPS: Final = 3
_A_STEP: Final = 0.6
_CALLER: Final = 0.3
_FOLLOWED: Final = 40
_MEMBER: Final = 0.5
_SAME_FILE: Final = 0.2
_LAST_ERROR: Final = re.compile(r"^(?:E +)?([\w.]*(?:Error|Exception|Exit|Warning)\b.*)", re.MULTILINE)


class Place(Struct, frozen=True):
    symbol: Symbol
    weight: float
    how: str
    """A clause that says how the symptom leads here."""


class Scene:
    def __init__(self, index: Index, symptom: str) -> None:
        text = Question(symptom).query.text
        # Python says what went wrong last, but the first line of a query weighs most.
        errors = _LAST_ERROR.findall(text) if 'File "' in text or "\nE  " in text else []
        self.question = Question(errors[-1] if errors else text.partition("\n")[0])
        self.query = Question(f"{errors[-1]}\n{text}" if errors else text).query
        self.error_names = frozenset(re.findall(r"\w{3,}", self.query.title))
        self.places: dict[str, Place] = {}
        self.files: dict[str, float] = {}
        """The weight of the best place in each."""
        self._index = index
        self.symbols_in = cache(index.symbols_in)
        self._add_hits(has_frames=self._add_clues())
        self.pointed = self._best(list(self.places.values()))
        """What the symptom itself points to, the likeliest first."""
        self._add_neighbours()

    def weight_of(self, path: str) -> float:
        return self.files.get(path, 0)

    def nearness(self, path: str, local_id: str) -> tuple[float, str]:
        own = self.places.get(symbol_id(path, local_id))
        holder = self.places.get(symbol_id(path, local_id.rpartition(".")[0])) if "." in local_id else None
        is_text = not local_id and not self.symbols_in(path)
        options = [
            (self.weight_of(path) * (1 if is_text else _SAME_FILE), "in a file that the symptom leads to")
        ]
        options += [(own.weight, own.how)] if own else []
        options += [(holder.weight * _MEMBER, f"in {holder.symbol.name}, {holder.how}")] if holder else []
        return max(options)

    def _add(self, symbol: Symbol, weight: float, how: str) -> list[Place]:
        known = self.places.get(symbol.id)
        if known and known.weight >= weight:
            return []
        self.places[symbol.id] = Place(symbol, weight, how)
        self._add_file(symbol.path, weight)
        return [self.places[symbol.id]]

    def _add_file(self, path: str, weight: float) -> None:
        self.files[path] = max(weight, self.weight_of(path))

    def _add_clues(self) -> bool:
        found = clues(self._index, self.query)
        strongest = max((clue.strength for clue in found), default=1)
        for clue in found:
            weight = (clue.strength / strongest) ** 0.3
            for symbol in self._index.symbols("s.file = ? AND s.number = ?", clue.file, clue.number or 0):
                how = "which is on the stack" if clue.line else "which the symptom names"
                self._add(symbol, weight * (_IN_TEST if symbol.role == Role.TEST else 1), how)
        return any(clue.line for clue in found)

    def _add_hits(self, has_frames: bool) -> None:
        hits = rank(self._index, self.query).hits[:_HITS]
        for hit in hits:
            weight = (_BESIDE_FRAMES if has_frames else _BY_WORDS) * (hit.score / hits[0].score) ** 2
            if hit.symbol:
                self._add(hit.symbol, weight, "which has the symptom's words")
            elif hit.file.role != Role.DOC:
                self._add_file(hit.file.path, weight)

    def _add_neighbours(self) -> None:
        """A fault is often in what the failing code used before it failed, and at times in its caller."""
        frontier = self.pointed
        origins = {place.symbol.key: place for place in frontier}
        for link in self._index.links(f"l.target {IN_LIST} AND {FIRM}", listed(list(origins)[:3])):
            if link.use == Use.CALL and link.owner.role == Role.SOURCE:
                called = origins[link.target]
                self._add(link.owner, called.weight * _CALLER, f"which calls {_name(called.symbol)}")
        for _ in range(_STEPS):
            users = {place.symbol.key: place for place in frontier}
            reached = []
            for edge in resolved(self._index, self._index.links_from_all(one.symbol for one in frontier)):
                user = users[edge.link.owner.key]
                # An import that fails is the one kind that matters, and the stack then shows its line.
                if edge.link.use != Use.IMPORT or user.how.endswith("stack"):
                    weight = user.weight * _A_STEP * (_A_STEP if edge.is_possible else 1)
                    verb = "may use" if edge.is_possible else "uses"
                    for target in (edge.target, *self._constructors(edge.target)):
                        reached += self._add(target, weight, f"which {_name(user.symbol)} {verb}")
            frontier = self._best(reached)

    def _constructors(self, symbol: Symbol) -> list[Symbol]:
        members = self._index.members(symbol) if symbol.kind in CLASS_KINDS else []
        return [one for one in members if one.kind == Kind.CONSTRUCTOR]

    def _best(self, places: list[Place]) -> list[Place]:
        current = {place.symbol.id: self.places[place.symbol.id] for place in places}
        return sorted(current.values(), key=lambda place: (-place.weight, place.symbol.id))[:_FOLLOWED]


def _name(symbol: Symbol) -> str:
    return symbol.local_id or symbol.path
