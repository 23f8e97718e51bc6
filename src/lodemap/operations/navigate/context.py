"""The least that one must know to change a symbol, a file or a folder, or the use of a package."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any, Final

from msgspec import structs

from lodemap.analysis import packages, targets
from lodemap.analysis.inheritance import Inheritance
from lodemap.analysis.skeleton import without_locals
from lodemap.analysis.surroundings import (
    TEST_DEPTH,
    Surroundings,
    is_in_test,
    sharing_contract,
    surroundings,
    traffic,
)
from lodemap.analysis.usage import Edge, is_proven
from lodemap.index.records import File, Symbol
from lodemap.index.schema import USES
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.errors import UnavailableError, UsageError
from lodemap.model.facts import CLASS_KINDS, FUNCTION_KINDS, Kind, Use, symbol_id
from lodemap.model.files import Role
from lodemap.model.links import Rule
from lodemap.operations.memory.unasked import Informed, with_memory
from lodemap.operations.navigate import shared
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import BodyRow, FileRow, LinkRow, NoSuchTarget, Row, SiteRow, SymbolRow

MAX_TARGETS: Final = 20
MAX_QUOTED_LINES: Final = 150
"""A longer type or file is given as its members."""
_SAMPLE: Final = 8
"""How many tests, and how many possible callers, each target shows."""
_PARTS_TO_COME: Final = ("history", "health", "specs")
_TARGETS_TO_COME: Final = ("component:", "change:")
_WORD: Final = re.compile(r"\w+")
_ALIAS: Final = re.compile(r"\bas (\w+)")
_TYPE_KINDS: Final = CLASS_KINDS | {Kind.TYPE}


class Callee(SymbolRow, kw_only=True):
    called_at: tuple[int, ...]
    """Lines of the target."""
    by: str = ""
    """The target, if there are several."""
    tier: str = ""
    """Left empty if a call is proven."""


class CountedFile(FileRow, kw_only=True):
    lines: int | None = None
    uses: int | None = None


class UsedName(Row, kw_only=True):
    name: str
    uses: int


class Context(Informed, kw_only=True):
    symbol: SymbolRow | None = None
    symbols: list[SymbolRow] = []
    """Stands in for `symbol` where there are several targets."""
    code: list[BodyRow] = []
    files: list[CountedFile] = []
    members: list[SymbolRow] = []
    names: list[UsedName] = []
    """What is used of a package."""
    imports: list[SiteRow] = []
    """The lines that import a package, or the imports from outside the repository that the code needs."""
    callers: list[LinkRow] | None = None
    uses: list[LinkRow] = []
    """The users that do not call it."""
    possible: list[LinkRow] = []
    overrides: list[SymbolRow] = []
    callees: list[Callee] | None = None
    types: list[SymbolRow] = []
    values: list[SymbolRow] = []
    """The fields, constants and functions that it reads or writes."""
    used_by: list[CountedFile] | None = None
    depends_on: list[CountedFile] | None = None
    tests: list[LinkRow] | None = None
    test_files: list[CountedFile] | None = None


@operation(Effect.READ)
def context(index: Index, target: list[str], *, include: list[str] | None = None) -> Context:
    """Use instead of reading a file: the code, its callers, callees, types and tests.

    Args:
        target: Names such as `Cart.total`, ids, files, folders, or `package:NAME` for an imported one.
        include: `body` quotes a long class or file too.

    Example:
        lodemap context Cart.total
    """
    asked = list(dict.fromkeys(one.strip() for one in target))
    _check(asked, include or [])
    cards = [_card(index, one, "body" in (include or []), len(asked) > 1) for one in asked]
    subjects = [card.symbol.id for card in cards if card.symbol] + [
        row.path for card in cards for row in card.files
    ]
    return with_memory(index, _merged(cards), subjects)


def _check(asked: list[str], include: list[str]) -> None:
    if len(asked) > MAX_TARGETS:
        raise UsageError(f"target: expected at most {MAX_TARGETS}, but got {len(asked)}. Name their folder.")
    for part in include:
        if part in _PARTS_TO_COME:
            raise UnavailableError(f"include: this version has no `{part}` block. It has `body`.")
        # Notes always come, so asking for them does no harm.
        if part not in ("body", "notes"):
            raise UsageError(f"include: expected `body`, but got {part[:60]!r}")
    for one in asked:
        if one.startswith(_TARGETS_TO_COME) and "::" not in one:
            kind = one.partition(":")[0]
            raise UnavailableError(f"This version has no `{kind}:` targets. Name symbols, files or folders.")


def _card(index: Index, target: str, whole: bool, is_one_of_many: bool) -> Context:
    if packages.is_package(target):
        return _of_package(index, target.removeprefix(packages.PREFIX).strip())
    if target and (files := targets.files_below(index, target)):
        return _of_folder(index, files)
    return _of_symbol(index, target, whole, is_one_of_many)


def _merged(cards: list[Context]) -> Context:
    """The targets take turns in each list, so that a cut at any point leaves each its share."""
    if len(cards) == 1:
        return cards[0]
    fields: dict[str, Any] = {"symbols": list(dict.fromkeys(card.symbol for card in cards if card.symbol))}
    for field in structs.fields(Context):
        lists = [rows for card in cards if isinstance(rows := getattr(card, field.name), list | tuple)]
        if any(lists) or (lists and field.default is None):
            rows = dict.fromkeys(chain.from_iterable(zip_longest(*lists)))
            fields[field.name] = type(lists[0])(row for row in rows if row is not None)
    return Context(**fields)


def _of_symbol(index: Index, target: str, whole: bool, is_one_of_many: bool) -> Context:
    symbols, limits = shared.find_one(index, target)
    symbol, quoter, inheritance = symbols[0], shared.Quoter(index), Inheritance(index)
    around = surroundings(index, symbols)
    members = [one for one in without_locals(around.inside) if one not in symbols]
    quoted = [one for one in symbols if whole or not members or _is_short(one)]
    code = [_body(quoter, one) for one in quoted]
    unquoted = [member for member in members if not any(_holds(one, member) for one in quoted)]
    calls = [edge for edge in around.used if edge.link.use == Use.CALL]
    touched = _touched(inheritance, symbol, around.used, calls)
    values = sorted(
        (one for one in touched if one.kind not in _TYPE_KINDS), key=lambda one: (one.path, one.line)
    )
    return Context(
        symbol=_heading(symbol, code),
        code=code,
        members=[shared.brief_row(one, signature=True) for one in unquoted],
        imports=_imports(index, quoter, symbol, code),
        callers=shared.link_rows(quoter, (edge for edge in around.users if edge.link.use == Use.CALL)),
        uses=shared.link_rows(quoter, (edge for edge in around.users if edge.link.use != Use.CALL)),
        possible=shared.link_rows(quoter, around.possible[:_SAMPLE]),
        overrides=[shared.brief_row(one) for one in sharing_contract(inheritance, symbols)],
        callees=_callees(calls, (symbol.local_id or symbol.path) if is_one_of_many else ""),
        types=[shared.brief_row(one, signature=True) for one in touched if one.kind in _TYPE_KINDS],
        values=[shared.brief_row(one, signature=True) for one in values],
        tests=shared.link_rows(quoter, around.tests[:_SAMPLE]),
        limits=limits + shared.overloads_note(index, symbols) + _limits(symbol, around),
        next=(shared.call("impact", symbol.id),)
        if max(len(around.tests), len(around.possible)) > _SAMPLE
        else (),
    )


def _is_short(symbol: Symbol) -> bool:
    return symbol.kind in FUNCTION_KINDS or symbol.last_line - symbol.first_line < MAX_QUOTED_LINES


def _holds(outer: Symbol, inner: Symbol) -> bool:
    return outer.file == inner.file and outer.first_line <= inner.line <= outer.last_line


def _body(quoter: shared.Quoter, symbol: Symbol) -> BodyRow:
    return BodyRow(
        **structs.asdict(quoter.code(symbol.path, quoter.first_line(symbol), symbol.last_line, symbol.id))
    )


def _heading(symbol: Symbol, code: list[BodyRow]) -> SymbolRow:
    """Leave out documentation that the code shows anyway."""
    is_shown = any(symbol.doc in " ".join(row.text.split()) for row in code)
    return shared.brief_row(symbol, signature=True) if is_shown else shared.symbol_row(symbol)


def _imports(index: Index, quoter: shared.Quoter, symbol: Symbol, code: list[BodyRow]) -> list[SiteRow]:
    """List the imports from outside the repository that end in a word of the code, or all of a file's."""
    links = index.links(
        "l.file = ? AND l.use = ? AND l.rule = ?", symbol.file, USES.index(Use.IMPORT), int(Rule.EXTERNAL)
    )
    unseen = [link for link in links if not any(row.line <= link.line <= row.last_line for row in code)]
    if not symbol.number:
        return shared.site_rows(quoter, unseen)
    words = {word for row in code for word in _WORD.findall(row.text)}
    last_words = ((link, _WORD.findall(link.name)[-1:] + _ALIAS.findall(quoter.of(link))) for link in unseen)
    return shared.site_rows(
        quoter, (link for link, names in last_words if not link.owner.number and words.intersection(names))
    )


def _touched(inheritance: Inheritance, symbol: Symbol, used: list[Edge], calls: list[Edge]) -> list[Symbol]:
    """List its own type, what it names without calling it, and the types of the fields among those."""
    named = [edge.target for edge in used if edge.link.use != Use.IMPORT and not edge.is_possible]
    fields = inheritance.members_only(one for one in named if one.kind in (Kind.FIELD, Kind.PROPERTY))
    own = inheritance.holders(symbol) if symbol.number else []
    found = [*own[:1], *named, *(inheritance.holders(field)[0] for field in fields)]
    called = {edge.target for edge in calls}
    return [one for one in dict.fromkeys(found) if one.kind != Kind.MODULE and one not in called]


def _callees(calls: list[Edge], by: str) -> list[Callee]:
    by_target = defaultdict(list)
    for edge in calls:
        by_target[edge.target].append(edge.link)
    return [
        Callee(
            **structs.asdict(shared.brief_row(callee, signature=True)),
            called_at=tuple(dict.fromkeys(link.line for link in links)),
            by=by,
            tier="" if any(map(is_proven, links)) else min(link.rule for link in links).tier.value,
        )
        for callee, links in by_target.items()
    ]


def _limits(symbol: Symbol, around: Surroundings) -> tuple[str, ...]:
    name, notes = symbol.local_id or symbol.path, []
    for found, noun in (around.tests, "users in tests"), (around.possible, "possible users"):
        if len(found) > _SAMPLE:
            notes.append(f"{name} has {len(found)} {noun}, of which {_SAMPLE} are shown.")
    if not around.users and any(edge.link.rule == Rule.OVERRIDE for edge in around.possible):
        notes.append(f"{name} is used through what it overrides, so its users are in `possible`.")
    if not around.tests and symbol.role != Role.TEST and not any(map(is_in_test, around.possible)):
        notes.append(f"No test is within {TEST_DEPTH} known links of {name}. One may still run it.")
    if unknown := list(dict.fromkeys(link.name or "a computed name" for link in around.unknown)):
        notes.append(f"Calls in {name} with no known target: {shared.some_of(unknown)}.")
    return tuple(notes)


def _of_folder(index: Index, files: Sequence[File]) -> Context:
    counts = traffic(index, files)
    where = f"s.file {IN_LIST} AND s.number AND NOT s.private AND s.kind != ? AND s.local_id = s.name"
    public = index.symbols(where, listed(file.id for file in files), Kind.FIELD)
    public.sort(key=lambda one: (one.role != Role.SOURCE, -counts.uses_of[one.key]))
    files = sorted(files, key=lambda file: (file.role != Role.SOURCE, not file.language, -file.lines))
    users = [_counted(file, uses=uses) for file, uses in counts.used_by.items()]
    return Context(
        files=[_counted(file, lines=file.lines) for file in files],
        members=[shared.brief_row(one, signature=True) for one in public],
        used_by=[row for row in users if row.role != Role.TEST],
        depends_on=[_counted(file, uses=uses) for file, uses in counts.depends_on.items()],
        test_files=[row for row in users if row.role == Role.TEST],
        limits=("A folder's members are its public top-level names, the most used from outside first.",),
    )


def _of_package(index: Index, package: str) -> Context:
    found = packages.package_use(index, package)
    if not found.imports and not found.uses:
        like = packages.packages_like(index, package) if package else []
        hint = f" These imports have that in their name: {shared.some_of(like)}." if like else ""
        raise NoSuchTarget(f"Nothing here imports an outside package {package!r}.{hint}", [])
    quoter = shared.Quoter(index)
    # One use of each name comes before the second of any.
    by_name = defaultdict(list)
    for site in found.uses:
        by_name[site.name].append(site)
    groups = sorted(by_name.values(), key=lambda sites: -len(sites))
    uses = [site for site in chain.from_iterable(zip_longest(*groups)) if site]
    uses.sort(key=lambda site: site.file.role != Role.SOURCE)
    limits = ("Uses are those of the imported names. What is done with their results is not followed.",)
    unread = (f"Stopped after {packages.MAX_FILES} files. {found.unread} more have the name.",)
    return Context(
        names=[UsedName(name=sites[0].name, uses=len(sites)) for sites in groups],
        imports=[SiteRow(**row) for row in _package_lines(quoter, found.imports)],
        uses=[LinkRow(**row) for row in _package_lines(quoter, uses)],
        limits=limits + unread if found.unread else limits,
    )


def _package_lines(quoter: shared.Quoter, sites: list[packages.PackageSite]) -> Iterator[dict[str, Any]]:
    lines = {(site.file.path, site.reference.line): site.reference for site in sites}
    for position, ((path, line), reference) in enumerate(lines.items()):
        text = quoter.lines(path)[line - 1] if position < shared.QUOTED_ROWS else ""
        within = symbol_id(path, reference.owner) if reference.owner else ""
        yield {"path": path, "line": line, "text": shared.excerpt(text, reference.name), "within": within}


def _counted(file: File, *, lines: int | None = None, uses: int | None = None) -> CountedFile:
    return CountedFile(path=file.path, role=shared.role_label(file.role), lines=lines, uses=uses)
