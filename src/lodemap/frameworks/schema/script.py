"""Walk a migration in the order that it runs: into its own methods, through loops over lists, past guards."""

from abc import ABC, abstractmethod
from typing import ClassVar

from lodemap.frameworks.schema.fluent import elements
from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part


class Script(ABC):
    TABLE_TESTS: ClassVar[tuple[str, ...]] = ()
    COLUMN_TESTS: ClassVar[tuple[str, ...]] = ()

    def __init__(self, code: Values, replay: Replay) -> None:
        self.code, self.replay = code, replay
        self.table = ""
        """The one whose block is running."""
        self._bound: dict[Node, Node] = {}
        """What parameters and the variables of loops hold now."""
        self._running: list[Node] = []
        self._doubts = 0

    @abstractmethod
    def step(self, call: Node) -> bool:
        """Apply a call, if it is the framework's."""

    def at(self, call: Node) -> None:
        """Begin a step that changes tables."""
        self.replay.at(call.path, call.line)
        if self._doubts:
            self.replay.gap("the step depends on a condition, and is taken to run")

    def value(self, node: Node) -> Node:
        value = self.code.value(node)
        return self._bound.get(self.code.definition(value) or value, value)

    def pattern(self, node: Node | None) -> str:
        value = self.value(node) if node else None
        if value and (value.form == Form.TEMPLATE or (value.form == Form.OPERATION and value.text in "+.")):
            return "".join(map(self.pattern, value.items))
        return self.code.pattern(value)

    def text(self, node: Node | None) -> str:
        """Give "" for what is not known."""
        return "" if HOLE in (pattern := self.pattern(node)) else pattern

    def texts(self, *nodes: Node | None) -> list[str]:
        return [self.text(one) for node in nodes if node for one in elements(self.code, self.value(node))]

    def run_sql(self, call: Node) -> None:
        given = call.argument(0)
        self.replay.at(call.path, call.line)
        if (text := self.pattern(given)) == HOLE:
            self.replay.gap("the statement is built at run time")
        elif given:
            self.replay.run_sql(text, given.path, self.value(given).line)

    def run(self, function: Node, *arguments: Node, table: str | None = None) -> None:
        if function in self._running:
            return
        outer, bound = self.table, dict(self._bound)
        self._bound |= zip(function.all(Part.PARAMETER), [self.value(one) for one in arguments], strict=False)
        self.table = outer if table is None else table
        self._running.append(function)
        self._run_all(function.all(Part.BODY))
        self._running.pop()
        self.table, self._bound = outer, bound

    def _run_all(self, nodes: list[Node]) -> None:
        for node in nodes:
            if node.form == Form.IF:
                self._run_if(node)
            elif node.form == Form.LOOP:
                self._run_loop(node)
            elif node.form in (Form.CALL, Form.NAME):
                self._run_call(node)
            elif node.form != Form.CLASS and not (node.form == Form.FUNCTION and node.text):
                self._run_all(node.parts)

    def _run_call(self, call: Node) -> None:
        if call.form == Form.CALL and self.step(call):
            return
        blocks = call.all(Part.BODY)
        if call.text == "each" and blocks and call.receiver and (listed := self._listed(call.receiver)):
            for one in listed:
                self.run(blocks[0], one)
            return
        is_own = not call.receiver or call.receiver.text in ("this", "self", "static")
        holder = next(call.around(Form.CLASS), None) if is_own and call.part != Part.OF else None
        method = self.code.member(holder, call.text) if holder and not call.has_mark("$") else None
        if method and method.form == Form.FUNCTION:
            self.run(method, *call.items)
        self._run_all(call.parts)

    def _listed(self, node: Node | None) -> list[Node]:
        value = self.value(node) if node else None
        if value and value.text == "freeze" and value.receiver:
            value = value.receiver
        return value.all(Part.ITEM) if value and value.form == Form.ITEMS else []

    def _run_loop(self, loop: Node) -> None:
        listed = self._listed(loop.value) if len(loop.all(Part.TARGET)) == 1 else []
        for one in listed:
            self._bound[loop] = self.value(one)
            self._run_all(loop.all(Part.BODY))
        self._bound.pop(loop, None)
        if not listed:
            self._run_all(loop.all(Part.BODY))

    def _run_if(self, node: Node) -> None:
        test = node.one(Part.TEST)
        if not test or (holds := self._holds(test)) is None:
            self._doubts += 1
            self._run_all(node.parts)
            self._doubts -= 1
            return
        is_unless = (
            self.code.index.source(node.path)[node.start : test.start].rstrip(b" (").endswith(b"unless")
        )
        self._run_all(node.all(Part.BODY if holds != is_unless else Part.ELSE))

    def _holds(self, test: Node) -> bool | None:
        if test.form == Form.OPERATION and test.text in ("!", "not") and test.items:
            return None if (inner := self._holds(test.items[0])) is None else not inner
        names = self.texts(*test.items)
        if test.text in self.TABLE_TESTS and names and names[0]:
            return bool(self.replay.get(names[0]))
        if test.text in self.COLUMN_TESTS and len(names) > 1 and all(names):
            return bool(self.replay.column(*names[:2]))
        return None
