from fractions import Fraction
from random import Random

import pytest

from lodemap.memory.upkeep.similarity import similar_groups
from lodemap.model.errors import UsageError

NOTES = """
    #- .lodemap/notes/pr1-a.md
    ---
    created: 2020-01-01
    ---
    Prices are in whole cents so never round them here
    #- .lodemap/notes/pr2-a.md
    ---
    scope: global
    created: 2024-01-01
    ---
    prices are in whole cents, so NEVER round them!
    #- .lodemap/notes/pr1-b.md
    Prices are in euros
"""


def members(repo, **named):
    return sorted(row["id"] for row in repo.ask("memory_dedupe", **named).get("members", []))


def test_words_group_notes_across_scopes(repo):
    repo.write(NOTES)
    assert members(repo) == ["global::pr2-a", "repo::pr1-a"]
    for narrower in ({"threshold": 0.91}, {"scope": "repo"}, {"key_prefix": "PR1"}, {"since": "2023-01-01"}):
        assert members(repo, **narrower) == []


def test_settings_give_the_threshold_and_the_class(repo):
    repo.write(NOTES)
    settings = '[memory]\ndedupe_threshold = 0.25\n[[memory.recurrence]]\nname = "money"\nkeys = ["PR2-*"]'
    repo.save(".lodemap/config.toml", settings.encode())
    assert repo.ask("memory_dedupe")["clusters"] == [{"cluster": 1, "size": 3, "recurrence": "money"}]
    assert members(repo, key_pattern=r"^(pr\d+)-") == ["repo::pr1-a", "repo::pr1-b"]


@pytest.mark.parametrize(
    "named",
    [{"key_pattern": "a", "threshold": 0.8}, {"key_pattern": "("}, {"threshold": 0}, {"since": "May"}],
)
def test_wrong_arguments_are_refused(repo, named):
    with pytest.raises(UsageError):
        repo.ask("memory_dedupe", **named)


def test_a_pattern_that_backtracks_is_stopped(repo, monkeypatch):
    monkeypatch.setattr("lodemap.memory.upkeep.key_patterns._SECONDS", 0.3)
    repo.ask("remember", "Some lesson or other.", key="a" * 60 + "-")
    with pytest.raises(UsageError, match="stopped"):
        repo.ask("memory_dedupe", key_pattern="(a+)+$")


@pytest.mark.parametrize("seed", range(30))
def test_groups_are_those_of_comparing_all_pairs(seed):
    random = Random(seed)
    vocabulary = [f"w{number}" for number in range(random.choice([8, 14, 25, 60]))]
    texts = [frozenset(random.sample(vocabulary, random.randrange(len(vocabulary)))) for _ in range(90)]
    threshold = random.choice([0.1, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0])
    groups = []
    for number, one in enumerate(texts):
        least = Fraction(str(threshold))
        near = {at for at, two in enumerate(texts) if one and len(one & two) >= least * len(one | two)}
        joined = {number}.union(*(group for group in groups if group & near))
        groups = [*(group for group in groups if not group & near), joined]
    assert sorted(similar_groups(texts, threshold)) == sorted(map(sorted, groups))
