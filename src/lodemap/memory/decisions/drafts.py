"""Whether the code bears a draft out. It shows that the code moved, not that it does what was said."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Final

from lodemap.analysis.targets import files_below
from lodemap.index.view import Index
from lodemap.memory.decisions.loading import load
from lodemap.memory.decisions.record import Decision, Status
from lodemap.memory.decisions.ties import Tied, tied
from lodemap.model.anchors import Freshness
from lodemap.model.findings import Evidence, Finding, Severity
from lodemap.repo.git import GitError, run_git
from lodemap.repo.names import disk_name, stored_name

_COMMIT: Final = re.compile(r"[0-9a-f]{7,64}")
_ENTRY: Final = re.compile(r"\d+ blob (\w+)\t([^\0]+)")
_SHOWN_CHANGES: Final = 20
_SHOWN_COMMITS: Final = 3


def backing(index: Index, draft: Tied) -> list[Evidence]:
    """List how the code that a draft names has changed since it was recorded."""
    changes = [
        *_of_anchors(index, draft),
        *_of_planned(index, draft.decision),
        *_of_folders(index, draft.decision),
    ]
    shown, rest = changes[:_SHOWN_CHANGES], len(changes) - _SHOWN_CHANGES
    more = [Evidence(f"{rest} more changes")] if rest > 0 else []
    return shown + more + _commits(index, draft.decision, [change.path for change in shown])


def draft_findings(index: Index) -> list[Finding]:
    log = load(index)
    drafts = [one for one in log.decisions if one.is_recorded and log.status(one) == Status.DRAFT]
    return [_finding(one.decision, backing(index, one)) for one in tied(index, drafts)]


def _finding(draft: Decision, evidence: Sequence[Evidence]) -> Finding:
    state = "has changed, but it is not reviewed" if evidence else "shows no change that backs it"
    return Finding(
        code="decision-unreviewed" if evidence else "decision-unbacked",
        severity=Severity.WARNING if evidence else Severity.INFO,
        subject=draft.id,
        path=draft.path,
        line=draft.status_line,
        message=f"The code of the draft {draft.title!r} {state}.",
        evidence=tuple(evidence),
        fix=f"lodemap decision approve {draft.id}" if evidence else "Make the change that it describes.",
        silence=f"lodemap decision reject {draft.id} --reason TEXT",
    )


def _of_anchors(index: Index, draft: Tied) -> Iterator[Evidence]:
    for anchor, place in zip(draft.decision.anchors, draft.placements, strict=True):
        # An anchor that was typed by hand has no earlier state to differ from.
        if anchor.code and (place.carried or place.freshness != Freshness.FRESH):
            target = place.target or anchor.target
            symbol = index.symbol(target)
            text = f"{target}: {', '.join(filter(None, (place.carried, *place.changes)))}"
            yield Evidence(text, target.partition("::")[0], symbol.line if symbol else 0)


def _of_planned(index: Index, draft: Decision) -> Iterator[Evidence]:
    for path in draft.planned:
        if index.file(path) or index.files("path > ? AND path < ?", f"{path}/", f"{path}0"):
            yield Evidence(f"{path}: created", path)


def _of_folders(index: Index, draft: Decision) -> Iterator[Evidence]:
    """A folder has no fingerprint, so its files are compared with the commit that was checked out."""
    if not draft.folders or (before := _blobs(index, draft)) is None:
        return
    for file in (file for folder in draft.folders for file in files_below(index, folder) if not file.skipped):
        if file.path not in before:
            yield Evidence(f"{file.path}: created", file.path)
        elif not _is_blob(index.raw(file.path), before[file.path]):
            yield Evidence(f"{file.path}: edited", file.path)
    gone = (path for path in before if not os.path.lexists(index.repository.root / disk_name(path)))
    yield from (Evidence(f"{path}: removed", path) for path in gone)


def _blobs(index: Index, draft: Decision) -> dict[str, str] | None:
    """Give git's id of each file that the folders had, or None if the commit is not to be had."""
    if index.repository.git_dir and _COMMIT.fullmatch(draft.commit):
        with suppress(GitError):
            command = "--literal-pathspecs", "ls-tree", "-r", "-z", draft.commit, "--", *draft.folders
            entries = _ENTRY.findall(os.fsdecode(run_git(index.repository.root, *command)))
            return {stored_name(path): blob for blob, path in entries}
    return None


def _is_blob(data: bytes, blob: str) -> bool:
    """Hash as git does. Asking git would have it run the filters that the repository configures."""
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    forms = data, data.replace(b"\r\n", b"\n")
    return any(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(form), form)).hexdigest() == blob for form in forms
    )


def _commits(index: Index, draft: Decision, paths: Sequence[str]) -> list[Evidence]:
    """Name the commits that touched the changed files. A rebase or a shallow clone may have lost them."""
    if paths and index.repository.git_dir and _COMMIT.fullmatch(draft.commit):
        command = "--literal-pathspecs", "log", "--no-show-signature", f"-{_SHOWN_COMMITS}", "--format=%h %s"
        with suppress(GitError):
            shown = run_git(index.repository.root, *command, f"{draft.commit}..HEAD", "--", *paths)
            return [Evidence(f"commit {line[:120]}") for line in shown.decode(errors="replace").splitlines()]
    return []
