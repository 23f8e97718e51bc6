"""Opts a repository in to search by meaning, or out. Only a person does so, never an agent's tool."""

from contextlib import closing
from pathlib import Path

from lodemap.analysis.semantic.meaning import opt_in
from lodemap.index import vectors
from lodemap.index.places import places_of
from lodemap.index.records import Progress
from lodemap.index.worktree import Worktree
from lodemap.repo.repository import Repository


def turn_on(start: Path, progress: Progress) -> str:
    """Embed what is not embedded yet, and say what was done."""
    with closing(Worktree(start)) as worktree:
        model, symbols, work = worktree.ask(lambda index: opt_in(index, progress), progress, trigger="embed")
    lines = [
        f"Search by meaning is on for {worktree.repository.root}.",
        f"model: {model}",
        f"symbols: {symbols}",
        f"embedded now: {work.embedded}",
    ]
    if work.behind:
        lines.append(f"files that changed meanwhile, left to the next question: {work.behind}")
    return "\n".join(lines)


def turn_off(start: Path) -> str:
    repository = Repository.find(start)
    if vectors.remove(places_of(repository)):
        return f"Search by meaning is off for {repository.root}, and its vectors are deleted."
    return f"Search by meaning was already off for {repository.root}."
