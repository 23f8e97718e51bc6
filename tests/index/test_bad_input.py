"""Files as users really have them, and a cache that something has damaged."""

import shutil

import pytest

from lodemap import Project
from lodemap.index.version import version

APP = "def größe():  # é\n    return 1\n\nnote = 'é'; größe()\n"


def skipped(repo):
    return {row["path"]: row["reason"] for row in repo.ask("status")["skipped"]}


@pytest.mark.parametrize(
    "data",
    [
        f"# plain\n{APP}".encode(),
        f"# BOM\n{APP}".encode("utf-8-sig"),
        f"# CRLF\n{APP}".replace("\n", "\r\n").encode(),
        f"# -*- coding: latin-1 -*-\n{APP}".encode("latin-1"),
        f"# coding: no-such-codec\n{APP}".encode(),
    ],
    ids=["plain", "BOM", "CRLF", "Latin-1", "unknown codec"],
)
def test_encodings_give_the_same_links(repo, data):
    repo.save("maß.py", data)
    (call,) = repo.export("calls")
    assert (call["file"], call["line"], call["name"], call["target_line"]) == ("maß.py", 5, "größe", 2)


def test_unusable_files_are_skipped_and_named(repo):
    repo.save("good.py", APP.encode())
    repo.save("binary.py", b"\0\1\2")
    repo.save("huge.py", b"x = 1\n" * 1_000_000)
    repo.save("deep.py", b"x = " + b"[" * 5000 + b"]" * 5000)
    repo.save("deep.ts", b"x = " + b"[" * 5000 + b"]" * 5000)
    reasons = skipped(repo)
    assert set(reasons) == {"binary.py", "huge.py", "deep.py", "deep.ts"}
    assert reasons["deep.py"] == reasons["deep.ts"] == "too deeply nested"
    assert len(repo.export("calls")) == 1


def test_a_file_that_becomes_unusable_loses_its_symbols(repo):
    repo.write("#- a.py\ndef f(): ...\n#- b.py\nfrom a import f\nf()\n")
    assert len(repo.export("calls")) == 1
    repo.save("a.py", b"\0")
    assert repo.export("calls") == []


def test_an_endless_chain_of_definitions_is_unknown_and_spares_the_rest(repo):
    chain = "".join(f"def f{n}():\n    return f{n + 1}()\n" for n in range(400))
    repo.save("a.py", f"{chain}class C:\n    def run(self): ...\ndef f400():\n    return C()\n".encode())
    repo.save("b.py", b"from a import *\nf399().run()\nf0().run()\n")
    assert [call["line"] for call in repo.export("calls") if call["name"] == "run"] == [2]


def test_a_type_that_doubles_on_every_line_stays_small(repo):
    repo.save(
        "a.py", b"def g(): ...\ndef f():\n    x = g\n" + b"    x = (x, x)\n" * 200 + b"    x[0].run(); g()\n"
    )
    assert [call["name"] for call in repo.export("calls")] == ["g"]


@pytest.mark.parametrize("pattern", ["index-*.db", "facts-*.db"])
@pytest.mark.parametrize("damage", ["garbage", "middle", "cut", "deleted"])
def test_a_damaged_cache_is_rebuilt(repo, home, pattern, damage):
    repo.write("#- a.py\ndef f(): ...\n#- b.py\nfrom a import f\nf()\n")
    expected = repo.export("calls")
    (file,) = home.rglob(pattern)
    data = file.read_bytes()
    spoiled = {"garbage": b"x" * len(data), "middle": data[:4096].ljust(len(data), b"x"), "cut": data[:5000]}
    file.write_bytes(spoiled[damage]) if damage in spoiled else file.unlink()
    repo.replace("a.py", "...", "pass")
    assert repo.export("calls") == expected


def test_an_index_of_another_version_is_rebuilt(repo, monkeypatch):
    repo.save("a.py", APP.encode())
    repo.update()
    monkeypatch.setattr("lodemap.index.version._parsers", lambda: ["tree_sitter_python-99"])
    version.cache_clear()
    try:
        assert repo.update().parsed == ("a.py",)
    finally:
        version.cache_clear()


def test_the_cache_may_be_deleted_under_an_open_project(repo, home):
    repo.save("a.py", APP.encode())
    with Project(repo.root) as project:
        expected = project.export("calls")
        shutil.rmtree(home)
        assert project.export("calls") == expected


def test_workers_give_what_one_process_gives(repo, monkeypatch):
    for n in range(130):
        repo.save(f"m{n}.py", f"from m{(n + 1) % 130} import f as g\ndef f():\n    return g()\n".encode())
    by_workers = repo.tables()
    monkeypatch.setattr("lodemap.index.workers.INLINE_FILES", 1000)
    repo.ask("index", force=True)
    assert repo.tables() == by_workers
    assert len(repo.export("calls")) == 130


def test_a_manifest_that_cannot_be_read_is_named(repo):
    repo.write("""
        #- Cargo.toml
        [package
        #- web/package.json
        {"name":
        #- web/tsconfig.json
        { /* fine */ "compilerOptions": {}, }
    """)
    assert [row["path"] for row in repo.ask("status")["syntax_errors"]] == ["Cargo.toml", "web/package.json"]
