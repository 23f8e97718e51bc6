"""What is known at one point of a C# file."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from lodemap.languages.csharp.names import KEYWORDS, ROOT, SYSTEM, with_arity
from lodemap.languages.walker import BlockWalker, Expecting, Handlers
from lodemap.model.facts import Declaration, Definition, Kind, Parameter
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space


class Reader(BlockWalker):
    def __init__(self, path: str, source: bytes, handlers: Handlers, expecting: Expecting) -> None:
        super().__init__(path, source, handlers)
        self.expecting = expecting
        self.system = self.terms.scope(SYSTEM)
        self.package = ROOT
        """The scope of the namespace."""
        self.scope = ROOT
        """Where a declaration goes: the namespace, or the type around it."""
        self.places = self.terms.places(self.system, EXTERNAL)
        self.visible: tuple[Slot, ...] = (self.system,)
        """The namespaces around this point and those in use, nearest first."""
        self.extension_places = self.system
        self.enclosing: Definition | None = None
        self.cls = UNKNOWN
        self.extended: Parameter | None = None
        """The receiver of an `extension` block."""
        self.returns = UNKNOWN
        """The type that a `return` statement is expected to give."""
        self.returned: list[Slot] = []
        self.tested = UNKNOWN
        """What a pattern is matched against."""
        self.guarded = UNKNOWN
        """What stands before `?.`."""
        self.local_functions: set[Slot] = set()
        self.hoisted: dict[int, tuple[Definition, Declaration]] = {}
        """Local functions by their offsets. They can be called above their text."""

    def word(self, node: Node | None) -> str:
        """Return a name without the mark that lets a keyword be one."""
        return self.text(node).removeprefix("@")

    def builtin(self, name: str, *arguments: Slot) -> Slot:
        """Return an instance of a prelude type, given by its name or its keyword."""
        name = with_arity(KEYWORDS.get(name, name), len(arguments))
        return self.terms.instance(self.terms.member(self.system, name, Space.TYPE), arguments)

    def typed(self, node: Node | None, expected: Slot) -> Slot:
        """Read an expression that may take its type from where it stands."""
        if node is not None and (handler := self.expecting.get(node.type)):
            return handler(self, node, expected)
        return self.read(node)

    def record(self, fields: dict[str, Slot]) -> Slot:
        """Return an instance of a type without a name."""
        definition = self.anonymous()
        for name, value in fields.items():
            self.define(definition.opens, name, Kind.PROPERTY, value)
        return self.terms.instance(self.term_of(definition))

    @contextmanager
    def returning(self, expected: Slot) -> Iterator[list[Slot]]:
        """Read the body of a function, and collect what it returns."""
        outer = self.returns, self.returned
        self.returns, self.returned = expected, []
        yield self.returned
        self.returns, self.returned = outer

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        """Let what a namespace or a type changes about the lookup of names end with it."""
        outer_namespace = self.package, self.visible, self.extension_places
        outer_type = self.scope, self.places, self.enclosing, self.cls
        yield
        self.package, self.visible, self.extension_places = outer_namespace
        self.scope, self.places, self.enclosing, self.cls = outer_type
