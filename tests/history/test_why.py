import pytest
from support import Repo

from lodemap import UsageError

CART = """
    #- cart.py
    # Copyright 2020 Shop. You cannot use this file unless you comply with the licence.

    # Prices are whole cents because floats round badly.
    def total(items):
        # Add them up.
        note = "# no comment, because it is a string"
        cents = sum(item.cents for item in items if item.is_sold)
        return cents + shipping(items, note)  # Carriers bill by parcel, so we ask each time.

    def shipping(items, note):
        return 5
"""


@pytest.fixture
def shop(repo):
    return repo.write(CART).commit("Add the cart")


def trail(answer):
    return {row["text"].partition("\n")[0]: row.get("did") for row in answer.get("commits", [])}


@pytest.mark.parametrize("start, end", [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_only_comments_that_give_a_reason_are_quoted(repo, start, end):
    repo.write(CART).save("cart.py", start + (repo.root / "cart.py").read_bytes().replace(b"\n", end))
    answer = repo.ask("why", target="cart.py")
    assert [(row["id"], row["line"]) for row in answer["comments"]] == [
        ("cart.py::total", 3),
        ("cart.py::total", 8),
    ]
    assert answer["comments"][0]["text"] == "Prices are whole cents because floats round badly."
    assert answer["basis"] == "comment"
    assert "no commits yet" in repo.run("why", "total")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.ts",
            "/**\n * Waits.\n *\n * Twice, because it flakes.\n */\nfunction f() { g('// because no'); }",
        ),
        ("a.go", "package a\nfunc f() {\n\t// Twice,\n\t// because it flakes.\n\tg()\n}"),
        ("a.c", "void f() { /* Twice, because it flakes. */ g(); }"),
        ("a.py", 'def f():\n    """Wait.\n\n    Twice, because it flakes.\n    """\n'),
    ],
)
def test_comments_lose_their_marks(repo, path, text):
    repo.save(path, text.encode())
    assert [row["text"] for row in repo.ask("why", target="f")["comments"]] == ["Twice, because it flakes."]


def test_a_symbol_is_followed_through_renames_and_moves_without_format_or_neighbours(shop):
    shop.replace("cart.py", "cents + ", "1 + cents + ")
    shop.commit("Add a cent\n\nSee the list.\n\nBanks round down, so we lose one.\n\nSigned-off-by: test")
    shop.replace("cart.py", "shipping(items, note)  #", "shipping(\n        items,\n        note,\n    )  #")
    shop.commit("Format")
    shop.replace("cart.py", "return 5", "return 6")
    shop.commit("Raise shipping")
    shop.git("mv", "cart.py", "the basket.py")
    shop.commit("Rename the file")
    shop.replace("the basket.py", "def total", "def amount")
    shop.commit("Rename the function")
    first, mark, rest = (shop.root / "the basket.py").read_bytes().partition(b"def shipping")
    shop.save("the basket.py", mark + rest + b"\n".join(b"A%d = 1" % n for n in range(60)))
    shop.save("money.py", b"import os\n" * 60 + first)
    shop.commit("Split")
    shop.replace("money.py", "import os\n", "import os, re\n\n")
    answer = shop.ask("why", target="amount")
    assert trail(answer) == {
        "Add the cart": "introduced",
        "Add a cent": "changed",
        "Rename the function": "renamed",
        "Split": "moved",
    }
    assert [row["text"] for row in answer["commits"][:2]] == [
        "Add the cart",
        "Add a cent\nBanks round down, so we lose one.",
    ]


def test_what_stood_in_the_same_place_is_not_its_past(shop):
    shop.replace("cart.py", "def shipping(items, note):\n    return 5", "def tax(rate):\n    return rate * 2")
    shop.commit("Add tax")
    assert trail(shop.ask("why", target="tax")) == {"Add tax": "introduced"}


def test_lines_have_only_their_own_commits(shop):
    shop.replace("cart.py", "cents + ", "1 + cents + ")
    shop.commit("Add a cent")
    shop.replace("cart.py", "# Copyright", "\n\n# Copyright")
    assert trail(shop.ask("why", target="cart.py:9")) == {"Add the cart": "introduced"}
    assert trail(shop.ask("why", target="cart.py:10"))["Add a cent"] == "changed"


def test_uncommitted_work_is_told_apart(shop):
    shop.replace("cart.py", "return 5", "return 6\ndef fresh(): ...")
    assert "shipping was changed by an edit that is not committed" in shop.run("why", "shipping")
    assert trail(shop.ask("why", target="shipping")) == {"Add the cart": "introduced"}
    assert trail(shop.ask("why", target="fresh")) == {}


def test_a_question_finds_comments_and_messages(shop):
    shop.save("ci.txt", b"slow\n")
    shop.commit("Pin the runner\n\nNewer images drop the locale.")
    assert shop.ask("why", "why are prices in cents?")["comments"][0]["line"] == 3
    answer = shop.ask("why", "why is the runner pinned")
    assert (answer["basis"], list(trail(answer))) == ("commit", ["Pin the runner"])
    assert shop.ask("why", 'why "kafka" OR NOT rabbits*')["basis"] == "none"


def test_it_says_when_nothing_gives_a_reason(shop):
    assert "No decision, note, comment or commit message gives a reason" in shop.run("why", "shipping")


def test_notes_and_decisions_outweigh_comments(shop):
    shop.run("remember", "Cents came with the bank's API", "--anchor", "total", "--type", "rationale")
    assert shop.ask("why", target="total")["basis"] == "note"
    shop.write("""
        #- docs/adr/0001-cents.md
        # 1. Keep cents

        ## Status

        Accepted

        ## Decision

        All of `cart.py` counts in cents.
    """)
    assert shop.ask("why", target="total")["basis"] == "decision"


def test_the_edge_of_a_shallow_clone_introduces_nothing(shop, tmp_path_factory):
    shop.save("other.txt", b"x")
    clone = tmp_path_factory.mktemp("clone")
    shop.commit("Other").git("clone", "-q", "--depth=1", shop.root.as_uri(), str(clone))
    assert trail(Repo(clone).ask("why", target="total")) == {}
    assert "shallow" in Repo(clone).run("why", "total")


def test_the_settings_of_git_change_nothing(shop):
    shop.save(".gitattributes", b"*.py diff=own\n")
    for key, value in {"diff.own.textconv": "false", "diff.noprefix": "true", "color.ui": "always"}.items():
        shop.git("config", key, value)
    assert trail(shop.ask("why", target="total")) == {"Add the cart": "introduced"}


def test_bad_input_is_refused(shop):
    with pytest.raises(UsageError, match="a question, a target or both"):
        shop.ask("why", " ")
    assert shop.ask("why", target="totl")["found"] is False
    assert shop.ask("why", target="cart.py:900")["found"] is False
    assert shop.ask("why", "../what?")["basis"] == "none"
