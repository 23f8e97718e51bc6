"""The state of one file's walk: where declarations go, and where names are looked up."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final, cast

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from lodemap.languages.builder import summary
from lodemap.languages.c.names import GLOBALS, POINTER, TARGET, is_source
from lodemap.languages.c.preprocessor import Preprocessed, Span
from lodemap.languages.walker import BlockWalker, Handlers
from lodemap.model.facts import Declaration, Definition
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

_COMMENT_MARKS: Final = re.compile(r"^\s*(?:/\*+!?|//[/!]*|\*+(?!/))[ \t]?(?:[@\\]brief )?|\s*\*+/\s*$", re.M)

Path = tuple[str, ...]


class Context(Struct, frozen=True):
    places: Slot
    namespace: Path = ()
    is_anonymous: bool = False
    used: tuple[Path, ...] = ()
    """The namespaces of the using-directives in force, as written."""
    members: str = ""
    """The scope of the class whose body this is."""
    classes: Path = ()
    """The names of the classes around."""
    bases: Path = ()
    """The last names of the bases of the innermost."""
    this: Slot = UNKNOWN
    is_private: bool = False
    is_const: bool = False
    """This is the body of a const method."""
    in_function: bool = False
    template: Node | None = None
    """The `template <...>` that leads the declaration being read."""
    type_parameters: tuple[Slot, ...] = ()


class Reader(BlockWalker):
    def __init__(self, path: str, source: bytes, handlers: Handlers, file: Preprocessed) -> None:
        super().__init__(path, source, handlers)
        self.file = file
        self.is_source = is_source(path)
        self.is_cpp = not path.endswith(".c")
        terms = self.terms
        self.fallback_scope = f"{path}//#"
        """For the file's own names that a plain build does not define, and that therefore hide nothing."""
        scopes = (path, GLOBALS, self.fallback_scope) if self.is_source else (GLOBALS,)
        self.top = terms.places(*map(terms.scope, scopes))
        self.context = Context(self.top)
        self.class_scopes: dict[Path, str] = {}
        """The member scopes of the classes that this file defines, by their full names."""
        self.namespaces: set[Path] = set()
        self.prototypes: list[Callable[[], None]] = []
        """Read last, when it is known which of them the file defines."""
        self.bodies: dict[tuple[object, ...], list[tuple[Definition, Declaration]]] = {}
        """The functions that the file defines, by scope, name and parameter types."""
        self.variants: dict[str, tuple[Definition, int]] = {}
        """The functions of a branch that a plain build leaves out, and where that branch ends."""
        self.private_functions: set[str] = set()
        self.constants: set[str] = set()
        """The locals through which only const methods can be called."""
        self.lambdas: set[Slot] = set()
        self.returned: list[Slot] = []
        self._pointees: dict[Slot, Slot] = {}
        self._pointer = terms.member(terms.scope(GLOBALS), POINTER, Space.TYPE)
        self._outside = terms.places(EXTERNAL)

    def change(self, **changes: object) -> None:
        self.context = replace(self.context, **changes)

    @contextmanager
    def within(self, **changes: object) -> Iterator[None]:
        """Open a block, with which all changes to the context end."""
        outer = self.context
        self.change(**changes)
        with self.block():
            yield
        self.context = outer

    def shared_scope(self, path: Path) -> str:
        return GLOBALS + ".".join(path)

    def private_scope(self, namespace: Path) -> str:
        """Return the scope of what a source file adds to a namespace for itself alone."""
        return f"{self.path}//::{'.'.join(namespace)}" if namespace else self.path

    def home(self, is_internal: bool) -> str:
        """Return the scope for a declaration here. What a header declares is for all who include it."""
        context = self.context
        if context.members:
            return context.members
        if self.is_source and (is_internal or context.is_anonymous):
            return self.private_scope(context.namespace)
        return self.shared_scope(context.namespace)

    def full_name(self, qualifier: Path) -> Path:
        """Complete a qualifier, as far as this file tells what it starts with."""
        around = self.context.namespace + self.context.classes
        for depth in range(len(around), -1, -1):
            start = around[:depth] + qualifier[:1]
            if start in self.class_scopes or start in self.namespaces:
                return around[:depth] + qualifier
        return self.context.namespace + qualifier

    def lookup(self, name: str, space: int) -> Slot:
        return self.terms.name(name, self.context.places, space)

    def primitive(self, name: str) -> Slot:
        return self.terms.instance(self.terms.name(name, self._outside, Space.TYPE))

    def pointer(self, to: Slot) -> Slot:
        pointer = self.terms.instance(self._pointer, [to])
        self._pointees[pointer] = to
        return pointer

    def known_pointee(self, value: Slot) -> Slot:
        """Return what a value points to if this file says that it is a pointer, or else the value."""
        return self._pointees.get(value, value)

    def pointee(self, value: Slot, operator: str, arguments: Sequence[Slot] = ()) -> Slot:
        """Return what `*`, `->` or `[]` reaches."""
        if value in self._pointees:
            return self._pointees[value]
        terms = self.terms
        if not self.is_cpp:
            return terms.member(value, TARGET)
        overloaded = terms.call(terms.member(value, operator), arguments)
        if operator == "operator[]":
            return overloaded
        if operator == "operator*":
            return terms.first(terms.member(value, TARGET), overloaded)
        through_proxy = terms.call(terms.member(overloaded, operator))
        return terms.first(*[terms.member(pointer, TARGET) for pointer in (value, overloaded, through_proxy)])

    def variant_end(self, offset: int) -> int:
        """Return the end of the branch around an offset if a plain build leaves it out, or else 0."""
        index = bisect_left(self.file.variants, (offset + 1, 0))
        end = self.file.variants[index - 1].end_byte if index else 0
        return end if offset < end else 0

    def doc_above(self, offset: int) -> str:
        source, comments = self.source, self.file.comments
        start = end = source.rfind(b"\n", 0, offset) + 1
        if self.file.text[start:offset].strip():
            return ""
        for index in range(bisect_left(comments, (start, 0)) - 1, -1, -1):
            comment = comments[index]
            line_start = source.rfind(b"\n", 0, comment.start_byte) + 1
            is_adjacent = source.count(b"\n", comment.end_byte, start) <= 1
            if not is_adjacent or source[line_start : comment.start_byte].strip():
                break
            start = line_start
        return summary(_COMMENT_MARKS.sub("", source[start:end].decode("utf-8", "replace")))

    def describe(self, declaration: Declaration, end: int, is_internal: bool = False) -> None:
        """Fill in what all symbols have. The signature runs up to `end`."""
        context = self.context
        declaration.signature = self.one_line(declaration.start, end).rstrip("; ")
        declaration.doc = self.doc_above(declaration.start)
        is_hidden = self.is_source and (is_internal or context.is_anonymous)
        declaration.private = context.is_private or is_hidden


def located(start: int, end: int) -> Node:
    """Stand in for a node where the parser was given none. The builder asks only for its offsets."""
    return cast(Node, Span(start, end))
