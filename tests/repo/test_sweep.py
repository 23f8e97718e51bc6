"""What a sweep notices, and how little it does for that."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lodemap.repo import stamps
from lodemap.repo.sweep import is_file


def settle(tree):
    """Sweep until no stamp is in doubt."""
    for _ in range(100):
        time.sleep(0.06)
        if not tree.sweep().changes:
            return
    pytest.fail("The sweeps never came to rest")


def changed_files(tree, suspects=None):
    return {key for key in tree.sweep(suspects).changes if is_file(key)}


def test_an_unchanged_tree_starts_no_process_and_loads_nothing_heavy(tree):
    tree.write("a/b.py", ".gitignore")
    tree.configure('exclude = ["c"]')
    tree.commit()
    settle(tree)
    script = """if True:
        import json, pathlib, sys
        from lodemap.repo.repository import Repository
        from lodemap.repo.sweep import sweep
        result = sweep(Repository.find(pathlib.Path.cwd()), json.load(sys.stdin))
        print(result.changes, {"subprocess", "pathspec", "tomllib"} & sys.modules.keys())
    """
    output = subprocess.check_output(
        [sys.executable, "-c", script], input=json.dumps(tree.known), cwd=tree.root, text=True
    )
    assert output.strip() == "{} set()"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no change time")
def test_an_edit_that_keeps_size_and_date_is_seen(tree):
    tree.write("a.py", "b.py")
    settle(tree)
    before = (tree.root / "a.py").stat()
    tree.write("a.py", text="y\n")
    os.utime(tree.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert changed_files(tree) == {"a.py"}


def test_a_fresh_file_is_reported_until_it_has_aged(plain, monkeypatch):
    plain.write("a.py")
    with monkeypatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: (plain.root / "a.py").stat().st_mtime_ns)
        assert changed_files(plain) == changed_files(plain, suspects=[]) == {"a.py"}
    os.utime(plain.root / "a.py", (time.time() + 86400,) * 2)
    settle(plain)
    assert changed_files(plain) == set()


def test_saving_by_rename_needs_no_git(tree, monkeypatch):
    tree.write("a/b.py")
    settle(tree)
    tree.write("a/b.tmp", text="new")
    os.replace(tree.root / "a/b.tmp", tree.root / "a/b.py")
    monkeypatch.setattr(subprocess, "run", None)
    assert changed_files(tree) == {"a/b.py"}


def test_a_new_file_or_a_commit_lists_no_other_folder(tree, monkeypatch):
    tree.write("a/a.py", "a/deep/a.py", "b/b.py")
    tree.commit()
    settle(tree)
    tree.write("new.py", "a/new.py")
    tree.commit()
    scanned, scandir = set(), os.scandir
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda path: scanned.add(Path(path)) or scandir(path))
        assert changed_files(tree) == {"new.py", "a/new.py"}
    assert scanned == {tree.root, tree.root / "a"}


def test_new_files_in_folders_that_held_none_are_seen(either):
    either.write(".gitignore", text="*.log")
    either.write("logs/deep/a.log")
    (either.root / "empty/deep").mkdir(parents=True)
    settle(either)
    either.write("logs/deep/a.py", "empty/deep/a.py")
    assert changed_files(either) == {"logs/deep/a.py", "empty/deep/a.py"}


def test_only_suspects_are_looked_at(tree):
    tree.write("a/a.py", "b/b.py")
    settle(tree)
    tree.write("a/a.py", "a/new/c.py", "b/b.py", text="other")
    assert changed_files(tree, ["a/a.py", "a/new/c.py"]) == {"a/a.py", "a/new/c.py"}


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_link_changes_with_its_target(tree):
    tree.write("real.py")
    (tree.root / "link.py").symlink_to("real.py")
    settle(tree)
    tree.write("real.py", text="other")
    assert changed_files(tree, ["real.py"]) == {"real.py", "link.py"}


FOLDERS = st.sampled_from(["", "a/", "b/", "a/b/", "a/b/a/"])
PATHS = st.builds(str.__add__, FOLDERS, st.sampled_from(["a", "b", "x.py", "y.log"]))
PATTERNS = st.lists(
    st.sampled_from(["*.log", "!y.log", "b/", "/a", "a/*", "!a/b", "a/b/x.py", "*"]), max_size=3
)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["write", "mkdir", "remove", "add", "untrack"]), PATHS),
    st.tuples(st.sampled_from(["init", "uninit"]), FOLDERS),
    st.tuples(st.just("move"), PATHS, PATHS),
    st.tuples(st.just("ignore"), FOLDERS, PATTERNS),
    st.tuples(st.just("exclude"), PATTERNS),
    st.tuples(st.just("configure"), PATTERNS, PATTERNS),
)


def take(tree, step):
    """Change the tree, and return the paths that a watcher would report."""
    match step:
        case "write", path:
            tree.write(path)
        case "mkdir", path:
            (tree.root / path).mkdir(parents=True)
        case "remove", path:
            (shutil.rmtree if (tree.root / path).is_dir() else os.remove)(tree.root / path)
        case "add", path:
            tree.git("add", "-f", path, check=False)
            return []
        case "untrack", path:
            tree.git("rm", "-rf", "--cached", path, check=False)
            return []
        case "init", folder:
            tree.git("init", "--template=", folder or ".", check=False)
            path = f"{folder}.git"
        case "uninit", folder:
            path = f"{folder}.git"
            os.rename(tree.root / path, Path(tempfile.mkdtemp(dir=tree.root.parent), "old"))
        case "move", source, target:
            os.rename(tree.root / source, tree.root / target)
            return [source, target]
        case "ignore", folder, patterns:
            path = f"{folder}.gitignore"
            tree.write(path, text="\n".join(patterns))
        case "exclude", patterns:
            path = ".git/info/exclude"
            tree.write(path, text="\n".join(patterns))
        case "configure", include, exclude:
            path = ".lodemap/config.toml"
            tree.configure(f"include = {include}\nexclude = {exclude[:1]}")
    return [path]


@settings(
    derandomize=True,
    database=None,
    max_examples=25,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    rounds=st.lists(st.lists(STEPS, min_size=1, max_size=3), min_size=3, max_size=8), watched=st.booleans()
)
def test_successive_sweeps_equal_a_sweep_from_nothing(new_tree, tmp_path, monkeypatch, rounds, watched):
    # Doubt lists everything again, which would hide a missed change. So it is off, and each round waits
    # for the file system's clock instead.
    monkeypatch.setattr(stamps, "_FINE_TICK", -(10**9))
    tree = new_tree(Path(tempfile.mkdtemp(dir=tmp_path)))
    tree.git("init", "--template=")
    tree.write("x.py", "a/y.log", "a/b/x.py", "a/b/y.log", "b/y.log")
    tree.sweep()
    for steps in rounds:
        wait_for_clock(tmp_path / "clock")
        suspects = []
        for step in steps:
            with suppress(OSError):
                suspects += take(tree, step)
        assert tree.sweep(suspects if watched else None).degraded == ""
        fresh = new_tree(tree.root)
        fresh.sweep()
        assert tree.known == fresh.known


def wait_for_clock(probe):
    probe.write_text("tick")
    start = probe.stat().st_mtime_ns
    while probe.stat().st_mtime_ns == start:
        time.sleep(0.002)
        probe.write_text("tick")
