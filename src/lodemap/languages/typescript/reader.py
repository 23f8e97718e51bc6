"""The state of one walk over a file: the names in scope, and what `this` and `return` mean here.

Statements, expressions and types share one table of handlers. Each returns the term of its node.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Final

from msgspec import Struct
from tree_sitter import Node

from lodemap.languages.builder import Builder
from lodemap.languages.syntax import operands
from lodemap.languages.typescript.names import AWAITED, GLOBALS, exports_of
from lodemap.model.facts import Declaration, Definition, Kind
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

Handler = Callable[["Reader", Node, Slot], Slot]
"""Reads a node, given the type that its context expects of it."""
Narrowings = dict["Local | str", Slot]
"""What tests have shown about locals, and about other names and members by their text."""

FUNCTIONS: Final = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPERS: Final = frozenset(
    {"parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression"}
)


class Local(Struct, eq=False):
    """A name in a block."""

    value: Slot = UNKNOWN
    is_fixed: bool = False
    """Its type is declared, so assignments teach nothing."""
    is_pending: bool = False
    """Its value is yet to be read, though a closure may already use it."""
    is_defined: bool = False
    """It has a definition, so its uses are looked up and recorded."""
    is_parameter: bool = False
    is_function: bool = False
    is_class: bool = False
    scope: str = ""
    id: str = ""
    holder: Definition | None = None
    """The definition that takes what is assigned to it."""
    members: "Members | None" = None
    """Where functions go that are assigned to its properties."""


class Members(Struct, eq=False):
    """A class or an object that assignments may add to."""

    definition: Definition
    id: str
    instance: Slot
    parent: Slot = UNKNOWN
    """The class that it extends."""
    fields: dict[str, Definition | None] = {}
    """Its members so far, with a definition if that learns its type from assignments."""


class Block(Struct):
    places: Slot
    key: str = ""
    """The scope of its definitions. Most blocks have none and never get one."""
    is_outer: bool = False
    """A file or a namespace, whose variables are symbols."""
    is_function: bool = False
    locals: dict[str, Local] = {}


class Frame(Struct):
    """The function or class body being read."""

    this: Slot = UNKNOWN
    members: Members | None = None
    expected: Slot = UNKNOWN
    returned: list[Slot] = []
    yielded: list[Slot] = []


class Reader:
    def __init__(self, builder: Builder, handlers: Mapping[str, Handler], *, is_typed: bool) -> None:
        self.builder = builder
        self.terms = terms = builder.terms
        self.text = builder.text
        self.refer = builder.refer
        self.is_typed = is_typed
        self.exports = exports_of(builder.path)
        self.globals = terms.places(terms.scope(GLOBALS), EXTERNAL)
        self.blocks = [Block(terms.places(terms.scope(builder.path), self.globals), builder.path, True, True)]
        self.frame = Frame()
        self.type_variables: dict[str, Slot] = {}
        self.narrowings: Narrowings = {}
        self.exported: set[tuple[str, str]] = set()
        """The names at the top of the file that other files can import, each with the name they use."""
        self.top: list[Declaration] = []
        self.constructors: set[str] = set()
        """The names of functions that are used as classes."""
        self.in_alias = False
        self.is_module = False
        """The names at the top of a file that is no module are global."""
        self.commonjs: Members | None = None
        self.replaces_exports = False
        self.string = self.builtin("String")
        self._handlers = handlers
        self._scope_counts: Counter[str] = Counter()

    def read(self, node: Node | None, expected: Slot = UNKNOWN) -> Slot:
        if node is None:
            return UNKNOWN
        return self._handlers.get(node.type, read_children)(self, node, expected)

    def field(self, node: Node, name: str, expected: Slot = UNKNOWN) -> Slot:
        return self.read(node.child_by_field_name(name), expected)

    def enter(self, *, is_function: bool = False) -> None:
        self.blocks.append(Block(self.blocks[-1].places, is_function=is_function))

    def leave(self) -> None:
        self.blocks.pop()

    @contextmanager
    def namespace(self, key: str) -> Iterator[None]:
        places = self.terms.places(self.terms.scope(key), self.blocks[-1].places)
        self.blocks.append(Block(places, key, is_outer=True, is_function=True))
        yield
        self.leave()

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        yield
        self.frame = outer

    def new_scope(self) -> str:
        owner = self.builder.owner
        self._scope_counts[owner] += 1
        return f"{self.builder.path}//{owner}<{self._scope_counts[owner]}>"

    def scope_for(self, name: str, space: int = Space.VALUE) -> str:
        """Return the scope for a definition in this block, and have its name looked up from now on."""
        block = self.blocks[-1]
        if not block.key:
            block.key = self.new_scope()
            block.places = self.terms.places(self.terms.scope(block.key), block.places)
        if space & Space.VALUE:
            local = block.locals.setdefault(name, Local())
            local.is_defined, local.scope = True, block.key
        return block.key

    def opens(self, scope: str, name: str) -> str:
        """Return the scope of members that all declarations of one type share."""
        if scope == self.builder.path:
            return f"{scope}//{name}"
        return scope + name if scope == GLOBALS else f"{scope}.{name}"

    def declare(
        self, node: Node, name_node: Node, kind: Kind, scope: str, name: str = "", opens: str = ""
    ) -> tuple[Definition, Declaration]:
        """Add a symbol with its documentation. It names a value unless the caller says otherwise."""
        definition, declaration = self.builder.declare(node, name_node, kind, scope, name=name, opens=opens)
        definition.spaces = Space.VALUE
        declaration.doc = self.doc(node)
        declaration.private = not self.blocks[-1].is_outer
        if scope == self.builder.path:
            self.top.append(declaration)
        return definition, declaration

    def doc(self, node: Node) -> str:
        start = node.start_byte
        line_above = self.builder.source.rfind(b"\n", 0, max(self.builder.source.rfind(b"\n", 0, start), 0))
        above = self.builder.source[max(line_above + 1, start - 1000) : start]
        # Finding a node's sibling is slow, and most declarations have no comment.
        return self.builder.doc_before(node) if b"*/" in above or b"//" in above else ""

    def find(self, name: str) -> Local | None:
        for block in reversed(self.blocks):
            if name in block.locals:
                return block.locals[name]
        return None

    def lookup(self, name: str, space: int = Space.VALUE) -> Slot:
        return self.terms.name(name, self.blocks[-1].places, space)

    def value_of(self, name: str) -> Slot:
        local = self.find(name)
        return self.lookup(name) if local is None or local.is_defined else self.held_by(local)

    def held_by(self, local: Local) -> Slot:
        if not local.is_pending:
            return local.value
        # A term cannot name a later one, but a definition can be filled in afterwards.
        if local.holder is None:
            local.holder = self.builder.define(self.new_scope(), "<later>", Kind.VARIABLE)
        return self.builder.term_of(local.holder)

    def builtin(self, name: str, *arguments: Slot) -> Slot:
        """Return an instance of a class of the prelude."""
        return self.terms.instance(self.terms.name(name, self.globals, Space.TYPE), arguments)

    def awaited(self, value: Slot) -> Slot:
        return value if value <= EXTERNAL else self.terms.first(self.terms.member(value, AWAITED), value)

    def anonymous(self, kind: Kind = Kind.CLASS) -> Members:
        """Add the class of an object literal or a type literal."""
        definition = self.builder.anonymous(kind)
        definition.type_parameters = tuple(self.type_variables.values())
        instance = self.terms.instance(self.builder.term_of(definition), definition.type_parameters)
        return Members(definition, self.builder.owner, instance)

    def key_name(self, node: Node) -> str:
        """Name a property, however it is written: `a`, `"a"` or `[Symbol.iterator]`."""
        kind = node.type
        if kind == "string":
            return self.text(node)[1:-1] or '""'
        if kind == "computed_property_name":
            read_children(self, node)
            return "".join(self.text(node).split()).replace("asyncIterator", "iterator")[:80]
        return self.text(node) or "<missing>"


def read_children(reader: Reader, node: Node, _expected: Slot = UNKNOWN) -> Slot:
    if node.named_child_count == 1:
        reader.read(node.named_child(0))
    else:
        for child in node.named_children:
            reader.read(child)
    return UNKNOWN


def first_operand(node: Node | None) -> Node | None:
    first = node.named_child(0) if node and node.named_child_count else None
    return next(iter(operands(node)), None) if first and first.is_extra else first


def unwrapped(node: Node) -> Node:
    """Look through parentheses and assertions."""
    while node.type in _WRAPPERS and (inner := first_operand(node)):
        node = inner
    return node


def modifiers(node: Node, name_node: Node | None) -> set[str]:
    """Collect the keywords before a name, such as `static`, `async`, `get` and `private`."""
    found: set[str] = set()
    if name_node is None or name_node.start_byte > node.start_byte:
        for child in node.children:
            if child == name_node:
                break
            found.add(child.children[0].type if child.type == "accessibility_modifier" else child.type)
    return found
