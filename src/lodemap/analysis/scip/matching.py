"""Matching a SCIP index to the working tree, and putting its symbols in our ids."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Final
from urllib.parse import unquote

from msgspec import Struct

from lodemap.analysis.scip.format import Document, Occurrence
from lodemap.index.imported import Site
from lodemap.index.records import File
from lodemap.index.view import Index

_WORD: Final = re.compile(r"[\w$]+")
_KEYWORDS: Final = frozenset({"constructor", "default", "this", "super"})
"""These stand for symbols of another name."""


class Placed(Struct, frozen=True, gc=False):
    occurrence: Occurrence
    column: int
    text: str


class Match(Struct, frozen=True):
    files: dict[str, tuple[bytes, list[Site]]]
    rejected: dict[str, str]
    """The other paths, each with the reason."""


def match(index: Index, root_uri: str, documents: list[Document]) -> Match:
    files = {file.path: file for file in index.files("language != '' AND skipped = ''")}
    folder = _folder(files, unquote(root_uri), documents)
    placed: dict[File, list[Placed]] = {}
    rejected = {}
    for document in documents:
        path = posixpath.normpath(posixpath.join(folder, document.path))
        if path not in files:
            rejected[path] = "not an indexed file of code"
        elif (found := _place(document, index.lines(path))) is None:
            rejected[path] = "changed since it was indexed"
        else:
            placed[files[path]] = found
    ids = _our_ids(index, placed)
    packages = {_package(one.symbol) for document in documents for one in document.occurrences if one.defines}
    matched = {file.path: (file.digest, list(_sites(found, ids, packages))) for file, found in placed.items()}
    return Match(matched, rejected)


def _folder(files: dict[str, File], root: str, documents: list[Document]) -> str:
    """Find the indexed folder here. It may have been indexed on another machine, below the root."""
    parts = root.strip("/").split("/")
    endings = ["/".join(parts[start:]) for start in range(len(parts) + 1)]
    return max(endings, key=lambda one: sum(posixpath.join(one, each.path) in files for each in documents))


def _place(document: Document, lines: list[str]) -> list[Placed] | None:
    """Find each occurrence in the text, or return None if they show that the text is another.

    SCIP has no checksum. Unless the text is embedded, the evidence is that every occurrence starts and
    ends at the edge of a word, and that every definition has its symbol's name.
    """
    if document.text and document.text.removeprefix("\ufeff").splitlines() != "\n".join(lines).splitlines():
        return None
    placed = []
    for one in document.occurrences:
        line = lines[one.line - 1].encode(document.encoding) if one.line <= len(lines) else b""
        start, end = one.start * document.unit, one.end * document.unit
        before, text, after = (
            part.decode(document.encoding, "replace") for part in (line[:start], line[start:end], line[end:])
        )
        cuts_word = any(
            len(edge) == 2 and _WORD.fullmatch(edge)
            for edge in (before[-1:] + text[:1], text[-1:] + after[:1])
        )
        misnamed = one.defines and _WORD.fullmatch(text) and not _is_local(one) and not _names(text, one)
        if end > len(line) or cuts_word or misnamed or text != text.strip():
            return None
        placed.append(Placed(one, len(before.encode()), text))
    return placed


def _is_local(occurrence: Occurrence) -> bool:
    return occurrence.symbol.startswith("local ")


def _names(text: str, occurrence: Occurrence) -> bool:
    return text in _KEYWORDS or text in occurrence.symbol


def _package(symbol: str) -> str:
    return " ".join(symbol.split(" ", 4)[:4])


def _our_ids(index: Index, placed: dict[File, list[Placed]]) -> dict[str, list[str]]:
    ids = defaultdict(list)
    for file, found in placed.items():
        ours = {(symbol.line, symbol.name): symbol.id for symbol in index.symbols_in(file.path)}
        for one in found:
            symbol_id = ours.get((one.occurrence.line, one.text))
            if one.occurrence.defines and symbol_id and not _is_local(one.occurrence):
                ids[one.occurrence.symbol].append(symbol_id)
    return ids


def _sites(placed: list[Placed], ids: dict[str, list[str]], packages: set[str]) -> Iterator[Site]:
    """Where the compiler names something that is no symbol of ours, such as a parameter, our link stays."""
    for one in placed:
        occurrence = one.occurrence
        if not occurrence.defines and not _is_local(occurrence) and _names(one.text, occurrence):
            is_ours = _package(occurrence.symbol) in packages
            for target in ids.get(occurrence.symbol, ()) if is_ours else [""]:
                yield occurrence.line, one.column, target
