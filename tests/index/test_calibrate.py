import gzip

import pytest

from lodemap import UsageError

KEY = """\
{"corpus": "shop"}
{"file": "a.py", "line": 3, "name": "f", "targets": [["a.py", 1, 1]]}

{"file": "a.py", "line": 4, "name": "g", "targets": [["a.py", 1, 1]]}
{"file": "a.py", "line": 5, "name": "print", "targets": []}
"""


@pytest.fixture
def shop(repo):
    repo.save("a.py", b"def f(): ...\ndef g(): ...\nf()\ng()\nprint()\nf()\n")
    return repo


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("key.jsonl", KEY.encode()),
        ("key.jsonl", KEY.replace("\n", "\r\n").encode("utf-8-sig")),
        ("key.jsonl.gz", gzip.compress(KEY.encode())),
    ],
    ids=["plain", "Windows", "gzip"],
)
def test_only_links_that_the_key_speaks_of_are_judged(shop, name, data):
    shop.save(name, data)
    rule = {
        "language": "python",
        "rule": "scope",
        "tier": "proven",
        "precision": 0.5,
        "right": 1,
        "judged": 2,
    }
    assert shop.ask("calibrate", name) == {"sites": 2, "recalled": 1, "rules": [rule]}


def test_a_bad_row_is_named(shop):
    shop.save("key.jsonl", (KEY + '{"file": "a.py"}\n').encode())
    with pytest.raises(UsageError, match="line 6"):
        shop.ask("calibrate", "key.jsonl")


def test_a_link_has_a_confidence_only_where_its_rule_was_measured(repo):
    repo.write("""
        #- a.py
        def f(): ...
        f()
        #- a.rb
        def g; end
        g
    """)
    assert 0.9 < repo.ask("callers", "f")["calls"][0]["confidence"] <= 1
    assert "confidence" not in repo.ask("callers", "g")["calls"][0]


def test_a_key_for_files_that_are_not_here_says_so(repo):
    repo.write("""
        #- key.jsonl
        {"file": "gone.py", "line": 1, "name": "f", "targets": [["gone.py", 1, 1]]}
    """)
    assert "count as missed: gone.py" in repo.run("calibrate", "key.jsonl")
