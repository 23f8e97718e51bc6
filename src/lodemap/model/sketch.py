"""A file as frameworks see it: declarations, calls and literals, in one small tree for all languages.

The index drops literals, as it needs none to link names. Routes, tables and variables are made of them.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum, auto

from msgspec import Struct


class Form(IntEnum):
    FILE = auto()
    IMPORT = auto()
    """`text` is the local name, or `*`. `label` is what it stands for, such as `flask.Blueprint`."""
    CLASS = auto()
    """Also an interface, enum, struct, module or trait, as its marks say."""
    FUNCTION = auto()
    """Also a lambda or a block, which has no `text`."""
    PARAMETER = auto()
    ASSIGN = auto()
    """Also a field or a variable without a value. `text` is the last name of the target."""
    RETURN = auto()
    IF = auto()
    """A statement or an expression."""
    LOOP = auto()
    CALL = auto()
    """Also `new`, and every decorator or annotation. `text` is the last name of what is called."""
    NAME = auto()
    """Without a sigil, which is a mark. The arguments of a generic type are its TYPE parts."""
    MEMBER = auto()
    INDEX = auto()
    TEXT = auto()
    """A string without holes, or a symbol. Never a docstring."""
    TEMPLATE = auto()
    """Its parts are TEXT and the expressions in between."""
    CONSTANT = auto()
    """A number, `true`, `false` or `null`."""
    ITEMS = auto()
    """A list, or a record whose entries have labels."""
    PAIR = auto()
    """An entry whose key is computed."""
    SPREAD = auto()
    OPERATION = auto()
    """`text` is the operator."""
    OTHER = auto()
    """`text` is the grammar's name for it."""


class Part(IntEnum):
    """What a node is to its parent."""

    BODY = auto()
    OF = auto()
    """What is called or indexed, or whose member is taken."""
    ITEM = auto()
    """An argument, an element or an operand."""
    TARGET = auto()
    VALUE = auto()
    TYPE = auto()
    BASE = auto()
    PARAMETER = auto()
    DECORATOR = auto()
    MARK = auto()
    """A word such as `static`, `export` or `?`."""
    TEST = auto()
    ELSE = auto()


class Node(Struct, eq=False, array_like=True):
    form: Form
    text: str
    line: int
    """With `column`, the place of its name, which is where the index keeps its link."""
    column: int
    start: int
    end: int
    parts: list[Node] = []
    part: Part = Part.BODY
    label: str = ""
    """Its keyword as an argument, or its key in a record."""
    parent: Node | None = None
    path: str = ""

    def __repr__(self) -> str:
        label = f"{self.label}=" * bool(self.label)
        parts = "".join(f", {one}" for one in self.parts)
        return f"{self.part.name.lower()}:{label}{self.form.name}({self.text!r}{parts})"

    def all(self, part: Part) -> list[Node]:
        return [one for one in self.parts if one.part == part]

    def one(self, part: Part) -> Node | None:
        return next((one for one in self.parts if one.part == part), None)

    @property
    def of(self) -> Node | None:
        return self.one(Part.OF)

    @property
    def value(self) -> Node | None:
        return self.one(Part.VALUE)

    @property
    def receiver(self) -> Node | None:
        """What a method is called on."""
        callee = self.of
        return callee.of if self.form == Form.CALL and callee and callee.form == Form.MEMBER else None

    @property
    def items(self) -> list[Node]:
        """The arguments, elements or operands that have no label."""
        return [one for one in self.parts if one.part == Part.ITEM and not one.label]

    @property
    def labelled(self) -> dict[str, Node]:
        return {one.label: one for one in self.parts if one.part == Part.ITEM and one.label}

    def argument(self, position: int | None, *labels: str) -> Node | None:
        """Find an argument or an entry by one of its labels, or else by its position."""
        labelled, items = self.labelled, self.items
        found = next((labelled[label] for label in labels if label in labelled), None)
        return found or (
            items[position] if position is not None and -len(items) <= position < len(items) else None
        )

    def decorator(self, *names: str) -> Node | None:
        return next((one for one in self.all(Part.DECORATOR) if one.text in names), None)

    def has_mark(self, *words: str) -> bool:
        return any(one.part == Part.MARK and one.text in words for one in self.parts)

    def walk(self, *forms: Form) -> Iterator[Node]:
        """Go through this node and all in it, outer ones first, or only those of some forms."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            waiting += reversed(node.parts)
            if not forms or node.form in forms:
                yield node

    def around(self, *forms: Form) -> Iterator[Node]:
        """Go outwards from the parent."""
        node = self.parent
        while node:
            if not forms or node.form in forms:
                yield node
            node = node.parent
