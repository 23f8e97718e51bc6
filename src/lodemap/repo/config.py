"""The repository's own settings, in `.lodemap/config.toml`.

Users keep this file in git and share it between versions of lodemap, so unknown keys are never an error.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from zlib import crc32

from msgspec import ValidationError, convert

from lodemap.model.errors import SkippedError, UnavailableError
from lodemap.model.files import Role
from lodemap.repo.repository import Repository

if TYPE_CHECKING:
    from lodemap.repo.patterns import Patterns

CONFIG_PATH = ".lodemap/config.toml"

_Section = TypeVar("_Section")


class ConfigError(UnavailableError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"{CONFIG_PATH}: {problem}")


@dataclass(frozen=True, slots=True)
class Config:
    include: "Patterns | None" = None
    """What is indexed although git ignores it."""
    exclude: "Patterns | None" = None
    roles: "tuple[tuple[Role, Patterns], ...]" = ()
    """Overrides, in the order of the file. The last that matches wins."""
    role_digest: str = ""
    """Changes when the overrides do."""
    problems: tuple[str, ...] = ()
    """What was wrong but could be passed over."""


def config_section(root: Path, name: str, shape: type[_Section]) -> _Section:
    """Read one table into a struct whose fields have defaults. A mistake in another table does no harm."""
    try:
        return convert(_tables(root).get(name, {}), shape)
    except ValidationError as error:
        raise ConfigError(f"[{name}] is wrong: {str(error).replace('$.', '')}") from None


def _tables(root: Path) -> dict[str, Any]:
    if not os.path.lexists(root / CONFIG_PATH):
        return {}
    # Loaded here because most repositories have no such file, and every command pays for an import.
    import tomllib

    try:
        return tomllib.loads(Repository(root).read(CONFIG_PATH).decode("utf-8-sig"))
    except SkippedError as error:
        raise ConfigError(f"cannot be used ({error}). It must be a text file in UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise ConfigError(
            f'not valid TOML in UTF-8: {error}. Expected lines like exclude = ["dist/"]'
        ) from error


def load_config(root: Path) -> Config:
    """Return what decides the index of the tree at `root`, or the defaults if it has no settings."""
    if not (table := _tables(root)):
        return Config()
    from lodemap.repo.patterns import Patterns

    overrides = _role_table(table)
    roles = [name for name in overrides if name in list(Role)]
    values = {key: table.get(key, []) for key in ("include", "exclude")}
    values |= {f"roles.{name}": overrides[name] for name in roles}
    patterns = {key: Patterns(_pattern_list(key, value)) for key, value in values.items()}
    problems = [
        f"{key}: {line!r} is not a valid pattern" for key in patterns for line in patterns[key].invalid
    ]
    problems += [f"roles.{name} is not one of {', '.join(Role)}" for name in overrides if name not in roles]
    return Config(
        include=patterns["include"] if values["include"] else None,
        exclude=patterns["exclude"] if values["exclude"] else None,
        roles=tuple((Role(name), patterns[f"roles.{name}"]) for name in roles),
        role_digest=f"{crc32(repr([(name, overrides[name]) for name in roles]).encode()):08x}"
        if roles
        else "",
        problems=tuple(f"{CONFIG_PATH}: {problem}, so it has no effect" for problem in problems),
    )


def _role_table(table: dict[str, Any]) -> dict[str, Any]:
    roles = table.get("roles", {})
    if not isinstance(roles, dict):
        raise ConfigError('`roles` must be a table of pattern lists, such as roles.test = ["qa/"]')
    return roles


def _pattern_list(key: str, value: object) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(line, str) for line in value):
        raise ConfigError(f'`{key}` must be a list of strings, such as {key} = ["build/", "*.gen.ts"]')
    return value
