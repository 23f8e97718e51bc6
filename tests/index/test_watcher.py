"""With a watcher a question stats only what was touched, and is still never stale."""

import errno
import os
import random
import shutil
import sys
import time
from pathlib import Path

import pytest

from lodemap import Project

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the watcher needs inotify")


@pytest.fixture
def watched(repo):
    for n in range(40):
        repo.save(f"pkg{n % 4}/m{n}.py", f"def f{n}(): ...\n".encode())
    with Project(repo.root, watch="on") as project:
        # Fresh timestamps are in doubt for 50 ms, and are looked at whatever the watcher says.
        time.sleep(0.1)
        for _ in range(2):
            project.index()
        yield project


def names(project):
    return sorted(row["id"] for row in project.export("symbols"))


def on_disk(repo):
    files = [file for file in repo.root.rglob("*.py") if file.is_file()]
    return sorted(
        f"{file.relative_to(repo.root)}::{file.read_text()[4:].partition('(')[0]}" for file in files
    )


def test_only_touched_paths_are_looked_at(repo, watched, monkeypatch):
    looked_at, lstat = set(), os.lstat
    repo.replace("pkg1/m1.py", "f1", "g1")
    monkeypatch.setattr(
        os, "lstat", lambda path, **named: looked_at.add(Path(path).name) or lstat(path, **named)
    )
    assert "pkg1/m1.py::g1" in names(watched)
    assert {name for name in looked_at if name.endswith(".py")} == {"m1.py"}


def test_any_sequence_of_changes_is_seen(repo, watched):
    chance = random.Random(7)
    for step in range(60):
        file = chance.choice(sorted(repo.root.rglob("*.py")))
        folder, text = file.parent, f"def n{step}(): ...\n"
        match chance.randrange(7):
            case 0:
                file.unlink()
            case 1:
                repo.save(folder / f"new{step}" / "deep" / "a.py", text.encode())
            case 2:
                folder.rename(repo.root / f"moved{step}")
            case 3:
                folder.rename(repo.root / "aside")
                shutil.copytree(repo.root / "aside", folder)
                (repo.root / "aside").rename(repo.root / f"twin{step}")
            case 4:
                # Another process brings the index up to date behind the watcher's back.
                repo.save(folder / f"other{step}" / "a.py", text.encode())
                repo.update()
            case _:
                file.write_text(text)
        if chance.random() < 0.5:
            time.sleep(0.06)
        if chance.random() < 0.7:
            assert names(watched) == on_disk(repo)


def test_an_edit_that_the_full_queue_dropped_is_seen(repo, watched):
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1):
        os.utime(repo.root / "pkg0/m0.py")
        os.utime(repo.root / "pkg0/m4.py")
    repo.replace("pkg1/m1.py", "f1", "g1")
    assert names(watched) == on_disk(repo)


def test_out_of_handles_it_goes_back_to_sweeping(repo, watched, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    repo.save("late/a.py", b"def a(): ...\n")
    for old, new in ("ab", "bc", "cd"):
        time.sleep(0.06)
        assert names(watched) == on_disk(repo)
        repo.replace("late/a.py", f"{old}(", f"{new}(")
