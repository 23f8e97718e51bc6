"""The second stage of an update: from the facts of pending files to their links. It may run in workers."""

from array import array
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Final

from msgspec import Struct

from lodemap.index.database import connect
from lodemap.index.facts_cache import FactsCache
from lodemap.index.schema import USES, key_of, unresolved_key
from lodemap.index.sources import IndexSources
from lodemap.languages import FAMILIES
from lodemap.link.linker import Linker
from lodemap.model.facts import Use
from lodemap.model.links import Rule, Tier
from lodemap.repo.repository import Repository

LinkValues = tuple[int, int, int, int, str, int, int, int, int]

_USE_NUMBERS: Final = {use: number for number, use in enumerate(USES)}
_TIER_NUMBERS: Final = [list(Tier).index(rule.tier) for rule in Rule]


class Linked(Struct, frozen=True):
    file: int
    links: list[LinkValues]
    calls_by_tier: list[int]
    lookups: bytes


class Linking:
    """Links against the files that the first stage has committed."""

    def __init__(self, repository: Repository, index: Path, facts: Path) -> None:
        self._db = connect(index)
        self._facts = FactsCache(facts)
        self._linker = Linker(IndexSources(repository, self._db, self._facts))
        self._key_of = cache(key_of)
        self._unresolved_key = cache(unresolved_key)

    def close(self) -> None:
        self._db.close()
        self._facts.close()

    def __call__(self, batch: Sequence[int]) -> list[Linked]:
        return [self._link(file) for file in batch]

    def _link(self, file: int) -> Linked:
        path, digest, language = self._db.execute(
            "SELECT path, digest, language FROM files WHERE id = ?", (file,)
        ).get
        owners = dict(self._db.execute("SELECT local_id, number FROM symbols WHERE file = ?", (file,)))
        bindings, lookups = self._linker.link(path, self._facts.references(digest))
        family = FAMILIES[language]
        links: list[LinkValues] = []
        calls = [0] * len(Tier)
        previous = None
        for binding in bindings:
            reference, rule = binding.reference, binding.rule
            use, name = reference.use, reference.name
            if use is Use.CALL and reference is not previous:
                calls[_TIER_NUMBERS[rule]] += 1
            previous = reference
            if rule != Rule.EXTERNAL or use is Use.IMPORT:
                target = (
                    self._key_of(binding.target) if binding.target else self._unresolved_key(family, name)
                )
                place = file, len(links), reference.line, reference.column
                links.append((*place, name, _USE_NUMBERS[use], int(rule), owners[reference.owner], target))
        return Linked(file, links, calls, array("I", lookups).tobytes())
