"""Who made a set of commits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from lodemap.history.messages import is_automaton
from lodemap.history.records import Owner, Touch
from lodemap.repo.log.commits import mapped_identities, own_identity

Identity = tuple[str, str]
"""A name and an address."""


class People:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._mapped: dict[Identity, Identity] = {}

    def mapped(self, identities: Iterable[Identity]) -> dict[Identity, Identity]:
        """Apply .mailmap as it is now. The result has at least these identities."""
        new = list(set(identities) - self._mapped.keys())
        self._mapped.update(zip(new, mapped_identities(self._root, new), strict=True))
        return self._mapped

    def owners(self, commits: Sequence[Touch]) -> list[Owner]:
        """Share out commits, given latest first. Authors with the same name or the same address are one."""
        identities = {(one.author, one.email) for one in commits}
        mapped = self.mapped(identities)
        people = {one for one in identities if not is_automaton(*mapped[one])}
        made = [one for one in commits if (one.author, one.email) in people]
        made = [one for one in made if not one.is_bulk] or made
        names: dict[str, str] = {}
        theirs: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for commit in made:
            name, email = mapped[commit.author, commit.email]
            keys = [key.casefold() for key in (email, name.removesuffix(" (aider)")) if key]
            person = next(
                (names[key] for key in keys if key in names), name.removesuffix(" (aider)") or email
            )
            names |= {key: person for key in keys if key not in names}
            theirs[person].append((commit.time, email.casefold()))
        owners = (
            Owner(name, len(own), len(own) / len(made), max(own)[0], frozenset(email for _, email in own))
            for name, own in theirs.items()
        )
        return sorted(owners, key=lambda owner: (-owner.share, -owner.last_change, owner.name))

    def others(self, owners: Iterable[Owner]) -> list[Owner]:
        """Leave out whoever is asking."""
        own = own_identity(self._root)
        name, email = (part.casefold() for part in self.mapped([own])[own])
        return [one for one in owners if one.name.casefold() != name and email not in one.emails - {""}]


def bus_factor(owners: Sequence[Owner]) -> int:
    sums = accumulate(owner.share for owner in owners)
    return next((count for count, total in enumerate(sums, 1) if round(total, 9) > 0.5), 0)
