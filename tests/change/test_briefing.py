import pytest

from lodemap import UsageError


@pytest.fixture
def shop(repo):
    repo.write("""
        #- quiet.py
        def calm(): return 1
        def lone(): return 1
        def tidy(): return 1
        def gone(a): return [a]
        #- busy.py
        def hot(): return 1
        def sold(items): return sorted(item.name.lower() for item in items if item.is_sold and item.price)
        #- tests/test_a.py
        def test_a(): return 1
    """)
    users = "".join(f"def use{n}(): return calm() + hot() + tidy()\n" for n in range(5))
    repo.save("users.py", f"from quiet import calm, tidy\nfrom busy import hot\n{users}".encode())
    return repo.commit("Open")


def age(shop):
    for number in range(10):
        shop.replace("busy.py", "def hot", f"N{number} = 1\ndef hot")
        shop.commit()


def edit(shop):
    shop.git("tag", "seen")
    shop.write("""
        #- quiet.py
        def calm(): return 2
        def lone(x): return 1
        def tidy():
            return 1  # One.
        class New:
            def member(self): ...
        #- tests/test_a.py
        def test_a(): return 2
    """).commit("Rework")
    shop.replace("busy.py", "return 1", "return 2")


def names(rows):
    return [row["id"].partition("::")[2] for row in rows]


def test_a_hub_in_a_quiet_file_comes_first(shop):
    age(shop)
    edit(shop)
    answer = shop.ask("briefing", "seen")
    assert names(answer["changed"]) == ["calm", "hot", "lone"]
    assert [(row["tier"], row.get("users"), row.get("earlier_commits")) for row in answer["changed"]] == [
        ("surprising", 5, 1),
        ("hub", 5, 11),
        ("ordinary", None, None),
    ]
    assert (names(answer["added"]), names(answer["removed"])) == (["New"], ["gone"])
    assert [row["text"] for row in answer["commits"]] == ["Rework"]
    assert answer["other_files"] == [{"path": "tests/test_a.py", "role": "test"}]
    narrow = shop.ask("briefing", "seen", path="busy.py")
    assert (names(narrow["changed"]), narrow.get("commits")) == (["hot"], None)


def test_a_short_history_calls_nothing_surprising(shop):
    edit(shop)
    assert [row["tier"] for row in shop.ask("briefing", "seen")["changed"]] == ["hub", "hub", "ordinary"]
    assert "Surprise is not assessed" in shop.run("briefing", "seen")


def test_a_renamed_file_keeps_its_past_and_is_one_row(shop):
    age(shop)
    shop.git("tag", "seen")
    shop.git("mv", "busy.py", "lively.py")
    shop.replace("users.py", "busy", "lively")
    shop.commit().replace("lively.py", "return 1", "return 2")
    changed = shop.ask("briefing", "seen")["changed"]
    assert {row["id"]: row["tier"] for row in changed} == {
        "lively.py::hot": "hub",
        "lively.py": "ordinary",
        "users.py": "ordinary",
    }


def test_an_unknown_ref_is_an_error(shop):
    for base in ("nowhere", " "):
        with pytest.raises(UsageError):
            shop.ask("briefing", base)
