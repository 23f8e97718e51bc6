import os
import pickle
from pathlib import Path

import pytest

from lodemap.model.errors import SkippedError, UsageError
from lodemap.repo.folders import cache_folder, config_folder, data_folder
from lodemap.repo.repository import MAX_FILE_BYTES, Repository

posix = pytest.mark.skipif(os.name == "nt", reason="needs links and FIFOs")


def test_the_root_is_the_git_top_level(tree):
    tree.write("a/b/c.py")
    tree.write("a/.git/stray")
    found = Repository.find(tree.root / "a/b")
    assert (found.root, found.git_dir, found.common_dir) == (tree.root, *[tree.root / ".git"] * 2)
    assert pickle.loads(pickle.dumps(found)) == found


def test_outside_git_the_root_is_the_folder_itself(plain):
    found = Repository.find(plain.root)
    assert (found.root, found.git_dir, found.head()) == (plain.root, None, "")


def test_worktrees_share_a_common_folder(tree):
    tree.commit()
    tree.git("worktree", "add", "../second")
    main, second = Repository.find(tree.root), Repository.find(tree.root / "../second")
    assert second.git_dir != main.git_dir
    assert (second.common_dir, second.head()) == (main.common_dir, main.head())


def test_head_is_found_unborn_loose_packed_and_detached(tree):
    repository = Repository.find(tree.root)
    assert repository.head() == ""
    tree.commit()
    for step in (["status"], ["pack-refs", "--all"], ["checkout", "--detach"]):
        tree.git(*step)
        assert repository.head() == tree.git("rev-parse", "HEAD")


def test_what_is_no_project_is_refused(home):
    (home / "file").touch()
    for start, words in [
        (home, "home folder"),
        (Path(home.anchor), "root of a drive"),
        (home / "missing", "does not exist"),
        (home / "file", "not a folder"),
    ]:
        with pytest.raises(UsageError, match=words):
            Repository.find(start)


def test_a_repository_of_dotfiles_does_not_own_a_project(home, new_tree):
    new_tree(home).git("init")
    project = new_tree(home / "project")
    assert Repository.find(project.root).root == project.root


def test_read_gives_the_reason_for_a_skip(plain):
    plain.write("big", text="x" * (MAX_FILE_BYTES + 1))
    plain.write("image", text="PNG\0")
    plain.write("a/ok", "../secret", text="fine\r\n")
    repository = Repository.find(plain.root)
    assert repository.read("a/ok") == b"fine\r\n"
    reasons = {"big": "2 MB", "image": "binary", "gone": "unreadable", "a": "folder", "../secret": "leaves"}
    for path, reason in reasons.items():
        with pytest.raises(SkippedError, match=reason):
            repository.read(path)


@posix
def test_read_follows_only_links_that_stay_inside(tree):
    tree.write("real", "../outside/secret")
    os.mkfifo(tree.root / "pipe")
    links = {"near": "real", "far": "../outside/secret", "door": "../outside", "git": ".git/config"}
    for name, target in (links | {"loop": "loop"}).items():
        (tree.root / name).symlink_to(target)
    repository = Repository.find(tree.root)
    assert repository.read("near") == b"x\n"
    reasons = {
        "far": "leaves",
        "door/secret": "leaves",
        "git": "leaves",
        "loop": "unreadable",
        "pipe": "regular",
    }
    for path, reason in reasons.items():
        with pytest.raises(SkippedError, match=reason):
            repository.read(path)


def test_relative_takes_every_spelling_of_a_path(plain):
    plain.write("src/caf\u00e9.py")
    repository = Repository.find(plain.root)
    spellings = [
        "./src/caf\u00e9.py",
        "src\\caf\u00e9.py",
        "src//x/../cafe\u0301.py",
        plain.root / "src/caf\u00e9.py",
    ]
    assert {repository.relative(str(spelling)) for spelling in spellings} == {"src/caf\u00e9.py"}
    assert {repository.relative(spelling) for spelling in ("", ".", "src/..", str(plain.root))} == {""}
    assert repository.relative("not/there/") == "not/there"


@pytest.mark.parametrize("argument", ["..", "a/../../b", "..\\b", "/elsewhere", "a\0b"])
def test_relative_refuses_what_is_not_inside(plain, argument):
    with pytest.raises(UsageError, match=r"such as src/app\.py"):
        Repository.find(plain.root).relative(argument)


@posix
def test_a_root_reached_through_a_link_is_the_same_root(plain, tmp_path):
    (tmp_path / "alias").symlink_to(plain.root)
    repository = Repository.find(tmp_path / "alias")
    assert repository.root == plain.root
    assert repository.relative(str(tmp_path / "alias/a.py")) == "a.py"


def test_one_variable_moves_all_folders_and_none_is_created(tmp_path, monkeypatch):
    monkeypatch.setenv("LODEMAP_HOME", str(tmp_path / "all"))
    folders = {cache_folder(), data_folder(), config_folder()}
    assert len(folders) == 3
    assert {folder.parent for folder in folders} == {tmp_path / "all"}
    assert not (tmp_path / "all").exists()
