import os
from contextlib import closing

import pytest

from lodemap.analysis.comparison.revisions import compare
from lodemap.index.worktree import Worktree
from lodemap.model.errors import UsageError
from lodemap.repo.revisions import Uncommitted

CART = """
    #- cart.py
    class Cart:
        def total(self):
            return sum(item.price * item.count for item in self.items if item.is_sold)
        def clear(self):
            pass
    def tax(amount):
        return round(amount * RATE)
"""


def commit(repo):
    repo.git("add", "-A")
    repo.git("commit", "-m", "step")


@pytest.fixture
def shop(repo):
    repo.write(CART).git("init")
    commit(repo)
    return repo


def changes(repo, *revisions, of="symbols"):
    def listed(index):
        found = getattr(compare(index, *revisions), of)
        return {(one.old and one.old.id, one.new and one.new.id): " ".join(one.kinds) for one in found}

    with closing(Worktree(repo.root)) as worktree:
        return worktree.ask(listed)


def test_a_class_is_not_modified_by_its_members(shop):
    shop.replace("cart.py", "item.price", "item.cost")
    shop.replace("cart.py", "tax(amount)", "tax(amount, rate)")
    shop.replace("cart.py", "clear", "empty")
    assert changes(shop) == {
        ("cart.py::Cart.total", "cart.py::Cart.total"): "body",
        ("cart.py::tax", "cart.py::tax"): "signature",
        ("cart.py::Cart.clear", None): "removed",
        (None, "cart.py::Cart.empty"): "added",
    }


def test_members_follow_a_renamed_class_in_a_moved_file(shop):
    (shop.root / "cart.py").rename(shop.root / "-käse.py")
    shop.replace("-käse.py", "Cart", "Basket")
    shop.replace("-käse.py", "pass", "self.items = []")
    found = changes(shop)
    assert found["cart.py::Cart", "-käse.py::Basket"] == "renamed moved"
    assert found["cart.py::Cart.clear", "-käse.py::Basket.clear"] == "moved body"
    commit(shop)
    assert changes(shop, "HEAD~1", "HEAD") == found


def test_a_moved_file(shop):
    shop.git("mv", "cart.py", "basket.py")
    assert changes(shop, of="files") == {("cart.py", "basket.py"): "renamed"}


def test_any_two_revisions(shop):
    shop.write("#- staged.py\ndef a(): pass\n").git("add", "-A")
    shop.write("#- untracked.py\ndef b(): pass\n")
    assert changes(shop, "HEAD", Uncommitted.STAGED) == {(None, "staged.py::a"): "added"}
    assert changes(shop, Uncommitted.STAGED) == {(None, "untracked.py::b"): "added"}
    assert changes(shop, Uncommitted.WORKING_TREE, "HEAD") == {
        ("staged.py::a", None): "removed",
        ("untracked.py::b", None): "removed",
    }


def test_both_sides_have_source_and_facts(shop):
    shop.replace("cart.py", "round", "floor")
    with closing(Worktree(shop.root)) as worktree, worktree.open() as index:
        (change,) = compare(index).symbols
        assert "round(" in change.old.text
        assert "floor(" in change.new.text
        assert "round" in {one.name for one in change.old.version.facts.references}


def test_line_ends_are_no_change(shop):
    shop.git("config", "core.autocrlf", "true")
    shop.replace("cart.py", "\n", "\r\n")
    assert changes(shop, of="files") == {}


def test_before_the_first_commit_all_is_added(repo):
    repo.write(CART).git("init")
    assert set(changes(repo).values()) == {"added"}


@pytest.mark.parametrize("ref", ["nowhere", "HEAD~5", "--output=x", "", "a\0b"])
def test_an_unknown_ref_is_refused(shop, ref):
    with pytest.raises(UsageError, match="knows no commit"):
        changes(shop, ref)


def test_git_runs_no_configured_program_and_writes_nothing(shop):
    shop.save(".git/info/attributes", b"* filter=mark diff=mark\n")
    for key in ("filter.mark.clean", "diff.mark.textconv", "diff.external"):
        shop.git("config", key, "touch ran; cat")
    # An index that is older than its files makes git look into them.
    os.utime(shop.root / ".git/index", (1, 1))
    before = {path: path.read_bytes() for path in shop.root.rglob("*") if path.is_file()}
    assert changes(shop) == changes(shop, Uncommitted.STAGED) == {}
    assert {path: path.read_bytes() for path in shop.root.rglob("*") if path.is_file()} == before
