"""A note as a Markdown file. docs/note-format.md is the specification."""

from typing import Any, Final

from msgspec import to_builtins

from lodemap.memory import frontmatter
from lodemap.memory.frontmatter import BrokenError, Document
from lodemap.memory.note import Note, normal_key
from lodemap.memory.times import format_time, parse_time

VERSION: Final = 1
_FIELDS: Final = [name for name in Note.__struct_fields__ if name not in ("text", "unknown")]
_TIMES: Final = ("created", "updated", "expires", "archived")
_WORD_LISTS: Final = ("tags", "supersedes", "allow")
_WORDS: Final = ("key", "scope", "type", "superseded_by")
_TRUTH: Final = {"yes": "true", "on": "true", "no": "false", "off": "false"}


def decode(data: bytes, default_key: str) -> Note:
    """Read a note, whose scope is as it is written, or "" if it names none."""
    return from_document(frontmatter.read(data), default_key)


def from_document(document: Document, default_key: str) -> Note:
    written = dict(document.fields)
    if (version := written.pop("format", str(VERSION))) != str(VERSION):
        raise BrokenError(f"it has format {version!s:.20}, and this version of lodemap reads {VERSION}")
    known = {name: _read(name, written.pop(name)) for name in _FIELDS if name in written}
    defaults = {"key": normal_key(default_key), "scope": "", "text": document.body, "unknown": written}
    return frontmatter.typed(defaults | known, Note)


def encode(note: Note, before: tuple[Note, bytes] | None = None) -> bytes:
    """Write a note. With the note and the file that it was before, touch only what has changed."""
    fields = _fields(note)
    if not before:
        return frontmatter.write({"format": VERSION} | fields | note.unknown, note.text)
    old = _fields(before[0]) | before[0].unknown
    new = dict.fromkeys(old) | fields | note.unknown
    changes = {name: value for name, value in new.items() if value != old.get(name)}
    return frontmatter.write(changes, note.text, frontmatter.read(before[1]))


def _fields(note: Note) -> dict[str, Any]:
    fields = {name: to_builtins(getattr(note, name)) for name in _FIELDS}
    for version in fields["earlier"]:
        version["until"] = format_time(version["until"])
    return fields | {name: format_time(fields[name]) for name in _TIMES}


def _read(name: str, value: Any) -> Any:
    """Accept the ways in which people write a field. What is of another shape is refused later."""
    items = value if isinstance(value, list) else [value]
    if name in _TIMES:
        return _time(name, value)
    if name == "anchors":
        return [{"target": item} if isinstance(item, str) else item for item in items]
    if name == "earlier":
        return [
            one | {"until": _time(name, one.get("until"))} if isinstance(one, dict) else one for one in items
        ]
    if name in _WORD_LISTS and all(isinstance(item, str) for item in items):
        words = value.split(",") if isinstance(value, str) else items
        return list(dict.fromkeys(filter(None, map(normal_key, words))))
    if not isinstance(value, str):
        return value
    if name == "protected":
        return _TRUTH.get(value.lower(), value)
    if name == "origin_pr":
        return value.lstrip("#0") or "0"
    return normal_key(value) if name in _WORDS else value


def _time(name: str, value: object) -> int:
    try:
        return parse_time(str(value), end_of_day=name == "expires")
    except ValueError:
        raise BrokenError(f"`{name}` must be a date such as 2026-01-31, not {value!r:.40}") from None
