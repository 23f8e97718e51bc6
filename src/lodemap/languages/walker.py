"""One pass over a syntax tree, by a table of handlers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from tree_sitter import Node

from lodemap.languages.builder import Builder
from lodemap.model.facts import Declaration, Definition, Parameter, WrittenParameter
from lodemap.model.terms import RESULT, UNKNOWN, Slot

Handlers = Mapping[str, Callable[[Any, Node], Slot | None]]
"""By node type: functions of a language's own walker that read a node and may return its value."""
Expecting = Mapping[str, Callable[[Any, Node, Slot], Slot]]
"""The same for nodes such as lambdas, which are also given the type that is expected of them."""


class Walker(Builder):
    def __init__(self, path: str, source: bytes, handlers: Handlers) -> None:
        super().__init__(path, source)
        self._handlers = handlers
        self._by_kind: dict[int, Callable[[Any, Node], Slot | None]] = {}
        """The handlers by `kind_id`, which is cheaper than `type`. It ties a walker to one grammar."""

    def read(self, node: Node | None) -> Slot:
        """Record the references and definitions below a node, and return its value.

        A node without a handler, a syntax error included, has its children read.
        """
        if node is None:
            return UNKNOWN
        return (self._by_kind.get(node.kind_id) or self._handler(node))(self, node) or UNKNOWN

    def read_children(self, node: Node) -> None:
        if node.named_child_count == 1:
            self.read(node.named_child(0))
            return
        for child in node.named_children:
            (self._by_kind.get(child.kind_id) or self._handler(child))(self, child)

    def _handler(self, node: Node) -> Callable[[Any, Node], Slot | None]:
        handler = self._by_kind[node.kind_id] = self._handlers.get(node.type, Walker.read_children)
        return handler

    def field(self, node: Node, name: str) -> Slot:
        return self.read(node.child_by_field_name(name))

    def apply(
        self,
        callee: Slot,
        arguments: Sequence[Node],
        expecting: Expecting,
        labels: Sequence[str] = (),
        types: Sequence[Slot] = (),
        result: Slot = UNKNOWN,
    ) -> Slot:
        """Read the arguments of a call and return its term. Those in `expecting` are read after the rest.

        Args:
            callee: What is called.
            arguments: Their expressions.
            expecting: How to read those that take their types from the callee.
            labels: As for `Terms.call`.
            types: Explicit type arguments.
            result: The type that the result is expected to have.
        """
        values = [UNKNOWN if node.type in expecting else self.read(node) for node in arguments]
        if result != UNKNOWN:
            values.append(result)
            labels = [*(labels or [""] * len(arguments)), RESULT]
        elif not any(labels):
            labels = ()
        for position, node in enumerate(arguments):
            if values[position] == UNKNOWN and node.type in expecting:
                expected = self.terms.expected(self.terms.call(callee, values, labels, types), position)
                values[position] = expecting[node.type](self, node, expected)
        return self.terms.call(callee, values, labels, types)


class BlockWalker(Walker):
    """For languages whose locals belong to a block and keep one type."""

    def __init__(self, path: str, source: bytes, handlers: Handlers) -> None:
        super().__init__(path, source, handlers)
        self.locals: dict[str, Slot] = {}
        self.type_variables: dict[str, Slot] = {}

    def block(self) -> AbstractContextManager[None]:
        """Let the locals and type parameters that are bound inside a `with` end with it."""
        return _Block(self)

    def read_block(self, node: Node) -> Slot:
        """Read the children in a block of their own, and return the value of the last."""
        value = UNKNOWN
        with _Block(self):
            for child in node.named_children:
                value = value if child.is_extra and not child.is_error else self.read(child)
        return value


class _Block:
    """Written out because `contextmanager` costs five times as much."""

    __slots__ = ("_outer", "_walker")

    def __init__(self, walker: BlockWalker) -> None:
        self._walker = walker

    def __enter__(self) -> None:
        walker = self._walker
        self._outer = walker.locals, walker.type_variables
        walker.locals, walker.type_variables = walker.locals.copy(), walker.type_variables.copy()

    def __exit__(self, *_: object) -> None:
        self._walker.locals, self._walker.type_variables = self._outer


def set_parameters(
    definition: Definition, declaration: Declaration, parameters: Iterable[tuple[WrittenParameter, Slot]]
) -> None:
    """Give a function its parameters, each as written and with the term of its type."""
    pairs = list(parameters)
    declaration.parameters = tuple([written for written, _ in pairs])
    definition.parameters = tuple([Parameter(written.name, slot, written.passing) for written, slot in pairs])
