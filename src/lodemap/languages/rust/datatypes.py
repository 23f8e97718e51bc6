"""Structs, unions and enums. The fields of a variant are members of its enum, named like `Some.0`."""

import re
from typing import Final

from tree_sitter import Node

from lodemap.languages.rust.annotations import generics, type_of
from lodemap.languages.rust.reader import FIELD, Reader
from lodemap.languages.walker import Handlers, set_parameters
from lodemap.model.facts import Definition, Kind, Parameter, WrittenParameter
from lodemap.model.terms import CONSTRUCTOR, Slot, Space

_DERIVED: Final = re.compile(r"\b(?:Clone|Default)\b")
"""The derived traits whose methods hand back the type itself."""
_TUPLE_FIELDS: Final = "ordered_field_declaration_list"


def _datatype(r: Reader, node: Node) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None:
        return
    is_enum, is_tuple = node.type == "enum_item", body is not None and body.type == _TUPLE_FIELDS
    spaces = Space.TYPE | Space.VALUE * is_tuple
    kind = Kind.ENUM if is_enum else Kind.CLASS
    definition, declaration = r.item(node, name, kind, spaces, None if is_tuple else body)
    derives = " ".join([one for one in declaration.decorators if "derive(" in one])
    definition.bases = tuple(map(r.builtin, _DERIVED.findall(derives)))
    with r.block(), r.inside(definition.id):
        definition.type_parameters = generics(r, node)
        instance = r.terms.instance(r.term_of(definition), definition.type_parameters)
        if body is None:
            _define_unit(r, definition, instance)
        with r.within(scope=definition.opens, self_type=instance, container="", parent=None):
            if is_enum:
                for variant in r.with_leads(body.named_children if body else ()):
                    _variant(r, variant, declaration.private)
            else:
                parameters = [Parameter(one.name, slot) for one, slot in _fields(r, body, "")]
                r.define(definition.opens, CONSTRUCTOR, Kind.CONSTRUCTOR).parameters = tuple(parameters)


def _define_unit(r: Reader, struct: Definition, instance: Slot) -> None:
    """The name of a struct without fields is also its one value."""
    value = r.define(struct.scope, struct.name, Kind.VARIABLE, instance, Space.VALUE)
    value.id, value.flags = struct.id, struct.flags


def _variant(r: Reader, node: Node, is_private: bool) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None or node.type != "enum_variant":
        return
    if body and body.type != _TUPLE_FIELDS:
        definition, declaration = r.item(node, name, Kind.CONSTRUCTOR, Space.TYPE, body)
    else:
        definition, declaration = r.item(node, name, Kind.CONSTRUCTOR if body else Kind.FIELD, Space.VALUE)
    definition.value, declaration.private = r.at.self_type, is_private
    with r.inside(definition.id):
        r.field(node, "value")
        set_parameters(definition, declaration, _fields(r, body, f"{definition.name}.", is_private))


def _fields(
    r: Reader, body: Node | None, prefix: str, is_private: bool | None = None
) -> list[tuple[WrittenParameter, Slot]]:
    fields = []
    if body and body.type == _TUPLE_FIELDS:
        for position, written in enumerate(body.children_by_field_name("type")):
            field = r.define(r.at.scope, f"{prefix}{position}", Kind.FIELD, type_of(r, written), FIELD)
            fields.append((WrittenParameter(str(position), r.text(written)), field.value))
        return fields
    for node in r.with_leads(body.named_children if body else ()):
        if name := node.child_by_field_name("name"):
            field, declaration = r.item(node, name, Kind.FIELD, FIELD)
            declaration.private = declaration.private if is_private is None else is_private
            annotation = node.child_by_field_name("type")
            field.name, field.value = prefix + field.name, type_of(r, annotation)
            fields.append((WrittenParameter(declaration.name, r.text(annotation)), field.value))
    return fields


HANDLERS: Final[Handlers] = {"struct_item": _datatype, "union_item": _datatype, "enum_item": _datatype}
