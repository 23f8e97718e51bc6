"""Namespaces and using directives, which together say where a name is looked for."""

import posixpath
from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from lodemap.languages.csharp.functions import hoist
from lodemap.languages.csharp.names import ROOT
from lodemap.languages.csharp.reader import Reader
from lodemap.languages.csharp.types import read_type, type_name
from lodemap.languages.syntax import operands
from lodemap.model.facts import Kind, Use
from lodemap.model.language import Layout, Module
from lodemap.model.terms import UNKNOWN, WILDCARD, Slot

_MOST_IN_UNION: Final = 40
"""The resolver cuts a wide union short, and a file can have more usings than that."""
_GLOBAL_USINGS: Final = f"{ROOT}<usings>"
"""With a folder after it: the global usings of all files below. A file cannot know its project's folder."""


def global_usings(layout: Layout, importer: str) -> Module:
    return Module(_GLOBAL_USINGS + layout.cached(_project_folder, posixpath.dirname(importer)))


def _project_folder(layout: Layout, folder: str) -> str:
    if not folder or any(path.lower().endswith(".csproj") for path in layout.files_in(folder)):
        return folder
    return layout.cached(_project_folder, posixpath.dirname(folder))


def compilation_unit(r: Reader, node: Node) -> None:
    _enter(r, ROOT)
    _read_body(r, node, r.path, r.terms.module("global using"))


def namespace(r: Reader, node: Node) -> None:
    with r.surroundings():
        for name in r.text(node.child_by_field_name("name")).split("."):
            _enter(r, r.namespace(r.package, name.strip().removeprefix("@")))
        _read_body(r, node.child_by_field_name("body") or node, f"{r.path}//<using>{r.package}")


def _enter(r: Reader, package: str) -> None:
    r.package = r.scope = package
    r.places = r.terms.places(r.terms.scope(package), r.places)
    _offer_extensions(r, [])


def _offer_extensions(r: Reader, imported: list[Slot]) -> None:
    """The extension methods of all visible namespaces compete. The nearest wins a tie."""
    r.visible = tuple(dict.fromkeys([r.terms.scope(r.package), *imported, *r.visible]))
    r.extension_places = _any_of(r, r.visible)


def _any_of(r: Reader, scopes: Sequence[Slot]) -> Slot:
    starts = range(0, len(scopes), _MOST_IN_UNION)
    return r.terms.places(*[r.terms.union(scopes[at : at + _MOST_IN_UNION]) for at in starts])


def _read_body(r: Reader, body: Node, aliases: str, inherited: Slot = UNKNOWN) -> None:
    """The usings of one body do not see each other, and give way to the namespace's own members."""
    name = body.child_by_field_name("name")
    children = [child for child in body.named_children if child != name]
    usings = [_using(r, child, aliases) for child in children if child.type == "using_directive"]
    if usings or inherited:
        imported = [one for one in (*usings, inherited) if one != UNKNOWN]
        own = r.terms.scope(aliases), r.terms.scope(r.package)
        r.places = r.terms.places(*own, _any_of(r, imported), r.places)
        _offer_extensions(r, imported)
    hoist(r, [inner for child in children if child.type == "global_statement" for inner in operands(child)])
    for child in children:
        if child.type != "using_directive":
            r.read(child)


def _using(r: Reader, node: Node, aliases: str) -> Slot:
    """Define an alias, or return the namespace or the type whose members the directive brings in."""
    parts = operands(node)
    if not parts:
        return UNKNOWN
    alias = r.word(node.child_by_field_name("name"))
    if parts[-1].type in ("identifier", "qualified_name", "alias_qualified_name", "generic_name"):
        name_node, value, arguments = type_name(r, parts[-1])
        r.refer(Use.IMPORT, name_node, value)
        is_plain = not arguments
        value = value if is_plain else r.terms.instance(value, arguments)
    else:
        is_plain, value = False, read_type(r, parts[-1])
    is_global = node.children[0].type == "global"
    for scope in _global_scopes(r.path) if is_global else [aliases] * bool(alias):
        r.define(scope, alias or WILDCARD, Kind.IMPORT if is_plain or not alias else Kind.TYPE, value)
    return UNKNOWN if alias or is_global else value


def _global_scopes(path: str) -> list[str]:
    folders = path.split("/")[:-1]
    return [_GLOBAL_USINGS + "/".join(folders[:depth]) for depth in range(len(folders) + 1)]
