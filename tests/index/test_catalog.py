import shutil
from pathlib import Path

import pytest
from support import Repo

from lodemap import UsageError

CODE = "#- a.py\ndef f(): ...\n#- b.py\nfrom a import f\nf()\n"


@pytest.fixture
def other(tmp_path):
    other = Repo(tmp_path / "other").write(CODE)
    other.ask("index")
    return other


def states(repo):
    return {Path(row["root"]).name: row["state"] for row in repo.ask("catalog")["indexes"]}


def test_it_lists_indexes_and_what_triggered_each_run(repo, other):
    other.replace("a.py", "...", "pass")
    other.ask("callers", "f")
    other.ask("status")
    assert states(repo) == {"other": "ready"}
    runs = [(run["trigger"], run["revision"], run["parsed"]) for run in repo.ask("catalog")["runs"]]
    assert runs == [("callers", 2, 1), ("index", 1, 2)]


def test_it_needs_no_repository(other):
    assert "other" in other.run("-C", str(Path.home()), "catalog")


def test_pruning_drops_deleted_folders_and_unused_facts_and_nothing_else(repo, other, home):
    repo.write(CODE).ask("index")
    repo.replace("a.py", "...", "pass")
    repo.ask("index")
    shutil.rmtree(other.root)
    planned = repo.ask("catalog_prune", dry_run=True)
    assert states(repo) == {"other": "folder deleted", "repo": "ready"}
    done = repo.ask("catalog_prune")
    assert [row["state"] for row in done["dropped"]] == ["folder deleted"]
    assert done["dropped_facts"] == planned["dropped_facts"] > 2
    assert states(repo) == {"repo": "ready"}
    assert not list(home.glob("cache/repositories/other-*"))
    repo.replace("a.py", "pass", "...")
    assert repo.update().parsed == ("a.py",)
    assert len(repo.ask("drift")["entries"]) == 2


def test_the_cap_drops_other_indexes_but_not_the_one_in_use(repo, other, monkeypatch):
    monkeypatch.setenv("LODEMAP_CACHE_MB", "0")
    assert len(repo.write(CODE).export("calls")) == 1
    assert states(repo) == {"repo": "ready"}
    assert len(other.export("calls")) == 1


def test_a_cap_that_is_no_number_is_named(repo, monkeypatch):
    monkeypatch.setenv("LODEMAP_CACHE_MB", "4 GB")
    with pytest.raises(UsageError, match="LODEMAP_CACHE_MB"):
        repo.ask("catalog")


def test_a_worktree_that_lost_its_facts_leaves_those_of_the_others(repo, tmp_path):
    repo.write(CODE).git("add", "-A")
    repo.git("commit", "-qm", "Start")
    repo.git("worktree", "add", "-q", "-b", "second", tmp_path / "second")
    second = Repo(tmp_path / "second")
    second.replace("a.py", "...", "pass")
    second.update()
    repo.replace("a.py", "...", "return")
    repo.ask("index", force=True)
    second.replace("a.py", "pass", "yield")
    assert second.update().parsed == ("a.py",)
    repo.replace("a.py", "return", "return 1")
    assert repo.update().changed == ("a.py",)
