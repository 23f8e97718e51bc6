"""An update equals a rebuild, and its work follows the size of the change."""

import os
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import Repo

from lodemap.index.worktree import Worktree
from lodemap.model.errors import StaleError

SHOP = """
    #- shop/__init__.py
    from .cart import Cart
    #- shop/cart.py
    class Cart:
        def total(self):
            return 1
        def clear(self): ...
    #- pay.py
    from shop import Cart
    Cart().total()
    #- reset.py
    from shop import Cart, undo
    Cart().clear()
    undo()
"""


@pytest.fixture
def shop(repo):
    repo.write(SHOP).ask("index")
    return repo


def linked(repo):
    return set(repo.update().linked)


def test_body_edit_links_one_file(shop):
    shop.replace("shop/cart.py", "return 1", "print()\n\n        return 2")
    assert linked(shop) == {"shop/cart.py"}


def test_a_new_name_links_only_those_who_looked_for_it(shop):
    shop.replace("shop/__init__.py", "Cart", "Cart\ndef undo(): ...")
    assert linked(shop) == {"shop/__init__.py", "reset.py"}


def test_a_lookup_that_another_file_made_first_still_counts(shop):
    shop.replace("shop/cart.py", "class Cart", "class Basket")
    assert linked(shop) == {"shop/__init__.py", "shop/cart.py", "pay.py", "reset.py"}


def test_touching_a_file_parses_nothing(shop):
    (shop.root / "pay.py").touch()
    assert shop.update().changed == ()


def test_an_edit_that_keeps_size_and_time_is_seen(shop):
    before = (shop.root / "pay.py").stat()
    shop.replace("pay.py", "total", "clear")
    os.utime(shop.root / "pay.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert shop.update().changed == ("pay.py",)


def test_a_branch_seen_before_and_a_second_worktree_parse_nothing(shop, tmp_path):
    shop.git("add", "-A")
    shop.git("commit", "-qm", "Start")
    shop.replace("shop/cart.py", "total", "sum")
    assert shop.update().parsed == ("shop/cart.py",)
    shop.git("checkout", "--", ".")
    back = shop.update()
    assert (back.changed, back.parsed) == (("shop/cart.py",), ())
    shop.git("worktree", "add", "-q", "-b", "other", tmp_path / "other")
    other = Repo(tmp_path / "other")
    assert other.update().parsed == ()
    assert other.export("calls") == shop.export("calls") != []


MODULES = st.sampled_from(["a", "b", "pkg", "pkg.c", "pkg.d"])
NAMES = st.sampled_from(["A", "B", "f", "g", "c"])
PYTHON = st.sampled_from(
    [
        "from {m} import {x}",
        "from {m} import {x} as {y}",
        "from {m} import *",
        "import {m} as {x}",
        "class {x}({y}):\n    def run(self):\n        return {z}()",
        "class {x}:\n def __init__(self): self.part = {y}()\n def run(self): return self.part.run()",
        "def {x}():\n    return {y}() or {z}().run()",
        "def {x}() -> '{y}': ...",
        "{x} = {y}",
        "{x}().run().run()",
        "{x}.{y}().part.run()",
        "__all__ = ['{x}']",
    ]
)
TYPESCRIPT = st.sampled_from(
    [
        "import {{ {x} }} from '{t}';",
        "import * as {x} from '{t}';",
        "export * from '{t}';",
        "export {{ {x} as {y} }} from '{t}';",
        "export class {x} extends {y} {{ run() {{ return new {z}(); }} }}",
        "export function {x}() {{ return {y}(); }}",
        "declare global {{ function {x}(): {y}; }}",
        "new {x}().run().run();",
        "{x}.{y}(); {z}().run();",
    ]
)
SPECIFIERS = st.sampled_from(["./one", "./two", "@/one", "lib"])


def code(templates):
    line = st.builds(str.format, templates, m=MODULES, t=SPECIFIERS, x=NAMES, y=NAMES, z=NAMES)
    return st.lists(line, min_size=2, max_size=7).map("\n".join)


FILES = {
    **dict.fromkeys(
        ["a.py", "b.py", "pkg/__init__.py", "pkg/c.py", "pkg/d.py", "lib/a.py", "lib/pkg.py"], code(PYTHON)
    ),
    **dict.fromkeys(["one.ts", "two.ts", "two/index.ts", "lib/one.ts"], code(TYPESCRIPT)),
    "pyproject.toml": st.sampled_from(["", "[tool.pytest.ini_options]\npythonpath = ['lib']"]),
    "tsconfig.json": st.sampled_from(["./*", "./lib/*"]).map(
        '{{"compilerOptions": {{"paths": {{"@/*": ["{}"]}}}}}}'.format
    ),
    "lib/package.json": st.just('{"name": "lib", "main": "one.ts"}'),
}
EDITS = st.sampled_from(sorted(FILES)).flatmap(lambda path: st.tuples(st.just(path), st.none() | FILES[path]))


@settings(
    max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.fixed_dictionaries(FILES), st.lists(EDITS, min_size=3, max_size=6))
def test_update_matches_rebuild(files, edits):
    with tempfile.TemporaryDirectory() as folder:
        kept = Repo(Path(folder, "kept"))
        for path, text in files.items():
            kept.save(path, text.encode())
        kept.update()
        for path, text in edits:
            if text is None:
                (kept.root / path).unlink(missing_ok=True)
            else:
                kept.save(path, text.encode())
            kept.update()
        updated = kept.tables()
        kept.ask("index", force=True)
        assert updated == kept.tables()


@settings(
    max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.fixed_dictionaries(FILES))
def test_the_order_of_linking_changes_nothing(files):
    """A file that is linked alone, with nothing remembered, gets what it got after the others."""
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(folder)
        for path, text in files.items():
            repo.save(path, text.encode())
        together = repo.tables()
        for path in ("pkg/d.py", "b.py", "two.ts"):
            repo.save(path, f"{files[path]} ".encode())
            assert repo.update().linked == (path,)
        assert repo.tables()["links"] == together["links"]


def test_a_file_that_is_edited_during_every_attempt_is_quoted_as_it_was_indexed(shop):
    def edit_and_read(index):
        shop.replace("pay.py", "Cart()", "Cart()\n")
        return index.lines("pay.py")

    with closing(Worktree(shop.root)) as worktree:
        with pytest.raises(StaleError):
            worktree.ask(edit_and_read)
        assert worktree.ask(edit_and_read) == ["from shop import Cart", "Cart()", ".total()"]
