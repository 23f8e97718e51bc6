"""Running git on a repository that we do not trust."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from lodemap.model.errors import UnavailableError

TIMEOUT_SECONDS = 30

# Settings through which a repository could have a mere listing run a program.
_HARMLESS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "protocol.allow=never")
# A hook inherits GIT_DIR, GIT_INDEX_FILE and more. Only those that locate the user's own setup are kept.
_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")


class GitError(UnavailableError):
    """Git is missing, took too long, or refused."""


def run_git(root: Path, *arguments: str, feed: bytes | None = None, ok: Collection[int] = (0,)) -> bytes:
    """Return what git prints in the working tree at `root`.

    Git never sees our standard input, which may be a protocol's pipe: it reads `feed`, or nothing.
    """
    try:
        done = subprocess.run(
            git_command(root, *arguments),
            stdin=subprocess.DEVNULL if feed is None else None,
            input=feed,
            capture_output=True,
            env=git_environment(root),
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise GitError(f"no answer in {TIMEOUT_SECONDS} s") from error
    except OSError as error:
        raise GitError(f"cannot start git: {error.strerror}") from error
    if done.returncode not in ok:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(complaint or f"exit status {done.returncode}")
    return done.stdout


def commit_of(root: Path, revision: str) -> str:
    """Return the id of the commit that `revision` names, or "" if git cannot tell."""
    if revision.startswith("-"):
        return ""
    try:
        return run_git(root, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").decode().strip()
    except GitError:
        return ""


def git_command(root: Path, *arguments: str) -> list[str]:
    settings = [word for setting in _HARMLESS for word in ("-c", setting)]
    return ["git", "-C", str(root), "--no-pager", "--work-tree=.", *settings, *arguments]


def git_environment(root: Path) -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _KEPT_VARIABLES}
    # `git commit -a` stages into a file of its own, and names that to the hook, which starts at the root.
    staging = os.environ.get("GIT_INDEX_FILE", "")
    if staging.endswith(".lock") and os.path.realpath(os.curdir) == str(root):
        kept["GIT_INDEX_FILE"] = staging
    return kept | {
        # A damaged `.git` must fail, not hand the question to a repository further up.
        "GIT_CEILING_DIRECTORIES": str(root.parent),
        "GIT_FLUSH": "0",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "LC_ALL": "C",
    }
