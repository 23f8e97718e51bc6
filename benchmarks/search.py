#!/usr/bin/env python3
"""Score what `orient` ranks first for real bug reports and commit subjects."""

import argparse
import json
import os
import time
from pathlib import Path

import score_search
from checkout import HERE, checkout

import lodemap


def opt_in(corpus, repo):
    repo.run("index")
    start = time.perf_counter()
    report = repo.run("embed").splitlines()[1:]
    print(f"{corpus}: embedded in {time.perf_counter() - start:.0f} s, {', '.join(report)}", flush=True)


def ranked(corpus, queries, embed):
    with checkout(corpus) as repo:
        if embed:
            opt_in(corpus, repo)
        os.environ["LODEMAP_HOME"] = str(repo.home)
        with lodemap.Project(repo.root) as project:
            for task, query in queries.items():
                reply = project.orient(query, limit=10)
                # A fallback to keywords must not be scored as the work of embeddings.
                if notes := [
                    note for note in reply["meta"].get("limits", []) if "embeddings" in note.lower()
                ]:
                    raise SystemExit(f"{task}: {notes[0]}")
                found = reply["result"]
                files = tuple(file["path"] for file in found.get("files", []))
                symbols = dict.fromkeys(symbol["id"].split("#")[0] for symbol in found.get("symbols", []))
                yield task, score_search.Result(files, tuple(symbols))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", type=Path, default=sorted((HERE / "tasks").glob("*.jsonl")))
    parser.add_argument("--embed", action="store_true", help="Run `lodemap embed` first, and time it.")
    options = parser.parse_args()
    for path in options.tasks:
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
        results = {}
        for corpus in dict.fromkeys(row["corpus"] for row in rows):
            queries = {row["id"]: row["query"] for row in rows if row["corpus"] == corpus}
            results.update(ranked(corpus, queries, options.embed))
        print(path.name)
        score_search.report(score_search.read_tasks(path), results)


if __name__ == "__main__":
    main()
