"""Which reader takes which file."""

import configparser
import posixpath
from collections.abc import Callable, Container
from typing import Final

from lodemap.repo.builds import python, tasks, toolchains
from lodemap.repo.builds.manifest import Manifest

_READERS: Final[dict[str, Callable[[Manifest], None]]] = {
    name: reader
    for names, reader in {
        "pyproject.toml": python.read_pyproject,
        "setup.cfg tox.ini pytest.ini": python.read_ini,
        "setup.py": python.read_setup,
        "package.json": tasks.read_package,
        "composer.json": tasks.read_composer,
        "Makefile makefile GNUmakefile": tasks.read_makefile,
        "Rakefile": tasks.read_rakefile,
        "Gemfile": tasks.read_gemfile,
        "go.mod": toolchains.read_go,
        "Cargo.toml": toolchains.read_cargo,
        "pom.xml": toolchains.read_maven,
        "build.gradle build.gradle.kts settings.gradle settings.gradle.kts": toolchains.read_gradle,
        "CMakeLists.txt": toolchains.read_cmake,
        "*.sln *.slnx *.csproj *.fsproj": toolchains.read_dotnet,
        "Package.swift": toolchains.read_swift,
    }.items()
    for name in names.split()
}


def reader_of(path: str) -> Callable[[Manifest], None] | None:
    return _READERS.get(posixpath.basename(path)) or _READERS.get(f"*{posixpath.splitext(path)[1]}")


def read_manifest(path: str, text: str, paths: Container[str]) -> Manifest | None:
    """Return None for a file that is no manifest, or cannot be parsed. `paths` has all files."""
    if not (reader := reader_of(path)):
        return None
    manifest = Manifest(path, text, paths)
    try:
        reader(manifest)
    except (ValueError, RecursionError, configparser.Error):
        return None
    return manifest
