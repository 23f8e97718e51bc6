"""The eight filters, for listing, searching and retention alike."""

from collections.abc import Sequence
from typing import Final, Literal

from msgspec import Struct

from lodemap.memory.note import Note, normal_key
from lodemap.model.errors import UsageError

Mode = Literal["in", "nin"]
DIMENSIONS: Final = (
    "tags",
    "type",
    "host",
    "trigger",
    "source_agent",
    "origin_repo",
    "origin_branch",
    "origin_pr",
)


class Filters(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A note must pass all that are given.

    Args:
        tags: Only notes with these tags.
        tags_mode: How many of the tags a note must have. By default any.
        type: Only notes of these types.
        type_mode: `nin` wants a type, but none of those.
        host: Only notes that were written in these programs.
        host_mode: `nin` wants a host, but none of those.
        trigger: Only notes with these triggers.
        trigger_mode: `nin` wants a trigger, but none of those.
        source_agent: Only notes by these agents.
        source_agent_mode: `nin` wants an agent, but none of those.
        origin_repo: Only notes that were written in these repositories.
        origin_repo_mode: `nin` wants a repository, but none of those.
        origin_branch: Only notes that were written on these branches.
        origin_branch_mode: `nin` wants a branch, but none of those.
        origin_pr: Only notes from these pull requests, by number.
        origin_pr_mode: `nin` wants a pull request, but none of those.
    """

    tags: list[str] | None = None
    tags_mode: Literal["any", "all", "none"] | None = None
    type: list[str] | None = None
    type_mode: Mode | None = None
    host: list[str] | None = None
    host_mode: Mode | None = None
    trigger: list[str] | None = None
    trigger_mode: Mode | None = None
    source_agent: list[str] | None = None
    source_agent_mode: Mode | None = None
    origin_repo: list[str] | None = None
    origin_repo_mode: Mode | None = None
    origin_branch: list[str] | None = None
    origin_branch_mode: Mode | None = None
    origin_pr: list[str] | None = None
    origin_pr_mode: Mode | None = None

    def __post_init__(self) -> None:
        for name in DIMENSIONS:
            values = getattr(self, name)
            if values == [] or (values is None and getattr(self, f"{name}_mode")):
                raise UsageError(f"{name}: expected one or more values, as a filter without any selects all")
        for number in self.origin_pr or ():
            if not number.strip().removeprefix("#").isdecimal():
                raise UsageError(f"origin_pr: expected numbers such as 482, but got {number[:40]!r}")

    def passes(self, note: Note) -> bool:
        return all(
            _passes(name, getattr(note, name), wanted, getattr(self, f"{name}_mode"))
            for name in DIMENSIONS
            if (wanted := getattr(self, name))
        )


def _passes(name: str, value: Sequence[str] | int, given: Sequence[str], mode: str | None) -> bool:
    wanted = {normal_key(each).lstrip("#0" if name == "origin_pr" else "") for each in given}
    if isinstance(value, tuple):
        return wanted.issubset(value) if mode == "all" else wanted.isdisjoint(value) == (mode == "none")
    return bool(value) and (normal_key(str(value)) in wanted) != (mode == "nin")
