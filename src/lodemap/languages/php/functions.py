"""Functions, methods and closures."""

import re
from typing import Final

from msgspec import structs
from tree_sitter import Node

from lodemap.languages.php import docblocks
from lodemap.languages.php.annotations import (
    as_written,
    documented,
    enter_templates,
    is_vague,
    keys_of,
    refined,
)
from lodemap.languages.php.docblocks import Docblock, type_in
from lodemap.languages.php.reader import ARRAY, Class, Frame, Reader, scope_of
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import Handlers, set_parameters
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Passing, Use, WrittenParameter
from lodemap.model.links import Rule
from lodemap.model.terms import CALL_MEMBER, CONSTRUCTOR, UNKNOWN, Slot, Space

_ALSO_KNOWN_AS: Final = {"__construct": CONSTRUCTOR, "__invoke": CALL_MEMBER}
_FLAGS: Final = {"static_modifier": Flag.STATIC, "abstract_modifier": Flag.ABSTRACT}
_TEST_ATTRIBUTE: Final = re.compile(r"(?:.*\\)?Test(?:\(\))?")


def declare(
    r: Reader, node: Node, name: Node, kind: Kind, scope: str, space: int, title: str = ""
) -> tuple[Definition, Declaration]:
    """Add a symbol with its modifiers, attributes and documentation."""
    definition, declaration = r.declare(node, name, kind, scope, name=title)
    definition.spaces = space
    if space in (Space.TYPE, Space.METHOD):
        definition.name = definition.name.lower()
    start, end = node.start_byte, node.end_byte
    for child in node.children:
        definition.flags |= _FLAGS.get(child.type, 0)
        if child.type == "visibility_modifier":
            declaration.private |= r.text(child).lower() == "private"
        elif child.type == "attribute_list":
            start = child.end_byte
            attributes = [one for group in operands(child) for one in operands(group)]
            declaration.decorators = tuple(map(r.first_line, attributes))
            with r.inside(definition.id):
                r.read(child)
        elif child.type.endswith(("compound_statement", "declaration_list", "hook_list", ";")):
            end = child.start_byte
    declaration.signature = r.one_line(start, end)
    doc = r.doc_before(node)
    declaration.doc = "" if doc.startswith("@") else doc
    return definition, declaration


def read_function(r: Reader, node: Node, cls: Class | None = None) -> None:
    name = node.child_by_field_name("name")
    if name is None:
        r.field(node, "body")
        return
    folded, docblock = r.text(name).lower(), docblocks.before(r.source, node)
    kind = Kind.FUNCTION if cls is None else Kind.CONSTRUCTOR if folded == "__construct" else Kind.METHOD
    scope = cls.definition.opens if cls else scope_of(r.prefix)
    definition, declaration = declare(r, node, name, kind, scope, Space.METHOD)
    if cls and cls.is_trait and definition.flags & Flag.ABSTRACT:
        definition.flags |= Flag.REQUIRED
    # What an override leaves vague, the docblock of the overridden method may say.
    inherits = cls is not None and cls.definition.bases and kind is Kind.METHOD and not declaration.private
    inherited = r.method(r.terms.super_of(cls.term), folded) if cls and inherits else UNKNOWN
    with r.inside(definition.id), r.function_body() as frame:
        definition.type_parameters = enter_templates(r, docblock)
        set_parameters(definition, declaration, _parameters(r, node, docblock, inherited))
        returns, written = node.child_by_field_name("return_type"), type_in(docblock, "return")
        declaration.returns = as_written(r, returns, written)
        definition.value = refined(r, returns, written)
        _read_tags(r, docblock)
        r.field(node, "body")
        if written is None and is_vague(r, returns):
            # A declared `array` is one value, and what it holds is the union of what either tells.
            either = r.terms.call(inherited), _result(r, frame)
            found = r.terms.union(either) if returns else r.terms.first(*either)
            definition.value = r.terms.first(r.terms.by(Rule.RETURNED, found), definition.value)
    if cls and cls.has_tests and not declaration.private:
        marked = "test" in docblock or any(map(_TEST_ATTRIBUTE.fullmatch, declaration.decorators))
        declaration.is_test = marked or folded.startswith("test")
    if cls and folded in _ALSO_KNOWN_AS:
        r.add(structs.replace(definition, name=_ALSO_KNOWN_AS[folded]))


def _read_tags(r: Reader, docblock: Docblock) -> None:
    for tag in docblock.get("throws", ()):
        documented(r, tag.type)
    for provider, _ in docblock.get("dataProvider", ()):
        if provider and provider.name.isidentifier():
            r.refer_at(Use.READ, provider.start, r.method(r.this, provider.name), provider.name)


def _result(r: Reader, frame: Frame) -> Slot:
    if frame.yields:
        return r.builtin("generator", UNKNOWN, r.terms.union(frame.yields))
    return r.terms.union(frame.returns)


def _parameters(r: Reader, node: Node, docblock: Docblock, like: Slot) -> list[tuple[WrittenParameter, Slot]]:
    """Read and bind the parameters. Those of vague types take theirs from the function `like`."""
    found = []
    for position, item in enumerate(operands(node.child_by_field_name("parameters"))):
        name_node = item.child_by_field_name("name")
        if name_node is None:
            r.read(item)
            continue
        name = r.text(name_node).lstrip("&$ ")
        type_node, default = item.child_by_field_name("type"), item.child_by_field_name("default_value")
        is_promoted = item.type == "property_promotion_parameter"
        written = type_in(docblock, "param", name)
        if is_promoted:
            written = written or type_in(docblocks.before(r.source, item), "var")
        value = refined(r, type_node, written)
        if written is None and is_vague(r, type_node):
            value = r.terms.first(r.terms.by(Rule.CALLBACK, r.terms.parameter(like, position)), value)
        r.read(default)
        passing = Passing.OPTIONAL if default else Passing.VARIADIC * (item.type == "variadic_parameter")
        if name_node.type == "by_ref" or item.child_by_field_name("reference_modifier"):
            passing |= Passing.BY_REFERENCE
        r.frame.flow.assign(f"${name}", r.builtin(ARRAY, value) if passing & Passing.VARIADIC else value)
        if is_promoted and r.cls:
            r.cls.promoted.append((item, value))
        else:
            r.field(item, "attributes")
        shown = as_written(r, type_node, written), r.first_line(default) if default else ""
        found.append((WrittenParameter(name, *shown, passing, keys_of(r, written)), value))
    return found


def read_closure(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    """Read a closure, an arrow function or the hook of a property."""
    around, body = r.frame.flow.now, node.child_by_field_name("body")
    with r.function_body() as frame:
        if node.type == "arrow_function":
            frame.flow.fork(around)
        for captured in operands(child_of_type(node, "anonymous_function_use_clause")):
            name = r.text(captured).lstrip("& ")
            frame.flow.assign(name, around.get(name, UNKNOWN))
        parameters = _parameters(r, node, {}, expected)
        returns = node.child_by_field_name("return_type")
        value = refined(r, returns, None)
        frame.returns.append(r.read(body))
        if is_vague(r, returns):
            value = r.terms.first(r.terms.by(Rule.RETURNED, _result(r, frame)), value)
    return r.terms.signature([slot for _, slot in parameters], value)


HANDLERS: Final[Handlers] = {
    # A method comes here only if a syntax error cut it off from its class.
    **dict.fromkeys(("function_definition", "method_declaration"), read_function),
    **dict.fromkeys(("anonymous_function", "arrow_function", "property_hook"), read_closure),
}
