import json

import pytest

from lodemap.model.errors import UnavailableError, UsageError

NOTES = """
    #- .lodemap/notes/old.md
    ---
    created: 2020-01-01
    tags: [ci]
    ---
    An old lesson.
    #- .lodemap/notes/pinned.md
    ---
    created: 2020-01-01
    protected: true
    ---
    An old lesson to keep.
    #- .lodemap/notes/undated.md
    Typed a minute ago.
"""


def matched(repo, **named):
    return sorted(row["id"] for row in repo.ask("memory_groom", **named).get("matched", []))


def test_groom_previews_then_archives_all_but_the_protected_and_can_be_undone(repo):
    repo.write(NOTES).ask("remember", "A new lesson.", key="new")
    assert matched(repo, min_age_days=30) == matched(repo, min_age_days=30, run=True) == ["repo::old"]
    assert matched(repo, min_age_days=30) == []
    assert [row["key"] for row in repo.ask("memory_list", status="archived")["notes"]] == ["old"]
    repo.ask("memory_restore", ["old"])
    assert matched(repo, min_age_days=30) == ["repo::old"]


def test_activity_and_filters_spare_a_note(repo):
    repo.write(NOTES)
    assert matched(repo, unseen_days=30) == ["repo::old"]
    assert matched(repo, tags=["ci"], tags_mode="none") == ["repo::undated"]
    repo.ask("memory_show", ["old"])
    assert matched(repo, unseen_days=30) == []
    assert matched(repo, max_opened_count=0) == ["repo::undated"]
    repo.ask("remember", "Typed a minute ago.", key="undated")
    assert matched(repo, max_seen_count=1) == ["repo::old"]


@pytest.mark.parametrize("named", [{}, {"scope": "all"}, {"scope": "repo::*"}, {"tags": ","}])
def test_no_condition_is_refused(repo, named):
    with pytest.raises(UsageError):
        repo.ask("memory_groom", run=True, **named)
    with pytest.raises(UsageError):
        repo.ask("memory_policy", "create", "all", **named)


def test_a_policy_is_created_updated_run_and_deleted(repo):
    repo.write(NOTES).ask("memory_policy", "create", "Stale", min_age_days=30, tags="ci", tags_mode="none")
    assert matched(repo, policy="stale") == []
    repo.ask("memory_policy", "update", "stale", clear="tags", max_read_count=0)
    conditions = {"min_age_days": 30, "max_read_count": 0}
    assert repo.ask("memory_policy")["policies"] == [{"id": "stale", "conditions": conditions}]
    assert matched(repo, policy="stale") == ["repo::old"]
    for action, named in (("update", {"clear": list(conditions)}), ("create", conditions), ("delete", {})):
        with pytest.raises(UsageError):
            repo.ask("memory_policy", action, "stale", **named)
    repo.ask("memory_policy", "delete", "stale", yes=True)
    assert not repo.ask("memory_policy").get("policies")


def test_unknown_keys_are_kept_but_an_unknown_condition_never_runs(repo, home):
    file = home / "config/note-policies.json"
    file.parent.mkdir(exist_ok=True)
    policy = {"owner": "ci", "conditions": {"max_seen_count": 1, "min_age": 9}}
    file.write_text(json.dumps({"format": 1, "x": 1, "policies": {"a": policy}}), "utf-8-sig")
    repo.ask("memory_policy", "update", "a", max_seen_count=2)
    policy["conditions"]["max_seen_count"] = 2
    assert json.loads(file.read_text()) == {"format": 1, "x": 1, "policies": {"a": policy}}
    with pytest.raises(UnavailableError, match="min_age"):
        repo.ask("memory_groom", policy="a", run=True)
    for text in ("{", "[]", '{"format": 2}'):
        file.write_text(text)
        with pytest.raises(UnavailableError):
            repo.ask("memory_policy", "create", "b", unseen_days=9)
        assert file.read_text() == text
