"""The names of a repository that its worktrees and clones have in common."""

import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Final

from msgspec import Struct

from lodemap.repo.git import GitError, run_git
from lodemap.repo.repository import Repository

_REMOTE: Final = re.compile(
    r"(?:(?!file:)[a-z+]+://[^/]+/|[^/\\:]{2,}:(?!//))/*(.+?)(?:\.git)?/*", re.IGNORECASE
)
_LOCAL_CLONES: Final = 3
"""How many clones of a clone are followed in search of a remote."""


class Identity(Struct, frozen=True):
    remotes: tuple[str, ...]
    """As `owner/name`, that of `origin` first. The host is left out, with any password in it."""
    first_commit: str
    """Empty if there is none yet, or if the clone is shallow."""
    folder: str
    """Stands for the place of the main worktree."""

    @property
    def names(self) -> tuple[str, ...]:
        """The one that most clones will agree on comes first."""
        return tuple(filter(None, (*self.remotes, self.first_commit, self.folder)))


def identity_of(repository: Repository) -> Identity:
    place = sha256(bytes(repository.main_folder)).hexdigest()[:12]
    remotes = _remotes(repository, _LOCAL_CLONES) if repository.git_dir else []
    return Identity(tuple(dict.fromkeys(remotes)), _first_commit(repository), f"folder-{place}")


def _remotes(repository: Repository, hops: int) -> list[str]:
    listed = b""
    with suppress(GitError):
        listed = run_git(repository.root, "config", "-z", "--local", "--get-regexp", r"^remote\..*\.url$")
    entries = [entry.partition("\n") for entry in listed.decode(errors="replace").split("\0") if entry]
    names = []
    for _, _, url in sorted(entries, key=lambda entry: entry[0] != "remote.origin.url"):
        if remote := _REMOTE.fullmatch(url.strip()):
            names.append(re.sub(r"[^\w./~-]+", "-", remote[1].lower()))
        elif hops and (source := Repository.at(_folder(repository, url))).git_dir:
            names += _remotes(source, hops - 1)
    return names


def _folder(repository: Repository, url: str) -> Path:
    path = repository.main_folder / url.removeprefix("file://")
    return path.parent if path.name == ".git" else path


def _first_commit(repository: Repository) -> str:
    if repository.common_dir and not (repository.common_dir / "shallow").exists():
        with suppress(GitError):
            first = run_git(repository.root, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
            return f"commit-{first[:12].decode()}"
    return ""
