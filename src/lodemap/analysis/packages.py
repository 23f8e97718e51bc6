"""Where a package from outside the repository is imported and used.

The index keeps no links for such uses, so they are read from the facts of the files that name the package.
"""

import re
from typing import Final

from msgspec import Struct

from lodemap.analysis.search.text import occurrences
from lodemap.index.records import File
from lodemap.index.schema import USES
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import Interface, Kind, Reference, Use
from lodemap.model.files import Role
from lodemap.model.links import Rule
from lodemap.model.terms import Op, Slot

PREFIX: Final = "package:"
MAX_FILES: Final = 300
_OUTSIDE_IMPORT: Final = f"use = {USES.index(Use.IMPORT)} AND rule >= {int(Rule.EXTERNAL)}"
_WRITTEN_PATH: Final = re.compile(r"\b(?:import|use)\s+(?:function\s+|const\s+)?\\?([\w.\\]+)")


class PackageSite(Struct, frozen=True, gc=False):
    file: File
    reference: Reference
    name: str
    """What it means, spelled from the package on."""


class PackageUse(Struct, frozen=True):
    """Product code comes first."""

    imports: list[PackageSite] = []
    uses: list[PackageSite] = []
    unread: int = 0
    """How many files that name the package were past the cap."""


def is_package(target: str) -> bool:
    return target.startswith(PREFIX) and not target.startswith(f"{PREFIX}:")


def package_use(index: Index, package: str, files: list[File] | None = None) -> PackageUse:
    """Search these files, or else all. A package includes its subpackages."""
    files = _naming(index, package) if files is None else files
    found = PackageUse(unread=max(0, len(files) - MAX_FILES))
    for file in files[:MAX_FILES]:
        _add_sites(index, file, index.interface(file), _plain(package), found)
    return found


def packages_like(index: Index, package: str) -> list[str]:
    """List the imported names that contain this one, the most imported first."""
    sql = f"SELECT name FROM links WHERE {_OUTSIDE_IMPORT} AND instr(lower(name), ?) GROUP BY 1"
    return [name for (name,) in index.rows(f"{sql} ORDER BY count(*) DESC, 1", package.lower())]


def _naming(index: Index, package: str) -> list[File]:
    words = re.findall(r"\w+", package)[-1:]
    # Cargo's `serde-json` is written `serde_json`.
    words += [package.replace("-", "_")] if re.fullmatch(r"\w+(-\w+)+", package) else []
    paths = {path for word in words for path, _, _ in occurrences(index, word)}
    importing = f"EXISTS (SELECT 1 FROM links WHERE file = files.id AND {_OUTSIDE_IMPORT})"
    files = index.files(f"path {IN_LIST} AND {importing}", listed(paths))
    return sorted(files, key=lambda file: file.role != Role.SOURCE)


def _add_sites(index: Index, file: File, interface: Interface, package: str, found: PackageUse) -> None:
    sql = "SELECT line, col FROM links WHERE file = ? AND rule < ?"
    linked = set(index.rows(sql, file.id, int(Rule.EXTERNAL)))
    outside = [one for one in index.references(file) if (one.line, one.column) not in linked]
    speller = Speller(interface)
    imports = []
    for reference in (one for one in outside if one.use == Use.IMPORT):
        if _is_in(name := speller.spell_import(index, file, reference), package):
            imports.append(PackageSite(file, reference, name))
    import_lines = {site.reference.line for site in imports}
    # Of `os.path.join`, only the longest name counts.
    uses = [one for one in outside if one.use != Use.IMPORT and one.line not in import_lines]
    sites = [PackageSite(file, one, name) for one in uses if _is_in(name := speller.spell(one.term), package)]
    qualifiers = {(site.reference.line, site.name.rpartition(".")[0]) for site in sites}
    found.imports.extend(imports)
    found.uses.extend(site for site in sites if (site.reference.line, site.name) not in qualifiers)


class Speller:
    """Spells a term as a dotted name, through the file's imports. What a call returns has no name."""

    def __init__(self, interface: Interface) -> None:
        self._terms = interface.terms
        self.bound: dict[str, str] = {}
        imports = (one for one in interface.definitions if one.kind == Kind.IMPORT)
        self.bound = {one.name: self.spell(one.value) for one in imports}

    def spell_import(self, index: Index, file: File, reference: Reference) -> str:
        name, (op, text, *_) = self.spell(reference.term), self._terms[reference.term]
        # Where a qualified name is one lookup, its term has only the last part.
        if op == Op.NAME:
            written = _WRITTEN_PATH.search(index.lines(file.path)[reference.line - 1])
            name = self.bound[text] = written[1].rstrip(".\\") if written else name
        return name

    def spell(self, slot: Slot) -> str:
        members: list[str] = []
        while True:
            op, text, _, operands = self._terms[slot]
            if op == Op.MEMBER:
                members += [] if text in ("default", "<whole>") else [text]
            elif op in (Op.MODULE, Op.NAME, Op.SCOPE):
                root = {Op.MODULE: text.strip('<>"'), Op.NAME: self.bound.get(text, text)}.get(op)
                return ".".join(filter(None, [root, *reversed(members)])).removeprefix("crate:")
            elif not operands or op not in (Op.FIRST, Op.CHOICE, Op.CALL) or (op == Op.CALL and members):
                return ""
            modules = [one for one in operands if op == Op.FIRST and self._terms[one][0] == Op.MODULE]
            slot = (modules or operands)[0]


def _is_in(name: str, package: str) -> bool:
    return bool(name) and f"{_plain(name)}.".startswith(f"{package}.")


def _plain(name: str) -> str:
    return re.sub(r"::|[/\\]", ".", name.removeprefix("node:")).replace("-", "_").lower()
