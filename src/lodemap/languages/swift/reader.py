"""The state of one pass over a Swift file, and what a bare name means at each point."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Final

from tree_sitter import Node

from lodemap.languages.swift import modules
from lodemap.languages.walker import BlockWalker, Expecting, Handlers
from lodemap.model.facts import Parameter
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

Handler = Callable[["Reader", Node], Slot | None]

SUBSCRIPT: Final = "subscript"
CALLABLE: Final = Space.METHOD | Space.TYPE
"""A property may share its name with methods, as their labels are part of theirs."""
READABLE: Final = Space.VALUE | Space.TYPE


@dataclass(slots=True)
class Frame:
    """The type or extension whose body is being read."""

    scope: str
    id: str = ""
    """What the ids of its members start with."""
    keyword: str = ""
    cls: Slot = UNKNOWN
    this: Slot = UNKNOWN
    parent: Slot = UNKNOWN
    """What `super` means."""
    types: tuple[Slot, ...] = ()
    """It and the types around it, innermost first."""
    visibility: str = ""
    """That of the members which state none."""
    may_hold_tests: bool = False
    stored: list[Parameter] = field(default_factory=list)
    """The parameters of the memberwise initialiser."""
    has_initialiser: bool = False


class Reader(BlockWalker):
    def __init__(self, path: str, source: bytes, handlers: Handlers, expecting: Expecting) -> None:
        super().__init__(path, source, handlers)
        self._expecting = expecting
        self.frame = Frame(modules.scope_of(path))
        self.imports: dict[str, Slot] = {}
        self.in_code = False
        """What is declared here is local."""
        self.this = UNKNOWN
        """What `self` means, which in a static member is the type."""
        self.returns = UNKNOWN
        self.returned: list[Slot] = []
        self.closure = UNKNOWN
        """The type of the innermost closure, for `$0`."""
        self.arity = 0
        """How many of `$0`, `$1` and so on it has used."""
        self._module = self.terms.scope(self.frame.scope)
        self._standard = self.terms.scope(modules.STANDARD)
        self._globals = UNKNOWN

    def expect(self, node: Node | None, expected: Slot) -> Slot:
        """Read an expression in a place that has a type, from which closures and `.member` take theirs."""
        if node and expected and (handler := self._expecting.get(node.type)):
            return handler(self, node, expected)
        return self.read(node)

    def name_of(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def builtin(self, name: str, *arguments: Slot) -> Slot:
        return self.terms.instance(self.terms.name(name, self._standard, Space.TYPE), arguments)

    def add_import(self, name: str, module: Slot) -> None:
        self.imports[name] = module
        self._globals = UNKNOWN

    def named(self, name: str, space: int) -> Slot:
        """Look for a name that is no local variable or type parameter."""
        self._globals = self._globals or self._global_places()
        types = self.frame.types
        if not types:
            return self.terms.name(name, self._globals, space)
        own = () if space == Space.TYPE else (self.this,)
        return self.terms.name(name, self.terms.places(*own, *types, self._globals), space)

    def _global_places(self) -> Slot:
        terms = self.terms
        if self.path.startswith("/"):
            return terms.places(self._standard, EXTERNAL)
        is_test = modules.wider_scope_of(self.path) == modules.ALL_TESTS
        return terms.places(
            terms.scope(self.path),
            self._module,
            *([terms.module(modules.TEST_NEIGHBOURS)] if is_test else []),
            terms.union(self.imports.values()),
            terms.module(modules.NEIGHBOURS),
            self._standard,
        )

    @contextmanager
    def code(self, returns: Slot) -> Iterator[list[Slot]]:
        """Read the body of a function, an accessor or a closure, and collect what it returns."""
        outer = self.in_code, self.returns, self.returned
        self.in_code, self.returns, self.returned = True, returns, []
        with self.block():
            yield self.returned
        self.in_code, self.returns, self.returned = outer

    @contextmanager
    def member(self, is_static: bool) -> Iterator[None]:
        outer = self.this
        if not self.in_code:
            self.this = self.terms.type_of(self.frame.this) if is_static else self.frame.this
        with self.block():
            yield
        self.this = outer
