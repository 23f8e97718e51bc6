from contextlib import closing

import pytest

from lodemap.index.database import locked
from lodemap.index.derived import derived, traced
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


COMPUTED = []


def _inner(index):
    return index.lines("b.py")


def _outer(index):
    COMPUTED.append(1)
    return (
        index.lines("a.py")
        + traced(index, _inner, list[str])
        + [one.path for one in index.symbols_named("late")]
    )


def test_a_traced_result_outlives_only_the_changes_that_it_did_not_look_at(repo):
    def ask(path, text):
        repo.save(path, text)
        COMPUTED.clear()
        with closing(Worktree(repo.root)) as worktree, worktree.open() as index:
            index.lines("a.py")
            traced(index, _inner, list[str])
            return traced(index, _outer, list[str]), bool(COMPUTED)

    repo.save("a.py", b"a")
    assert ask("b.py", b"b") == (["a", "b"], True)
    assert ask("c.py", b"c") == (["a", "b"], False)
    assert ask("a.py", b"x") == (["x", "b"], True)
    assert ask("b.py", b"y") == (["x", "y"], True)
    assert ask("c.py", b"late = 1") == (["x", "y", "c.py"], True)
