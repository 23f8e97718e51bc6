"""The state of one pass over a Ruby file: where we are, and what each name means there.

Any file may reopen any class, so all constants and members live in shared scopes: `Shop::Cart` opens
"/ruby/Shop.Cart". Constants are in the space of types, and instance variables in that of values.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Final

from tree_sitter import Node

from lodemap.languages.flow import Flow
from lodemap.languages.walker import Handlers, Walker
from lodemap.model.facts import Declaration, Definition
from lodemap.model.terms import UNKNOWN, Slot, Space

ROOT: Final = "/ruby/"
BLOCK: Final = "&"
"""The label by which a block is passed."""
_LITERALS: Final = frozenset({"string", "delimited_symbol", "bare_symbol", "bare_string"})


@dataclass
class Body:
    """Where `def` puts a method: a class, a module, a group of examples, or the top of the file."""

    scope: str
    owner: str = ""
    definition: Definition | None = None
    cls: Slot = UNKNOWN
    static: bool = False
    """Inside `class << self`."""
    section: str = "public"
    """The last bare `private`, `module_function` or the like."""
    members: dict[tuple[str, bool], tuple[Definition, Declaration]] = field(default_factory=dict)
    """What has been declared so far, by its name and whether it is static."""


@dataclass
class Frame:
    """Code with locals of its own."""

    flow: Flow
    this: Slot
    method: str = ""
    static: bool = False
    """`self` is the class."""
    names: set[str] = field(default_factory=set)
    """The locals so far. Any other bare name is a call."""
    returns: list[Slot] = field(default_factory=list)
    yields: list[list[Slot]] = field(default_factory=list)


@dataclass
class Field:
    """An instance variable, with all that this file assigns to it and stores in it."""

    definition: Definition
    assigned: list[Slot] = field(default_factory=list)
    stored: list[Slot] = field(default_factory=list)


class Reader(Walker):
    def __init__(self, path: str, source: bytes, handlers: Handlers) -> None:
        super().__init__(path, source, handlers)
        self.root = self.terms.scope(ROOT)
        self.body = Body(ROOT)
        self.frame = Frame(Flow(self.terms), UNKNOWN)
        self.nesting: tuple[Body, ...] = ()
        """The `class` and `module` bodies around, the innermost first."""
        self.fields: dict[tuple[str, str, bool], Field] = {}
        self.generics: dict[str, Slot] = {}
        self.containers: dict[Slot, tuple[str, Slot]] = {}
        """For each value that is plainly an Array or a Hash: which of them, and what it holds."""
        self.tests: dict[int, tuple[str, Slot]] = {}
        """The local and the instances that each `is_a?` tests it for, by the id of its node."""

    @contextmanager
    def entering(self, body: Body, frame: Frame) -> Iterator[None]:
        around = self.body, self.frame, self.nesting, self.generics
        self.body, self.frame = body, frame
        yield
        self.body, self.frame, self.nesting, self.generics = around

    def frame_in(self, body: Body, static: bool, method: str = "") -> Frame:
        return Frame(Flow(self.terms), self.self_in(body, static), method, static)

    def self_in(self, body: Body, static: bool) -> Slot:
        instance = self.terms.self_of(body.cls)
        return self.terms.type_of(instance) if static else instance

    def constant(self, name: str, *, inherited: bool = True) -> Slot:
        """Look in the bodies around, then in the ancestors of the innermost, then at the top."""
        lexical = [self.terms.scope(body.scope) for body in self.nesting]
        ancestors = [body.cls for body in self.nesting[:1] if inherited and body.cls]
        return self.terms.name(name, self.terms.places(*lexical, *ancestors, self.root), Space.TYPE)

    def builtin(self, name: str, *arguments: Slot) -> Slot:
        """Return an instance of a class in the prelude."""
        return self.terms.instance(self.terms.member(self.root, name, Space.TYPE), arguments)

    def container(self, name: str, element: Slot) -> Slot:
        value = self.builtin(name, element)
        self.containers[value] = name, element
        return value

    def method(self, receiver: Slot, name: str) -> Slot:
        return self.terms.member(receiver, name, Space.METHOD)

    def own_method(self, name: str) -> Slot:
        """Return what a call without a receiver runs: a method of `self`, or one at the top of a file."""
        own, top = self.method(self.frame.this, name), self.method(self.root, name)
        # A miss at the top would count as external, so a miss on `self` has the last word.
        return self.terms.first(own, top, own)

    def bind(self, name: str, value: Slot) -> None:
        self.frame.names.add(name)
        self.frame.flow.assign(name, value)

    def literal(self, node: Node | None) -> str:
        """Return the text of a symbol or of a string without code in it, or else ""."""
        if node is None:
            return ""
        if node.type in ("simple_symbol", "hash_key_symbol"):
            return self.text(node).lstrip(":")
        parts = node.named_children if node.type in _LITERALS else ()
        return self.text(parts[0]) if len(parts) == 1 and parts[0].type == "string_content" else ""
