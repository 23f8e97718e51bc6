#!/usr/bin/env python3
"""Print the call sites of a C or C++ corpus as libclang resolves them.

usage: clang_key.py ROOT [CLANG_OPTION...]     (options are relative to ROOT; see compiled_key.py)

A callee accepts its definition and its prototypes; a constructor also accepts its class.
A site counts only where the callee's name is written, directly or in a macro's arguments, so
operators, implicit conversions, `Type variable(...)` and calls in macro bodies are left out.
A source file that does not compile is skipped.
"""

import ctypes
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from importlib.metadata import version
from pathlib import Path

from clang import cindex
from clang.cindex import Cursor, CursorKind, SourceLocation

SOURCES = {".c", ".cc", ".cpp", ".cxx"}
FUNCTIONS = {
    CursorKind.FUNCTION_DECL,
    CursorKind.FUNCTION_TEMPLATE,
    CursorKind.CXX_METHOD,
    CursorKind.CONSTRUCTOR,
    CursorKind.DESTRUCTOR,
    CursorKind.CONVERSION_FUNCTION,
}
CLASSES = {CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL, CursorKind.CLASS_TEMPLATE}
WRAPPERS = {CursorKind.UNEXPOSED_EXPR, CursorKind.PAREN_EXPR}


@cache
def corpus_file(name: str) -> str | None:
    relative = os.path.relpath(name)
    return None if relative.startswith("..") else relative


@cache
def source(file: str) -> bytes:
    return Path(file).read_bytes()


def place(location: SourceLocation) -> tuple[str | None, int, int]:
    """File, line and offset; for a macro's argument, where the argument is written."""
    file, line, offset = cindex.c_object_p(), ctypes.c_uint(), ctypes.c_uint()
    by = ctypes.byref
    cindex.conf.lib.clang_getFileLocation(location, by(file), by(line), None, by(offset))
    return corpus_file(cindex.File(file).name) if file else None, line.value, offset.value


def identity(declaration: Cursor) -> tuple:
    """The same in every file that sees the declaration; an instantiation is its template."""
    while template := cindex.conf.lib.clang_getSpecializedCursorTemplate(declaration):
        declaration = template
    private = declaration.linkage != cindex.LinkageKind.EXTERNAL or declaration.spelling == "main"
    return declaration.get_usr(), place(declaration.canonical.location)[0] if private else None


def name_location(call: Cursor, callee: Cursor) -> SourceLocation | None:
    child = next(call.get_children(), None)
    if callee.kind != CursorKind.CONSTRUCTOR:
        while child and child.kind in WRAPPERS:
            child = next(child.get_children(), None)
        return child.location if child else None
    # The location is the start of the type's name, which may be qualified.
    file, _, offset = place(call.location)
    written = file and re.match(rb"((?:\w*::)*)\w+\s*(?:<[^;(]*>)?\s*[({;,)]", source(file)[offset:][:200])
    if not written:
        return None
    return SourceLocation.from_offset(call.translation_unit, call.location.file, offset + written.end(1))


class Key:
    def __init__(self) -> None:
        self.files: set[str] = set()
        self.unit_files: set[str] = set()
        self.declarations: dict[tuple, set[tuple]] = defaultdict(set)
        self.sites: dict[tuple, tuple[dict, set[str]]] = {}

    def add_unit(self, unit: cindex.TranslationUnit) -> None:
        self.unit_files = set()
        for node in unit.cursor.get_children():
            if file := place(node.location)[0]:
                self.unit_files.add(file)
                self.visit(node, None)
        self.files |= self.unit_files

    def visit(self, node: Cursor, caller: list[int] | None) -> None:
        if node.kind in FUNCTIONS or (node.kind in CLASSES and node.is_definition()):
            file, line, _ = place(node.location)
            first = min(place(node.extent.start)[1], line)
            self.declarations[identity(node)].add((file, first, line))
            if node.kind in FUNCTIONS and node.is_definition():
                caller = [first, place(node.extent.end)[1]]
        elif node.kind == CursorKind.CALL_EXPR:
            self.add_site(node, caller)
        for child in node.get_children():
            self.visit(child, caller)

    def add_site(self, call: Cursor, caller: list[int] | None) -> None:
        callee = call.referenced
        if not callee or callee.kind not in FUNCTIONS or callee.spelling.startswith("operator"):
            return
        if not (location := name_location(call, callee)):
            return
        name = callee.spelling.partition("<")[0]
        file, line, offset = place(location)
        if not file or not re.match(rb"%s\b" % name.encode(), source(file)[offset:][:200]):
            return
        callees = {identity(callee)}
        if callee.kind == CursorKind.CONSTRUCTOR:
            callees.add(identity(callee.semantic_parent))
        # An implicit copy wraps the written call and starts at the same place: the inner one wins.
        row = {"file": file, "line": line, "name": name, "caller": caller, "targets": callees}
        # Separate programs may define the same symbol: a definition in this unit is the one.
        self.sites[file, offset] = row, (self.unit_files if callee.get_definition() else self.files)


def main(root: str, options: list[str]) -> None:
    os.chdir(root)
    builtin_headers = subprocess.check_output(["gcc", "-print-file-name=include"], text=True)
    options = [*options, "-w", "-idirafter", builtin_headers.strip()]
    index, key = cindex.Index.create(), Key()
    for path in sorted(path for path in Path().rglob("*") if path.suffix in SOURCES):
        unit = index.parse(str(path), options)
        if errors := [d for d in unit.diagnostics if d.severity >= d.Error]:
            print(f"skipped {path}: {errors[0]}", file=sys.stderr)
        else:
            key.add_unit(unit)

    print(json.dumps({"oracle": f"libclang {version('libclang')}", "files": sorted(key.files)}))
    for site, scope in key.sites.values():
        targets = {t for callee in site["targets"] for t in key.declarations[callee] if t[0] in scope}
        print(json.dumps({**site, "targets": sorted(targets)}))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
