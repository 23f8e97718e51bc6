"""What each file imports, by the full name."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Final
from zlib import crc32

from msgspec import Struct

from lodemap.analysis.packages import Speller
from lodemap.index.memo import Memo
from lodemap.index.records import File
from lodemap.index.view import Index
from lodemap.model.facts import Use
from lodemap.model.terms import Op

ECOSYSTEMS: Final = {
    **dict.fromkeys(("javascript", "typescript", "vue", "svelte", "astro"), "npm"),
    **dict.fromkeys(("java", "kotlin"), "maven"),
    "python": "pypi",
    "rust": "cargo",
    "go": "go",
    "php": "composer",
    "ruby": "rubygems",
}
_QUALIFIED: Final = {
    "rust": re.compile(r"(?<![\w:])([a-z]\w*)::"),
    "php": re.compile(r"(?<![\w\\])\\?([A-Z]\w*(?:\\\w+)+)"),
}
_STYLE_IMPORT: Final = re.compile(r"""\s*@(?:import|use|forward|plugin)\s+["']~?([^"']+)""")
_NOT_CODE: Final = re.compile(r"""^\s*(?:/?\*|namespace\b).*|//.*|"[^"]*\"""")


class Import(Struct, frozen=True, array_like=True, gc=False):
    name: str
    line: int
    column: int
    """-1 for a name that is used without an import, as Rust, PHP and Ruby allow."""


def imports_of(index: Index, files: list[File]) -> Iterator[tuple[File, list[Import]]]:
    memo, code = Memo(index.places), crc32(Path(__file__).read_bytes())
    try:
        for file in files:
            yield file, memo.once(("imports", code, file.digest), list[Import], partial(_read, index, file))
    finally:
        memo.save()


def styled_imports(index: Index, file: File) -> list[Import]:
    """A stylesheet may import from npm's packages too."""
    if not file.path.endswith((".css", ".scss", ".sass", ".less")):
        return []
    matches = enumerate(map(_STYLE_IMPORT.match, index.lines(file.path)), 1)
    return [Import(match[1], number, -1) for number, match in matches if match]


def _read(index: Index, file: File) -> list[Import]:
    references, interface = index.references(file), index.interface(file)
    imports = [one for one in references if one.use == Use.IMPORT]
    # There, a module's name may have a dot in it, and its members tell no more.
    if ECOSYSTEMS[file.language] in ("npm", "go", "rubygems"):
        found = [
            Import(one.name, one.line, one.column)
            for one in imports
            if interface.terms[one.term][0] == Op.MODULE
        ]
    else:
        speller = Speller(interface)
        found = [Import(speller.spell_import(index, file, one), one.line, one.column) for one in imports]
    if file.language == "ruby":
        bare = (
            one for one in references if one.name[:1].isupper() and interface.terms[one.term][0] == Op.NAME
        )
        found += {one.name: Import(one.name, one.line, -1) for one in reversed(list(bare))}.values()
    elif qualified := _QUALIFIED.get(file.language):
        # The facts have no reference for an attribute, such as `#[tokio::main]`.
        for number, line in enumerate(index.lines(file.path), 1):
            found += [Import(name, number, -1) for name in qualified.findall(_NOT_CODE.sub("", line))]
    return [one for one in found if one.name and not one.name.startswith(".")]
