"""Local code intelligence for coding agents and the people beside them."""

from typing import TYPE_CHECKING, Any

from lodemap.model.errors import LodemapError, UnavailableError, UsageError

if TYPE_CHECKING:
    from lodemap.surfaces.project import Project

__all__ = ["LodemapError", "Project", "UnavailableError", "UsageError"]


def __getattr__(name: str) -> Any:
    # Loaded late, because every command and every worker process imports this package.
    if name == "Project":
        from lodemap.surfaces.project import Project

        return Project
    raise AttributeError(f"module 'lodemap' has no attribute {name!r}")
