import shutil
from contextlib import closing

import pytest

from lodemap.index.worktree import Worktree
from lodemap.memory.anchors import Anchors
from lodemap.model.anchors import Anchor, Placement
from lodemap.model.errors import UsageError

TOTAL = "(items):\n    return sum(item.price * item.count for item in items if item.is_sold)\n"
TAX = "(amount):\n    return round(amount * RATE)\n"
PROPERTY = """
    #- a.py
    class A:
        @property
        def size(self):
            return self._size
        @size.setter
        def size(self, value):
            self._size = value
"""


class Shop:
    """Makes each edit in one of three ways: committed, only saved, or outside git."""

    def __init__(self, repo, mode):
        self.repo, self.mode = repo, mode
        if mode != "no git":
            repo.git("init")

    def ask(self, question):
        with closing(Worktree(self.repo.root)) as worktree:
            return worktree.ask(lambda index: question(Anchors(index)))

    def commit(self):
        if self.mode != "no git":
            self.repo.git("add", "-A")
            self.repo.git("commit", "--allow-empty", "-m", "step")

    def save(self, **files):
        for name, text in files.items():
            self.repo.save(f"{name}.py", text.encode())

    def tie(self, target, **files):
        self.save(**files)
        self.commit()
        return self.ask(lambda anchors: anchors.tie(target))

    def place(self, anchor, **files):
        self.save(**files)
        if self.mode == "committed":
            self.commit()
        return self.ask(lambda anchors: anchors.place([anchor]))[0]


@pytest.fixture(params=["committed", "saved", "no git"])
def shop(repo, request):
    return Shop(repo, request.param)


@pytest.fixture
def history(repo):
    return Shop(repo, "committed")


def test_renames_and_moves_are_carried(shop):
    anchor = shop.tie("a.py::total", a=f"def total{TOTAL}")
    assert shop.place(anchor, a=f"# Why.\ndef total{TOTAL}") == Placement("fresh", "a.py::total")
    assert shop.place(anchor, a=f"def cost{TOTAL}") == Placement("fresh", "a.py::cost", carried="renamed")
    assert shop.place(anchor, a="", b=f"def total{TOTAL}") == Placement(
        "fresh", "b.py::total", carried="moved"
    )
    assert shop.place(anchor, b=f"def cost{TOTAL}").carried == "renamed and moved"


def test_drift_says_what_changed(shop):
    anchor = shop.tie("a.py::tax", a=f"def tax{TAX}")
    placed = shop.place(anchor, a="def tax(amount, rate):\n    # Why.\n    return floor(amount * rate)\n")
    assert placed.freshness == "drifted"
    if shop.mode == "no git":
        assert placed.changes == ("signature changed, now `def tax(amount, rate)`",)
    else:
        signature = "signature was `def tax(amount)`, now `def tax(amount, rate)`"
        assert placed.changes == (signature, "1 line changed", "calls added: floor", "calls dropped: round")


def test_drift_of_a_class_names_its_members(history):
    anchor = history.tie("a.py::A", a="class A:\n  def f(self): pass\n  def g(self): pass\n")
    placed = history.place(anchor, a="class A:\n  def f(self): go()\n  def h(self): pass\n")
    assert placed.changes[1:] == ("members added: h", "members removed: g", "members changed: f")


@pytest.mark.parametrize("body", [TOTAL, TAX, "():\n    pass\n"])
def test_a_twin_that_was_always_there_gets_nothing(shop, body):
    anchor = shop.tie("a.py::f", a=f"def f{body}def g{body}", b=f"def f{body}")
    assert shop.place(anchor, a=f"def g{body}").freshness == "orphaned"


@pytest.mark.parametrize("body", ["pass", "return None", "raise NotImplementedError"])
def test_a_newcomer_with_the_same_trivial_body_gets_nothing(shop, body):
    anchor = shop.tie("a.py::f", a=f"def f():\n    {body}\n")
    assert shop.place(anchor, a=f"def g():\n    {body}\n").freshness == "orphaned"


def test_a_small_method_does_not_jump_to_an_unrelated_class(shop):
    text = "class {}:\n  def __init__(self, app):\n    self.app = app\n  def {}(self): pass\n"
    anchor = shop.tie("a.py::A.__init__", a=text.format("A", "run"))
    assert shop.place(anchor, a=text.format("B", "stop")).freshness == "orphaned"


@pytest.mark.parametrize("member", ["add", "close"])
def test_short_members_follow_their_renamed_class(shop, member):
    text = f"class A:\n  def total{TOTAL}  def add(a, b): return a + b\n  def close(self): pass\n"
    anchor = shop.tie(f"a.py::A.{member}", a=text)
    assert shop.place(anchor, a=text.replace("A", "B")).target == f"a.py::B.{member}"


def test_a_short_method_is_renamed(shop):
    anchor = shop.tie("a.py::A.add", a="class A:\n  def add(a, b): return a + b\n")
    assert shop.place(anchor, a="class A:\n  def plus(a, b): return a + b\n").target == "a.py::A.plus"


def test_two_heirs_are_only_candidates(shop):
    anchor = shop.tie("a.py::f", a=f"def f{TOTAL}")
    placed = shop.place(anchor, a=f"def g{TOTAL}def h{TOTAL}")
    assert (placed.freshness, placed.candidates) == ("orphaned", ("a.py::g", "a.py::h"))


@pytest.mark.parametrize("target", ["f", "g"])
def test_swapped_names(shop, target):
    anchor = shop.tie(f"a.py::{target}", a=f"def f{TOTAL}def g{TAX}")
    assert shop.place(anchor, a=f"def g{TOTAL}def f{TAX}").target == {"f": "a.py::g", "g": "a.py::f"}[target]


def test_a_new_function_takes_the_name(shop):
    anchor = shop.tie("a.py::f", a=f"def f{TOTAL}")
    assert shop.place(anchor, a=f"def f{TAX}def old{TOTAL}").target == "a.py::old"


def test_overloads_shift(shop):
    one, two = "int f(int a) { return a + x; }", "int f(String a) { return a.length(); }"
    shop.repo.save("A.java", f"class A {{ {one} {two} }}".encode())
    first, second = shop.tie("A.java::A.f"), shop.tie("A.java::A.f#2")
    shop.repo.save("A.java", f"class A {{ {two.replace('length', 'size')} }}".encode())
    assert shop.place(first).freshness == "orphaned"
    assert shop.place(second).target == "A.java::A.f"


def test_a_setter_does_not_inherit_from_its_getter(shop):
    shop.repo.write(PROPERTY)
    anchor = shop.tie("a.py::A.size")
    shop.repo.replace("a.py", "    @property\n    def size(self):\n        return self._size\n", "")
    assert shop.place(anchor).freshness == "orphaned"


@pytest.mark.parametrize("target", ["a.py::A.size", "a.py::A.size#2"])
def test_accessors_keep_their_notes_when_they_get_types(history, target):
    history.repo.write(PROPERTY)
    anchor = history.tie(target)
    history.repo.replace("a.py", "):", ") -> Any:")
    assert history.place(anchor).target == target


def test_a_name_that_is_used_again_later(history):
    anchor = history.tie("a.py::f", a=f"def f{TOTAL}")
    assert history.place(anchor, a="").changes[0].startswith("removed in ")
    placed = history.place(anchor, a=f"def f{TAX}")
    assert (placed.freshness, placed.candidates) == ("orphaned", ("a.py::f",))


def test_a_removal_that_is_reverted(history):
    anchor = history.tie("a.py::f", a=f"def f{TOTAL}")
    history.place(anchor, a="")
    history.place(anchor, a=f"def f{TOTAL}")
    assert history.place(anchor, a=f"def f{TOTAL}".replace("sum", "max")).freshness == "drifted"


def test_other_clones(history, tmp_path):
    anchor = history.tie("a.py::f", a=f"def f{TOTAL}")
    history.place(anchor, a="", b=f"def g{TOTAL}")

    def in_clone(*options):
        folder = tmp_path / f"clone{len(options)}"
        history.repo.git("clone", *options, history.repo.root.as_uri(), str(folder))
        return Shop(type(history.repo)(folder), "no git").place(anchor)

    assert in_clone("--depth=1") == Placement("fresh", "b.py::g", carried="renamed and moved")
    edited = history.place(anchor, b=f"def g{TOTAL}".replace("sum", "max"))
    assert (edited.freshness, edited.target) == ("drifted", "b.py::g")
    assert in_clone() == edited


def test_a_tie_to_uncommitted_work_is_followed_from_its_commit(history):
    history.tie("a.py", a=f"def f{TAX}")
    history.save(a=f"def f{TOTAL}def tax{TAX}")
    anchor = history.ask(lambda anchors: anchors.tie("a.py::f"))
    history.commit()
    history.place(anchor, a=f"def g{TOTAL}def tax{TAX}")
    assert history.place(anchor, a=f"def g{TOTAL}def tax{TAX}".replace("sum", "max")).target == "a.py::g"


def test_text_files(shop):
    shop.repo.save("docs/guide.md", b"# Deploying\n\nDrain the queue first.\n")
    anchor = shop.tie("docs/guide.md")
    shutil.move(shop.repo.root / "docs/guide.md", shop.repo.root / "docs/deploy.md")
    assert shop.place(anchor) == Placement("fresh", "docs/deploy.md", carried="renamed")


def test_anchors_typed_by_hand(shop):
    shop.tie("a.py", a=f"def f{TAX}")
    assert shop.place(Anchor("a.py::f")) == Placement("drifted", "a.py::f", ("no baseline",))
    assert shop.place(Anchor("b.py::f")).candidates == ("a.py::f",)
    assert shop.place(Anchor("../a.py::g", "--all", "v1-0", clue='" OR')).freshness == "orphaned"
    assert shop.place(Anchor("../a.py::g", "HEAD", "v1-0")).freshness == "orphaned"
    with pytest.raises(UsageError):
        shop.tie("a.py::g")
