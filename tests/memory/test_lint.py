import pytest

from lodemap.surfaces.cli import main

GOOD = "Prices are in cents, so never round."
TOKEN = "ghp_" + "a1b2c3d4e5" * 4
BROKEN = {
    "empty-value": ("", ""),
    "short-value": ("", "Careful."),
    "untrimmed-value": ("", f"  {GOOD}"),
    "empty-key": ('key: ""\n', GOOD),
    "volatile-key": ("key: review-pr482\n", GOOD),
    "malformed-scope": ("scope: repo:shop\n", GOOD),
    "unkinded-state-record": ("", '{"last_run": 17}'),
    "hidden-metadata": ("", f"<!-- meta: status=active -->\n{GOOD}"),
}


def save(repo, head, text, name="one"):
    repo.save(f".lodemap/notes/{name}.md", f"---\n{head}---\n{text}\n".encode())


def codes(repo, **named):
    return [finding["code"] for finding in repo.ask("memory_lint", **named).get("findings", [])]


def status(repo):
    return main(["-C", str(repo.root), "memory", "lint"])


@pytest.mark.parametrize("rule", BROKEN)
def test_a_rule_fails_the_gate_until_the_note_allows_it(repo, rule):
    head, text = BROKEN[rule]
    save(repo, head, text)
    assert (codes(repo), status(repo)) == ([f"note-{rule}"], 1)
    save(repo, f"{head}allow: [note-{rule}]\n", text)
    assert (codes(repo), status(repo)) == ([], 0)


def test_lookalikes_and_files_from_windows_pass(repo):
    save(repo, "key: oauth2-sha256-wcag22-expr1-v1.2.3\n", f"{GOOD}\n\n---\n\nstatus = 1\n# Title", "a")
    save(repo, "type: state\n", '{"last_run": 17}', "b")
    save(repo, "", "Write `<!-- toc -->` first.\n```\n<!-- toc -->\n```", "c")
    save(repo, "archived: 2020-01-01\n", "Short.", "d")
    repo.save(".lodemap/notes/e.md", f"\ufeff---\r\nKey: E\r\n---\r\n\r\n{GOOD}\r\n\r\n".encode())
    assert codes(repo) == []


def test_metadata_hides_in_a_header_or_in_second_front_matter(repo):
    save(repo, "", f"seen_count=3\n\n# Money\n{GOOD}", "a")
    save(repo, "", f"---\nstatus: active\n---\n{GOOD}", "b")
    assert codes(repo) == ["note-hidden-metadata"] * 2


def test_unreadable_files_and_twins_are_named_but_an_override_is_not(repo):
    save(repo, "key: [\n", GOOD, "broken")
    save(repo, "key: prices\n", GOOD, "a")
    save(repo, "key: Prices\n", GOOD, "b")
    repo.ask("remember", "Mine says otherwise.", key="prices")
    assert codes(repo) == ["note-unreadable", "note-duplicate-key"]
    assert codes(repo, store="personal") == []


@pytest.mark.parametrize(
    ("head", "text"), [("", f"Use {TOKEN}"), (f"key: {TOKEN}\n", "Short."), (f"mine: {TOKEN}\n", GOOD)]
)
def test_a_credential_is_reported_and_never_repeated(repo, head, text):
    save(repo, head, text)
    assert "note-credential" in codes(repo)
    assert TOKEN not in repo.run("memory", "lint", "--json")


def test_an_orphan_is_told_without_failing(repo):
    repo.save("cart.py", b"def total():\n    return 1\n")
    repo.ask("remember", GOOD, anchor="total")
    repo.save("cart.py", b"PRICE = 'none'\n")
    assert (codes(repo), status(repo)) == (["note-orphaned-anchor"], 0)
