"""The questions that linking asks of other files, as numbers, and which of them an edit answers anew.

Two questions may share a number. That costs one needless linking and never a wrong answer.
"""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Final
from zlib import crc32

from lodemap.model.facts import Definition, Interface, is_shared
from lodemap.model.terms import Op

EXISTS: Final = "?exists"
FOLDER: Final = "?folder"
LISTING: Final = "?listing"
NAMESPACE: Final = "?namespace"
NAMED: Final = "?named"
TEXT: Final = "?text"


def lookup_key(scope: str, name: str) -> int:
    return crc32(f"{scope}\0{name}".encode("utf-8", "replace"))


def shared_keys(interface: Interface) -> set[int]:
    """List the lookups in shared scopes that a file has an answer to."""
    names = {lookup_key(d.scope, d.name) for d in interface.definitions if is_shared(d.scope)}
    return names | namespace_keys(interface)


def namespace_keys(interface: Interface | None) -> set[int]:
    return {lookup_key(NAMESPACE, scope) for scope in interface.namespaces} if interface else set()


def presence_keys(path: str) -> set[int]:
    """List the lookups that change when a file comes or goes, apart from those of its folders."""
    folder, name = posixpath.split(path)
    return {lookup_key(EXISTS, path), lookup_key(NAMED, name), lookup_key(LISTING, folder)}


def folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def nearness(one: str, other: str) -> int:
    return len(set(folders_of(one)) & set(folders_of(other))) + (one == other)


def changed_keys(old: Interface | None, new: Interface | None) -> set[int]:
    """List the lookups that two versions of a file answer differently."""
    shapes: dict[Hashable, int] = {}
    before, after = _answers(old, shapes), _answers(new, shapes)
    return {lookup_key(*name) for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def _answers(interface: Interface | None, shapes: dict[Hashable, int]) -> dict[tuple[str, str], list[object]]:
    """Describe each name by the shapes of its terms, since slots shift with every edit."""
    answers: dict[tuple[str, str], list[object]] = defaultdict(list)
    if interface is None:
        return answers
    shape_of: list[int] = []
    for op, text, number, operands in interface.terms:
        shape = op, text, 0 if op == Op.DEFINED else number, *[shape_of[slot] for slot in operands]
        shape_of.append(shapes.setdefault(shape, len(shapes)))
    for definition in interface.definitions:
        answers[definition.scope, definition.name].append(_describe(definition, shape_of))
    return answers


def _describe(d: Definition, shape_of: list[int]) -> object:
    return (
        (d.kind, d.id, d.spaces, d.flags, d.opens, shape_of[d.value]),
        [shape_of[slot] for slot in d.bases],
        [shape_of[slot] for slot in d.type_parameters],
        [(parameter.name, shape_of[parameter.type], parameter.passing) for parameter in d.parameters],
    )
