"""Each declared dependency with its imports, and the imports that no manifest declares."""

import posixpath
import re
from collections import defaultdict
from itertools import chain
from typing import Final

from msgspec import Struct

from lodemap.analysis.dependencies.declared import Dependency
from lodemap.analysis.dependencies.imports import ECOSYSTEMS, Import, imports_of, styled_imports
from lodemap.analysis.dependencies.manifests import declared_in
from lodemap.analysis.dependencies.naming import Key, Naming, key_of, package_of
from lodemap.analysis.dependencies.reach import reached_files
from lodemap.frameworks.gaps import Gap
from lodemap.index.derived import derived
from lodemap.index.records import File
from lodemap.index.schema import USES
from lodemap.index.view import Index
from lodemap.model.facts import Use
from lodemap.model.files import Role
from lodemap.model.links import Rule

REACHES: Final = ("entry", "source", "tests", "examples")
"""From where a package is imported, the weightiest first."""
_REACH_OF_ROLE: Final = {Role.TEST: "tests", Role.EXAMPLE: "examples", Role.DOC: "examples"}
_LOCKED: Final = "locked"


class Site(Struct, frozen=True, array_like=True, gc=False):
    path: str
    line: int
    reach: str


class Declared(Struct, frozen=True, eq=False):
    dependency: Dependency
    is_sure: bool
    """Whether we know the names that it is imported by."""
    sites: list[Site] = []
    """The first in each file."""


class Undeclared(Struct, frozen=True):
    name: str
    ecosystem: str
    sites: list[Site]


class Packages(Struct, frozen=True):
    declared: list[Declared]
    undeclared: list[Undeclared]
    gaps: list[Gap]
    has_entries: bool


def packages_of(index: Index) -> Packages:
    return derived(index, _compute, Packages)


def _compute(index: Index) -> Packages:
    files = index.files()
    dependencies, gaps = declared_in(index, files)
    matcher, reached = _Matcher(index, files, dependencies), reached_files(index, files)
    own = [one for one in files if not one.skipped and one.role != Role.VENDORED]
    code = imports_of(index, [one for one in own if one.language in ECOSYSTEMS])
    for file, imports in chain(code, ((one, styled_imports(index, one)) for one in own)):
        reach = "entry" if file.path in reached else _REACH_OF_ROLE.get(file.role, "source")
        matcher.add(file, imports, reach)
    undeclared = [Undeclared(*key, sites) for key, sites in sorted(matcher.undeclared.items())]
    return Packages(matcher.declared, undeclared, gaps, bool(reached))


class _Matcher:
    def __init__(self, index: Index, files: list[File], dependencies: list[Dependency]) -> None:
        self.declared: list[Declared] = []
        self.undeclared: dict[tuple[str, str], list[Site]] = defaultdict(list)
        self._index = index
        self._by_key: dict[tuple[str, Key], list[Declared]] = defaultdict(list)
        self._named: dict[tuple[str, str], list[Declared]] = {}
        naming = Naming(index)
        for dependency in dependencies:
            self.declared.append(self._enter(naming, dependency))
        # Composer's lock file also tells which packages come only with others.
        for path in {one.path for one in dependencies if one.ecosystem == "composer"}:
            direct = {one.name.lower() for one in dependencies if one.path == path}
            for name in sorted(naming.locked(path).keys() - direct):
                self._enter(naming, Dependency(name, "composer", "", _LOCKED, path, 1))
        sql = f"SELECT file, line, col FROM links WHERE use = {USES.index(Use.IMPORT)} AND rule = ?"
        self._outside = set(index.rows(sql, int(Rule.EXTERNAL)))
        # The manifest of an example or a fixture speaks only for its own folder.
        aside = {file.path for file in files if file.role != Role.SOURCE}
        self._apart = {one.path for one in dependencies if one.path in aside and _scope(one).count("/") > 1}
        self._has_npm = any(posixpath.basename(file.path) == "package.json" for file in files)
        self._folders = {name for file in files for name in file.path.split("/")[:-1]}
        self._modules = {posixpath.basename(one.path)[:-3] for one in files if one.path.endswith(".py")}

    def _enter(self, naming: Naming, dependency: Dependency) -> Declared:
        names = naming.names_of(dependency)
        declared = Declared(dependency, names.is_sure)
        for key in dict.fromkeys(names.keys):
            self._by_key[dependency.ecosystem, key].append(declared)
        return declared

    def add(self, file: File, imports: list[Import], reach: str) -> None:
        ecosystem = ECOSYSTEMS.get(file.language, "npm")
        for one, after in zip(imports, [*imports[1:], None], strict=False):
            is_outside = (file.id, one.line, one.column) in self._outside
            candidates = self._candidates(ecosystem, one.name)
            found = candidates and self._for_file(candidates, file)
            if found and not is_outside:
                found = [each for each in found if self._is_meant(each.dependency, one)]
            lists = [each.sites for each in found if each.dependency.group != _LOCKED]
            # In `from google.cloud import storage`, only the member tells the package.
            is_prefix = (
                after and after.name.startswith(f"{one.name}.") and self._candidates(ecosystem, after.name)
            )
            if (
                is_outside
                and not lists
                and not is_prefix
                and (name := self._stranger(ecosystem, one.name, found))
            ):
                lists = [self.undeclared[name, ecosystem]]
            for sites in lists:
                if not sites or sites[-1].path != file.path:
                    sites.append(Site(file.path, one.line, reach))

    def _candidates(self, ecosystem: str, name: str) -> list[Declared]:
        """The longest name wins, as `google.cloud.storage` does over `google`."""
        if (ecosystem, name) not in self._named:
            key = key_of(ecosystem, name)
            found = (self._by_key.get((ecosystem, key[:end])) for end in range(len(key), 0, -1))
            self._named[ecosystem, name] = next(filter(None, found), [])
        return self._named[ecosystem, name]

    def _is_meant(self, dependency: Dependency, one: Import) -> bool:
        """A name of our own may be a member of the workspace, but no guess should match it."""
        if dependency.ecosystem == "pypi":
            return key_of("pypi", one.name)[0] == key_of("pypi", dependency.name)[0]
        if dependency.ecosystem == "rubygems" and one.column < 0:
            return not any(symbol.name == one.name for symbol in self._index.symbols_named(one.name))
        return True

    def _stranger(self, ecosystem: str, imported: str, locked: list[Declared]) -> str:
        """What is called like one of our folders or modules is taken for ours."""
        if locked:
            return locked[0].dependency.name
        # Without npm, an import map says what a name means.
        name = package_of(ecosystem, imported) if ecosystem != "npm" or self._has_npm else ""
        is_ours = name in self._folders or (ecosystem == "pypi" and name in self._modules)
        return "" if is_ours else name

    def _for_file(self, candidates: list[Declared], file: File) -> list[Declared]:
        """Choose those of the nearest manifests above. In Python and Maven, projects share more."""
        above = [one for one in candidates if file.path.startswith(_scope(one.dependency))]
        if candidates[0].dependency.ecosystem in ("pypi", "maven"):
            return above or [one for one in candidates if one.dependency.path not in self._apart]
        nearest = max((_scope(one.dependency) for one in above), key=len, default="")
        return [one for one in above if _scope(one.dependency) == nearest]


def _scope(dependency: Dependency) -> str:
    return re.sub(r"(?:(?<![^/])requirements/)?[^/]+$", "", dependency.path)
