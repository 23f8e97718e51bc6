#!/usr/bin/env python3
"""Print the accuracy table: our call edges, and if asked CodeGraph's, against the compilers' keys."""

import argparse
import json
import tomllib
from collections import defaultdict

import score_calls
from checkout import CODEGRAPH, HERE, checkout, output

SHIPPED = HERE.parent / "src/lodemap/analysis/calibration.json"


def language_of(name):
    return tomllib.loads((HERE / "corpora" / f"{name}.toml").read_text())["language"]


def figures(key, edges):
    scored = score_calls.score(score_calls.Key(key), score_calls.parse_edges(edges.splitlines()))
    return "{precision:.3f} / {recall:.3f}".format_map(scored.figures)


def main():
    every = [key.name.removesuffix(".jsonl.gz") for key in sorted((HERE / "keys").iterdir())]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=sorted(every, key=language_of), metavar="CORPUS")
    parser.add_argument("--peer", action="store_true", help="measure CodeGraph too")
    parser.add_argument("--calibrate", action="store_true", help="rewrite the confidences that lodemap ships")
    options = parser.parse_args()
    if options.calibrate and set(options.names) != set(every):
        parser.error("--calibrate takes all corpora")

    counts = defaultdict(dict)
    print("| Corpus | Language | lodemap |" + " CodeGraph |" * options.peer)
    print("|---|---|---|" + "---|" * options.peer)
    for name in options.names:
        key = HERE / "keys" / f"{name}.jsonl.gz"
        with checkout(name) as repo:
            row = [name, language_of(name), figures(key, repo.run("export", "calls"))]
            for rule in repo.ask("calibrate", key)["rules"] if options.calibrate else ():
                right, judged = counts[rule["language"]].get(rule["rule"], (0, 0))
                counts[rule["language"]][rule["rule"]] = right + rule["right"], judged + rule["judged"]
            if options.peer:
                output(*CODEGRAPH, "index", repo.root)
                row.append(figures(key, output(*CODEGRAPH, "edges", repo.root)))
        print(f"| {' | '.join(row)} |", flush=True)
    if options.calibrate:
        lines = [
            f'  "{language}": {json.dumps(rules, sort_keys=True)}'
            for language, rules in sorted(counts.items())
        ]
        SHIPPED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
