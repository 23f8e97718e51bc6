"""The JSON form of a reply, for programs."""

from collections.abc import Iterator
from typing import Any

from msgspec import json, to_builtins

from lodemap.operations.reply import META_SECTIONS, Reply, Section


def render(reply: Reply) -> str:
    result: dict[str, Any] = {}
    meta: dict[str, Any] = {"revision": reply.revision or None, "omitted": reply.omitted}
    for section in reply.sections:
        values = [item.value for item in section.items]
        place = meta if section.name in META_SECTIONS else result
        place[section.name] = values if section.is_list else next(iter(values), None)
    envelope = {"op": reply.op, "result": _pruned(to_builtins(result)), "meta": _pruned(to_builtins(meta))}
    return json.encode(envelope).decode() + "\n"


def sizes(section: Section) -> Iterator[int]:
    """Tell how many bytes each item takes."""
    return (len(json.encode(item.value)) + 1 for item in section.items)


def line_overhead(number: int) -> int:
    """Tell how many bytes a line of code takes beyond its own: here an escaped line end."""
    return 2


def _pruned(value: Any) -> Any:
    """Leave out empty values. Zero and false are not empty."""
    if isinstance(value, dict):
        return {key: _pruned(each) for key, each in value.items() if each or each == 0}
    return [_pruned(each) for each in value] if isinstance(value, list | tuple) else value
