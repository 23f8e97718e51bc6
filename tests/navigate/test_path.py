import pytest

from lodemap import UsageError
from lodemap.analysis import chains

APP = """
    #- app.py
    from store import Store, log
    def main():
        prepare()
        save(Store())
    def prepare():
        def inner():
            save(None)
        prepare()
    def save(store: Store):
        store.write()
    def later(run):
        run(prepare)
    def alone(): ...
    def audit():
        log()
    #- store.py
    from disk import flush
    def log(): ...
    class Store:
        def __init__(self):
            log()
        def write(self): ...
    class Disk(Store):
        def write(self):
            flush()
    #- disk.py
    def flush(): ...
"""


def routes(answer):
    return [route["through"] for route in answer.get("routes", [])]


def test_paths_come_shortest_first_with_their_lines_and_survive_cycles(repo):
    answer = repo.write(APP).ask("path", "main", "Store.write")
    assert answer["reaches"] == "yes"
    assert routes(answer) == ["main → save → Store.write", "main → prepare → save → Store.write"]
    first = [(step["line"], step["text"]) for step in answer["steps"] if step["route"] == 1]
    assert first == [(4, "save(Store())"), (10, "store.write()")]
    assert "There are more paths" in repo.run("path", "main", "Store.write", "--max-paths", "1")
    assert routes(repo.ask("path", "prepare", "prepare")) == ["prepare → prepare"]


def test_a_call_of_a_class_goes_on_in_its_constructor(repo):
    assert routes(repo.write(APP).ask("path", "main", "log")) == ["main → Store.__init__ → log"]


def test_overrides_and_callbacks_make_a_possible_path(repo):
    repo.write(APP)
    answer = repo.ask("path", "save", "flush")
    assert (answer["reaches"], routes(answer)) == ("possibly", ["save → Disk.write → flush"])
    assert repo.ask("path", "save", "flush", proven_only=True)["reaches"] == "no known path"
    assert "possible: passed" in repo.run("path", "later", "save")


def test_files_are_joined_by_their_imports(repo):
    answer = repo.write(APP).ask("path", "app.py", "disk.py")
    assert routes(answer) == ["app.py → store.py → disk.py"]
    assert answer["steps"][1]["text"] == "from disk import flush"
    assert routes(repo.ask("path", "audit", "store.py")) == ["audit → log"]


@pytest.mark.parametrize(
    ("source", "target", "bridge", "relation", "legs"),
    [
        ("save", "main", "main", "reaches the source", ["main → save"]),
        ("save", "log", "main", "reaches both", ["main → save", "main → Store.__init__ → log"]),
        ("audit", "Store.__init__", "log", "both reach it", ["audit → log", "Store.__init__ → log"]),
    ],
)
def test_without_a_path_it_gives_the_nearest_bridge(repo, source, target, bridge, relation, legs):
    answer = repo.write(APP).ask("path", source, target)
    assert answer["reaches"] == "no known path"
    assert (answer["bridge"]["id"].partition("::")[2], answer["bridge"]["relation"]) == (bridge, relation)
    assert routes(answer) == legs


def test_it_says_which_limit_stopped_it(repo, monkeypatch):
    repo.write(APP)
    assert "stopped" not in repo.run("path", "alone", "main")
    assert "stopped at depth 1." in repo.run("path", "main", "Store.write", "--depth", "1")
    monkeypatch.setattr(chains, "MAX_VISITS", 2)
    assert "before it would pass 2 symbols" in repo.run("path", "main", "alone")


def test_bad_arguments(repo):
    repo.write(APP)
    assert len(repo.ask("path", "main", "write")["candidates"]) == 2
    with pytest.raises(UsageError, match="max_paths"):
        repo.ask("path", "main", "save", max_paths=0)
