"""Exact text in the repository's files. The search store says which files are worth reading."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from lodemap.index import search_store
from lodemap.index.records import File
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.index.words import terms
from lodemap.model.files import Role

Line = tuple[str, int, str]
"""A path, a line number and the text of that line."""

_NARROWING_TERMS: Final = 4
# The first and the last word of a literal may be the end or the start of a longer one.
_INNER_WORD: Final = re.compile(r"(?<=\W)\w+(?=\W)")


def occurrences(index: Index, word: str) -> Iterator[Line]:
    """List the lines that have a whole word, in its exact case, by path. Generated files are left out."""
    if not word:
        return iter(())
    files = [file for file in _files_having(index, terms(word)) if file.role is not Role.GENERATED]
    escaped = re.escape(word)
    # A pattern that starts with the word itself is searched for many times faster.
    return _lines_matching(index, files, re.compile(rf"{escaped}(?<!\w{escaped})(?!\w)"))


def literal_lines(index: Index, literal: str, wanted: Callable[[File], bool]) -> Iterator[Line]:
    """List the lines where a text starts, by path. Case counts only if the text has a capital letter."""
    exact_case = literal != literal.lower()
    # Terms are cut at capitals, so `makeResponse` and `makeresponse` share only that of the whole.
    wholes = [list(terms(word))[-1:] for word in _INNER_WORD.findall(literal)]
    narrowed = _files_having(index, (term for whole in wholes for term in whole))
    files = {
        file.path: file for file in (*narrowed, *index.files("role = ? AND skipped = ''", Role.GENERATED))
    }
    pattern = re.compile(re.escape(literal.replace("\r\n", "\n")))
    chosen = [file for _, file in sorted(files.items()) if wanted(file)]
    return _lines_matching(index, chosen, pattern, str if exact_case else str.lower)


def _files_having(index: Index, needed: Iterable[str]) -> list[File]:
    """Find the files that may have all these terms. The longest are likely to be the rarest."""
    longest = sorted(set(needed), key=len)[-_NARROWING_TERMS:]
    if not longest:
        return index.files("skipped = ''")
    ids = set.intersection(*(search_store.files_with(index.db, term) for term in longest))
    return index.files(f"id {IN_LIST}", listed(ids))


def _lines_matching(
    index: Index, files: Iterable[File], pattern: re.Pattern[str], fold: Callable[[str], str] = str
) -> Iterator[Line]:
    for file in files:
        text = fold(index.source(file.path).decode("utf-8", "replace").replace("\r\n", "\n"))
        lines: list[str] = []
        line, position = 1, 0
        for match in pattern.finditer(text):
            passed = text.count("\n", position, match.start())
            if passed or not lines:
                lines = lines or index.lines(file.path)
                line, position = line + passed, match.start()
                yield file.path, line, lines[line - 1]
