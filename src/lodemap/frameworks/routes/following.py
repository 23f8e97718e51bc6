"""Follow routers through variables, fields, loops, arguments and results, in the order that the code runs.

Each call of a function gets a frame of its own, so a factory that is called twice makes two routers.
Both arms of a condition are taken.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Final

from msgspec import Struct

from lodemap.frameworks.routes.reach import filled_later
from lodemap.frameworks.routes.routers import Router
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

_SCOPES: Final = (Form.FUNCTION, Form.LOOP, Form.FILE)
_MOST_CALLS_DEEP: Final = 8


class Frame(Struct, eq=False):
    scope: Node
    outer: Frame | None = None
    known: dict[Node, Thing] = {}
    """By parameter, loop, or expression that was evaluated."""


class Held(Struct, frozen=True):
    """An expression that leads no further, with the frame that gives its names their meaning."""

    node: Node
    frame: Frame


Thing = Held | Router


class Follower(ABC):
    def __init__(self, code: Values) -> None:
        self.code = code
        self.frames: dict[Node, Frame] = {}
        """The latest one of each scope."""
        self._stored: dict[Node, Router] = {}
        self._running: list[Node] = []
        self._started: set[Node] = set()

    @abstractmethod
    def on_call(self, call: Node, frame: Frame) -> Thing | None:
        """Do what the framework does in a call, if it is one of its own."""

    @abstractmethod
    def on_unknown(self, node: Node) -> Router | None:
        """Make a router for a declaration or a record whose type says that it is one."""

    @abstractmethod
    def is_concerned(self, scope: Node) -> bool:
        """Tell whether a function or a loop might do anything to a router."""

    def run_file(self, root: Node) -> None:
        if root not in self._started:
            self._started.add(root)
            self._run(root.parts, self.frame_of(root))

    def frame_of(self, node: Node, frame: Frame | None = None) -> Frame:
        """Find the frame that a node belongs to, as it is seen from another one."""
        scope = next(node.around(*_SCOPES), node)
        while frame and frame.scope is not scope:
            frame = frame.outer
        if not frame and scope not in self.frames:
            self.frames[scope] = Frame(scope, self.frame_of(scope) if scope.parent else None)
        return frame or self.frames[scope]

    def has_run(self, function: Node) -> bool:
        return function in self._started

    def _run(self, nodes: Iterable[Node], frame: Frame) -> None:
        for node in nodes:
            if node.form == Form.LOOP:
                self._loop(node, frame)
            elif node.form == Form.CALL:
                self.value(node, frame)
            elif node.form != Form.FUNCTION:
                self._run(node.parts, frame)
                if node.form in (Form.ASSIGN, Form.ITEMS):
                    self.on_store(node, frame)

    def on_store(self, node: Node, frame: Frame) -> None:
        """Remember a router that is put into a field, or into a variable that is declared elsewhere."""
        kind = node.one(Part.TYPE) if node.form == Form.ITEMS else None
        holder = self.code.value(kind) if kind else None
        pairs = [(self.code.member(holder, key), one) for key, one in node.labelled.items()] if holder else []
        if node.form == Form.ASSIGN and node.value and (target := node.one(Part.TARGET)):
            if target.form == Form.MEMBER:
                pairs = [(self.code.definition(target), node.value)]
            else:
                outer = (self.code.bindings(one) for one in node.around(Form.FUNCTION, Form.FILE))
                pairs = [(names[node.text][0], node.value) for names in outer if node.text in names]
        for place, value in pairs:
            if place and not place.value and isinstance(thing := self.value(value, frame), Router):
                self._stored[place] = thing

    def _loop(self, loop: Node, frame: Frame) -> None:
        listed = self.value(loop.value, frame) if loop.value and self.is_concerned(loop) else None
        rounds = [{loop: one} for one in self.elements(listed) or ()] or [{}]
        for known in rounds:
            self.frames[loop] = Frame(loop, frame, known)
            self._run(loop.all(Part.BODY), self.frames[loop])

    def invoke(self, function: Held, arguments: Iterable[Thing | None] = ()) -> Thing | None:
        node = function.node
        if node in self._running or len(self._running) >= _MOST_CALLS_DEEP:
            return None
        pairs = zip(node.all(Part.PARAMETER), arguments, strict=False)
        frame = self.frames[node] = Frame(node, function.frame, {one: given for one, given in pairs if given})
        self._started.add(node)
        self._running.append(node)
        self._run(node.all(Part.BODY), frame)
        results = [self.value(one, self.frame_of(one, frame)) for one in self.code.returned(node)]
        self._running.pop()
        return next((one for one in results if isinstance(one, Router)), results[-1] if results else None)

    def value(self, node: Node, frame: Frame) -> Thing:
        if node not in frame.known:
            frame.known[node] = Held(node, frame)
            frame.known[node] = self._evaluate(node, frame) or frame.known[node]
        return frame.known[node]

    def _evaluate(self, node: Node, frame: Frame) -> Thing | None:
        if node.form == Form.CALL:
            return self._call(node, frame)
        if node.form in (Form.ASSIGN, Form.PARAMETER):
            given = None if node in self._stored else node.value or filled_later(self.code, node)
            thing = self._stored.get(node) or (given and self._elsewhere(given, frame))
            return thing or self.on_unknown(node)
        if node.form == Form.ITEMS:
            return self.on_unknown(node)
        if (
            node.form == Form.MEMBER
            and node.of
            and (entry := self.entry(self.value(node.of, frame), node.text))
        ):
            return entry
        found = self.code.definition(node)
        if found and found.form in (Form.ASSIGN, Form.PARAMETER, Form.LOOP):
            return self._bound(node, found, frame)
        found = self.code.value(node)
        return self._elsewhere(found, frame) if found is not node else None

    def _bound(self, name: Node, found: Node, frame: Frame) -> Thing | None:
        if found.form == Form.LOOP:
            whole = self.frame_of(found.parts[0], frame).known.get(found)
        else:
            whole = self._elsewhere(found, frame)
        for target in (one for one in found.all(Part.TARGET) if one.form == Form.ITEMS):
            for position, one in enumerate(target.parts):
                if one.text == name.text:
                    listed = self.elements(whole) or []
                    return self.entry(whole, one.label) if one.label else next(iter(listed[position:]), None)
        return whole

    def _elsewhere(self, node: Node, frame: Frame) -> Thing:
        """A router from another file comes with what that file does to it."""
        thing = self.value(node, self.frame_of(node, frame))
        if isinstance(thing, Router) and node.path != frame.scope.path:
            self.run_file(next(node.around(Form.FILE)))
        return thing

    def _call(self, call: Node, frame: Frame) -> Thing | None:
        if call.text == "require":
            file = self.code.imported_file(call)
            module = Held(file, self.frame_of(file)) if file else None
            return self.entry(module, "default") or module
        self._run(call.all(Part.OF), frame)
        if result := self.on_call(call, frame):
            return result
        self._run(call.all(Part.ITEM), frame)
        arguments = [self.value(one, frame) for one in call.items]
        for callback in call.items:
            if callback.form == Form.FUNCTION and self.is_concerned(callback):
                is_each = call.text in ("forEach", "map")
                listed = (
                    self.elements(self.value(call.receiver, frame)) if is_each and call.receiver else None
                )
                for given in [[one] for one in listed or ()] or [[]]:
                    self.invoke(Held(callback, frame), given)
        callee = self.callee(call, frame)
        if not callee or not (self.is_concerned(callee.node) or any(map(self._has_router, arguments))):
            return None
        result = self.invoke(callee, arguments)
        return result if result and self._has_router(result) else None

    def _has_router(self, thing: Thing) -> bool:
        if isinstance(thing, Router):
            return True
        entries = thing.node.all(Part.ITEM) if thing.node.form == Form.ITEMS else []
        return any(isinstance(self.value(one, thing.frame), Router) for one in entries)

    def callee(self, call: Node, frame: Frame) -> Held | None:
        """Find the function or the constructor of our own that a call runs."""
        called = self.value(call.of, frame) if call.of else None
        if isinstance(called, Held) and called.node.form == Form.CLASS:
            called = self.entry(called, "constructor")
        return called if isinstance(called, Held) and called.node.form == Form.FUNCTION else None

    def entry(self, thing: Thing | None, key: str) -> Thing | None:
        """Look into a record, a module, a class or an instance."""
        if not isinstance(thing, Held):
            return None
        node, found = thing.node, None
        if node.form == Form.CALL and node.of and node.has_mark("new"):
            return self.entry(self.value(node.of, thing.frame), key)
        if node.form == Form.ITEMS:
            found = node.labelled.get(key)
        elif node.form == Form.CLASS:
            found = self.code.member(node, key)
        elif node.form == Form.FILE:
            found = _assigned_export(node, key) or self.code.exported(node, key)
            if found and isinstance(self._elsewhere(found, thing.frame), Router):
                self.run_file(node)
        return self._elsewhere(found, thing.frame) if found else None

    def elements(self, thing: Thing | None) -> list[Thing] | None:
        if not isinstance(thing, Held) or thing.node.form != Form.ITEMS or thing.node.labelled:
            return None
        return self.spread(thing.node.items, thing.frame)

    def spread(self, nodes: Iterable[Node], frame: Frame) -> list[Thing]:
        found: list[Thing] = []
        for node in nodes:
            thing = self.value(node.value if node.form == Form.SPREAD and node.value else node, frame)
            listed = self.elements(thing) if node.form == Form.SPREAD else None
            found += [thing] if listed is None else listed
        return found


def _assigned_export(file: Node, name: str) -> Node | None:
    """Find `exports.name = x`, or `module.exports = x` even within `const app = module.exports = x`."""
    for node in file.walk(Form.ASSIGN):
        if (target := node.one(Part.TARGET)) and target.of:
            wanted = ("module", "exports") if name == "default" else ("exports", name)
            if (target.of.text, target.text) == wanted:
                return node
    return None
