"""Packages, imports and module descriptors."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.java.reader import ROOT, Handler, Reader
from lodemap.languages.java.types import ANNOTATIONS, class_type
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Kind, Use
from lodemap.model.terms import Space

_NAMES: Final = ("identifier", "scoped_identifier")


def _path(node: Node | None) -> list[Node]:
    parts = []
    while node and node.type == "scoped_identifier":
        parts.append(node.children[-1])
        node = node.child_by_field_name("scope")
    return [node, *reversed(parts)] if node else []


def _package(r: Reader, node: Node) -> None:
    r.package = r.namespace(ROOT, ".".join(map(r.text, _path(child_of_type(node, *_NAMES)))))
    r.frame.places.clear()
    r.read(child_of_type(node, *ANNOTATIONS))


def _import(r: Reader, node: Node) -> None:
    parts = _path(child_of_type(node, *_NAMES))
    names = list(map(r.text, parts))
    if not names or node.has_error:
        return
    r.libraries.add(names[0])
    marks = {child.type for child in node.children}
    if len(names) > 1 and names[-2][:1].isupper():
        r.refer(Use.IMPORT, parts[-2], r.qualified(names[:-1]))
    if "asterisk" in marks:
        r.wildcards.append(r.refer(Use.IMPORT, parts[-1], r.qualified(names)))
        r.frame.places.clear()
        return
    space = Space.ANY if "static" in marks else Space.TYPE
    imported = r.refer(Use.IMPORT, parts[-1], r.terms.member(r.qualified(names[:-1]), names[-1], space))
    r.define(r.path, names[-1], Kind.IMPORT, imported, space)
    if space == Space.TYPE:
        r.imported.add(names[-1])


def _module(r: Reader, node: Node) -> None:
    """Of a module descriptor, only the services name types."""
    for directive in operands(node.child_by_field_name("body")):
        if directive.type in ("uses_module_directive", "provides_module_directive"):
            for name in operands(directive):
                class_type(r, name)


HANDLERS: Final[dict[str, Handler]] = {
    "package_declaration": _package,
    "import_declaration": _import,
    "module_declaration": _module,
}
