import pytest

pytest.register_assert_rewrite("support")

from support import Repo  # noqa: E402


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's own folders and git settings."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("LODEMAP_HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # Progress appears after a second, which would make output depend on the machine's speed.
    monkeypatch.setattr("lodemap.surfaces.progress._SILENCE", float("inf"))
    return folder


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.git("init", "-qb", "main")
    return repo
