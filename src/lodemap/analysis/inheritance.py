"""Which types extend which, and which members override which.

All of it comes from EXTEND links, and where interfaces are satisfied without saying so, from `Conformance`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from lodemap.analysis.conformance import Conformance
from lodemap.analysis.extensions import Extensions
from lodemap.index.records import Link, Symbol
from lodemap.index.view import IN_LIST, Index, listed
from lodemap.languages import STRUCTURAL
from lodemap.model.facts import Kind, Use
from lodemap.model.links import Rule


class Relative(Struct, frozen=True, gc=False):
    """A type above or below another. `link` is the last step on the way to it."""

    symbol: Symbol
    depth: int
    link: Link


_Map = dict[Symbol, list[Symbol]]
_Relatives = Callable[[Iterable[Symbol]], list[Relative]]


class Inheritance:
    """The type hierarchy, loaded a level at a time as one question needs it."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.extensions = Extensions(index)
        self._holders: dict[int, list[Symbol]] = {}
        self._bases: dict[int, list[tuple[Symbol, Link]]] = {}
        self._subtypes: dict[int, list[tuple[Symbol, Link]]] = {}
        self._lineages: dict[int, set[int]] = {}
        self._mixins: dict[int, set[int]] = {}
        self._conformance = Conformance(
            index,
            lambda types: [up.symbol for up in self._above(types)],
            lambda types: [down.symbol for down in self._below(types)],
        )

    def holders(self, member: Symbol) -> list[Symbol]:
        """List the type that a symbol is a member of. A type that is written in parts has several."""
        self._load_holders([member])
        return self._holders[member.scope]

    def ancestors(self, types: Iterable[Symbol]) -> list[Relative]:
        """List all that the types inherit from, nearest first, and then what they possibly implement."""
        types = list(types)
        return _with_possible(self._above(types), self._conformance.interfaces(types))

    def descendants(self, types: Iterable[Symbol]) -> list[Relative]:
        """List all that inherits from the types, nearest first, and then what possibly implements them."""
        types = list(types)
        return _with_possible(self._below(types), self._conformance.implementers(types))

    def overridden(self, members: Iterable[Symbol]) -> dict[Symbol, list[Symbol]]:
        """Map each member to those of its ancestors that it overrides or implements, nearest first."""
        return self._counterparts(members, self._above, self._conformance.implemented)

    def overriders(self, members: Iterable[Symbol]) -> dict[Symbol, list[Symbol]]:
        """Map each member to those of its descendants that override or implement it, nearest first."""
        return self._counterparts(members, self._below, self._conformance.implementations)

    def members_only(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        """Keep the symbols that are members of a type."""
        symbols = [symbol for symbol in symbols if symbol.number]
        self._load_holders(symbols)
        return [symbol for symbol in symbols if self._holders[symbol.scope]]

    def inherited(self, holder: Symbol, name: str) -> list[Symbol]:
        """List the members by this name that a type inherits and that no nearer type overrides."""
        found = self._members_named([up.symbol for up in self._above([holder])], name)
        hidden = {base for bases in self._namesakes(found, self._above).values() for base in bases}
        return [member for member in found if member not in hidden]

    def lineage(self, member: Symbol) -> set[int]:
        """Return the scopes of a member's type and of all above and below it."""
        if member.scope not in self._lineages:
            holders = self.holders(member)
            relatives = self._above(holders) + self._below(holders)
            self._lineages[member.scope] = {member.scope, *(relative.symbol.opens for relative in relatives)}
        return self._lineages[member.scope]

    def mixed_with(self, member: Symbol) -> set[int]:
        """Return the scopes of the unrelated types that share a descendant with a member's type."""
        if member.scope not in self._mixins:
            below = [down.symbol for down in self._below(self.holders(member))]
            self._mixins[member.scope] = {up.symbol.opens for up in self._above(below)} - self.lineage(member)
        return self._mixins[member.scope]

    def own_constructors(self, types: Iterable[Symbol]) -> list[Symbol]:
        scopes = listed(holder.opens for holder in types)
        return self._index.symbols(f"s.scope {IN_LIST} AND s.kind = ?", scopes, Kind.CONSTRUCTOR)

    def constructors(self, holder: Symbol) -> list[Symbol]:
        """List the constructors that run when a class is called: its own, or the nearest inherited."""
        types = [holder, *(up.symbol for up in self._above([holder]))]
        found = self.own_constructors(types)
        scopes = {constructor.scope for constructor in found}
        nearest = next((one.opens for one in types if one.opens in scopes), None)
        return [constructor for constructor in found if constructor.scope == nearest]

    def constructed_by(self, constructors: Iterable[Symbol]) -> dict[Symbol, list[Symbol]]:
        """Map each constructor to the classes whose calls run it: its own, and those that inherit it."""
        members = self.members_only(constructors)
        below = self._below(holder for member in members for holder in self._holders[member.scope])
        replaced = {
            member.scope for member in (*members, *self.own_constructors(down.symbol for down in below))
        }
        return {member: self._heirs(self._holders[member.scope], replaced) for member in members}

    def _above(self, types: Iterable[Symbol]) -> list[Relative]:
        return list(_walk(types, self._load_bases, self._bases))

    def _below(self, types: Iterable[Symbol]) -> list[Relative]:
        return list(_walk(types, self._load_subtypes, self._subtypes))

    def _heirs(self, types: list[Symbol], excluded: set[int]) -> list[Symbol]:
        found = dict.fromkeys(types)
        while types:
            below = dict.fromkeys(subtype for holder in types for subtype, _ in self._subtypes[holder.key])
            types = [subtype for subtype in below if subtype.opens not in excluded and subtype not in found]
            found.update(dict.fromkeys(types))
        return list(found)

    def _counterparts(
        self, symbols: Iterable[Symbol], relatives: _Relatives, conforming: Callable[[_Map], _Map]
    ) -> _Map:
        members = self.members_only(symbols)
        # There, a method only hides that of an embedded type. No call of the one arrives at the other.
        structural = {one: self._holders[one.scope] for one in members if one.language in STRUCTURAL}
        declared = self._namesakes([one for one in members if one not in structural], relatives)
        return declared | conforming(structural) if structural else declared

    def _namesakes(self, symbols: Iterable[Symbol], relatives: _Relatives) -> _Map:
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
        blocks = self.extensions.blocks(types)
        links = self._index.links_from_all([one for some in blocks.values() for one in some], [Use.EXTEND])
        bases = self._index.symbols_by_key(link.target for link in links if link.rule <= Rule.DYNAMIC)
        steps = [
            (link.owner.key, base, link) for link in links if (base := bases.get(link.target)) and base.number
        ]
        self._enter(self._bases, blocks, steps)

    def _load_subtypes(self, types: list[Symbol]) -> None:
        blocks = self.extensions.blocks(types)
        links = self._index.links_to([some[0] for some in blocks.values()], [Use.EXTEND])
        self._enter(self._subtypes, blocks, [(link.target, link.owner, link) for link in links])

    def _enter(
        self, table: dict[int, list[tuple[Symbol, Link]]], blocks: _Map, steps: list[tuple[int, Symbol, Link]]
    ) -> None:
        """A step from any block of a type leads to every block of the other."""
        reached = self.extensions.blocks(symbol for _, symbol, _ in steps)
        from_block: dict[int, list[tuple[Symbol, Link]]] = defaultdict(list)
        for key, symbol, link in steps:
            from_block[key] += [(block, link) for block in reached[symbol]]
        for symbol, own in blocks.items():
            table[symbol.key] += [step for block in own for step in from_block[block.key]]


def _with_possible(declared: list[Relative], conforming: _Map) -> list[Relative]:
    known = {relative.symbol for relative in declared}
    others = dict.fromkeys(one for some in conforming.values() for one in some if one not in known)
    # No line says so, which leaves the type's own name to stand for the evidence.
    links = [Link(one, one.line, 0, one.name, Use.EXTEND, Rule.OVERRIDE, one.key) for one in others]
    return declared + [Relative(link.owner, 1, link) for link in links]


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
