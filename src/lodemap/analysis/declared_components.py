"""The parts of a system that its people have named in the configuration."""

from msgspec import Struct

from lodemap.index.records import File
from lodemap.index.view import Index
from lodemap.repo.config import ConfigError, config_section
from lodemap.repo.patterns import Patterns


class Component(Struct, frozen=True):
    paths: tuple[str, ...]
    """Patterns as in `.gitignore`."""
    description: str = ""
    owner: str = ""
    tags: tuple[str, ...] = ()


def components_of(index: Index) -> dict[str, Component]:
    return config_section(index.repository.root, "components", dict[str, Component])


def files_of(index: Index, component: Component) -> list[File]:
    patterns = Patterns(component.paths)
    if patterns.invalid:
        raise ConfigError(f"[components] has {patterns.invalid[0]!r}, which is not a pattern such as 'shop/'")
    return [file for file in index.files() if patterns.verdict(file.path)]
