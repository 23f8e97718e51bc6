#!/usr/bin/env python3
"""Score what `orient` ranks first for real bug reports and commit subjects."""

import argparse
import json
import os
from pathlib import Path

import score_search
from checkout import HERE, checkout

import lodemap


def ranked(corpus, queries):
    with checkout(corpus) as repo:
        os.environ["LODEMAP_HOME"] = str(repo.home)
        with lodemap.Project(repo.root) as project:
            for task, query in queries.items():
                found = project.orient(query, limit=10)["result"]
                files = tuple(file["path"] for file in found.get("files", []))
                symbols = dict.fromkeys(symbol["id"].split("#")[0] for symbol in found.get("symbols", []))
                yield task, score_search.Result(files, tuple(symbols))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", type=Path, default=sorted((HERE / "tasks").glob("*.jsonl")))
    options = parser.parse_args()
    for path in options.tasks:
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
        results = {}
        for corpus in dict.fromkeys(row["corpus"] for row in rows):
            results.update(
                ranked(corpus, {row["id"]: row["query"] for row in rows if row["corpus"] == corpus})
            )
        print(path.name)
        score_search.report(score_search.read_tasks(path), results)


if __name__ == "__main__":
    main()
