"""Credentials in notes that did not come through `remember`."""

from collections.abc import Iterator
from typing import Any

from msgspec import to_builtins

from lodemap.analysis.secrets import secrets_in
from lodemap.memory.note import Note


def leaks_in(note: Note) -> list[str]:
    """Say which fields look like credentials, without repeating any."""
    return [
        f"{'an added field' if name == 'unknown' else f'its `{name}`'} holds what looks like {secret.kind}"
        for name, value in to_builtins(note).items()
        if not isinstance(value, int)
        for secret in secrets_in("\n".join(_lines("", value)))
    ]


def redacted(text: str) -> str:
    """Even a key or a file's name may be the credential."""
    return "<redacted>" if any(secrets_in(text)) else text


def _lines(label: str, value: Any) -> Iterator[str]:
    """A value keeps its label, since `password` is often all that gives one away."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _lines(f"{name}: ", each)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _lines(label, each)
    else:
        yield f"{label}{value}"
