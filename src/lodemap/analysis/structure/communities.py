"""Groups of files that use each other more than the rest: the Louvain method, with no randomness."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping
from math import log2
from typing import Final

LARGEST: Final = 40
"""A group of more files is divided again, if it has parts."""
_SAME_FOLDER: Final = 2
_MAX_SWEEPS: Final = 30

_Ties = dict[str, dict[str, int]]


def communities(paths: list[str], uses: Mapping[tuple[str, str], int]) -> list[list[str]]:
    """Divide the files. One that has no links stays alone."""
    ties: _Ties = {path: {} for path in sorted(paths)}
    users = Counter(used for _, used in uses)
    for (user, used), count in sorted(uses.items()):
        # Whole numbers add up alike in any order, and on this coarse scale most edits change no weight.
        # A file that everything uses says little about where its users belong.
        weight = round(60 * count.bit_length() / int(log2(2 + users[used])))
        weight *= _SAME_FOLDER if posixpath.dirname(user) == posixpath.dirname(used) else 1
        ties[user][used] = ties[used][user] = ties[user].get(used, 0) + weight
    done, waiting = [], _louvain(ties)
    while waiting:
        group = waiting.pop()
        parts = _louvain(_among(ties, group)) if len(group) > LARGEST else [group]
        if len(parts) == 1:
            done.append(sorted(group))
        else:
            waiting += parts
    return sorted(done)


def _among(ties: _Ties, group: list[str]) -> _Ties:
    inside = set(group)
    return {a: {b: weight for b, weight in ties[a].items() if b in inside} for a in sorted(group)}


def _louvain(ties: _Ties) -> list[list[str]]:
    members = {node: [node] for node in ties}
    while len(set((homes := _settle(ties)).values())) < len(ties):
        merged: _Ties = {home: defaultdict(int) for home in sorted(set(homes.values()))}
        joined: dict[str, list[str]] = defaultdict(list)
        for node, home in homes.items():
            joined[home] += members[node]
            for other, weight in ties[node].items():
                merged[home][homes[other]] += weight
        ties, members = merged, joined
    return list(members.values())


def _settle(ties: _Ties) -> dict[str, str]:
    """Move each node to the neighbouring group where it adds most to modularity, until none moves."""
    homes = {node: node for node in ties}
    degrees = {node: sum(others.values()) for node, others in ties.items()}
    totals, whole = dict(degrees), sum(degrees.values())
    for _ in range(_MAX_SWEEPS):
        before = dict(homes)
        for node, others in ties.items():
            home, degree = homes[node], degrees[node]
            totals[home] -= degree
            pulls = defaultdict(int, {home: 0})
            for other, weight in others.items():
                if other != node:
                    pulls[homes[other]] += weight
            gains = ((pull * whole - totals[to] * degree, to == home, to) for to, pull in pulls.items())
            homes[node] = max(gains)[2]
            totals[homes[node]] += degree
        if homes == before:
            break
    return homes
