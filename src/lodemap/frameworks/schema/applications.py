"""Which application a file belongs to. Two in one repository may each have a table `user`."""

from posixpath import dirname
from typing import Final

from lodemap.index.schema import BASE_NAME
from lodemap.index.view import IN_LIST, Index, listed

_MANIFESTS: Final = (
    *("manage.py", "pyproject.toml", "setup.py", "package.json", "go.mod", "composer.json", "Gemfile"),
    *("pom.xml", "build.gradle", "build.gradle.kts", "Cargo.toml"),
)


class Applications:
    def __init__(self, index: Index) -> None:
        rows = index.rows(
            f"SELECT path FROM files WHERE {BASE_NAME} {IN_LIST} ORDER BY 1", listed(_MANIFESTS)
        )
        self._roots = {dirname(path) for (path,) in rows}

    def of(self, path: str) -> str:
        """Give the nearest folder with a manifest, or "" for the root."""
        folder = dirname(path)
        while folder and folder not in self._roots:
            folder = dirname(folder)
        return folder
