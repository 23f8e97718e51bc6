"""The state of the pass over one Rust file."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Final

from tree_sitter import Node

from lodemap.languages.builder import summary
from lodemap.languages.rust import crates
from lodemap.languages.syntax import child_of_type
from lodemap.languages.walker import BlockWalker, Handlers
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Use
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

GRAMMAR: Final = "tree_sitter_rust"
IMPLS: Final = "/rust/impls"
EXPORTED_MACROS: Final = "/rust/exported"
"""`#[macro_export]` puts a macro at the root of its crate, wherever it is written."""
DEREF: Final = "<deref>"
FIELD: Final = Space.SPECIAL
"""Fields and macros each have a table of their own. No scope holds both."""
MACRO: Final = Space.SPECIAL

INTEGERS: Final = frozenset(sign + size for sign in "iu" for size in ("8", "16", "32", "64", "128", "size"))
SCALARS: Final = INTEGERS | {"f32", "f64", "bool", "char"}
PRIMITIVES: Final = SCALARS | {"str"}

_DOC_MARKS: Final = re.compile(r"^\s*(?:///|/\*\*|\*(?!/))|\*/\s*$", re.MULTILINE)
_UNUSUAL_BUILD: Final = re.compile(
    r"cfg\((?:all\((?:[^()]*, )?)?"
    r'(?:not\((?!(?:windows|test|miri|loom)\b)|(?:windows|miri|loom)\b|target_os = "(?!linux))'
)


@dataclass(frozen=True, slots=True)
class Context:
    """Where the code being read stands."""

    module: str
    """The scope of its module."""
    folders: tuple[str, ...]
    """Where the files of that module's modules may lie, the likeliest first."""
    scope: str
    """Where its items are defined."""
    local: Slot
    """The places of its blocks and its module."""
    places: Slot
    """The same, then the standard library."""
    container: str = ""
    """For members: "impl", "trait", or "trait impl"."""
    parent: str | None = None
    """What the ids of its items start with, if that is not the owner."""
    self_type: Slot = UNKNOWN
    receiver: Slot = UNKNOWN
    flags: int = 0


class Reader(BlockWalker):
    def __init__(self, path: str, source: bytes, handlers: Handlers) -> None:
        super().__init__(path, source, handlers)
        self.std = self.terms.scope(crates.STD)
        self._outside = self.terms.places(EXTERNAL)
        folder, name = posixpath.split(path)
        # Any file may be the root of a crate, whose modules lie beside it.
        folders = (folder,) if name in ("lib.rs", "main.rs", "mod.rs") else (path[:-3], folder)
        self.at = self.in_module(path, folders)
        self.lead: Sequence[Node] = ()
        """The attributes and comments before the item being read."""
        self.is_muted = False
        self.other_names: dict[str, str] = {}
        """The last name of the type behind each alias and renaming import."""
        self.standard_names = {*PRIMITIVES, "Slice", "String", "Vec", "Box", "Option", "Result"}
        """The names by which this file knows types of the standard library."""
        self.unsettled: dict[tuple[str, Slot], Slot] = {}
        """Locals that start empty, such as `Vec::new()`, and the types that later lines gave them."""

    @cached_property
    def terminated(self) -> bytes:
        """The source and a semicolon, to end a fragment with."""
        return self.source + b";"

    def in_module(self, scope: str, folders: tuple[str, ...], flags: int = 0) -> Context:
        local = self.terms.scope(scope)
        return Context(scope, folders, scope, local, self.terms.places(local, self.std), flags=flags)

    @contextmanager
    def within(self, context: Context | None = None, **changes: Any) -> Iterator[None]:
        outer, self.at = self.at, context or replace(self.at, **changes)
        yield
        self.at = outer

    def refer(self, use: Use, name_node: Node, term: Slot, name: str | None = None) -> Slot:
        return term if self.is_muted else super().refer(use, name_node, term, name)

    def bind(self, name: str, value: Slot) -> None:
        self.locals[name] = value
        self.unsettled.pop((name, value), None)

    def builtin(self, name: str, *arguments: Slot) -> Slot:
        """An instance of a primitive type, or of one from the standard library."""
        places = self._outside if not name[0].isupper() and name != "str" else self.std
        return self.terms.instance(self.terms.name(name, places, Space.TYPE), arguments)

    def send(self, receiver: Slot, method: str, *arguments: Slot) -> Slot:
        """The result of a method call that the syntax implies."""
        return self.terms.call(self.terms.member(receiver, method, Space.METHOD), arguments)

    def with_leads(self, nodes: Sequence[Node]) -> Iterator[Node]:
        """Yield the nodes that are not attributes or comments, with `lead` set for each."""
        lead: list[Node] = []
        for node in nodes:
            if node.type in ("attribute_item", "line_comment", "block_comment"):
                lead.append(node)
            else:
                self.lead, lead = lead, []
                yield node
        self.lead = ()

    def attributes(self) -> list[str]:
        nodes = [node for node in self.lead if node.type == "attribute_item"]
        return [self.one_line(node.start_byte + 2, node.end_byte - 1) for node in nodes]

    def build_flags(self) -> int:
        """Of variants by `cfg`, the one for a full build on Unix comes first."""
        is_unusual = self.lead and any(map(_UNUSUAL_BUILD.match, self.attributes()))
        return Flag.SECOND_CHOICE if is_unusual else self.at.flags

    def item(
        self, node: Node, name: Node, kind: Kind, spaces: int, body: Node | None = None
    ) -> tuple[Definition, Declaration]:
        """Declare an item here, with all that its attributes, comments and modifiers say."""
        definition, declaration = self.declare(
            node, name, kind, self.at.scope, name=self.name_of(name), parent=self.at.parent
        )
        definition.spaces, definition.flags = spaces, self.build_flags()
        self.describe(declaration, node, body)
        is_public = self.text(child_of_type(node, "visibility_modifier")) == "pub"
        declaration.private = not is_public and "trait" not in self.at.container
        return definition, declaration

    def describe(self, declaration: Declaration, node: Node, body: Node | None) -> None:
        end = body.start_byte if body else node.end_byte
        declaration.signature = self.one_line(node.start_byte, end).rstrip(";=, ")
        if not self.lead:
            return
        declaration.decorators = tuple(self.attributes())
        comments = [self.text(one).rstrip() for one in self.lead if one.child_by_field_name("outer")]
        declaration.doc = summary(_DOC_MARKS.sub("", "\n".join(comments)))
        if first := next((one for one in self.lead if one.type == "attribute_item"), None):
            declaration.start = first.start_byte
            declaration.first_line = bisect_right(self._line_starts, first.start_byte)

    def name_of(self, node: Node | None) -> str:
        return self.text(node).removeprefix("r#")
