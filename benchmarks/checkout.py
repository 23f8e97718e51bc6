"""A scratch git copy of a corpus, with a lodemap home of its own."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import corpus

HERE = Path(__file__).resolve().parent
LODEMAP = shlex.split(os.environ["LODEMAP"]) if "LODEMAP" in os.environ else [sys.executable, "-m", "lodemap"]
CODEGRAPH = [sys.executable, HERE / "codegraph.py"]


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    if done.returncode:
        sys.exit(f"{done.stderr[-600:]}\n{shlex.join(map(str, command))[:150]} exited with {done.returncode}")
    return done.stdout


def source_of(name):
    """Unpack a corpus by its name under corpora/, or take a folder as it is."""
    description = HERE / "corpora" / f"{name}.toml"
    return corpus.unpack(description) if description.exists() else Path(name)


class Checkout:
    def __init__(self, scratch):
        self.root, self.home = scratch / "repo", scratch / "home"
        self.env = {**os.environ, "LODEMAP_HOME": str(self.home)}

    def commit(self):
        git = "git", "-C", self.root, "-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost"
        for step in (("init", "-qb", "main"), ("add", "-A"), ("commit", "-qm", "Import")):
            output(*git, "-c", "gc.auto=0", *step)

    def command(self, *arguments):
        return [*LODEMAP, "-C", self.root, *arguments]

    def run(self, *arguments):
        return output(*self.command(*arguments), env=self.env)

    def ask(self, operation, *arguments):
        return json.loads(self.run(operation, "--json", *arguments))["result"]

    def forget(self):
        shutil.rmtree(self.home, ignore_errors=True)


@contextmanager
def checkout(name):
    with tempfile.TemporaryDirectory() as scratch:
        repo = Checkout(Path(scratch))
        shutil.copytree(source_of(name), repo.root, symlinks=True)
        repo.commit()
        yield repo
