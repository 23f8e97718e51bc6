"""Namespaces and using directives, which together say where a name is looked for."""

import posixpath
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
    r.extension_places = r.terms.union([r.terms.scope(package), r.extension_places])


def _read_body(r: Reader, body: Node, aliases: str, inherited: Slot = UNKNOWN) -> None:
    """The usings of one body do not see each other, and give way to the namespace's own members."""
    name = body.child_by_field_name("name")
    children = [child for child in body.named_children if child != name]
    usings = [_using(r, child, aliases) for child in children if child.type == "using_directive"]
    if usings or inherited:
        own, imported = r.terms.scope(r.package), r.terms.union([*usings, inherited])
        r.places = r.terms.places(r.terms.scope(aliases), own, imported, r.places)
        r.extension_places = r.terms.union([own, imported, r.extension_places])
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
