"""Packages and imports."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.kotlin.reader import EVERY_SPACE, ROOT, Handler, Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Kind, Use


def _path(node: Node) -> list[Node]:
    dotted = child_of_type(node, "qualified_identifier")
    return operands(dotted) if dotted else operands(node)[:1]


def _package(r: Reader, node: Node) -> None:
    r.package = r.frame.scope = r.namespace(ROOT, ".".join(map(r.name, _path(node))))
    r.forget_places()


def _import(r: Reader, node: Node) -> None:
    parts = _path(node)
    names = list(map(r.name, parts))
    if not names:
        return
    if len(names) > 1 and names[-2][:1].isupper():
        r.refer(Use.IMPORT, parts[-2], r.qualified(names[:-1]), names[-2])
    if child_of_type(node, "*"):
        r.wildcards.append(r.refer(Use.IMPORT, parts[-1], r.qualified(names), names[-1]))
        r.forget_places()
        return
    places = r.qualified(names[:-1])
    if names[0] in ("kotlin", "kotlinx"):
        places = r.terms.places(places, r.prelude)
    imported = r.refer(Use.IMPORT, parts[-1], r.terms.name(names[-1], places, EVERY_SPACE), names[-1])
    alias = r.name(operands(node)[-1]) if child_of_type(node, "as") else names[-1]
    r.define(r.path, alias, Kind.IMPORT, imported, EVERY_SPACE)
    r.imported.add(alias)


def _file_annotation(r: Reader, node: Node) -> None:
    before, _, after = r.text(node).partition('JvmName("')
    if before and after:
        r.facade = after.partition('"')[0]


HANDLERS: Final[dict[str, Handler]] = {
    "package_header": _package,
    "import": _import,
    "file_annotation": _file_annotation,
}
