"""The state of one pass over a PHP file: where we are, and what each name means there.

PHP settles the namespace of a name as it reads the file, and so do we. Classes, functions, methods
and namespaces are looked up in lower case.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from tree_sitter import Node

from lodemap.languages.flow import Flow, State
from lodemap.languages.php.autoload import CLASS, declared_in
from lodemap.languages.walker import Handlers, Walker
from lodemap.model.facts import Definition, Use
from lodemap.model.terms import UNKNOWN, Slot, Space

GLOBAL: Final = "/php/"
ARRAY: Final = "__array"
CONSTANT: Final = Space.SPECIAL
NAMES: Final = frozenset({"name", "qualified_name", "relative_name", "relative_scope"})
Test = tuple[str, Slot, Slot]
"""A key of the flow, its value, and the instances that it is tested for."""


class Class:
    """The class whose body is being read."""

    def __init__(self, definition: Definition, term: Slot, this: Slot) -> None:
        self.definition = definition
        self.term = term
        self.this = this
        self.parent = UNKNOWN
        self.is_trait = False
        self.has_tests = False
        self.assigned: dict[str, list[tuple[Node, Slot]]] = defaultdict(list)
        """All that the class puts in each property, with the name that it is written to."""
        self.promoted: list[tuple[Node, Slot]] = []


class Frame:
    """The body of a function, or the code outside all functions."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.returns: list[Slot] = []
        self.yields: list[Slot] = []
        self.jumps: list[State | None] = []
        """The states in which `break` and `continue` left the innermost loop or switch."""
        self.hints: dict[str, tuple[Slot, int]] = {}
        """The type that `@var` gives a variable, and the end of the statement that it speaks of."""
        self.sources: dict[str, list[Node]] = defaultdict(list)
        """The expressions assigned to each variable, which may spell out something to call."""
        self.tests: dict[int, Test] = {}
        """Each `instanceof`, by the id of its node."""


class Reader(Walker):
    def __init__(self, path: str, source: bytes, handlers: Handlers) -> None:
        super().__init__(path, source, handlers)
        self.frame = Frame(Flow(self.terms))
        self.cls: Class | None = None
        self.templates: dict[str, Slot] = {}
        self.prefix = ""
        """The current namespace, as written."""
        self.aliases: dict[tuple[int, str], str] = {}
        """The qualified name that `use` gave for a space and a name in lower case."""

    @contextmanager
    def function_body(self) -> Iterator[Frame]:
        around = self.frame, self.templates
        self.frame = Frame(Flow(self.terms))
        yield self.frame
        self.frame, self.templates = around

    def qualify(self, written: str, space: int) -> str:
        if written.startswith("\\"):
            return written[1:]
        head, separator, rest = written.partition("\\")
        if alias := self.aliases.get((Space.TYPE if separator else space, head.lower())):
            return alias + separator + rest
        relative = rest if separator and head.lower() == "namespace" else written
        return f"{self.prefix}\\{relative}" if self.prefix else relative

    def meaning(self, written: str, space: int) -> Slot:
        """Look up a class, a function or a constant. Of namesakes, PSR-4 picks the class."""
        terms = self.terms
        qualified = self.qualify(written, space)
        namespace, _, name = qualified.rpartition("\\")
        places = [terms.scope(scope_of(namespace))]
        if space == Space.TYPE and not self.path.startswith(GLOBAL):
            if namespace:
                places.insert(0, terms.module(f"{CLASS}:{qualified}"))
            if namespace == self.prefix:
                places.insert(0, terms.scope(declared_in(self.path, namespace)))
        elif namespace and "\\" not in written and (space, written.lower()) not in self.aliases:
            places.append(terms.scope(GLOBAL))
        return terms.name(name if space == CONSTANT else name.lower(), terms.places(*places), space)

    def class_named(self, written: str) -> Slot:
        match written.lower():
            case "self":
                return self.cls.term if self.cls else UNKNOWN
            case "static":
                return self.terms.type_of(self.this)
            case "parent":
                return self.cls.parent if self.cls else UNKNOWN
        return self.meaning(written, Space.TYPE)

    def mention(self, use: Use, node: Node, term: Slot) -> Slot:
        """Refer by the last part of a name."""
        return self.refer(use, node if node.type == "name" else (node.named_children or [node])[-1], term)

    def read_class(self, node: Node | None, use: Use = Use.TYPE) -> Slot:
        """Read what stands where a class may: its name, or an expression."""
        if node is None or node.type not in NAMES:
            return self.read(node)
        written = self.text(node)
        term = self.class_named(written)
        return term if written.lower() in ("self", "static", "parent") else self.mention(use, node, term)

    @property
    def this(self) -> Slot:
        return self.cls.this if self.cls else UNKNOWN

    def builtin(self, name: str, *arguments: Slot) -> Slot:
        """Return an instance of a class in the prelude."""
        return self.terms.instance(self.terms.member(self.terms.scope(GLOBAL), name, Space.TYPE), arguments)

    def method(self, receiver: Slot, name: str) -> Slot:
        return self.terms.member(receiver, name.lower(), Space.METHOD)

    def literal(self, node: Node | None) -> str | None:
        """Return the text of a string without variables."""
        if node is None or node.type not in ("string", "encapsed_string"):
            return None
        if any(part.type not in ("string_content", "escape_sequence") for part in node.named_children):
            return None
        return self.text(node)[1:-1].replace("\\\\", "\\")


def scope_of(namespace: str) -> str:
    return GLOBAL + namespace.lower().replace("\\", ".")
