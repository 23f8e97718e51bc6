"""What stands before any declaration: its comment, its attributes and its modifiers."""

import re
from html import unescape
from typing import Final

from tree_sitter import Node

from lodemap.languages.csharp.calls import apply
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.csharp.types import type_name
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Use

_TEST: Final = re.compile(
    r"(\w*(Fact|Theory|TestMethod)|Test|TestCase|TestCaseSource|UnityTest)(Attribute)?",
)
_SUMMARY: Final = re.compile(r"<summary>(.*?)(?:</summary>|$)")
_CROSS_REFERENCE: Final = re.compile(r'<\w+ (?:cref|name|langword)="(?:\w:)?([^"]*)" ?/>')
_TAG: Final = re.compile(r"</?[a-z]+\b[^<>]*(?:>|…$)")
_BODIES: Final = frozenset(
    {"block", "arrow_expression_clause", "accessor_list", "declaration_list", "enum_member_declaration_list"}
    | {"constructor_initializer", ";", "="}
)


def describe(r: Reader, node: Node, definition: Definition, declaration: Declaration) -> set[str]:
    """Fill in what all declarations have, and return the modifiers. The symbol must be the owner."""
    modifiers: set[str] = set()
    attributes: list[Node] = []
    start, end = node.start_byte, node.end_byte
    for child in node.children:
        kind = child.type
        if kind == "modifier":
            modifiers.add(r.text(child))
        elif kind == "attribute_list":
            attributes += [one for one in child.named_children if one.type == "attribute"]
            start = child.end_byte
        elif kind in _BODIES:
            end = child.start_byte
            break
    declaration.signature = r.one_line(start, end)
    declaration.doc = _plain(r.doc_before(node))
    declaration.decorators = tuple([r.text(one.child_by_field_name("name")) for one in attributes])
    declaration.is_test = definition.kind is Kind.METHOD and any(
        _TEST.fullmatch(name.rpartition(".")[2]) for name in declaration.decorators
    )
    declaration.private = not _is_visible(r, node, modifiers)
    if "static" in modifiers or "const" in modifiers:
        definition.flags |= Flag.STATIC
    for one in attributes:
        attribute(r, one)
    return modifiers


def _is_visible(r: Reader, node: Node, modifiers: set[str]) -> bool:
    if "private" in modifiers:
        return False
    if "public" in modifiers or "protected" in modifiers:
        return True
    is_open = r.enclosing is not None and r.enclosing.kind in (Kind.INTERFACE, Kind.ENUM)
    return "internal" not in modifiers and (
        is_open or child_of_type(node, "explicit_interface_specifier") is not None
    )


def _plain(documentation: str) -> str:
    if "<" not in documentation:
        return documentation
    summary = _SUMMARY.search(documentation)
    text = _CROSS_REFERENCE.sub(r"\1", summary[1] if summary else documentation)
    return unescape(" ".join(_TAG.sub("", text).split()))


def attribute(r: Reader, node: Node) -> None:
    """An attribute calls its class's constructor, and `Name = value` sets a property."""
    name = node.child_by_field_name("name")
    if name is None:
        return
    name_node, named, _ = type_name(r, name, "Attribute")
    passed = []
    for argument in operands(child_of_type(node, "attribute_argument_list")):
        if (setting := argument.child_by_field_name("name")) and child_of_type(argument, "="):
            r.refer(Use.WRITE, setting, r.terms.member(r.terms.instance(named), r.word(setting)))
            r.read(operands(argument)[-1])
        else:
            passed.append(argument)
    r.refer(Use.CALL, name_node, apply(r, [(named, None)], passed))
