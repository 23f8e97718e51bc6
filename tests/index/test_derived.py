from contextlib import closing

import pytest

from lodemap.index.database import locked
from lodemap.index.derived import derived
from lodemap.index.worktree import Worktree

computed = []


def names(index):
    computed.append(index.revision)
    return [symbol.name for symbol in index.symbols("s.number")]


def ask(repo, question=lambda index: derived(index, names, list[str])):
    with closing(Worktree(repo.root)) as worktree:
        return worktree.ask(question)


@pytest.fixture
def store(repo):
    computed.clear()
    repo.write("#- a.py\ndef old(): ...\n")
    return ask(repo, lambda index: index.places.beside_index("derived"))


def test_a_result_is_kept_until_the_index_changes(repo, store):
    assert ask(repo) == ask(repo) == ["old"]
    assert len(computed) == 1
    repo.replace("a.py", "old", "newer")
    assert ask(repo) == ["newer"]


def test_a_new_index_at_the_same_revision_gets_no_old_result(repo, store):
    ask(repo)
    for path in store.parent.glob("index-*"):
        path.unlink()
    repo.replace("a.py", "old", "newer")
    assert ask(repo) == ["newer"]
    assert computed[0] == computed[1]


@pytest.mark.parametrize("damage", [lambda data: b"rubbish" * 999, lambda data: data.replace(b"old", b"odd")])
def test_a_damaged_store_is_mended(repo, store, damage):
    ask(repo)
    store.write_bytes(damage(store.read_bytes()))
    assert ask(repo) == ask(repo) == ["old"]
    assert len(computed) == 2


def test_a_busy_or_unwritable_store_only_costs_time(repo, store):
    with locked(store):
        assert ask(repo) == ["old"]
    store.unlink()
    store.mkdir()
    assert ask(repo) == ["old"]
