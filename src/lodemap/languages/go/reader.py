"""The state of one walk over a Go file, and how a name is looked up from inside it.

Go has one table of names, so types, functions and variables all live in `Space.VALUE`. Types and
expressions share one table of handlers: a type is read as the term for its instances.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from tree_sitter import Node

from lodemap.languages.go.modules import BUILTINS
from lodemap.languages.walker import BlockWalker, Handlers
from lodemap.model.facts import Declaration, Definition, Kind
from lodemap.model.terms import EXTERNAL, Slot

# The members that the prelude gives to slices, maps, channels and reflected values.
KEY: Final = "__key"
ELEMENT: Final = "__element"
REFLECTED: Final = "__reflected"

_PREDECLARED: Final = frozenset(
    "_ any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 "  # noqa: SIM905
    "int64 rune string uint uint8 uint16 uint32 uint64 uintptr".split()
)
_DIRECTIVE: Final = re.compile(r"(?:^| )(?:go|nolint|lint):\w.*")
_COMMENT_AFTER: Final = re.compile(rb"[ \t]*//[ \t]*(.*)")


class Reader(BlockWalker):
    def __init__(self, path: str, source: bytes, handlers: Handlers, package: str, variant: str) -> None:
        super().__init__(path, source, handlers)
        self.package = package
        self.variant = variant
        """The other build that this file belongs to, whose definitions it prefers."""
        self.predeclared = set(_PREDECLARED)
        self.imported: dict[str, Slot] = {}
        """The packages whose names the imports show."""
        self.unnamed_imports: Slot = EXTERNAL
        """Those that were given no name here, and so go by the one that they declare."""
        self.closures: set[Slot] = set()
        self.in_function = False
        self._in_block: set[str] = set()
        self._builtins = self.terms.scope(BUILTINS)
        self._globals: dict[str, Slot] = {}
        self._places = self.terms.places(self.terms.scope(package), self._builtins, EXTERNAL)

    def open_package(self, package: Slot) -> None:
        """Let bare names mean the members of a package, as `import . "x"` does."""
        self._places = self.terms.places(self._places, package)

    def lookup(self, name: str) -> Slot:
        """Return the term for a name that is declared outside any function."""
        term = self._globals.get(name)
        if term is None:
            term = self.terms.name(name, self._places)
            if self.variant:
                term = self.terms.first(self.terms.name(self.in_variant(name), self._places), term)
            self._globals[name] = term
        return term

    def member(self, receiver: Slot, name: str) -> Slot:
        term = self.terms.member(receiver, name)
        if self.variant and receiver > EXTERNAL:
            return self.terms.first(self.terms.member(receiver, self.in_variant(name)), term)
        return term

    def in_variant(self, name: str) -> str:
        return f"{name} for {self.variant}"

    def container(self, name: str, *arguments: Slot) -> Slot:
        return self.terms.instance(self.terms.name(f"__{name}", self.terms.places(self._builtins)), arguments)

    @contextmanager
    def block(self) -> Iterator[None]:
        outer, self._in_block = self._in_block, set()
        with super().block():
            yield
        self._in_block = outer

    def bind(self, name: str, value: Slot) -> None:
        """Declare a local. In `a, b := f()`, a name that the block has already keeps its type."""
        if name not in self._in_block:
            self._in_block.add(name)
            self.locals[name] = value

    def symbol(
        self, node: Node, name: Node, kind: Kind, scope: str, *, parent: str | None = None, opens: str = ""
    ) -> tuple[Definition, Declaration]:
        """Declare a symbol with its documentation and its visibility."""
        definition, declaration = self.declare(
            node, name, kind, scope, name=self.text(name) or "_", parent=parent, opens=opens
        )
        declaration.private = self.in_function or not declaration.name[0].isupper()
        declaration.doc = self._doc(node)
        return definition, declaration

    def _doc(self, node: Node) -> str:
        source, start = self.source, node.start_byte
        above = source[source.rfind(b"\n", 0, max(source.rfind(b"\n", 0, start), 0)) + 1 : start]
        # Finding a node's sibling is slow, and many declarations have no comment.
        if (b"//" in above or b"*/" in above) and (doc := self.doc_before(node)):
            return _DIRECTIVE.sub("", doc)
        after = _COMMENT_AFTER.match(source, node.end_byte)
        return _DIRECTIVE.sub("", self.one_line(*after.span(1))) if after else ""


def declared_name(package_name: str) -> str:
    """Return the member by which a package tells its importers what it is called."""
    return f"package {package_name}"


def names_of(node: Node) -> list[Node]:
    return [name for name in node.children_by_field_name("name") if name.is_named]
