"""All components of a repository."""

from msgspec import Struct

from lodemap.frameworks.components import angular, react, single_file
from lodemap.frameworks.components.parts import Component
from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.values import Values
from lodemap.index.derived import traced
from lodemap.index.view import Index


class Catalog(Struct, frozen=True):
    components: list[Component]
    gaps: list[Gap]


def components_of(index: Index) -> Catalog:
    return traced(index, _catalog, Catalog)


def _catalog(index: Index) -> Catalog:
    with Values(index) as code:
        found = [one for framework in (react, single_file, angular) for one in framework.find(code)]
        gaps = [Gap(path, 1, reason) for path, reason in code.unread.items()]
        broken = {one.path for one in found if (root := code.sketch(one.path)) and root.text}
        return Catalog(found, [*gaps, *(Gap(path, 1, "it has syntax errors") for path in sorted(broken))])
