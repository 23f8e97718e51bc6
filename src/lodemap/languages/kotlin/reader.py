"""The state of one pass over a Kotlin file, and where a name is looked for at each point."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from tree_sitter import Node

from lodemap.languages.walker import BlockWalker, Expecting, Handlers
from lodemap.model.facts import is_shared
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

ROOT: Final = "/java/"
"""The default package, and the scope around all others."""
PRELUDE: Final = "/kotlin/"
_JAVA_LANG: Final = "/java/java.lang"

EXTENSION: Final = Space.SPECIAL
"""The space of extension functions, which no call can reach without a receiver."""
EXTENSION_PROPERTY: Final = Space.ANY + 1
EVERY_SPACE: Final = Space.ANY | EXTENSION_PROPERTY

Handler = Callable[["Reader", Node], Slot | None]


class Receiver(NamedTuple):
    label: str
    """What follows `this@`."""
    value: Slot


@dataclass(slots=True)
class Frame:
    """The class whose body is being read, or the file."""

    scope: str
    cls: Slot = UNKNOWN
    outer: "Frame | None" = None
    superclass: Slot = UNKNOWN
    statics: tuple[Slot, ...] = ()
    """What offers names without being a receiver: companions, and the classes around a nested one."""
    parameters: dict[str, Slot] = field(default_factory=dict)
    """Those of the primary constructor that are no properties. Only initializers see them."""
    arguments: dict[str, Slot] = field(default_factory=dict)
    """All of them, as the list of supertypes sees them."""
    is_expected: bool = False
    is_object: bool = False
    tests_by_name: bool = False
    """It is a JUnit 3 test case."""


class Reader(BlockWalker):
    """Besides variables, `locals` holds "class A", "fun f", "extension f" and the smart casts "as a.b"."""

    def __init__(self, path: str, source: bytes, handlers: Handlers, expecting: Expecting) -> None:
        super().__init__(path, source, handlers)
        self._expecting = expecting
        self.package = PRELUDE if is_shared(path) else ROOT
        self.frame = Frame(self.package)
        self.receivers: tuple[Receiver, ...] = ()
        """The implicit ones, innermost first. That of a lambda is unknown if it has none."""
        self.imported: set[str] = set()
        self.wildcards: list[Slot] = []
        self.facade = ""
        """The name of the class in which Java finds the top of this file, if an annotation sets it."""
        self.jvm_static: set[str] = set()
        """The ids of the members that are static to Java."""
        self.returns = UNKNOWN
        self.is_in_code = False
        """What is declared here is local, and no member."""
        self.type_tests: dict[int, tuple[Node, Slot]] = {}
        """For each `is`, by the id of its node: the subject, and its value if the test holds."""
        self.prelude = self.terms.scope(PRELUDE)
        self.null = self.terms.instance(self.terms.name("null", EXTERNAL, Space.TYPE))
        self.boolean = self.builtin("Boolean")
        self._top = UNKNOWN

    @contextmanager
    def block(self) -> Iterator[None]:
        outer = self.locals, self.type_variables, self.receivers, self.returns, self.is_in_code
        self.locals, self.type_variables = self.locals.copy(), self.type_variables.copy()
        yield
        self.locals, self.type_variables, self.receivers, self.returns, self.is_in_code = outer

    def name(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def expect(self, node: Node | None, expected: Slot) -> Slot:
        """Read an expression in a place that has a type, from which lambdas take theirs."""
        if node and (handler := self._expecting.get(node.type)):
            return handler(self, node, expected)
        return self.read(node)

    def bind(self, name: str, value: Slot) -> None:
        self.locals[name] = value
        self.locals.pop(f"as {name}", None)

    def receive(self, label: str, value: Slot) -> None:
        """Add an implicit receiver until the end of the block."""
        self.receivers = (Receiver(label, value), *self.receivers)

    def builtin(self, name: str, *arguments: Slot) -> Slot:
        return self.terms.instance(self.terms.name(name, self.prelude, Space.TYPE), arguments)

    def forget_places(self) -> None:
        self._top = UNKNOWN

    def outside_receivers(self) -> Slot:
        """Return the places of the names that need no receiver."""
        terms = self.terms
        if not self._top:
            file, package = terms.scope(self.path), terms.scope(self.package)
            self._top = terms.places(file, package, *self.wildcards, self.prelude, terms.scope(_JAVA_LANG))
        return terms.places(*self.frame.statics, self._top) if self.frame.statics else self._top

    def named(self, name: str, space: int) -> Slot:
        """Look for a name that is no local."""
        places = self.outside_receivers()
        if self.receivers:
            places = self.terms.places(*[receiver.value for receiver in self.receivers], places)
        return self.terms.name(name, places, space)

    def type_named(self, name: str) -> Slot:
        if local := self.locals.get(f"class {name}"):
            return local
        # Without the receivers of lambdas and extensions, one type is one term throughout a class.
        places = self.outside_receivers()
        if self.frame.cls:
            places = self.terms.places(self.frame.cls, places)
        return self.terms.name(name, places, Space.TYPE)

    def qualified(self, names: list[str]) -> Slot:
        """Follow the full name of a package or a type."""
        term = self.terms.scope(ROOT)
        for name in names:
            term = self.terms.member(term, name, Space.TYPE)
        return term
