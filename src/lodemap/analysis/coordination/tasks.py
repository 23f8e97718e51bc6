"""Tasks as people write them: `name: target target; reads target; after name`."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Final

from msgspec import Struct

from lodemap.analysis import targets
from lodemap.analysis.coordination.footprints import Footprint, Read, Write, around, linked_reads
from lodemap.analysis.usage import with_nested
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.errors import UsageError

MAX_TASKS: Final = 100
_CLAUSES: Final = ("writes", "reads", "appends", "creates", "after")
_NAME: Final = re.compile(r"\s*([^\s:;,]+):(?:\s|$)")
_FORM: Final = "Write a task as 'tax: Cart.total shop/tax.py; reads Item.price; after rates'."


class Task(Struct, frozen=True):
    name: str
    writes: list[str]
    reads: list[str]
    appends: list[str]
    creates: list[str]
    after: list[str]


def parse_tasks(texts: Sequence[str], others: Collection[str] = ()) -> list[Task]:
    """Raise `UsageError` for what is not a task.

    Args:
        others: The names of further work, which a task may follow.
    """
    if len(texts) > MAX_TASKS:
        raise UsageError(f"tasks: the limit is {MAX_TASKS}, but got {len(texts)}")
    tasks = list(map(_parse, texts))
    names = Counter([*others, *(task.name for task in tasks)])
    for task in tasks:
        if names[task.name] > 1:
            raise UsageError(f"tasks: the name {task.name!r} is taken twice")
        for name in task.after:
            if name not in names or name == task.name:
                raise UsageError(f"tasks: {task.name!r} is to come after {name!r}, which is no other task")
    return tasks


def _parse(text: str) -> Task:
    if not (start := _NAME.match(text)):
        raise UsageError(f"tasks: {text[:60]!r} does not start with a name, a colon and a space. {_FORM}")
    name = start[1]
    clauses: dict[str, list[str]] = {keyword: [] for keyword in _CLAUSES}
    for position, words in enumerate(_clauses(name, text[start.end() :])):
        if words[0] in clauses and words[1:]:
            clauses[words[0]] += words[1:]
        elif position:
            expected = f"one of {', '.join(_CLAUSES)} and its targets"
            raise UsageError(f"tasks: in {name!r}, expected {expected}, not {words[0][:60]!r}. {_FORM}")
        else:
            clauses["writes"] += words
    task = Task(name, **clauses)
    if not (task.writes or task.reads or task.appends or task.creates):
        raise UsageError(f"tasks: {name!r} names no symbol or file. {_FORM}")
    return task


def _clauses(name: str, text: str) -> list[list[str]]:
    lexer = shlex.shlex(text, posix=True, punctuation_chars=";")
    # `#` numbers an overload, and a backslash is part of PHP's names and Windows' paths.
    lexer.commenters = lexer.escape = ""
    lexer.whitespace += ","
    lexer.whitespace_split = True
    try:
        groups = groupby(lexer, lambda word: not word.strip("; "))
        return [list(words) for is_gap, words in groups if not is_gap]
    except ValueError as error:
        raise UsageError(f"tasks: a quotation in {name!r} is not closed") from error


def declared_footprints(index: Index, tasks: Sequence[Task], gone: Collection[str] = ()) -> list[Footprint]:
    """Work out what each task touches. It also reads whatever the code that it writes uses today.

    Args:
        gone: Ids that the index has lost, and that a task may still name.
    """
    unindexed = {*gone, *(_new_region(index, target) for task in tasks for target in task.creates)}
    return [_footprint(index, task, unindexed) for task in tasks]


def _footprint(index: Index, task: Task, unindexed: Collection[str]) -> Footprint:
    footprint = Footprint(task.name)

    def regions(named: list[str]) -> list[str]:
        found = {target: _regions(index, target, unindexed) for target in named}
        footprint.gaps += [_why_not(index, target) for target in found if not found[target]]
        return [region for some in found.values() for region in some]

    written = regions(task.writes) + [_new_region(index, target) for target in task.creates]
    footprint.writes |= dict.fromkeys(regions(task.appends), Write(whole=True, appends=True))
    footprint.writes |= dict.fromkeys(written, Write(whole=True))
    symbols = with_nested(index, [symbol for one in written if "::" in one and (symbol := index.symbol(one))])
    # A type may have members in other files.
    footprint.writes |= {one.id: Write(whole=True) for one in symbols if not footprint.write_over(one.id)}
    files = [file for one in written if "::" not in one for file in _files(index, one)]
    symbols += index.symbols(f"s.file {IN_LIST}", listed(files))
    footprint.reads = {target.id: read for _, target, read in linked_reads(index, symbols)}
    footprint.reads |= dict.fromkeys(regions(task.reads), Read())
    footprint.named = {symbol.id: symbol.name for symbol in symbols if symbol.number and not symbol.private}
    return footprint


def _files(index: Index, path: str) -> list[int]:
    file = index.file(path)
    return [file.id] if file else [one.id for one in targets.files_below(index, path)]


def _regions(index: Index, target: str, unindexed: Collection[str]) -> list[str]:
    if "::" not in target:
        path = index.repository.relative(target).rstrip("/")
        if path in ("", "."):
            return sorted({file.path.partition("/")[0] for file in index.files()})
        if _files(index, path):
            return [path]
        if re.search(r"[*?]", target):
            is_meant = targets.path_filter(index, target)
            return [file.path for file in index.files() if is_meant(file.path)]
        if len(files := targets.files_named(index, target)) == 1:
            return [files[0].path]
    if (choice := targets.choose(index, target)).likely:
        return [symbol.id for symbol in choice.likely] if choice.is_clear else []
    endings = tuple(separator + target for separator in ("::", ".", "/"))
    found = [one for one in unindexed if one == target or one.endswith(endings)]
    return found if len(found) == 1 else [target] * any(target in around(one) for one in unindexed)


def _new_region(index: Index, target: str) -> str:
    path, separator, local_id = target.partition("::")
    return index.repository.relative(path).rstrip("/") + separator + local_id


def _why_not(index: Index, target: str) -> str:
    if likely := targets.choose(index, target).likely:
        return f"{target!r} names {len(likely)} symbols, such as {likely[0].id} and {likely[-1].id}"
    return f"{target!r} names no one symbol, file or folder; what is new goes after `creates`"
