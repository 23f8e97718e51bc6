"""Import statements."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.python.reader import IMPORT, Handler, Level, Reader
from lodemap.languages.syntax import child_of_type
from lodemap.model.facts import Flag, Kind
from lodemap.model.terms import WILDCARD, Slot


def _name_and_alias(node: Node) -> tuple[Node, Node | None]:
    if node.type != "aliased_import":
        return node, None
    return node.child_by_field_name("name") or node, node.child_by_field_name("alias")


def _module(r: Reader, node: Node) -> tuple[str, Slot]:
    specifier = "".join(r.text(node).split())
    return specifier, r.refer(IMPORT, node, r.terms.module(specifier), specifier)


def _import(r: Reader, node: Node) -> None:
    for item in node.children_by_field_name("name"):
        name, alias = _name_and_alias(item)
        specifier, module = _module(r, name)
        top = specifier.partition(".")[0]
        _bind(r, r.text(alias) or top, module if alias else r.terms.module(top))


def _import_from(r: Reader, node: Node) -> None:
    source = node.child_by_field_name("module_name")
    if source is None:
        return
    _, module = _module(r, source)
    items = node.children_by_field_name("name")
    for item in items:
        name, alias = _name_and_alias(item)
        text = r.text(name)
        _bind(r, r.text(alias) if alias else text, r.refer(IMPORT, name, r.terms.member(module, text), text))
    if not items and child_of_type(node, "wildcard_import"):
        r.define(r.module.scope, WILDCARD, Kind.IMPORT, module)


def _bind(r: Reader, name: str, value: Slot) -> None:
    frame = r.module if name in r.frame.globals else r.frame
    scope = frame.scope
    if frame.level != Level.FUNCTION:
        r.define(scope, name, Kind.IMPORT, value).flags = Flag.SECOND_CHOICE * r.in_fallback
    if frame is r.frame:
        r.bind_named(name, value)


HANDLERS: Final[dict[str, Handler]] = {
    "import_statement": _import,
    "import_from_statement": _import_from,
    "future_import_statement": lambda r, node: None,
}
