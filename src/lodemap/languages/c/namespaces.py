"""Namespaces, and the declarations that bring their names into scope."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.c import types
from lodemap.languages.c.reader import Reader
from lodemap.languages.syntax import child_of_type
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Flag, Kind, Use
from lodemap.model.terms import WILDCARD, Slot, Space


def _parts(reader: Reader, node: Node | None) -> list[str]:
    return reader.text(node).replace("::", " ").replace("inline ", " ").split()


def _namespace(reader: Reader, node: Node) -> None:
    terms, name = reader.terms, node.child_by_field_name("name")
    with reader.within(is_anonymous=reader.context.is_anonymous or name is None):
        # The members of an inline namespace are used as those of the one around it.
        for part in () if child_of_type(node, "inline") else _parts(reader, name):
            context = reader.context
            path = (*context.namespace, part)
            reader.namespaces.add(path)
            shared = reader.namespace(reader.shared_scope(context.namespace), part)
            scopes = (reader.private_scope(path), shared) if reader.is_source else (shared,)
            reader.change(namespace=path, places=terms.places(*map(terms.scope, scopes), context.places))
        reader.field(node, "body")
        used = reader.context.places
    if name is None:
        reader.change(places=used)


def _namespace_alias(reader: Reader, node: Node) -> None:
    if node.named_child_count > 1 and (parts := _parts(reader, node.named_children[-1])):
        value = reader.lookup(parts[0], Space.TYPE)
        for part in parts[1:]:
            value = reader.terms.member(value, part, Space.TYPE)
        name = reader.text(node.child_by_field_name("name"))
        reader.define(reader.home(True), name, Kind.IMPORT, value, Space.TYPE)


def _using(reader: Reader, node: Node) -> None:
    if not node.named_child_count:
        return
    name = types.split_name(node.named_children[-1])
    term = reader.refer(Use.IMPORT, name.last, types.term_of_name(reader, name, Space.ANY))
    if child_of_type(node, "namespace", "enum"):
        _use_all(reader, name, term)
    else:
        _use_one(reader, name, term)


def _use_all(reader: Reader, name: types.Name, namespace: Slot) -> None:
    terms, context = reader.terms, reader.context
    path = (*types.qualifier(reader, name), reader.text(name.last))
    places = [context.places, namespace]
    if reader.is_source and (full := reader.full_name(path)) in reader.namespaces:
        places.insert(1, terms.scope(reader.private_scope(full)))
    # `using namespace a; using namespace b;` may mean `a::b`.
    paths = () if path[0] == "std" else (path, *[outer + path for outer in context.used[:1]])
    reader.change(places=terms.places(*places), used=context.used + paths)
    if not (reader.is_source or context.in_function):
        reader.define(reader.home(True), WILDCARD, Kind.IMPORT, namespace)


def _use_one(reader: Reader, name: types.Name, term: Slot) -> None:
    terms, context = reader.terms, reader.context
    text, qualifier = types.lookup_name(types.spelling(reader, name.last)), types.qualifier(reader, name)
    if qualifier[-1:] == (text,):
        return
    if context.in_function and not context.members:
        scope = f"{reader.path}//{reader.owner}"
        reader.change(places=terms.places(terms.scope(scope), context.places))
    else:
        scope = reader.home(True)
    reader.define(scope, text, Kind.IMPORT, term).flags = Flag.SECOND_CHOICE
    if not context.members and qualifier[:1] != ("std",):
        reader.class_scopes.setdefault((*context.namespace, text), reader.shared_scope((*qualifier, text)))


HANDLERS: Final[Handlers] = {
    "namespace_definition": _namespace,
    "namespace_alias_definition": _namespace_alias,
    "using_declaration": _using,
}
