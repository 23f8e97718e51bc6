"""The state of one pass over a Python file: where we are, and what each name means there."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Final

from tree_sitter import Node

from lodemap.languages.flow import Flow
from lodemap.languages.python.modules import PRELUDE
from lodemap.languages.walker import Walker
from lodemap.model.facts import Definition, Use, is_shared
from lodemap.model.terms import UNKNOWN, Slot

GRAMMAR: Final = "tree_sitter_python"
# Fetching a member of an enum costs as much as a call, and these are fetched for most nodes.
CALL, READ = Use.CALL, Use.READ
Handler = Callable[["Reader", Node], Slot | None]
Narrowing = tuple[str, Slot, Slot]
"""A local or a field, with its value before and after a test."""


class Level:
    MODULE: Final = 0
    CLASS: Final = 1
    FUNCTION: Final = 2


class Variable:
    """A variable of a module or a class, with all that is assigned to it anywhere in the file."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.declared: Slot | None = None
        self.assigned: list[Slot] = []


class Frame:
    """A module, a class body or a function body."""

    def __init__(self, level: int, scope: str, owner: str, outer: "Frame | None", flow: Flow) -> None:
        self.level = level
        self.scope = scope
        self.owner = owner
        self.outer = outer
        self.flow = flow
        self.variables: dict[str, Variable] = {}
        self.declared: dict[str, Slot] = {}
        self.globals: set[str] = set()
        self.type_parameters: dict[str, Slot] = outer.type_parameters if outer else {}
        self.overloads: dict[str, list[Definition]] = {}
        self.returns: list[Slot] = []
        self.yields: list[Slot] = []
        self.later: list[Callable[[], None]] = outer.later if outer and level == Level.CLASS else []
        """Function bodies, read once the locals that they may capture are known."""
        self.cls: Slot = outer.cls if outer else UNKNOWN
        self.receivers: dict[str, Frame] = outer.receivers if outer else {}
        """The names that stand for `self` or `cls` here, with the body of their class."""
        self.is_enum = False


class Reader(Walker):
    def __init__(self, path: str, source: bytes, handlers: Mapping[str, Handler]) -> None:
        super().__init__(path, source, handlers)
        scope = PRELUDE if is_shared(path) else path
        self.module = self.frame = Frame(Level.MODULE, scope, "", None, Flow(self.terms))
        self.prelude = self.terms.places(self.terms.scope(PRELUDE))
        self.globals = self.terms.places(self.terms.scope(scope), self.terms.scope(PRELUDE))
        self.all_variables: list[Variable] = []
        self.named: set[Slot] = set()
        """The values of locals that name a definition, so that using them is a reference."""
        self.tests: dict[int, tuple[str, Slot, Slot]] = {}
        """Each `isinstance` call by the id of its node: what it tests, its value, and the classes."""
        self.narrowed_fields: set[str] = set()
        self.exported: list[str | None] = []
        """The entries of `__all__`, with None for one that is computed."""
        self.in_fallback = False
        """Inside `except`, whose imports stand in for those that failed."""

    def local(self, name: str) -> Slot | None:
        """Return what a name holds, unless it is a global."""
        frame = self.frame
        slot = frame.flow.now.get(name)
        if slot is not None and (frame is not self.module or name not in frame.variables):
            return slot
        outer = frame.outer
        # A class body runs at once, and so sees its function's locals as they are now.
        at_once = frame.level == Level.CLASS
        while outer and name not in frame.globals:
            if outer.level == Level.FUNCTION:
                slot = outer.flow.now.get(name) if at_once else outer.flow.ever(name)
                if slot is not None:
                    return slot
                at_once = False
            outer = outer.outer
        return frame.type_parameters.get(name)

    def meaning(self, name: str) -> Slot:
        slot = self.local(name)
        return self.terms.name(name, self.globals) if slot is None else slot

    def load(self, node: Node, use: Use = Use.READ) -> Slot:
        name = self.text(node)
        slot = self.local(name)
        if slot is None:
            slot = self.refer(use, node, self.terms.name(name, self.globals), name)
            return self.frame.flow.now.get(name, slot) if self.frame is self.module else slot
        return self.refer(use, node, slot, name) if slot in self.named else slot

    @contextmanager
    def own_locals(self) -> Iterator[None]:
        """Read a comprehension or a lambda: it sees the locals around it, and leaves them as they were."""
        around = self.frame
        inner = self.frame = copy(around)
        inner.flow = Flow(self.terms)
        inner.level = Level.FUNCTION
        if around is not self.module:
            inner.flow.fork(around.flow.now)
        yield
        self.frame = around

    def bind_named(self, name: str, slot: Slot) -> None:
        """Bind the name of a function, a class or an import."""
        if self.frame is self.module:
            self.frame.flow.now.pop(name, None)
        else:
            self.named.add(slot)
            self.frame.flow.assign(name, slot)

    def builtin(self, name: str, arguments: Sequence[Slot] = ()) -> Slot:
        """Return an instance of a class in the prelude."""
        return self.terms.instance(self.terms.name(name, self.prelude), arguments)

    def call_method(self, receiver: Slot, name: str, *arguments: Slot) -> Slot:
        return self.terms.call(self.terms.member(receiver, name), arguments)

    def last_name(self, node: Node | None) -> str:
        """Return `c` for `c`, `a.b.c`, `a.b.c(...)` and `a.b.c[...]`, and otherwise ""."""
        while node and node.type in _HEADS:
            node = node.child_by_field_name(_HEADS[node.type])
        return self.text(node) if node and node.type == "identifier" else ""

    def literal(self, node: Node | None) -> str | None:
        """Return the text of a plain string."""
        parts = node.named_children if node and node.type == "string" else ()
        return self.text(parts[1]) if len(parts) == 3 and parts[1].type == "string_content" else None


_HEADS: Final = {"attribute": "attribute", "call": "function", "subscript": "value"}
