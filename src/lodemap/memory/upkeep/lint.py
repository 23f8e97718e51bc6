"""All that is wrong with the notes, as findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from lodemap.index.view import Index
from lodemap.memory.catalog import Held
from lodemap.memory.notebook import Notebook, Status
from lodemap.memory.placements import Placements
from lodemap.memory.scopes import is_well_formed
from lodemap.memory.upkeep.leaks import leaks_in, redacted
from lodemap.memory.upkeep.rules import RULES
from lodemap.model.anchors import Freshness
from lodemap.model.findings import Evidence, Finding, Severity


def note_findings(notebook: Notebook, index: Index, scope: str = "", store: str = "") -> list[Finding]:
    """List the gravest first. A note whose scope is unknown or malformed may belong to any scope."""
    notebook.scopes.check_filter(scope)
    notes = [
        held
        for held in notebook.notes("all", store)
        if not is_well_formed(held.note.scope) or notebook.scopes.selects(scope, held.note.scope)
    ]
    active = [held for held in notes if notebook.status(held) is Status.ACTIVE]
    findings = [
        *_unreadable(notebook, store),
        *_leaks(notebook, notes),
        *_twins(notebook, notes),
        *_broken_rules(notebook, active),
        *_orphans(notebook, Placements(notebook, index), active),
    ]
    return sorted(findings, key=lambda one: (list(Severity).index(one.severity), one.path, one.code))


def _unless_allowed(notebook: Notebook, held: Held, code: str, **fields: Any) -> Iterator[Finding]:
    if {code, code.removeprefix("note-")}.isdisjoint(held.note.allow):
        yield Finding(
            code=code,
            subject=f"{redacted(notebook.name_of(held.note))} ({held.store})",
            path=redacted(notebook.where(held)),
            silence=f"Add `allow: [{code}]` to its front matter.",
            **fields,
        )


def _unreadable(notebook: Notebook, store: str) -> Iterator[Finding]:
    for name, handle, why in notebook.catalog.problems():
        if store in ("", name):
            yield Finding(
                code="note-unreadable",
                severity=Severity.ERROR,
                subject=f"{redacted(handle)} ({name})",
                path=redacted(notebook.store(name).where(handle)),
                message=f"It cannot be read: {redacted(why)}.",
                fix="Mend the file.",
                silence="Move it out of the store, or start its name with a dot.",
            )


def _leaks(notebook: Notebook, notes: Sequence[Held]) -> Iterator[Finding]:
    for held in notes:
        if leaks := leaks_in(held.note):
            yield from _unless_allowed(
                notebook,
                held,
                "note-credential",
                severity=Severity.ERROR,
                message=f"{leaks[0][0].upper()}{leaks[0][1:]}.",
                evidence=tuple(map(Evidence, dict.fromkeys(leaks[1:]))),
                fix="Remove it from the file, and revoke it.",
            )


def _twins(notebook: Notebook, notes: Sequence[Held]) -> Iterator[Finding]:
    """The same key in another scope or store is an override, which is meant."""
    by_name = defaultdict(list)
    for held in notes:
        by_name[held.store, notebook.scopes.short(held.note.scope), held.note.key].append(held)
    for files in by_name.values():
        first, *hidden = sorted(files, key=notebook.precedence)
        if hidden:
            yield from _unless_allowed(
                notebook,
                first,
                "note-duplicate-key",
                message=f"{len(files)} files have its key and scope, and only one is served.",
                evidence=tuple(Evidence("the same key", redacted(notebook.where(one))) for one in hidden),
                fix="Merge them, or give each a key of its own.",
            )


def _broken_rules(notebook: Notebook, notes: Sequence[Held]) -> Iterator[Finding]:
    for held in notes:
        for rule in RULES:
            if rule.is_broken(held.note):
                yield from _unless_allowed(notebook, held, rule.code, message=rule.message, fix=rule.fix)


def _orphans(notebook: Notebook, placements: Placements, notes: Sequence[Held]) -> Iterator[Finding]:
    orphans = set(placements.orphans())
    for held in notes:
        if held.number in orphans:
            lost = (
                "; ".join((anchor.target, *place.changes, *(f"perhaps {one}" for one in place.candidates)))
                for anchor, place in zip(held.note.anchors, placements.of(held), strict=True)
                if place.freshness is Freshness.ORPHANED
            )
            yield from _unless_allowed(
                notebook,
                held,
                "note-orphaned-anchor",
                severity=Severity.INFO,
                message="Code that it is anchored to is gone.",
                evidence=tuple(Evidence(redacted(text)) for text in lost),
                fix="Write it again with a new anchor, or archive it.",
            )
