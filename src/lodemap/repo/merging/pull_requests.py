"""Open pull requests, through GitHub's `gh`. It uses the network, so it runs only when asked for."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Annotated, Final

from msgspec import DecodeError, Meta, Struct, json

from lodemap.model.errors import SkippedError
from lodemap.repo.git import TIMEOUT_SECONDS

MAX_PATCH_BYTES: Final = 10_000_000
_QUIET: Final = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}


class PullRequest(Struct, frozen=True, rename={"tip": "headRefOid"}):
    number: Annotated[int, Meta(ge=1)]
    tip: Annotated[str, Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]


def open_pull_requests(root: Path, most: int) -> list[PullRequest]:
    """List the latest. Raise `SkippedError` if `gh` cannot."""
    output = _gh(root, "pr", "list", "--state", "open", "--limit", str(most), "--json", "number,headRefOid")
    try:
        return json.decode(output, type=list[PullRequest])
    except DecodeError as error:
        raise SkippedError(f"gh gave no list of pull requests: {error}") from error


def patch_of(root: Path, request: PullRequest) -> bytes:
    patch = _gh(root, "pr", "diff", str(request.number), "--color", "never")
    if len(patch) > MAX_PATCH_BYTES:
        raise SkippedError(f"its diff is larger than the limit of {MAX_PATCH_BYTES // 1_000_000} MB")
    return patch


def _gh(root: Path, *arguments: str) -> bytes:
    program = shutil.which("gh")
    # Windows also looks in the current folder, where the repository could have put a `gh` of its own.
    if not (program and os.path.isabs(program)):
        raise SkippedError("gh is not installed")
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=os.environ | _QUIET,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise SkippedError(f"gh gave no answer in {TIMEOUT_SECONDS} s") from error
    except OSError as error:
        raise SkippedError(f"cannot start gh: {error.strerror}") from error
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise SkippedError(f"gh failed: {complaint[:200] or done.returncode}")
    return done.stdout
