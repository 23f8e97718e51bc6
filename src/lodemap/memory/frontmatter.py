"""Markdown with YAML front matter, as people edit it.

Every value is read as text, so `007`, `no` and `2026-01-05` mean what they say. A rewrite replaces only
the fields that changed, and so keeps unknown ones, their order and the comments between them.
"""

import re
from collections.abc import Mapping
from typing import Any, Final, TypeVar

import yaml
from msgspec import Struct, ValidationError, convert

from lodemap.memory.text import has_conflict

MAX_BYTES: Final = 1_000_000
_MAX_DEPTH: Final = 20
_BLOCK: Final = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_OPENING: Final = re.compile(r"\s*---[ \t]*\n")
_NOTHING: Final = ("", "~", "null", "Null", "NULL")

_Shape = TypeVar("_Shape")


class BrokenError(Exception):
    """A file cannot be understood. The message says why."""


class Document(Struct, frozen=True):
    fields: dict[str, Any]
    """By name in lower case, with `_` for `-`. Those without a value are left out."""
    body: str
    head: str = ""
    """The front matter as it is written."""
    spans: dict[str, tuple[int, int]] = {}
    """Which lines of `head` each field takes."""


def read(data: bytes) -> Document:
    if len(data) > MAX_BYTES:
        raise BrokenError(f"it is larger than the limit of {MAX_BYTES // 1_000_000} MB")
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise BrokenError("it is not saved as UTF-8") from None
    if has_conflict(text):
        raise BrokenError("it has merge conflict markers")
    if not (block := _BLOCK.match(text)):
        if _OPENING.match(text):
            raise BrokenError("its front matter has no closing `---` line")
        return Document({}, _body(text))
    entries = _entries(block[1], text.count("\n", 0, block.start(1)))
    values = {name: _value(node) for name, (_, node) in entries.items()}
    spans = {name: (key.start_mark.line, _end_line(node)) for name, (key, node) in entries.items()}
    fields = {name: value for name, value in values.items() if value is not None}
    return Document(fields, _body(text[block.end() :]), block[1], spans)


def typed(fields: Mapping[str, Any], shape: type[_Shape]) -> _Shape:
    try:
        return convert(fields, shape, strict=False)
    except ValidationError as error:
        raise BrokenError(f"a field is wrong: {str(error).replace('$.', '')}") from None


def write(changes: Mapping[str, Any], body: str, before: Document | None = None) -> bytes:
    """Set fields to plain values. An empty or false one removes its field."""
    lines = before.head.split("\n")[:-1] if before else []
    spans = before.spans if before else {}
    if before and before.head.lstrip().startswith("{"):
        changes, lines, spans = {**before.fields, **changes}, [], {}
    indent = next((re.split(r"\S", lines[first], maxsplit=1)[0] for first, _ in spans.values()), "")
    dumped = {name: [indent + line for line in _dumped(name, value)] for name, value in changes.items()}
    for name in sorted(dumped.keys() & spans.keys(), key=spans.__getitem__, reverse=True):
        lines[slice(*spans[name])] = dumped.pop(name)
    lines += [line for added in dumped.values() for line in added]
    return "\n".join(["---", *lines, "---", body, ""]).encode()


def _dumped(name: str, value: Any) -> list[str]:
    if not value:
        return []
    # A list of words fits on one line. Anything else merges better with one value a line.
    flow = None if isinstance(value, list | tuple) and isinstance(value[0], str) else False
    text = yaml.dump(
        {name: value},
        Dumper=_Dumper,
        allow_unicode=True,
        default_flow_style=flow,
        sort_keys=False,
        width=1 << 20,
    )
    return text.split("\n")[:-1]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Keep a value on one line, where no part of it can pass for `---` or a conflict marker."""
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if data.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_str)


def _body(text: str) -> str:
    """Drop the blank lines around the text, but not the indentation of its first line."""
    return re.sub(r"\A\s*\n", "", text).rstrip("\n") if text.strip() else ""


def _entries(head: str, first_line: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    try:
        _check_shape(head)
        root = yaml.compose(head, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = first_line + 1 + (error.problem_mark.line if error.problem_mark else 0)
        raise BrokenError(f"its front matter is not valid YAML at line {line}: {error.problem}") from None
    except yaml.YAMLError:
        raise BrokenError("its front matter has control characters") from None
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise BrokenError("its front matter must be lines of `name: value`")
    entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for key, node in root.value:
        if (name := _name(key)) in entries:
            raise BrokenError(f"its front matter has `{name[:40]}` twice")
        entries[name] = key, node
    return entries


def _check_shape(head: str) -> None:
    """Refuse what would make a small file take all memory or the whole stack."""
    depth = 0
    for event in yaml.parse(head, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            raise BrokenError(f"its front matter has YAML aliases, or nests deeper than {_MAX_DEPTH}")


def _name(key: yaml.Node) -> str:
    return str(key.value).strip().lower().replace("-", "_")


def _value(node: yaml.Node) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in _NOTHING else node.value
    if isinstance(node, yaml.SequenceNode):
        return [value for value in map(_value, node.value) if value is not None]
    return {_name(key): value for key, each in node.value if (value := _value(each)) is not None}


def _end_line(node: yaml.Node) -> int:
    """A block ends where the next field starts, so look at its last value to spare the comments."""
    while isinstance(node, yaml.CollectionNode) and node.value and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.line + bool(node.end_mark.column))
