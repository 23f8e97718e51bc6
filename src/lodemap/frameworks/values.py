"""What an expression stands for, as far as the source says."""

import re
from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.code import SELVES, Code
from lodemap.model.sketch import Form, Node, Part

HOLE: Final = "\ufffc"
"""Stands in a text for a piece that is only known at run time."""
_MOST_STEPS: Final = 12
_OWN_FRAMEWORKS: Final = frozenset(
    {"flask", "django", "fastapi", "starlette", "rest_framework", "sqlalchemy", "express", "fastify", "hono"}
)
_SLOT: Final = re.compile(r"%(?:\(\w+\))?[sdvq]|\{\w*\}")
_FORMATTERS: Final = frozenset({"Sprintf", "sprintf", "format", "Format"})
_KEEP_TEXT: Final = frozenset({"strip", "trim", "freeze", "squish", "stripIndent", "Trim"})


class Values(Code):
    def value(self, node: Node) -> Node:
        """Follow names to what they hold, such as a literal, a call or a function, as far as they lead.

        Two expressions mean the same object if this gives the same node.
        """
        for _ in range(_MOST_STEPS):
            if (following := self._step(node)) is None or following is node:
                break
            node = following
        return node

    def _step(self, node: Node) -> Node | None:
        if node.form == Form.ASSIGN:
            return node.value if not self._is_unpacking(node) else None
        if node.form == Form.CALL and node.text == "require" and (file := self.imported_file(node)):
            return self.exported(file, "default")
        if node.form not in (Form.NAME, Form.MEMBER, Form.INDEX):
            return None
        found = self.definition(node)
        if found and found.form == Form.ASSIGN and self._is_unpacking(found):
            return None
        if found and found.form == Form.IMPORT and (file := self.imported_file(found)):
            return (
                self.exported(file, "default")
                if "." not in found.label.rpartition("/")[2]
                else self.exported(file, found.label.rpartition(".")[2])
            )
        if found and found.form == Form.FILE:
            return self.exported(found, "default") or found
        if found and found.form not in (Form.IMPORT, Form.LOOP):
            return found
        return self._entry(node) if node.form != Form.NAME else None

    @staticmethod
    def _is_unpacking(assignment: Node) -> bool:
        return any(target.form == Form.ITEMS for target in assignment.all(Part.TARGET))

    def _entry(self, node: Node) -> Node | None:
        key = node.text if node.form == Form.MEMBER else self.text(node.argument(0))
        if not node.of or key is None:
            return None
        if node.of.text in SELVES and (holder := next(node.around(Form.CLASS), None)):
            return self.member(holder, key)
        outer = self.value(node.of)
        if outer.form == Form.FILE:
            return self.exported(outer, key)
        return (
            self.member(outer, key)
            if outer.form == Form.CLASS
            else outer.labelled.get(key)
            if outer.form == Form.ITEMS
            else None
        )

    def exported(self, file: Node, name: str) -> Node | None:
        """Find what a file offers by a name. `default` is also `module.exports`."""
        for node in reversed(file.parts):
            is_whole = node.text == "exports" and node.form == Form.ASSIGN
            if name == "default" and (is_whole or node.has_mark("default")):
                return node
        return next(reversed(self.bindings(file).get(name, ())), None)

    def origin(self, node: Node | None, _steps: int = _MOST_STEPS) -> str:
        """Spell where a value comes from outside the repository, with `()` for each call or instance.

        `flask.Blueprint().route`, `express.Router()`, `github.com/gin-gonic/gin.Engine().GET`. A name that no
        import binds is spelled as it is written, as in `process.env`. A value of our own gives "",
        unless it is `qualified`.
        """
        if not node or not _steps:
            return ""
        if own := self.qualified(node):
            return own
        if node.form in (Form.NAME, Form.MEMBER) and (held := self.value(node)).form == Form.FUNCTION:
            holder = self.origin(node.of, _steps - 1)
            return f"{holder}.{held.text}" if _root(holder) in _OWN_FRAMEWORKS else ""
        node = self.value(node)
        if node.form == Form.CALL:
            if node.text == "require" and (module := self.text(node.argument(0))):
                return module
            if callee := self.origin(node.of, _steps - 1):
                return f"{callee}()"
            if not node.of or (called := self.value(node.of)).form != Form.FUNCTION:
                return ""
            result = next(self.returned(called), None)
            return self._instance(called.one(Part.TYPE), _steps) or self.origin(result, _steps - 1)
        if node.form in (Form.ASSIGN, Form.PARAMETER):
            return self._instance(node.one(Part.TYPE), _steps)
        if node.form == Form.IMPORT:
            return node.label
        if node.form in (Form.MEMBER, Form.INDEX):
            outer = self.origin(node.of, _steps - 1)
            return outer and (f"{outer}.{node.text}" if node.form == Form.MEMBER else f"{outer}[]")
        return self._origin_of_name(node, _steps) if node.form == Form.NAME else ""

    def qualified(self, node: Node) -> str:
        """Spell an imported name as its import does, if that is of a framework that the repository holds.

        So a framework's own examples are read like any application.
        """
        if node.form == Form.MEMBER and node.of and (outer := self.qualified(node.of)):
            return f"{outer}.{node.text}"
        bound = self.assignments(node)[-1:] if node.form == Form.NAME else []
        return next(
            (one.label for one in bound if one.form == Form.IMPORT and _root(one.label) in _OWN_FRAMEWORKS),
            "",
        )

    def _origin_of_name(self, name: Node, steps: int) -> str:
        if not (found := self.definition(name)):
            return name.text
        if found.form == Form.IMPORT:
            return found.label
        entries = [one for target in found.all(Part.TARGET) for one in target.parts if one.text == name.text]
        outer = (
            self.origin(found.value, steps - 1)
            if entries and entries[0].label and found.form == Form.ASSIGN
            else ""
        )
        return outer and f"{outer}.{entries[0].label}"

    def _instance(self, type_name: Node | None, steps: int) -> str:
        return (origin := self.origin(type_name, steps - 1)) and f"{origin}()"

    def imports(self, node: Node, *packages: str) -> bool:
        """Tell whether the file of a node imports from a package, which may be how a bare name got there."""
        root = self.sketch(node.path)
        labels = [f"{one.label}." for one in root.parts if one.form == Form.IMPORT] if root else []
        return any(
            label.startswith((f"{package}.", f"{package}/")) for label in labels for package in packages
        )

    def is_imported(self, language: str, *packages: str) -> bool:
        """Tell whether any file imports one of these. Without that, common words are not worth a look."""
        files = (one for one in self.files_with(*packages) if one.language == language)
        return any(self.imports(root, *packages) for one in files if (root := self.sketch(one.path)))

    def returned(self, function: Node) -> Iterator[Node]:
        """List what a function's own `return`s give, or the expression that a lambda is."""
        returns = [one for one in function.walk(Form.RETURN) if next(one.around(Form.FUNCTION)) is function]
        body = function.all(Part.BODY)
        yield from (
            body
            if not returns and not function.text and len(body) == 1
            else (value for one in returns if (value := one.value))
        )

    def ancestors(self, holder: Node) -> list[Node]:
        """List a class, and then its bases at any distance: each a CLASS, or the name of one from outside."""
        found = [holder]
        for each in found:
            for base in each.all(Part.BASE) if each.form == Form.CLASS else ():
                base = self.value(base.of if base.form == Form.INDEX and base.of else base)
                found += [base] if base not in found and not base.label else []
        return found

    def member(self, holder: Node, name: str) -> Node | None:
        """Find what a class or its nearest base binds by a name, with or without a sigil."""
        for each in self.ancestors(holder):
            names = self.bindings(each) if each.form == Form.CLASS else {}
            if found := names.get(name) or names.get(f"${name}"):
                return found[-1]
        return None

    def text(self, node: Node | None) -> str | None:
        """Give the text that an expression always is."""
        pattern = self.pattern(node)
        return None if HOLE in pattern else pattern

    def texts(self, node: Node | None) -> list[str] | None:
        """Give the texts in a list, or a lone one as a list. None if any is not known."""
        value = self.value(node) if node else None
        found = [self.text(one) for one in (value.items if value and value.form == Form.ITEMS else [value])]
        return None if None in found else [one for one in found if one is not None]

    def pattern(self, node: Node | None, _steps: int = _MOST_STEPS) -> str:
        """Give an expression's text, through constants, concatenation and formatting, with holes."""
        if not node or not _steps:
            return HOLE
        if (
            node.form == Form.NAME
            and (found := self.definition(node))
            and found.form == Form.ASSIGN
            and found.has_mark("+=", ".=")
        ):
            earlier = [one for one in self.assignments(node) if one.start <= found.start]
            first = max((at for at, one in enumerate(earlier) if not one.has_mark("+=", ".=")), default=0)
            return "".join(self.pattern(one.value, _steps - 1) for one in earlier[first:])
        node = self.value(node)
        if node.form == Form.TEXT or (node.form == Form.CONSTANT and node.text.isdigit()):
            return node.text
        if node.form == Form.TEMPLATE or (node.form == Form.OPERATION and node.text in ("+", ".")):
            return "".join(self.pattern(one, _steps - 1) for one in _operands(node))
        if node.form == Form.OPERATION and node.text == "%" and len(node.items) == 2:
            template, given = node.items
            return self._filled(template, given.items if given.form == Form.ITEMS else [given], _steps)
        if node.form == Form.CALL and node.text in _FORMATTERS:
            if self.pattern(node.receiver, _steps - 1) != HOLE:
                return self._filled(node.receiver, node.items, _steps)
            return self._filled(node.argument(0), node.items[1:], _steps)
        if node.form == Form.CALL and node.text in _KEEP_TEXT and node.receiver and not node.items:
            return self.pattern(node.receiver, _steps - 1).strip()
        return HOLE

    def _filled(self, template: Node | None, given: list[Node], steps: int) -> str:
        values = iter(given)

        def fill(slot: re.Match[str]) -> str:
            is_in_order = slot[0] == "{}" or (slot[0][0] == "%" and "(" not in slot[0])
            return self.pattern(next(values, None), steps - 1) if is_in_order else HOLE

        return _SLOT.sub(fill, self.pattern(template, steps - 1))


def _root(origin: str) -> str:
    return origin.partition(".")[0].removesuffix("()")


def _operands(node: Node) -> list[Node]:
    """Flatten `a + b + c`, so that its length does not count as depth."""
    tail: list[Node] = []
    while (
        node.form == Form.OPERATION
        and node.items
        and node.items[0].form == Form.OPERATION
        and node.items[0].text == node.text
    ):
        tail[:0] = node.items[1:]
        node = node.items[0]
    return node.items + tail
