"""Hold `api` against griffe's check for breaking changes, over real releases of Python packages.

    python benchmarks/api.py SCRATCH_FOLDER [--show]

Run it with a Python that has lodemap, griffe and pip. The wheels are downloaded into the folder, and
each pair becomes two commits. griffe only reads the source: nothing of the packages is run.
"""

import argparse
import logging
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from zipfile import ZipFile

import griffe

from lodemap.analysis.api import api_findings
from lodemap.analysis.change.delta import Delta, Span
from lodemap.index.worktree import Worktree

PAIRS = [
    ("flask", "2.2.5", "2.3.3"),
    ("flask", "2.3.3", "3.0.0"),
    ("click", "7.1.2", "8.0.0"),
    ("jinja2", "2.11.3", "3.0.0"),
    ("jinja2", "3.0.0", "3.1.0"),
    ("werkzeug", "2.2.3", "3.0.0"),
    ("itsdangerous", "1.1.0", "2.1.0"),
    ("httpx", "0.27.0", "0.28.0"),
    ("packaging", "21.3", "22.0"),
    ("attrs", "21.4.0", "23.1.0"),
]
# The two tools cut some faults differently, such as a renamed parameter. So they are matched in classes.
GRIFFE_CLASSES = {
    "OBJECT_REMOVED": "removed",
    "OBJECT_CHANGED_KIND": "kind",
    "CLASS_REMOVED_BASE": "base",
    "PARAMETER_CHANGED_DEFAULT": "default",
    "ATTRIBUTE_CHANGED_VALUE": "value",
    "ATTRIBUTE_CHANGED_TYPE": "type",
    "RETURN_CHANGED_TYPE": "type",
}
OUR_CLASSES = {
    "api-removed": "removed",
    "api-unexported": "removed",
    "api-kind-changed": "kind",
    "api-base-removed": "base",
    "api-default-changed": "default",
    "api-type-changed": "type",
    "api-abstract-added": "abstract",
}


def unpacked(scratch, name, version):
    folder = scratch / f"{name}-{version}"
    if not folder.exists():
        wheels = scratch / "wheels"
        pattern = re.compile(rf"{name}-{version}-", re.I)
        if not any(pattern.match(one.name) for one in wheels.glob("*.whl")):
            pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:"]
            subprocess.run([*pip, "-d", wheels, f"{name}=={version}"], check=True)
        with ZipFile(next(one for one in wheels.glob("*.whl") if pattern.match(one.name))) as wheel:
            # lodemap reads a stub only where there is no code, so both tools get the code alone.
            wheel.extractall(folder, [one for one in wheel.namelist() if one.endswith(".py")])
        (folder / "pyproject.toml").write_text(
            f'[build-system]\n[project]\nname = "{name}"\nversion = "{version}"\n'
        )
    return folder


def committed(root, old, new):
    if not root.exists():
        git = ["git", "-C", root, "-c", "user.name=bench", "-c", "user.email=bench@localhost"]
        root.mkdir()
        subprocess.run([*git, "init", "-q"], check=True)
        for release in (old, new):
            subprocess.run([*git, "rm", "-rq", "--ignore-unmatch", "."], check=True)
            shutil.copytree(release, root, dirs_exist_ok=True)
            subprocess.run([*git, "add", "-A"], check=True)
            subprocess.run([*git, "commit", "-qm", release.name], check=True)
    return root


def loaded(folder):
    loader = griffe.GriffeLoader(search_paths=[folder], allow_inspection=False)
    for file in sorted(folder.glob("*/__init__.py")):
        loader.load(file.parent.name, try_relative_path=False)
    loader.resolve_aliases(external=False)
    return loader.modules_collection


def defined_at(modules, name):
    """Each tool may tell of a thing under another of its names, so both are taken to its definition."""
    with suppress(KeyError, ValueError, griffe.AliasResolutionError, griffe.CyclicAliasError):
        found = modules[name]
        return found.final_target.path if found.is_alias else found.path
    return name


def theirs(old, new):
    found = {}
    for name, package in old.members.items():
        for one in griffe.find_breaking_changes(package, new[name]):
            kind = GRIFFE_CLASSES.get(one.kind.name, "parameters")
            # griffe names the new object, but for one that was removed.
            where = one.obj.path if kind == "removed" else defined_at(new, one.obj.path)
            where = defined_at(old, where) if kind == "removed" else where
            found[kind, where] = f"{one.kind.name} {one.obj.path} {getattr(one.old_value, 'name', '')}"
    return found


def ours(root, old, new):
    with closing(Worktree(root)) as worktree:
        findings = worktree.ask(lambda index: api_findings(Delta(index, Span(base="HEAD~1"))))
    found = {}
    for one in findings:
        kind, name = OUR_CLASSES.get(one.code, "parameters"), re.match(r"[\w.]+", one.subject)[0]
        if one.subject.startswith(f"{name}(") and name.rpartition(".")[2].lstrip("_")[:1].isupper():
            name += ".__init__"
        found[kind, defined_at(old if kind == "removed" else new, name)] = f"{one.severity} {one.message}"
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--show", action="store_true", help="list each difference")
    arguments = parser.parse_args()
    scratch = arguments.scratch.resolve()
    os.environ["LODEMAP_HOME"] = str(scratch / "home")
    logging.disable(logging.WARNING)
    totals = Counter()
    for name, before, after in PAIRS:
        folders = unpacked(scratch, name, before), unpacked(scratch, name, after)
        old, new = map(loaded, folders)
        a, b = theirs(old, new), ours(committed(scratch / f"{name}-{before}-{after}", *folders), old, new)
        sides = {
            "both": a.keys() & b.keys(),
            "only griffe": a.keys() - b.keys(),
            "only ours": b.keys() - a.keys(),
        }
        print(
            f"{name} {before} to {after}:", ", ".join(f"{side} {len(keys)}" for side, keys in sides.items())
        )
        for side, keys in sides.items():
            totals.update((kind, side) for kind, _ in keys)
            for key in sorted(keys) if arguments.show and side != "both" else ():
                print(f"  {side}, {key[0]}: {(a | b)[key]}")
    print("\n| Kind | Both | Only griffe | Only `api` |\n|---|---|---|---|")
    for kind in sorted({kind for kind, _ in totals}):
        print("|", " | ".join([kind, *(str(totals[kind, side]) for side in sides)]), "|")


if __name__ == "__main__":
    main()
