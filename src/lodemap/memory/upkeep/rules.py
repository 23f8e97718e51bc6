"""The lint rules that judge one note by itself."""

import re
from collections.abc import Callable
from typing import Final

from msgspec import DecodeError, Struct, json

from lodemap.memory.note import Note
from lodemap.memory.scopes import FORMS, is_well_formed

SHORTEST_TEXT: Final = 12
_VOLATILE: Final = re.compile(r"\d{6}|(?<![a-z0-9])(?:pr|issue)[-_#]?\d+(?![a-z0-9])")
_CODE: Final = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_FRONT_MATTER: Final = re.compile(r"--- *\n[\w-]+:.*?\n--- *(?:\n|\Z)", re.DOTALL)
_HEADER: Final = re.compile(r"(?:[\w-]++ *+=.*+\n\s*+)++# ")


class Rule(Struct, frozen=True):
    code: str
    is_broken: Callable[[Note], object]
    message: str
    fix: str


def _is_record(text: str) -> bool:
    try:
        return text.lstrip().startswith(("{", "[")) and json.decode(text) is not None
    except (DecodeError, RecursionError):
        return False


def _hides_metadata(text: str) -> bool:
    """A comment inside code is an example, and a rule or an assignment further down is prose."""
    has_comment = "<!--" in text and "-->" in _CODE.sub("", text).partition("<!--")[2]
    return has_comment or bool(_FRONT_MATTER.match(text.lstrip()) or _HEADER.match(text.lstrip()))


RULES: Final = (
    Rule(
        "note-empty-value",
        lambda note: not note.text.strip(),
        "It has no text.",
        "Write the lesson below the front matter, or delete the note.",
    ),
    Rule(
        "note-short-value",
        lambda note: 0 < len(note.text.strip()) < SHORTEST_TEXT,
        f"Its text has fewer than {SHORTEST_TEXT} characters.",
        "Say what holds, and when.",
    ),
    Rule(
        "note-untrimmed-value",
        lambda note: note.text != note.text.strip(),
        "Its text starts or ends with white space.",
        "Remove the white space.",
    ),
    Rule("note-empty-key", lambda note: not note.key, "Its key is empty.", "Give it a `key`."),
    Rule(
        "note-volatile-key",
        lambda note: _VOLATILE.search(note.key),
        "Its key names one occasion, so the same lesson will never count as seen again.",
        "Name the lesson in the key, and put a pull request's number in `origin_pr`.",
    ),
    Rule(
        "note-malformed-scope",
        lambda note: not is_well_formed(note.scope),
        "Its scope is malformed, so it applies nowhere.",
        f"Set `scope` to {FORMS}.",
    ),
    Rule(
        "note-unkinded-state-record",
        lambda note: not note.type and _is_record(note.text),
        "Its text is JSON and it has no type, so agents are shown it as a lesson.",
        "Add `type: state`.",
    ),
    Rule(
        "note-hidden-metadata",
        lambda note: _hides_metadata(note.text),
        "Its text holds an HTML comment, second front matter or a `name=value` header.",
        "Move those facts into the front matter, where filters see them.",
    ),
)
