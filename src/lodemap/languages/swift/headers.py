"""What all declarations share: modifiers, attributes, documentation and the scope that they go into."""

import re
from dataclasses import dataclass
from typing import Final

from tree_sitter import Node

from lodemap.languages.swift import modules
from lodemap.languages.swift.arguments import wrapper
from lodemap.languages.swift.reader import Reader
from lodemap.model.facts import Declaration, Definition, Flag, Kind
from lodemap.model.terms import Space

_FILE_ONLY: Final = ("private", "fileprivate")
_VISIBILITIES: Final = frozenset({*_FILE_ONLY, "internal", "package", "public", "open"})
_WRAPPABLE: Final = (Kind.FIELD, Kind.VARIABLE)
_ADDABLE: Final = (Kind.METHOD, Kind.PROPERTY)
_DOC_FIELD: Final = re.compile(r"(?:^| )- (?:Parameters?|Returns|Throws)\b.*")


@dataclass(slots=True)
class Header:
    node: Node
    start: int
    """Where its signature starts, after the attributes."""
    visibility: str
    is_static: bool = False
    attributes: tuple[Node, ...] = ()


def header_of(r: Reader, node: Node) -> Header:
    header = Header(node, node.start_byte, r.frame.visibility)
    for child in node.children:
        if child.type not in ("modifiers", "attribute", "class"):
            break
        for modifier in child.children if child.type == "modifiers" else [child]:
            if modifier.type == "attribute":
                header.attributes += (modifier,)
                header.start = modifier.end_byte
            elif (word := r.text(modifier)) in _VISIBILITIES:
                header.visibility = word
            elif word in ("static", "class"):
                header.is_static = True
    return header


def declare(
    r: Reader, header: Header, name_node: Node, kind: Kind, spaces: int, name: str = ""
) -> tuple[Definition, Declaration]:
    name, frame = name or r.name_of(name_node), r.frame
    is_global = not r.in_code and not frame.keyword
    if r.in_code:
        scope = f"{r.path}//{r.owner}"
    else:
        scope = r.path if is_global and header.visibility in _FILE_ONLY else frame.scope
    parent = r.owner if r.in_code else frame.id
    definition, declaration = r.declare(header.node, name_node, kind, scope, name=name, parent=parent)
    definition.spaces = spaces
    if frame.keyword and (header.is_static or spaces == Space.TYPE):
        definition.flags |= Flag.STATIC
    if is_global and scope not in (r.path, modules.STANDARD):
        own = r.terms.member(r.terms.scope(scope), name, spaces)
        r.define(modules.wider_scope_of(r.path), name, Kind.IMPORT, own, spaces)
    if frame.keyword == "extension" and not r.in_code and kind in _ADDABLE and not header.is_static:
        # What is left of a type without all of ours is one from outside.
        outside = r.terms.excluded(extended := r.terms.instance(frame.cls), extended)
        added = r.terms.member(outside, name, spaces)
        r.define(modules.ADDED_MEMBERS, name, Kind.IMPORT, added, spaces)
    describe(r, header, declaration)
    return definition, declaration


def describe(r: Reader, header: Header, declaration: Declaration) -> None:
    declaration.doc = _DOC_FIELD.sub("", r.doc_before(header.node))
    declaration.private = r.in_code or header.visibility not in ("public", "open")
    declaration.decorators = tuple(
        [r.text(one.named_child(0)) for one in header.attributes if one.named_child_count]
    )
    is_initialised = any(child.type == "=" for child in header.node.children) if header.attributes else False
    with r.inside(declaration.id):
        for attribute in header.attributes:
            wrapper(r, attribute, is_initialised and declaration.kind in _WRAPPABLE)


def signature(r: Reader, header: Header, body: Node | None) -> str:
    return r.one_line(header.start, body.start_byte if body else header.node.end_byte)
