#!/usr/bin/env python3
"""Measure time, memory and disk. Machines are noisy, so each time stands beside another of the same run.

`peer` compares with CodeGraph. `scale` compares ten times Django with Django.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from statistics import median

import anyio
import psutil
from checkout import CODEGRAPH, Checkout, checkout, output, source_of
from mcp import Client, StdioServerParameters

PYTHON_CALLER = "\n\ndef {new}():\n    return {name}()\n"
# A file, a function in it, and text to append that calls the function.
PROBES = {
    "flask": ("src/flask/helpers.py", "get_debug_flag", PYTHON_CALLER),
    "django": ("django/utils/text.py", "slugify", PYTHON_CALLER),
    "django-ten": ("copy0/djang0/utils/text.py", "slugify", PYTHON_CALLER),
    "openjdk": (
        "java.base/java/util/Base64.java",
        "Base64.getMimeDecoder",
        "\nclass {new} {{ Object run() {{ return {name}(); }} }}\n",
    ),
}
_numbers = count()


def seconds(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def add_caller(name, *repos):
    file, function, caller = PROBES[name]
    new = f"latecomer{next(_numbers)}"
    for repo in repos:
        with (repo.root / file).open("a") as source:
            source.write(caller.format(new=new, name=function))
    return new


def target_of(name):
    return "::".join(PROBES[name][:2])


def cold(repo):
    """Index from nothing. Return the seconds, the peak memory of the process tree and the disk, in MB."""
    repo.forget()
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(repo.command("index"), env=repo.env, **quiet)
    while True:
        try:
            assert process.wait(0.2) == 0
            break
        except psutil.TimeoutExpired:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(True)]))
    disk = sum(file.stat().st_size for file in repo.home.rglob("*") if file.is_file())
    return time.perf_counter() - started, peak / 1e6, disk / 1e6


def over_mcp(repo, name, *flags):
    """Return the median seconds of a warm call, and of the first call after an edit."""

    async def session():
        program, *arguments = map(str, repo.command("mcp", *flags))
        async with Client(StdioServerParameters(command=program, args=arguments, env=repo.env)) as client:

            async def timed(must_show=""):
                started = time.perf_counter()
                result = await client.call_tool("impact", {"target": target_of(name), "budget": 20_000})
                assert must_show in result.content[0].text and not result.is_error, result
                return time.perf_counter() - started

            warm = [await timed() for _ in range(12)][3:]
            return median(warm), median([await timed(add_caller(name, repo)) for _ in range(7)])

    return anyio.run(session)


def peer(name, runs):
    function, target = PROBES[name][1], target_of(name)
    with checkout(name) as ours, checkout(name) as theirs:

        def ask_peer(*arguments):
            return seconds(output, *CODEGRAPH, "run", *arguments, cwd=theirs.root)

        pairs = {"From nothing to two answers": [], "A command": [], "An edit to an answer": []}
        for _ in range(runs):
            wall, memory, disk = cold(ours)
            wall += seconds(ours.run, "orient", function) + seconds(ours.run, "callers", target)
            cost = json.loads(output(*CODEGRAPH, "index", theirs.root))
            their_wall = cost["wall_s"] + ask_peer("query", function) + ask_peer("callers", function)
            pairs["From nothing to two answers"].append((wall, their_wall))
        pairs["A command"] = [
            (seconds(ours.run, "callers", target), ask_peer("callers", function)) for _ in range(9)
        ]
        for _ in range(5):
            add_caller(name, ours, theirs)
            their_wall = ask_peer("sync") + ask_peer("callers", function)
            pairs["An edit to an answer"].append((seconds(ours.run, "callers", target), their_wall))
        command = median(their for _, their in pairs["A command"])
        pairs["A warm MCP call, against its command"] = [(over_mcp(ours, name)[0], command)]
    print(f"| {name} | lodemap | CodeGraph | Ratio |\n|---|---|---|---|")
    for title, measured in pairs.items():
        our, their = (median(side) for side in zip(*measured, strict=True))
        print(f"| {title} | {our:.2f} s | {their:.2f} s | {median(a / b for a, b in measured):.2f} |")
    for title, our, their in (("Peak memory", memory, cost["peak_rss_mb"]), ("Disk", disk, cost["index_mb"])):
        their *= 2**20 / 1e6
        print(f"| {title} | {our:.0f} MB | {their:.0f} MB | {our / their:.2f} |")


@contextmanager
def ten_djangos():
    """Each copy has a package name of its own, so that no two have the same facts or links."""
    with tempfile.TemporaryDirectory() as scratch:
        repo, source = Checkout(Path(scratch)), source_of("django")
        for file in (file for file in source.rglob("*") if file.is_file()):
            data = file.read_bytes()
            for number in range(10):
                path = re.sub(r"^django\b", f"djang{number}", file.relative_to(source).as_posix())
                copy = repo.root / f"copy{number}" / path
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(re.sub(rb"\bdjango\b", b"djang%d" % number, data))
        repo.commit()
        yield repo


def scale(names):
    print("| Corpus | Lines of code | Cold | A line | Disk | A line | Memory | Warm | After an edit |")
    print("|---|---|---|---|---|---|---|---|---|")
    first = None
    for name in ("django", *names):
        with ten_djangos() if name == "django-ten" else checkout(name) as repo:
            wall, memory, disk = cold(repo)
            lines = sum(row["lines"] for row in repo.ask("status")["languages"] if row["language"] != "text")
            warm, edited = over_mcp(repo, name)
        first = first or (wall / lines, disk / lines, edited)
        print(
            f"| {name} | {lines:,} | {wall:.0f} s | {wall / lines / first[0]:.2f} | {disk:.0f} MB "
            f"| {disk / lines / first[1]:.2f} | {memory:.0f} MB | {warm * 1000:.0f} ms "
            f"| {edited * 1000:.0f} ms ({edited / first[2]:.1f}) |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["peer", "scale"])
    parser.add_argument("names", nargs="*", metavar="CORPUS", help=", ".join(PROBES))
    parser.add_argument("--runs", type=int, default=3, help="how many first builds to compare")
    options = parser.parse_args()
    if options.kind == "scale":
        scale(options.names or ["django-ten", "openjdk"])
    else:
        for name in options.names or ["django", "flask"]:
            peer(name, options.runs)


if __name__ == "__main__":
    main()
