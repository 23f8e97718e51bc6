"""Time `recall` with few notes and with many, in one run."""

import argparse
import json
import os
import random
import re
import statistics
import time
from contextlib import ExitStack

from checkout import checkout

import lodemap
from lodemap.index.worktree import Worktree
from lodemap.memory import note_file
from lodemap.memory.anchors import Anchors
from lodemap.memory.note import Note


def fill(repo, count, chance):
    """Write notes straight into the personal store: the corpus's own words, each on one of its functions."""
    os.environ["LODEMAP_HOME"] = str(repo.home)
    scope = repo.ask("remember", "The session cookie is signed.")["scope"]
    symbols = [json.loads(line) for line in repo.run("export", "symbols").splitlines()]
    functions = [one["id"] for one in symbols if one["kind"] in ("function", "method")]
    words = re.findall(r"[a-z]{3,}", " ".join(path.read_text("utf-8") for path in repo.root.rglob("*.py")))
    folder = repo.home / "data/notes/many"
    folder.mkdir()
    with Worktree(repo.root).open() as index:
        anchors = Anchors(index)
        for number in range(count - 1):
            text, anchor = " ".join(chance.choices(words, k=30)), anchors.tie(chance.choice(functions))
            note = Note(scope=scope, key=f"note-{number}", text=text, anchors=(anchor,), created=number + 1)
            (folder / f"{number}.md").write_bytes(note_file.encode(note))


def seconds(repo, action):
    os.environ["LODEMAP_HOME"] = str(repo.home)
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="flask")
    parser.add_argument("--task", default="where is the session cookie signed")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with ExitStack() as stack:
        repos = {count: stack.enter_context(checkout(options.corpus)) for count in (100, 10_000)}
        projects = {}
        for count, repo in repos.items():
            fill(repo, count, random.Random(1))
            first = seconds(repo, lambda repo=repo: repo.run("recall"))
            print(f"first recall with {count:,} notes that it has never seen: {first:.1f} s")
            projects[repo] = stack.enter_context(lodemap.Project(repo.root))
        ways = {
            "command, with a task": lambda repo: repo.run("recall", options.task),
            "command, with nothing": lambda repo: repo.run("recall"),
            "running server, with a task": lambda repo: projects[repo].recall(options.task),
        }
        for name, way in ways.items():
            rounds = [
                [seconds(repo, lambda repo=repo, way=way: way(repo)) for repo in repos.values()]
                for _ in range(options.rounds)
            ]
            few, many = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name}: {few:.3f} s with 100, {many:.3f} s with 10,000, ratio {many / few:.2f}")


if __name__ == "__main__":
    main()
