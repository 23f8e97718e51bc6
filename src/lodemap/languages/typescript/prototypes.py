"""Classes and objects that JavaScript builds by assignment, such as `Cart.prototype.total = ...`."""

import re
from typing import Final

from tree_sitter import Node

from lodemap.languages.typescript.expressions import is_module_exports
from lodemap.languages.typescript.objects import read_object
from lodemap.languages.typescript.reader import Local, Members, Reader
from lodemap.model.facts import Kind
from lodemap.model.terms import UNKNOWN, Slot, Space

_INHERITING: Final = b"inherits", b"setPrototypeOf"
_BEFORE_PROTOTYPE: Final = re.compile(rb"[\w$]+\Z")
_CONSTRUCTOR: Final = re.compile(
    rb"inherits\(\s*([\w$]+)|function\s+([A-Z][\w$]*)\s*\([^()]{0,200}\)\s*\{\s*this\."
)


def constructor_names(source: bytes) -> set[str]:
    """Find the functions that serve as classes, which must be known before their declarations are read."""
    names = {first or second for first, second in _CONSTRUCTOR.findall(source)}
    for before in source.split(b".prototype")[:-1]:
        names.update(_BEFORE_PROTOTYPE.findall(before[-60:]))
    return {name.decode() for name in names}


def prototype_of(reader: Reader, node: Node | None) -> Members | None:
    """Return the class in `Cart.prototype`, if this file declares it."""
    if node is None or node.type != "member_expression":
        return None
    owner, _, name = reader.text(node).rpartition(".")
    local = reader.find(owner) if name == "prototype" else None
    return local.members if local and local.is_class else None


def is_exports(reader: Reader, node: Node) -> bool:
    if node.type == "identifier":
        return reader.text(node) == "exports" and reader.find("exports") is None
    return is_module_exports(reader, node)


def exported_members(reader: Reader) -> Members:
    if reader.commonjs is None:
        definition = reader.builder.anonymous()
        definition.opens = reader.exports
        reader.commonjs = Members(definition, "", reader.terms.scope(reader.exports))
    return reader.commonjs


def extension_of(reader: Reader, local: Local, name: str) -> Members:
    """Return the members that are assigned to a variable or a function, which its name then has too."""
    if local.members is None:
        local.members = members = reader.anonymous()
        members.id = local.id or members.id
        members.definition.bases = (local.value,)
        if local.is_defined:
            reader.builder.define(local.scope, name, Kind.VARIABLE, members.instance, Space.VALUE)
        else:
            local.value = reader.terms.union((members.instance, local.value))
            if local.holder:
                local.holder.value = reader.terms.union((members.instance, local.holder.value))
    return local.members


def inherit(members: Members, base: Slot) -> None:
    members.definition.bases = (*members.definition.bases, base)


def note_inheritance(reader: Reader, callee: Node, arguments: list[Node]) -> None:
    """Read `inherits(Child, Parent)` and `Object.setPrototypeOf(child, parent)`."""
    if len(arguments) != 2 or not reader.builder.source.endswith(_INHERITING, 0, callee.end_byte):
        return
    child, parent = (reader.text(argument).removesuffix(".prototype") for argument in arguments)
    local = reader.find(child)
    if local is None or local.is_parameter:
        return
    head, *rest = parent.split(".")
    base = reader.value_of(head)
    for name in rest:
        base = reader.terms.member(base, name)
    is_class = local.is_class or reader.text(arguments[1]).endswith(".prototype")
    inherit(extension_of(reader, local, child), reader.terms.instance(base) if is_class else base)


def assign_all(reader: Reader, arguments: list[Node]) -> Slot:
    """Read `Object.assign(target, ...sources)`, whose result has the members of all."""
    target = arguments[0]
    members = exported_members(reader) if is_exports(reader, target) else prototype_of(reader, target)
    values = [reader.read(target)]
    for source in arguments[1:]:
        if members and source.type == "object":
            read_object(reader, source, members, UNKNOWN, names_fields=True)
        else:
            values.append(reader.read(source))
    return reader.terms.union(values)
