"""Classes, structs, enums, actors, protocols, extensions, aliases and imports."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.swift import modules
from lodemap.languages.swift.headers import declare, describe, header_of, signature
from lodemap.languages.swift.reader import SUBSCRIPT, Frame, Handler, Reader
from lodemap.languages.swift.types import constrained, generics, type_after, user_type
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Definition, Flag, Kind, Use
from lodemap.model.terms import CONSTRUCTOR, WILDCARD, Slot, Space

_KINDS: Final = {"enum": Kind.ENUM, "protocol": Kind.INTERFACE}
_SEQUENCES: Final = ("Sequence", "Collection", "BidirectionalCollection", "RandomAccessCollection")
_SUGAR: Final = {"array_type": "Array", "dictionary_type": "Dictionary"}


def _type(r: Reader, node: Node) -> None:
    name_node, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    keyword = r.text(node.child_by_field_name("declaration_kind"))
    if name_node is None or not r.name_of(name_node):
        r.read(body)
        return
    if keyword == "extension":
        _extension(r, node, name_node, body)
        return
    header = header_of(r, node)
    definition, declaration = declare(r, header, name_node, _KINDS.get(keyword, Kind.CLASS), Space.TYPE)
    declaration.signature = signature(r, header, body)
    cls = r.term_of(definition)
    if r.in_code:
        r.locals[f"type {definition.name}"] = cls
    frame = Frame(definition.opens, definition.id, keyword, cls, r.terms.self_of(cls), r.terms.super_of(cls))
    frame.types = (r.terms.type_of(frame.this), *r.frame.types)
    frame.visibility = header.visibility if keyword == "protocol" else ""
    with r.block(), r.inside(definition.id):
        variables = generics(r, node)
        definition.type_parameters = tuple(variables.values())
        # Extensions use the type parameters without declaring them.
        for name, variable in variables.items():
            r.define(definition.opens, name, Kind.TYPE, variable, Space.TYPE).flags = Flag.STATIC
        definition.bases = _bases(r, node, definition.opens)
        frame.may_hold_tests = keyword == "class" and bool(definition.bases)
        _body(r, frame, body)
    if keyword == "struct" and not frame.has_initialiser:
        memberwise = Definition(definition.opens, CONSTRUCTOR, Kind.CONSTRUCTOR, definition.id, Space.METHOD)
        memberwise.value, memberwise.parameters = frame.this, tuple(frame.stored)
        r.add(memberwise)


def _extension(r: Reader, node: Node, name_node: Node, body: Node | None) -> None:
    names = [r.name_of(one) for one in name_node.named_children if one.type == "type_identifier"]
    names = names or [_SUGAR.get(name_node.type, "Optional")]
    header, written = header_of(r, node), ".".join(names)
    definition, declaration = r.extend(node, name_node, f"extension {written}", modules.EXTENSIONS, names[-1])
    describe(r, header, declaration)
    declaration.signature = signature(r, header, body)
    terms, cls = r.terms, r.term_of(definition)
    with r.block(), r.inside(definition.id):
        definition.value = r.read(name_node)
        generics(r, node)
        if fixed := constrained(r, node):
            extended = r.named(names[0], Space.TYPE) if len(names) == 1 else terms.type_of(definition.value)
            definition.value = terms.instance(extended, list(fixed.values()), list(fixed))
        definition.bases = _bases(r, node, definition.opens)
        frame = Frame(definition.opens, written, "extension", cls, terms.self_of(cls), terms.super_of(cls))
        around: list[Slot] = []
        for name in names[:-1]:
            around.append(terms.member(around[-1], name, Space.TYPE) if around else r.named(name, Space.TYPE))
        frame.types = (terms.type_of(frame.this), *reversed(around))
        frame.visibility, frame.may_hold_tests = header.visibility, True
        if narrowed := r.type_variables.pop("Self", None):
            frame.this = terms.union([frame.this, narrowed])
        _body(r, frame, body)


def _bases(r: Reader, node: Node, scope: str) -> tuple[Slot, ...]:
    bases = []
    for specifier in node.named_children:
        for base in operands(specifier) if specifier.type == "inheritance_specifier" else ():
            bases.append(user_type(r, base, Use.EXTEND) if base.type == "user_type" else r.read(base))
            if r.text(base) in _SEQUENCES:
                bases[-1] = r.terms.instance(r.terms.type_of(bases[-1]), [_element(r, scope)])
    return tuple(bases)


def _element(r: Reader, scope: str) -> Slot:
    """Infer what a sequence holds from the members that it is made one with."""
    terms, members = r.terms, r.terms.scope(scope)
    return terms.first(
        terms.instance(terms.member(members, "Element", Space.TYPE)),
        terms.call(terms.member(members, SUBSCRIPT, Space.METHOD), [r.builtin("Int")]),
        terms.call(terms.member(members, "next", Space.METHOD)),
        terms.call(
            terms.member(
                terms.call(terms.member(members, "makeIterator", Space.METHOD)), "next", Space.METHOD
            )
        ),
    )


def _body(r: Reader, frame: Frame, body: Node | None) -> None:
    outer = r.frame, r.in_code, r.this
    r.frame, r.in_code, r.this = frame, False, frame.this
    r.read(body)
    r.frame, r.in_code, r.this = outer


def _alias(r: Reader, node: Node) -> None:
    name_node = child_of_type(node, "type_identifier")
    if name_node is None:
        return
    header = header_of(r, node)
    definition, declaration = declare(r, header, name_node, Kind.TYPE, Space.TYPE)
    declaration.signature = signature(r, header, None)
    with r.block(), r.inside(definition.id):
        definition.type_parameters = tuple(generics(r, node).values())
        definition.value = r.read(type_after(node, "="))
        if node.type == "associatedtype_declaration":
            definition.value = r.terms.variable(definition.name, r.read(type_after(node, ":")))
    if r.in_code:
        r.locals[f"type {definition.name}"] = r.term_of(definition)
    elif not r.frame.keyword and (aliased := r.text(type_after(node, "="))).isidentifier():
        # To extend an alias, such as one that differs by platform, is to extend its type.
        extensions = r.terms.member(r.terms.scope(modules.EXTENSIONS), definition.name, Space.ANY)
        r.define(modules.EXTENSIONS, aliased, Kind.IMPORT, extensions)


def _import(r: Reader, node: Node) -> None:
    names = operands(child_of_type(node, "identifier"))
    if not names:
        return
    module = r.refer(Use.IMPORT, names[0], r.terms.module(r.name_of(names[0])))
    if len(names) > 1 and any(not one.is_named and one.type != "import" for one in node.children):
        name = r.name_of(names[-1])
        imported = r.refer(Use.IMPORT, names[-1], r.terms.member(module, name, Space.ANY))
        r.define(r.path, name, Kind.IMPORT, imported)
        return
    r.add_import(r.name_of(names[0]), module)
    if "@_exported" in r.text(node):
        r.define(r.frame.scope, WILDCARD, Kind.IMPORT, module)


HANDLERS: Final[dict[str, Handler]] = {
    "class_declaration": _type,
    "protocol_declaration": _type,
    "typealias_declaration": _alias,
    "associatedtype_declaration": _alias,
    "import_declaration": _import,
}
