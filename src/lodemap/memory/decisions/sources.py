"""Where the files of decisions lie. Most repositories have none, and finding that out must be cheap."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from posixpath import basename, dirname, splitext
from typing import Final

from msgspec import Struct

from lodemap.index.view import Index
from lodemap.model.errors import SkippedError, UnavailableError, UsageError
from lodemap.repo.config import CONFIG_PATH, config_section
from lodemap.repo.names import disk_name, stored_name
from lodemap.repo.repository import Repository

FOLDER: Final = ".lodemap/decisions"
DEFAULT_ADR_FOLDER: Final = "docs/adr"
NUMBERED: Final = re.compile(r"(?P<prefix>adr[-_]?)?(?P<number>\d{4}-\d\d-\d\d|\d+)(?=[-_. ])", re.IGNORECASE)
_ADR_DIR: Final = ".adr-dir"
_IN_ADR_FOLDER: Final = re.compile(
    r"(?:^|/)(?:\.?m?adrs?|(?:architect(?:ure|ural)[-_ ]|design[-_ ])?decisions?(?:[-_ ](?:records|log))?)/",
    re.IGNORECASE,
)
_NO_ADR: Final = re.compile(
    r"(?:^|/)(?:templates?/|[-_\d]*(?:(?:m?adr|decision)[-_\d]*)?"
    r"(?:template(?:[-_](?:bare|minimal|short|full))*|readme|index|toc)(?:\.\w\w)?\.md$)",
    re.IGNORECASE,
)
_CANDIDATES: Final = """
    SELECT path FROM files WHERE id IN (
        SELECT id FROM files WHERE path LIKE '%.md' AND (path LIKE '%adr%' OR path LIKE '%decision%')
    ) AND role IN ('doc', 'source') AND path NOT LIKE '%.lodemap/%'
"""


class _Settings(Struct):
    folder: str = ""


def all_paths(index: Index) -> list[str]:
    return _listed(index.repository, FOLDER) + _adr_paths(index)


def _adr_paths(index: Index) -> list[str]:
    """The folder that we write to is also listed on disk, because git may ignore it."""
    repository = index.repository
    paths = {path for (path,) in index.rows(_CANDIDATES) if _IN_ADR_FOLDER.search(path)}
    paths.update(_listed(repository, _chosen_folder(repository) or DEFAULT_ADR_FOLDER))
    return sorted(path for path in paths if not is_other_page(path))


def adr_folder(repository: Repository, adrs: Sequence[str]) -> str:
    """Choose where new ADRs go: where the repository says, or else where most of its own are."""
    counts = Counter(map(dirname, adrs))
    usual = min(counts, key=lambda folder: (-counts[folder], folder.count("/"), folder), default="")
    return _chosen_folder(repository) or usual or DEFAULT_ADR_FOLDER


def adr_id(path: str) -> str:
    """A number is short enough to cite. A date is not unique, so it needs the rest of the name."""
    numbered = NUMBERED.match(basename(path))
    if numbered and not is_date(numbered["number"]):
        return f"adr-{numbered['number']}"
    return f"adr-{splitext(basename(path))[0].lower().removeprefix('adr-')}"


def is_date(number: str) -> bool:
    return len(number) >= len("20260131")


def is_other_page(path: str) -> bool:
    """Tell a template, a README or a table of contents by its name."""
    return bool(_NO_ADR.search(path))


def names_in(repository: Repository, folder: str) -> list[str]:
    try:
        names = os.listdir(repository.root / disk_name(folder))
        repository.relative(folder)
    except (OSError, UsageError):
        return []
    return sorted(map(stored_name, names))


def _chosen_folder(repository: Repository) -> str:
    source, folder = CONFIG_PATH, config_section(repository.root, "decisions", _Settings).folder
    try:
        if not folder and os.path.lexists(repository.root / _ADR_DIR):
            source = _ADR_DIR
            folder = repository.read(_ADR_DIR).decode("utf-8-sig").strip()
        folder = repository.relative(folder) if folder else ""
    except (SkippedError, UsageError, UnicodeDecodeError) as error:
        raise UnavailableError(f"{source} must name a folder for ADRs, such as docs/adr: {error}") from error
    if {".git", ".lodemap"} & set(folder.lower().split("/")):
        raise UnavailableError(f"{source} must name a folder for ADRs outside .git and .lodemap")
    return folder


def _listed(repository: Repository, folder: str) -> list[str]:
    pages = (name for name in names_in(repository, folder) if name.lower().endswith(".md"))
    return [f"{folder}/{name}" for name in pages if name.lower() != "readme.md" and not name.startswith(".")]
