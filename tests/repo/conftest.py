import os
import subprocess

import pytest

from lodemap.repo.repository import Repository
from lodemap.repo.sweep import is_file, is_restless, sweep


class Tree:
    """A folder, and the stamps that an index would keep for it."""

    def __init__(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        self.known = {}

    def write(self, *paths, text="x\n"):
        for path in paths:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode())

    def configure(self, text):
        self.write(".lodemap/config.toml", text=text)

    def git(self, *arguments, check=True):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        done = subprocess.run(command, cwd=self.root, check=check, capture_output=True)
        return done.stdout.decode().strip()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Change", "--allow-empty")

    def sweep(self, suspects=None):
        if suspects is not None:
            suspects = [*suspects, *(key for key, stamp in self.known.items() if is_restless(key, stamp))]
        result = sweep(Repository.find(self.root), self.known, suspects)
        self.known = {key: stamp for key, stamp in (self.known | result.changes).items() if stamp is not None}
        return result

    def files(self):
        self.sweep()
        return {key for key in self.known if is_file(key)}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home folder without the developer's own git settings."""
    folder = tmp_path / "user"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "XDG_CONFIG_HOME"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return folder


@pytest.fixture
def new_tree(home):
    return Tree


@pytest.fixture
def plain(new_tree, tmp_path):
    return new_tree(tmp_path / "project")


@pytest.fixture
def tree(plain):
    plain.git("init", "-q")
    return plain


@pytest.fixture(params=["tree", "plain"])
def either(request):
    return request.getfixturevalue(request.param)
