"""Notes as files: edited by hand, broken, written under stress, and kept from earlier releases."""

import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lodemap import Project, UnavailableError, UsageError

PATH = ".lodemap/notes/cents.md"
CLEAN = """\
---
format: 1
scope: repo
key: cents
type: gotcha
tags: [money, '007']
created: '2026-01-05T00:00:00Z'
protected: true
origin_pr: 7
---
Totals are in cents.

Never round them.
"""
BY_HAND = """\

---  
# Written by hand.
Tags: Money, 007
reviewed-by:   [no, 1.10]  # Keep this.
Origin-PR: "#7"
protected: Yes
created: 2026-01-05

# Ours.
audit:
  when: 2026-02-01
TYPE: Gotcha
expires:
---

Totals are in cents.

Never round them.

"""  # noqa: W291


def shown(repo):
    [note] = repo.ask("memory_show", "cents")["notes"]
    return note | {"opened": 0}


@pytest.mark.parametrize("saved", [BY_HAND.encode(), BY_HAND.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_hand_edited_note_reads_the_same_and_keeps_what_we_do_not_know(repo, saved):
    repo.save(PATH, CLEAN.encode())
    clean = shown(repo)
    repo.save(PATH, saved)
    assert shown(repo) == clean
    repo.ask("remember", "Totals are in mills.", key="cents", store="shared", tags="money", type="rule")
    rewritten = (repo.root / PATH).read_text("utf-8")
    for kept in (
        "# Written by hand.",
        "reviewed-by:   [no, 1.10]  # Keep this.",
        "# Ours.\naudit:\n  when: 2026-02-01",
    ):
        assert kept in rewritten
    assert rewritten.count("---\n") == 2
    assert (shown(repo)["text"], shown(repo)["tags"], shown(repo)["type"]) == (
        "Totals are in mills.",
        ["money"],
        "rule",
    )


def test_a_plain_markdown_file_is_a_note(repo):
    repo.save(".lodemap/notes/Cents.md", b"Totals are in cents.\n")
    repo.save(".lodemap/notes/README.md", b"What this folder is.\n")
    assert [(row["key"], row["text"]) for row in repo.ask("recall")["notes"]] == [
        ("cents", "Totals are in cents.")
    ]
    assert "notes/" not in repo.run("search", "cents")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (
            CLEAN.replace("Never", "<<<<<<< HEAD\nOften\n=======\n>>>>>>> other\nNever").encode(),
            "conflict markers",
        ),
        (CLEAN.replace("type: gotcha", "type: [gotcha").encode(), "not valid YAML at line"),
        (CLEAN.replace("2026-01-05T00:00:00Z", "05/01/2026").encode(), "`created` must be a date"),
        (CLEAN.replace("format: 1", "format: 2").encode(), "format 2"),
        (CLEAN.replace("type: gotcha", "type: {a: b}").encode(), "type"),
        (CLEAN.replace("type: gotcha", "key: other").encode(), "twice"),
        (CLEAN.replace("type: gotcha", "x: " + "[" * 50_000).encode(), "nest"),
        (CLEAN.replace("7\n---", "7").encode(), "no closing"),
        (CLEAN.replace("Never", "Né").encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_note_is_named_and_left_alone(repo, data, reason):
    repo.save(PATH, data)
    repo.ask("remember", "The rest still work.", key="rest", store="shared")
    with Project(repo.root) as project:
        reply = project.recall()
    assert [row["key"] for row in reply["result"]["notes"]] == ["rest"]
    assert PATH in reply["meta"]["limits"][0] and reason in reply["meta"]["limits"][0]
    with pytest.raises(UnavailableError, match="may hold this key"):
        repo.ask("remember", "Text.", key="cents", store="shared")
    assert (repo.root / PATH).read_bytes() == data


AWKWARD = st.lists(
    st.sampled_from(
        [
            "---",
            "\n",
            "\r\n",
            " ",
            "a",
            ": ",
            "#",
            "'",
            '"',
            "é",
            "\u2028",
            "```",
            "null",
            "{",
            "- ",
            "<<<<<<< x",
        ]
    ),
    min_size=1,
    max_size=8,
).map("".join)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=AWKWARD, label=AWKWARD)
def test_whatever_is_acknowledged_reads_back(repo, text, label):
    try:
        repo.ask("remember", text, key="cents", host=label)
    except UsageError:
        return
    assert shown(repo)["text"] == text.replace("\r\n", "\n").strip()


def test_branches_that_each_add_a_note_merge(repo):
    repo.write("#- a.py\n").commit().git("switch", "-qc", "other")
    repo.ask("remember", "From there.", store="shared")
    repo.commit().git("switch", "-q", "main")
    repo.ask("remember", "From here.", store="shared")
    repo.commit().git("merge", "-q", "--no-edit", "other")
    assert repo.ask("memory_list")["total"] == 2


WRITER = """
import itertools, sys, lodemap
with lodemap.Project(sys.argv[1]) as project:
    for number in itertools.count():
        key, store = f"{sys.argv[2]}-{number}", ("personal", "shared")[number % 2]
        project.remember(f"{key} " * 300, key=key, store=store, anchor="total")
        print(key, flush=True)
        project.remember(f"{key} " * 300, key="contested")
"""


def test_eight_writers_killed_at_random_lose_no_acknowledged_note(repo, home):
    def start(name):
        return subprocess.Popen(
            [sys.executable, "-c", WRITER, repo.root, name], stdout=subprocess.PIPE, text=True
        )

    repo.write("#- a.py\ndef total(): return 1\n").commit()
    chance, acknowledged = random.Random(6), []
    writers = [start(f"w{number}") for number in range(8)]
    try:
        for turn in range(16):
            writer = writers[turn]
            acknowledged.append(writer.stdout.readline())
            assert acknowledged[-1]
            time.sleep(chance.random() / 10)
            assert writer.poll() is None
            writer.kill()
            acknowledged += writer.communicate()[0].split()
            writers += [start(f"v{turn}")] if turn < 8 else []
    finally:
        for writer in writers:
            writer.kill()
    for _ in range(2):
        with Project(repo.root) as project:
            reply = project.memory_list()
        texts = {row["key"]: row["text"].split() for row in reply["result"]["notes"]}
        assert "limits" not in reply["meta"]
        assert len(texts) == reply["result"]["total"]
        assert all(texts[key.strip()] == [key.strip()] * 300 for key in acknowledged)
        assert len(texts["contested"]) == 300
        shutil.rmtree(home / "cache")


def test_a_damaged_catalog_is_made_again(repo, home):
    repo.ask("remember", "Totals are in cents.", key="cents")
    [catalog] = home.glob("cache/repositories/*/notes-*.db")
    for start in 0, 4096:
        data = catalog.read_bytes()
        catalog.write_bytes(data[:start] + b"x" * (len(data) - start))
        assert shown(repo)["text"] == "Totals are in cents."


def test_the_sample_store_of_format_1_opens_whole(repo, home):
    """The sample is frozen. If this fails, users' notes have been broken: migrate them instead."""
    sample = Path(__file__).parent / "samples/notes-v1"
    shutil.copytree(sample / "repository", repo.root, dirs_exist_ok=True)
    shutil.copytree(sample / "data", home / "data")
    repo.git("remote", "add", "origin", "https://example.org/acme/shop.git")
    with Project(repo.root) as project:
        reply = project.memory_list(scope="all", status="all")
    assert "limits" not in reply["meta"]
    assert {row["key"]: (row.get("status"), row["freshness"]) for row in reply["result"]["notes"]} == {
        "cents": (None, "fresh"),
        "floats": ("superseded", "unanchored"),
        "layout": (None, "fresh"),
        "old-gateway": ("archived", "unanchored"),
        "small-commits": (None, "unanchored"),
    }
    note = shown(repo)
    assert note["anchors"] == ["shop/cart.py::Cart.total"]
    assert (note["text"], note["type"], note["tags"]) == ("Totals are whole cents.", "invariant", ["money"])
    assert (note["origin_pr"], note["source_agent"], note["protected"], note["seen"]) == (
        482,
        "reviewer",
        True,
        2,
    )
    past = repo.ask("recall", as_of="2026-06-01")["notes"]
    assert "Totals are in cents." in [row["text"] for row in past]


def test_a_server_that_watches_many_notes_sees_every_kind_of_change(repo, monkeypatch):
    def texts():
        return sorted(row["text"] for row in project.recall()["result"].get("notes", []))

    monkeypatch.setattr("lodemap.memory.folder_listing.WATCH_FROM", 0)
    folder = repo.root / ".lodemap/notes"
    repo.save(PATH, b"one")
    with Project(repo.root) as project:
        assert [texts() for _ in range(6)] == [["one"]] * 6
        repo.save(PATH, b"two")
        assert texts() == ["two"]
        repo.save(".lodemap/notes/a/b/deep.md", b"three")
        assert texts() == texts() == ["three", "two"]
        (folder / "a").rename(folder / "c")
        (folder / "c/b/deep.md").write_text("four")
        assert texts() == ["four", "two"]
        (folder / "cents.md").unlink()
        assert texts() == ["four"]
        shutil.rmtree(folder)
        repo.save(PATH, b"five")
        assert texts() == ["five"]
