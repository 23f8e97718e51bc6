"""Which types extend which, and which members override which. All of it comes from EXTEND links."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from lodemap.index.records import Link, Symbol
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.model.facts import Kind, Use
from lodemap.model.links import Rule


class Relative(Struct, frozen=True, gc=False):
    """A type above or below another. `link` is the last step on the way to it."""

    symbol: Symbol
    depth: int
    link: Link


class Inheritance:
    """The type hierarchy, loaded a level at a time as one question needs it."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._holders: dict[int, list[Symbol]] = {}
        self._bases: dict[int, list[tuple[Symbol, Link]]] = {}
        self._subtypes: dict[int, list[tuple[Symbol, Link]]] = {}

    def holders(self, member: Symbol) -> list[Symbol]:
        """List the type that a symbol is a member of. A type that is written in parts has several."""
        self._load_holders([member])
        return self._holders[member.scope]

    def ancestors(self, types: Iterable[Symbol]) -> list[Relative]:
        """List all that the types inherit from, nearest first."""
        return list(_walk(types, self._load_bases, self._bases))

    def descendants(self, types: Iterable[Symbol]) -> list[Relative]:
        """List all that inherits from the types, nearest first."""
        return list(_walk(types, self._load_subtypes, self._subtypes))

    def overridden(self, members: Iterable[Symbol]) -> dict[Symbol, list[Symbol]]:
        """Map each member to those of its ancestors that it overrides or implements, nearest first."""
        return self._namesakes(members, self.ancestors)

    def overriders(self, members: Iterable[Symbol]) -> dict[Symbol, list[Symbol]]:
        """Map each member to those of its descendants that override or implement it, nearest first."""
        return self._namesakes(members, self.descendants)

    def members_only(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        """Keep the symbols that are members of a type."""
        symbols = [symbol for symbol in symbols if symbol.number]
        self._load_holders(symbols)
        return [symbol for symbol in symbols if self._holders[symbol.scope]]

    def inherited(self, holder: Symbol, name: str) -> list[Symbol]:
        """List the members by this name that a type inherits and that no nearer type overrides."""
        found = self._members_named([up.symbol for up in self.ancestors([holder])], name)
        hidden = {base for bases in self.overridden(found).values() for base in bases}
        return [member for member in found if member not in hidden]

    def constructors(self, holder: Symbol) -> list[Symbol]:
        """List the constructors that run when a class is called: its own, or the nearest inherited."""
        for candidate in [holder, *(up.symbol for up in self.ancestors([holder]))]:
            if own := self._index.symbols("s.scope = ? AND s.kind = ?", candidate.opens, Kind.CONSTRUCTOR):
                return own
        return []

    def constructed_by(self, constructor: Symbol) -> list[Symbol]:
        """List the classes whose calls run a constructor: its own, and those that inherit it."""
        holders = self.holders(constructor)
        scopes = listed(down.symbol.opens for down in self.descendants(holders))
        sql = f"SELECT scope FROM symbols WHERE scope {IN_LIST} AND name = ? AND kind = ?"
        replaced = {scope for (scope,) in self._index.rows(sql, scopes, constructor.name, Kind.CONSTRUCTOR)}
        classes = dict.fromkeys(holders)
        level = holders
        while level:
            below = (subtype for holder in level for subtype, _ in self._subtypes[holder.key])
            level = [subtype for subtype in below if subtype.opens not in replaced and subtype not in classes]
            classes.update(dict.fromkeys(level))
        return list(classes)

    def _namesakes(
        self, symbols: Iterable[Symbol], relatives: Callable[[Iterable[Symbol]], list[Relative]]
    ) -> dict[Symbol, list[Symbol]]:
        members = self.members_only(symbols)
        # One walk for all loads each level with one query. The walks below then ask nothing.
        everyone = relatives(holder for member in members for holder in self._holders[member.scope])
        scopes = {relative.symbol.opens for relative in everyone} | {member.scope for member in members}
        where = f"s.scope {IN_LIST} AND +s.name {IN_LIST}"
        named = defaultdict(list)
        for symbol in self._index.symbols(where, listed(scopes), listed({one.name for one in members})):
            named[symbol.scope, symbol.name].append(symbol)
        kin = {scope: relatives(self._holders[scope]) for scope in {member.scope for member in members}}
        return {
            member: [
                one for other in kin[member.scope] for one in named.get((other.symbol.opens, member.name), ())
            ]
            for member in members
        }

    def _members_named(self, types: list[Symbol], name: str) -> list[Symbol]:
        order = {holder.opens: position for position, holder in enumerate(types)}
        found = self._index.symbols(f"s.scope {IN_LIST} AND s.name = ?", listed(order), name)
        return sorted(found, key=lambda member: order[member.scope])

    def _load_holders(self, members: list[Symbol]) -> None:
        wanted = {member.scope for member in members} - self._holders.keys()
        self._holders.update({scope: [] for scope in wanted})
        for symbol in self._index.types_opening(wanted) if wanted else ():
            self._holders[symbol.opens].append(symbol)

    def _load_bases(self, types: list[Symbol]) -> None:
        links = [
            link for link in self._index.links_from_all(types, [Use.EXTEND]) if link.rule <= Rule.DYNAMIC
        ]
        targets = self._index.symbols_by_key(link.target for link in links)
        for link in links:
            if (base := targets.get(link.target)) and base.number:
                self._bases[link.owner.key].append((base, link))

    def _load_subtypes(self, types: list[Symbol]) -> None:
        for link in self._index.links_to(types, [Use.EXTEND]):
            self._subtypes[link.target].append((link.owner, link))


def _walk(
    start: Iterable[Symbol],
    load: Callable[[list[Symbol]], None],
    steps: dict[int, list[tuple[Symbol, Link]]],
) -> Iterator[Relative]:
    level = list({symbol.key: symbol for symbol in start}.values())
    seen = {symbol.key for symbol in level}
    depth = 0
    while level:
        if missing := [symbol for symbol in level if symbol.key not in steps]:
            steps.update({symbol.key: [] for symbol in missing})
            load(missing)
        depth += 1
        reached = [step for symbol in level for step in steps[symbol.key]]
        level = []
        for symbol, link in reached:
            if symbol.key not in seen:
                seen.add(symbol.key)
                level.append(symbol)
                yield Relative(symbol, depth, link)
