"""Notes stay true, and answers keep coming, when things around them go wrong."""

import os

import pytest

from lodemap.analysis.secrets import secrets_in
from lodemap.repo.folders import data_folder

TAX = "export function tax(n: number) { const r = n * 0.2; return Math.round(r) + 1; }\n"


def test_a_carried_note_is_orphaned_when_a_twin_appears_in_a_third_file(repo):
    repo.write(f"#- a.ts\n{TAX}")
    repo.git("add", ".")
    repo.git("commit", "-m", "Add tax")
    repo.run("remember", "Rounds up.", "--anchor", "tax")
    (repo.root / "a.ts").write_text("export {};\n")
    (repo.root / "b.ts").write_text(TAX.replace("tax", "vat"))
    assert "anchors=b.ts::vat" in repo.run("memory", "list")
    (repo.root / "c.ts").write_text(TAX.replace("tax", "duty"))
    assert "freshness=orphaned" in repo.run("memory", "list")


@pytest.mark.parametrize("fault", ["name", "type", "folder"])
def test_questions_about_code_are_answered_without_usable_notes(repo, monkeypatch, fault):
    repo.write(f"#- a.ts\n{TAX}#- .lodemap/notes/one.md\nA note.\n")
    if fault == "folder":
        (data_folder() / "notes").mkdir(parents=True)
        scandir = os.scandir

        def refuse(path):
            if str(path).endswith("notes"):
                raise PermissionError(13, "Permission denied")
            return scandir(path)

        monkeypatch.setattr(os, "scandir", refuse)
    else:
        value = '"a b"' if fault == "name" else "3"
        (repo.root / ".lodemap/config.toml").write_text(f"[memory]\nproject = {value}\n")
    for question in ("orient", "context", "impact"):
        answer = repo.run(question, "tax")
        assert "a.ts" in answer
        assert "Notes are left out" in answer


def test_migration_finds_a_folder_from_the_root_and_updates_added_fields_in_place(repo):
    repo.write("""
        #- .lodemap/notes/one.md
        ---
        # Ask first.
        key: one
        owner: sales
        ---
        Text.
        #- old/one.md
        ---
        key: one
        owner: billing
        ---
        Text.
    """)
    repo.ask("memory_migrate", store="old", to="shared", overwrite=True, yes=True)
    assert "# Ask first.\nkey: one\nowner: billing\n" in (repo.root / ".lodemap/notes/one.md").read_text()


@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ("Run in pwd: /home/u1/app", False),
        ("token: src/auth/Token2Parser.ts", False),
        ("token: https://example.com/v2/Auth", False),
        ("password: src/auth.py:12", False),
        ("password=<the password2>", False),
        ("DB_PASS=" + "s3cr3tP4ss!", True),
        ("**Password:** " + "hunter22x", True),
        ("AccountKey=" + "Zm9vYmFyMTIzNDU2Nzg5MGFi==", True),
        ("SECRET_KEY = " + "'8a-f7#x!k2<9zq0w8e7r6t5y'", True),
    ],
)
def test_a_credential_is_told_from_the_place_where_one_is_kept(text, is_secret):
    assert any(secrets_in(text)) == is_secret


def test_a_drifted_note_is_orphaned_once_commits_show_that_its_name_was_used_again(repo):
    file = repo.root / "a.ts"
    edited = TAX.replace("0.2", "0.3")

    def commit(text):
        file.write_text(text)
        repo.git("add", ".")
        repo.git("commit", "-m", "Change")

    commit(TAX)
    repo.run("remember", "Rounds up.", "--anchor", "tax")
    file.write_text(edited)
    assert "freshness=drifted" in repo.run("memory", "list")
    commit("export {};\n")
    commit(edited)
    assert "freshness=orphaned" in repo.run("memory", "list")


def test_lone_carriage_returns_end_lines(repo):
    repo.write("#- .lodemap/notes/one.md\nText.\n")
    (repo.root / ".lodemap/notes/one.md").write_bytes(b"---\rkey: cents\r---\rText.\r")
    assert "repo::cents" in repo.run("memory", "list")
