import json
import os
import shutil
import subprocess
import sys

import pytest
from support import Repo

from lodemap.model.errors import UsageError

SHOP = """
    #- cart.py
    from tax import rate
    def total():
        return 10 * rate()


    def clear():
        first = 1
        second = 2
        third = 3
        return []
    #- tax.py
    def rate():
        return 2
    #- notes [1].txt
    one
"""
NOTES = "notes [1].txt"
with_scripts = pytest.mark.skipif(os.name == "nt", reason="stands a script in for a program")


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def branch(repo, name, path, old, new, start="main"):
    repo.git("checkout", "-qb", name, start)
    repo.replace(path, old, new)
    repo.commit(name).git("checkout", "-q", "main")


def diverge(repo, path=NOTES, old="one"):
    branch(repo, "side", path, old, "side")
    repo.replace(path, old, "main")
    return repo.commit()


def merges(result):
    return {one["name"]: one.get("merge") for one in result["changes"]}


def pairs(result):
    return {"+".join(sorted((one["first"], one["second"]))): one["merge"] for one in result.get("pairs", ())}


def hazards(result):
    return [(one["kind"], *one["witnesses"]) for one in result.get("hazards", ())]


def test_two_edits_of_a_line_conflict_and_a_third_lands_first(shop):
    branch(shop, "a", "cart.py", "10", "11")
    branch(shop, "b", "cart.py", "10", "12")
    branch(shop, "c", NOTES, "one", "two")
    result = shop.ask("conflicts")
    assert merges(result) == {"a": "clean", "b": "clean", "c": "clean"}
    assert result["changes"][0]["name"] == "c"
    assert pairs(result) == {"a+b": "conflict"}
    assert result["pairs"][0]["conflicted"] == ["cart.py"]
    assert hazards(result) == [("write_write", "cart.py::total")]


@pytest.mark.parametrize(("suffix", "kind"), [("0", "write_write"), ("\n    print()", "shared_append")])
def test_edits_of_one_function_that_git_merges(shop, suffix, kind):
    branch(shop, "a", "cart.py", "first = 1", f"first = 1{suffix}")
    branch(shop, "b", "cart.py", "third = 3", f"third = 3{suffix}")
    result = shop.ask("conflicts")
    assert (pairs(result), hazards(result)) == ({"a+b": "clean"}, [(kind, "cart.py::clear")])


def test_what_is_called_lands_first(shop):
    branch(shop, "a", "cart.py", "10", "11")
    branch(shop, "b", "cart.py", "return []", "return [rate()]")
    branch(shop, "c", "tax.py", "rate()", "rate(country)")
    result = shop.ask("conflicts")
    assert result["changes"][0]["name"] == "c"
    assert hazards(result) == [
        ("read_after_write", "cart.py::total uses tax.py::rate"),
        ("possible_read_after_write", "cart.py::clear may use tax.py::rate"),
    ]


def test_a_call_of_what_the_base_has_removed(shop):
    branch(shop, "a", "cart.py", "return []", "return [rate()]")
    shop.replace("tax.py", "def rate", "def levy")
    result = shop.commit().ask("conflicts")
    assert merges(result) == {"a": "clean"}
    assert hazards(result) == [("possible_read_after_write", "cart.py::clear may use tax.py::rate")]


def test_a_renamed_file_hides_nothing(shop):
    branch(shop, "a", "cart.py", "10", "11")
    shop.git("mv", "cart.py", "basket.py")
    shop.replace("basket.py", "10", "12")
    result = shop.commit().ask("conflicts")
    assert result["changes"][0]["conflicted"] == ["basket.py"]
    assert ("write_write", "cart.py::total") in hazards(result)


def test_a_split_folder_conflicts_in_no_file(shop):
    shop.write("#- old/a.txt\na\n#- old/b.txt\nb\n").commit().git("checkout", "-qb", "side")
    shop.write("#- old/c.txt\nc\n").commit().git("checkout", "-q", "main")
    shutil.rmtree(shop.root / "old")
    shop.write("#- one/a.txt\na\n#- two/b.txt\nb\n").commit()
    assert merges(shop.ask("conflicts")) == {"side": "conflict"}
    with pytest.raises(subprocess.CalledProcessError):
        shop.git("merge", "side")


def test_a_conflict_with_the_base_is_not_blamed_on_others(shop):
    branch(diverge(shop), "fresh", "tax.py", "2", "3")
    result = shop.ask("conflicts")
    assert (list(merges(result).items()), pairs(result)) == ([("fresh", "clean"), ("side", "conflict")], {})
    assert "those with side are not assessed" in shop.run("conflicts")


def test_shared_commits_are_no_hazard_and_squashed_ones_are_left_out(shop):
    branch(shop, "z", "cart.py", "10", "11")
    branch(shop, "a", "cart.py", "11", "12", start="z")
    branch(shop, "b", "cart.py", "[]", "()", start="z")
    branch(shop, "squashed", NOTES, "one", "two")
    shop.replace(NOTES, "one", "two")
    result = shop.commit().ask("conflicts")
    assert (next(iter(merges(result))), len(merges(result)), hazards(result)) == ("z", 3, [])
    assert [(one["first"], one["stacked"]) for one in result["pairs"]] == [("z", True)] * 2


def test_uncommitted_work_and_tasks_count_and_the_repository_stays_as_it_is(shop, home):
    branch(shop, "a", "tax.py", "2", "3")
    shop.replace("tax.py", "2", "4")
    shop.save("new/é.py", b"x = 1\n")
    (shop.root / NOTES).unlink()

    def contents():
        return {path: path.read_bytes() for path in shop.root.rglob("*") if path.is_file()}

    before = contents()
    result = shop.ask("conflicts", tasks=["sum: total"])
    assert pairs(result) == {"a+working tree": "conflict"}
    assert {one["name"]: one["files"] for one in result["changes"]} == {"working tree": 3, "a": 1, "sum": 1}
    assert hazards(result).count(("read_after_write", "cart.py::total uses tax.py::rate")) == 2
    assert contents() == before
    assert not list((home / "cache/merges").iterdir())


def test_uncommitted_line_ends_are_those_that_git_would_commit(shop):
    branch(shop, "a", "cart.py", "10", "11")
    shop.git("config", "core.autocrlf", "true")
    shop.replace("cart.py", "[]", "()")
    shop.replace("cart.py", "\n", "\r\n")
    result = shop.ask("conflicts")
    assert (merges(result), pairs(result)) == ({"a": "clean", "working tree": "clean"}, {})


def test_a_merge_in_progress_and_a_detached_head(shop):
    with pytest.raises(subprocess.CalledProcessError):
        diverge(shop).git("merge", "side")
    shop.save(NOTES, b"both\n")
    result = shop.ask("conflicts")
    assert (merges(result)["working tree"], result["pairs"][0]["stacked"]) == ("clean", True)
    shop.git("checkout", "-qf", "--detach", "side")
    shop.git("branch", "-D", "side")
    assert merges(shop.ask("conflicts")) == {"working tree": "conflict"}


@pytest.mark.parametrize(
    ("attribute", "setting", "expected"),
    [
        ("merge=own", "merge.own.driver", "not assessed"),
        ("merge=union", "merge.union.driver", "not assessed"),
        ("merge=union", "merge.own.driver", "clean"),
        ("merge=text", "merge.text.driver", "not assessed"),
        ("filter=own", "filter.own.clean", "conflict"),
    ],
)
def test_no_configured_program_runs(shop, tmp_path, attribute, setting, expected):
    diverge(shop.write(f"#- .gitattributes\n*.txt {attribute}\n").commit())
    shop.git("config", "--global", setting, f"touch '{(tmp_path / 'ran').as_posix()}'")
    shop.git("config", "--global", "merge.renormalize", "true")
    shop.save("new.txt", b"new\n")
    assert merges(shop.ask("conflicts"))["side"] == expected
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("attribute", "expected"), [("-merge", "conflict"), ("merge=own", "not assessed")])
def test_attributes_can_stop_a_merge_that_would_be_clean(shop, attribute, expected):
    shop.save(".git/info/attributes", f"*.py {attribute}\n".encode())
    branch(shop, "a", "cart.py", "10", "11")
    branch(shop, "b", "tax.py", "2", "3")
    shop.replace("cart.py", "[]", "()")
    assert merges(shop.commit().ask("conflicts")) == {"a": expected, "b": "clean"}


def test_a_shallow_clone_without_the_merge_base(shop, tmp_path):
    diverge(shop).git("clone", "-q", "--depth=1", "--no-single-branch", shop.root.as_uri(), tmp_path / "thin")
    (change,) = Repo(tmp_path / "thin").ask("conflicts", branches=["origin/side"])["changes"]
    assert (change["merge"], "no common ancestor" in change["not_assessed"][0]) == ("not assessed", True)


@pytest.mark.parametrize("lost", ["side:cart.py", "side^{tree}"])
def test_a_missing_object(shop, lost):
    name = diverge(shop, "cart.py", "10").git("rev-parse", lost).strip()
    path = shop.root / ".git/objects" / name[:2] / name[2:]
    path.chmod(0o600)
    path.unlink()
    assert merges(shop.ask("conflicts")) == {"side": "not assessed"}


def test_limits_are_told(shop, monkeypatch):
    monkeypatch.setattr("lodemap.analysis.coordination.collisions.MAX_FILES", 0)
    branch(shop, "a", "cart.py", "10", "11")
    for number in range(21):
        shop.git("branch", f"b{number}", "a")
    text = shop.run("conflicts")
    assert "past the limit of 20 branches" in text
    assert "a changes 1 files, past the limit of 0 for its symbols" in text


def test_bad_input(repo):
    with pytest.raises(UsageError, match="no commit yet"):
        repo.ask("conflicts")
    repo.write(SHOP).commit()
    for options in ({"base": "nowhere"}, {"base": "--all"}, {"branches": ["--all"]}):
        with pytest.raises(UsageError, match="knows no commit"):
            repo.ask("conflicts", **options)
    with pytest.raises(UsageError, match="not a git repository"):
        Repo(repo.root.parent / "plain").ask("conflicts")


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Leave on the PATH only git, and the Python scripts that a test adds."""
    folder = tmp_path / "bin"
    folder.mkdir()

    def add(name, code):
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_text(f"#!{sys.executable} -S\nimport os, sys\n{code}\n")
        (folder / name).chmod(0o700)

    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return add


@with_scripts
def test_an_old_git_merges_nothing(shop, program):
    real = os.path.realpath(shutil.which("git"))
    diverge(shop)
    program("git", f"print('git version 2.37.1') if 'version' in sys.argv else os.execv({real!r}, sys.argv)")
    result = shop.ask("conflicts")
    assert (merges(result), hazards(result)) == ({"side": "not assessed"}, [("write_write", NOTES)])


@with_scripts
def test_pull_requests(shop, program):
    branch(shop, "theirs", "tax.py", "2", "3")
    tip, patch = shop.git("rev-parse", "theirs").strip(), shop.git("diff", "main", "theirs")
    shop.git("branch", "-D", "theirs")
    branch(shop, "mine", "tax.py", "2", "4")
    tips = [tip, "a" * 40, "b" * 40, shop.git("rev-parse", "mine").strip()]
    listed = json.dumps([{"number": number, "headRefOid": one} for number, one in enumerate(tips, 1)])
    program("gh", f"print({listed!r} if 'list' in sys.argv else {patch!r} if '2' in sys.argv else 'junk')")
    assert merges(shop.ask("conflicts")) == {"mine": "clean"}
    result = shop.ask("conflicts", pull_requests=True)
    assert merges(result) == {"mine": "clean", "#1": "clean", "#2": "not assessed", "#3": "not assessed"}
    assert pairs(result) == {"#1+mine": "conflict", "#2+mine": "not assessed"}


@with_scripts
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("", "gh is not installed"),
        ("sys.exit('log in first')", "gh failed: log in first"),
        ("""print('[{"number": 1, "headRefOid": "--all"}]')""", "gh gave no list"),
    ],
)
def test_pull_requests_without_a_working_gh(shop, program, code, message):
    if code:
        program("gh", code)
    assert f"Pull requests are not assessed: {message}" in shop.run("conflicts", "--pull-requests")
