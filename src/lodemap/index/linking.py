"""The second stage of an update: from the facts of pending files to their links. It may run in workers."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from msgspec import Struct

from lodemap.index.database import connect
from lodemap.index.facts_cache import FactsCache
from lodemap.index.imported import Imported, Site
from lodemap.index.places import Places
from lodemap.index.schema import USES, key_of, unresolved_key
from lodemap.index.sources import IndexSources
from lodemap.languages import FAMILIES
from lodemap.link.linker import Linker
from lodemap.link.lookups import TEXT, lookup_key
from lodemap.model.facts import RUNNABLE_KINDS, Reference, Use
from lodemap.model.links import Rule, Targets, Tier
from lodemap.repo.repository import Repository

LinkValues = tuple[int, int, int, int, str, int, int, int, int]

_CACHED_KEYS: Final = 100_000
_USE_NUMBERS: Final = {use: number for number, use in enumerate(USES)}
_CALL, _IMPORT, _EXTERNAL = USES.index(Use.CALL), USES.index(Use.IMPORT), Rule.EXTERNAL
_TIER_NUMBERS: Final = [list(Tier).index(rule.tier) for rule in Rule]


class Linked(Struct, frozen=True):
    file: int
    links: list[LinkValues]
    calls_by_tier: list[int]
    lookups: bytes


class Linking:
    """Links against the files that the first stage has committed."""

    def __init__(self, repository: Repository, places: Places) -> None:
        self._db = connect(places.index)
        self._facts = FactsCache(places.facts)
        self._imported = Imported(places.imported)
        self._linker = Linker(IndexSources(repository, self._db, self._facts))
        self._key_of = lru_cache(_CACHED_KEYS)(key_of)
        self._unresolved_key = lru_cache(_CACHED_KEYS)(unresolved_key)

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
        references, found, lookups = self._linker.link(path, self._facts.references(digest))
        if sites := self._imported.sites(path, digest):
            found = self._overridden(references, found, sites, lookups)
        family = FAMILIES[language]
        links: list[LinkValues] = []
        calls = [0] * len(Tier)
        for reference, targets in zip(references, found, strict=True):
            use = _USE_NUMBERS[reference.use]
            if use == _CALL and targets:
                calls[_TIER_NUMBERS[targets[0][0]]] += 1
            for rule, target in targets:
                if rule != _EXTERNAL or use == _IMPORT:
                    name, owner = reference.name, owners[reference.owner]
                    key = self._key_of(target) if target else self._unresolved_key(family, name)
                    # A plain number crosses to the writing process much faster than a member of an enum.
                    links.append(
                        (file, len(links), reference.line, reference.column, name, use, +rule, owner, key)
                    )
        return Linked(file, links, calls, array("I", lookups).tobytes())

    def _overridden(
        self, references: list[Reference], found: list[Targets], sites: list[Site], lookups: set[int]
    ) -> list[Targets]:
        """Put the compiler's targets in place of ours, as far as they still exist."""
        said = defaultdict(list)
        for line, column, target in sites:
            lookups.add(lookup_key(TEXT, target.partition("::")[0]))
            if not target or self._kind(target):
                said[line, column].append(target)
        result = []
        for reference, ours in zip(references, found, strict=True):
            ids = said.get((reference.line, reference.column), [])
            theirs: Targets = [(Rule.COMPILER if one else Rule.EXTERNAL, one) for one in ids]
            # The compiler names the variable that is called, but not the function that it holds.
            if (
                ids
                and reference.use is Use.CALL
                and all(one and self._kind(one) not in RUNNABLE_KINDS for one in ids)
            ):
                theirs += [(rule, one) for rule, one in ours if one and one not in ids]
            result.append(theirs or ours)
        return result

    def _kind(self, symbol_id: str) -> str | None:
        kind: str | None = self._db.execute(
            "SELECT kind FROM symbols WHERE key = ?", (key_of(symbol_id),)
        ).get
        return kind
