import pickle

import pytest

from lodemap.model.errors import LodemapError
from lodemap.repo.config import Config, load_config
from lodemap.repo.roles import role_of


def load(tree, text):
    tree.configure(text)
    return load_config(tree.root)


def test_a_file_from_windows_or_a_later_version_is_read(plain):
    config = load(plain, '\ufefffuture = 1\r\n\r\n[roles]\r\ntest = ["qa/"]\r\n[later]\r\nx = 2\r\n')
    assert role_of("qa/check.py", b"", config) == "test"
    assert config.problems == ()


def test_the_last_matching_override_wins_also_in_a_worker(plain):
    config = load(plain, '[roles]\nvendored = ["lib/", "!lib/ours.py"]\nsource = ["lib/patched/", "tests/"]')
    config = pickle.loads(pickle.dumps(config))
    roles = {
        "lib/a.py": "vendored",
        "lib/ours.py": "source",
        "lib/patched/a.py": "source",
        "tests/a.py": "source",
    }
    assert {path: role_of(path, b"", config) for path in roles} == roles


def test_the_digest_follows_the_overrides_alone(plain):
    assert load(plain, 'exclude = ["a"]').role_digest == Config().role_digest
    texts = ["", 'roles.test = ["a"]', 'roles.test = ["b"]', 'roles.doc = ["b"]']
    assert len({load(plain, text).role_digest for text in texts}) == len(texts)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("exclude = [", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("\0", "text file"),
        ('exclude = "dist"', "`exclude` must be a list of strings"),
        ("include = [1]", "`include` must be a list of strings"),
        ("roles = []", "`roles` must be a table"),
        ("roles.test = true", "`roles.test` must be a list of strings"),
    ],
    ids=range(7),
)
def test_an_error_names_file_key_and_shape(plain, text, words):
    with pytest.raises(LodemapError, match=rf"config\.toml: .*{words}"):
        load(plain, text)


@pytest.mark.parametrize("pattern", ["!", "a\\", "[z-a]"])
def test_a_bad_pattern_is_reported_and_the_others_work(plain, pattern):
    plain.write("a.py", "b.log")
    config = load(plain, f"exclude = ['{pattern}', '*.log', '.lodemap']")
    assert [repr(pattern) in problem for problem in config.problems] == [True]
    assert plain.files() == {"a.py"}


def test_an_unknown_role_is_reported(plain):
    assert "roles.tests is not one of source, test" in load(plain, 'roles.tests = ["a"]').problems[0]
