"""The state of one pass over a Java file, and what a bare name means at each point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Final

from tree_sitter import Node

from lodemap.languages.java.conversions import ARRAY
from lodemap.languages.syntax import operands
from lodemap.languages.walker import BlockWalker, Expecting, Handlers
from lodemap.model.facts import Use
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

ROOT: Final = "/java/"
"""The default package, and the scope around all others."""
LANG: Final = "/java/java.lang"

# Fetching a member of an enum costs as much as a call, and these are fetched for most nodes.
CALL, READ, TYPE = Use.CALL, Use.READ, Use.TYPE
Handler = Callable[["Reader", Node], Slot | None]


@dataclass(slots=True)
class Frame:
    """The type whose body is being read."""

    scope: str
    name: str = ""
    outer: "Frame | None" = None
    cls: Slot = UNKNOWN
    this: Slot = UNKNOWN
    superclass: Slot = UNKNOWN
    """The name of the class that it extends."""
    enclosing: tuple[Slot, ...] = ()
    """`this` of it and of each type around it, innermost first."""
    nested: frozenset[str] = frozenset()
    """The names of the types that those declare."""
    is_interface: bool = False
    tests_by_name: bool = False
    """It is a JUnit 3 test case."""
    annotations: tuple[str, ...] = ()
    components: Node | None = None
    """The parameters of a record."""
    places: dict[bool, Slot] = field(default_factory=dict)


class Reader(BlockWalker):
    def __init__(self, path: str, source: bytes, handlers: Handlers, expecting: Expecting) -> None:
        super().__init__(path, source, handlers)
        self._expecting = expecting
        self.frame = Frame(path)
        self.package = ROOT
        self.imported: set[str] = set()
        self.wildcards: list[Slot] = []
        self.libraries: set[str] = set()
        """The first names of all imports."""
        self.returns = UNKNOWN
        """The type that a `return` must give."""
        self.returned: list[Slot] = []
        self.yielded: list[Slot] = []
        self._primitives: dict[str, Slot] = {}
        self._lang = self.terms.scope(LANG)
        self._file = self.terms.scope(path)
        self.string = self.builtin("String")

    def expect(self, node: Node | None, expected: Slot) -> Slot:
        """Read an expression in a place that has a type, from which lambdas take theirs."""
        if node and (handler := self._expecting.get(node.type)):
            return handler(self, node, expected)
        return self.read(node)

    def call(
        self, callee: Slot, arguments: Node | None, types: Sequence[Slot] = (), result: Slot = UNKNOWN
    ) -> Slot:
        """Read an argument list. What is expected of the result matters only to the lambdas in it."""
        nodes = operands(arguments)
        if arguments is None or not nodes or not self._has_function(arguments):
            return self.terms.call(callee, [self.read(node) for node in nodes], (), types)
        late = {node.type: self._expecting.get(node.type) for node in nodes if self._has_function(node)}
        expecting = {kind: handler for kind, handler in late.items() if handler}
        return self.apply(callee, nodes, expecting, types=types, result=result)

    def _has_function(self, node: Node) -> bool:
        text = self.source[node.start_byte : node.end_byte]
        return b"->" in text or b"::" in text

    def contains(self, node: Node, text: bytes) -> bool:
        return self.source.find(text, node.start_byte, node.end_byte) >= 0

    def primitive(self, name: str) -> Slot:
        slot = self._primitives.get(name)
        if slot is None:
            slot = self._primitives[name] = self.terms.instance(self.terms.name(name, EXTERNAL, Space.TYPE))
        return slot

    def builtin(self, name: str, *arguments: Slot) -> Slot:
        """Return an instance of a class in java.lang."""
        return self.terms.instance(self.terms.name(name, self._lang, Space.TYPE), arguments)

    def array_of(self, element: Slot, dimensions: int = 1) -> Slot:
        for _ in range(dimensions):
            element = self.builtin(ARRAY, element)
        return element

    def named(self, name: str, space: int) -> Slot:
        """Look for a name that is no local variable or type parameter."""
        frame, is_package = self.frame, False
        if space & Space.TYPE:
            # An illegal name keeps local classes apart from variables, and ends with their block.
            if local := self.locals.get(f"class {name}"):
                return local
            # No one imports a type that an inherited one hides, so the ancestors need no search.
            if name in self.imported and name not in frame.nested and space == Space.TYPE:
                return self.terms.name(name, self._file, space)
            is_package = name[:1].islower()
        places = frame.places.get(is_package)
        if places is None:
            places = frame.places[is_package] = self._places(is_package)
        return self.terms.name(name, places, space)

    def _places(self, is_package: bool) -> Slot:
        terms = self.terms
        # In package `a`, the name `b` means the package `b` and never `a.b`.
        root = [terms.scope(ROOT)] if is_package else []
        wildcards = [terms.union(self.wildcards)] if self.wildcards else []
        package = terms.scope(self.package)
        return terms.places(*self.frame.enclosing, self._file, *root, package, *wildcards, self._lang)

    def qualified(self, names: list[str]) -> Slot:
        """Follow the full name of a package or a type."""
        term = self.terms.scope(ROOT)
        for name in names:
            term = self.terms.member(term, name, Space.TYPE)
        return term
