"""Reads the files of a LoreKit store, whose front matter is lines of `field: <JSON or raw text>`."""

import re
from typing import Any, Final

from msgspec import DecodeError, Struct, json

from lodemap.memory import frontmatter, note_file
from lodemap.memory.frontmatter import BrokenError, Document
from lodemap.memory.note import Note
from lodemap.memory.text import has_conflict
from lodemap.memory.times import parse_time

_BLOCK: Final = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_LINE: Final = re.compile(r"(\w[\w-]*):(.*)")
_OURS_ALONE: Final = frozenset(
    {"format", "type", "anchors", "expires", "archived", "supersedes", "superseded_by", "allow", "earlier"}
)
_RENAMED: Final = {"kind": "type", "archived_at": "archived", "expires_at": "expires"}
_COUNT_DIGITS: Final = 9


class Lesson(Struct, frozen=True):
    note: Note
    seen: int
    losses: list[str]


def read(data: bytes) -> Lesson | None:
    """Read a lesson, or give None if the file is not in LoreKit's form."""
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return None
    block = _BLOCK.match(text)
    lines = [_LINE.fullmatch(line) for line in block[1].split("\n") if line.strip()] if block else []
    raw = {line[1].lower().replace("-", "_"): line[2].strip() for line in lines if line}
    if not block or len(raw) != len(lines) or not {"scope", "key"} <= raw.keys() or _OURS_ALONE & raw.keys():
        return None
    if has_conflict(text):
        raise BrokenError("it has merge conflict markers")
    body = frontmatter.read(b"---\n---\n" + text[block.end() :].encode()).body
    try:
        return _lesson({name: _value(name, written) for name, written in raw.items()}, body)
    except RecursionError:
        raise BrokenError("its front matter nests too deeply") from None


def _value(name: str, written: str) -> Any:
    try:
        return json.decode(written)
    except DecodeError:
        return written.strip("[]") if name == "tags" else written or None


def _lesson(values: dict[str, Any], body: str) -> Lesson:
    fields = {
        _RENAMED.get(name, name): _as_text(value) for name, value in values.items() if value is not None
    }
    losses = []
    for name in ("created", "updated"):
        if name in fields and not _is_time(fields[name]):
            del fields[name]
            losses.append(f"`{name}` is no date, and is dropped")
    seen = str(fields.pop("seen_count", 1))
    if not (seen.isdecimal() and len(seen) <= _COUNT_DIGITS):
        seen = "1"
        losses.append("`seen_count` is no count, and is dropped")
    fields = {name: value for name, value in fields.items() if value != "" or name not in _RENAMED.values()}
    note = note_file.from_document(Document(fields, body), "")
    losses += [
        f"`{name}` has its numbers, truth values and nulls turned into text or dropped"
        for name, value in note.unknown.items()
        if value != values[name]
    ]
    kept = {"scope": note.scope, "key": note.key, "type": note.type}
    kept_tags = {"tags": list(note.tags)} if isinstance(fields.get("tags"), list) else {}
    losses += [
        f"`{name}` is put in lower case, without repeats or extra spaces"
        for name, value in (kept | kept_tags).items()
        if fields.get(name, value) != value
    ]
    return Lesson(note, int(seen), losses)


def _as_text(value: Any) -> Any:
    """Our front matter knows only text, lists and tables."""
    if isinstance(value, list):
        return [_as_text(each) for each in value if each is not None]
    if isinstance(value, dict):
        return {name: _as_text(each) for name, each in value.items() if each is not None}
    return value if isinstance(value, str) else json.encode(value).decode()


def _is_time(value: object) -> bool:
    try:
        return bool(parse_time(str(value)))
    except ValueError:
        return False
