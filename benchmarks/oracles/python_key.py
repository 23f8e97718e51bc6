#!/usr/bin/env python3
"""Print the call key of a Python code base by asking pyright for every callee's definition.

The row format is described in ../score_calls.py. Needs pyright-langserver on PATH.
"""

import argparse
import ast
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

Function = ast.FunctionDef | ast.AsyncFunctionDef
Span = tuple[int, int] | None
PROPERTIES = {"property", "cached_property", "classproperty", "setter", "getter", "deleter"}


class Pyright:
    """Just enough of a language-server client to ask for definitions."""

    def __init__(self, root: Path) -> None:
        command = ["pyright-langserver", "--stdio"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.last_id = 0
        folders = [{"uri": root.as_uri(), "name": "corpus"}]
        self.ask("initialize", {"processId": None, "workspaceFolders": folders, "capabilities": {}})
        self.send(method="initialized", params={})
        self.send(method="workspace/didChangeConfiguration", params={"settings": {}})
        while "source file" not in (message := self.receive()).get("params", {}).get("message", ""):
            if "id" in message:
                self.send(id=message["id"], result=None)

    def send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def ask(self, method: str, params: object) -> Any:
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        while "method" in (message := self.receive()):
            if "id" in message:
                self.send(id=message["id"], result=None)
        return message["result"]

    def definitions(self, path: Path, line: int, column: int) -> list[tuple[Path, int, int]]:
        position = {"line": line - 1, "character": column}
        query = {"textDocument": {"uri": path.as_uri()}, "position": position}
        places = self.ask("textDocument/definition", query) or []
        starts = ((urlparse(place["uri"]).path, place["range"]["start"]) for place in places)
        return [(Path(unquote(file)), at["line"] + 1, at["character"]) for file, at in starts]


class Declaration(NamedTuple):
    path: Path
    node: ast.stmt


def last_identifier(node: ast.expr) -> str | None:
    match node:
        # pyright answers `x.__class__()` with the property of `object`, not with the class.
        case ast.Name(id=name) | ast.Attribute(attr=name) if name != "__class__":
            return name
    return None


def unsubscripted(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Subscript) else node


def declared_name(node: ast.AST) -> str | None:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.Assign(targets=[target], value=ast.Lambda()):
            return last_identifier(target)
    return None


def decorators(node: ast.AST) -> list[ast.expr]:
    return getattr(node, "decorator_list", [])


def decorator_names(node: ast.AST) -> set[str | None]:
    return {last_identifier(decorator) for decorator in decorators(node)}


def first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(decorator.lineno for decorator in decorators(node))])


def calls(node: ast.AST, caller: Span = None) -> Iterator[tuple[ast.Call, Span]]:
    """Every call under node, with its caller. Of a decorator only the arguments count."""
    if isinstance(node, ast.Call):
        yield node, caller
    for decorator in decorators(node):
        yield from (found for found in calls(decorator, caller) if found[0] is not decorator)
    if isinstance(node, Function | ast.Assign) and declared_name(node):
        caller = first_line(node), node.end_lineno or node.lineno
    for child in ast.iter_child_nodes(node):
        if child not in decorators(node):
            yield from calls(child, caller)


class Module:
    def __init__(self, path: Path) -> None:
        source = path.read_bytes()
        self.lines = source.splitlines()
        self.tree = ast.parse(source)
        self.declared: dict[int, ast.stmt] = {}
        self.siblings: dict[ast.AST, list[ast.stmt]] = {}
        for parent in ast.walk(self.tree):
            children = ast.iter_child_nodes(parent)
            group = [n for n in children if isinstance(n, ast.stmt) and declared_name(n)]
            for node in group:
                self.declared[node.lineno] = node
                self.siblings[node] = group

    def last_character(self, node: ast.expr) -> tuple[int, int]:
        """Line and UTF-16 column of an expression's last character."""
        assert node.end_lineno
        before = self.lines[node.end_lineno - 1][: node.end_col_offset].decode()
        return node.end_lineno, len(before.encode("utf-16-le")) // 2 - 1

    def declaration_at(self, line: int, column: int) -> ast.stmt | None:
        """The function or class named here; None for a parameter or variable on its line."""
        node = self.declared.get(line)
        if node is None:
            return None
        before = self.lines[line - 1].decode()[node.col_offset : column]
        return node if re.fullmatch(r"(async )?(def |class )?[\w.]*", before) else None

    def with_overloads(self, node: ast.stmt) -> list[ast.stmt]:
        namesakes = [n for n in self.siblings[node] if declared_name(n) == declared_name(node)]
        return namesakes if any("overload" in decorator_names(n) for n in namesakes) else [node]


module = cache(Module)


class Oracle:
    def __init__(self, root: Path, package: str) -> None:
        self.root = root
        self.package = package
        self.pyright = Pyright(root)
        self.lineages: dict[Declaration, list[Declaration]] = {}

    def resolve(self, path: Path, callee: ast.expr) -> list[Declaration] | None:
        """In-corpus declarations; empty when external; None when unknown or a mere variable."""
        if not (name := last_identifier(callee)):
            return None
        places = self.pyright.definitions(path, *module(path).last_character(callee))
        inside = [place for place in places if place[0].is_relative_to(self.root)]
        if not inside:
            if copies := [file for file, _, _ in places if self.package in file.parts[-4:]]:
                sys.exit(f"{name} resolved to another copy of the corpus: {copies[0]}")
            return [] if places else None
        return [
            Declaration(file, overload)
            for file, line, column in inside
            if (node := module(file).declaration_at(line, column)) and not decorator_names(node) & PROPERTIES
            for overload in module(file).with_overloads(node)
        ] or None

    def lineage(self, cls: Declaration) -> list[Declaration]:
        """A class and its in-corpus ancestors, each shared ancestor after all its heirs."""
        if cls not in self.lineages:
            self.lineages[cls] = [cls]
            order = [cls]
            for base in getattr(cls.node, "bases", []):
                for parent in self.resolve(cls.path, unsubscripted(base)) or []:
                    order += self.lineage(parent)
            self.lineages[cls] = list(dict.fromkeys(reversed(order)))[::-1]
        return self.lineages[cls]

    def constructors(self, cls: Declaration) -> Iterator[Declaration]:
        for name in "__init__", "__new__":
            for path, owner in self.lineage(cls):
                members = getattr(owner, "body", [])
                if found := [Declaration(path, n) for n in members if declared_name(n) == name]:
                    yield from found
                    break

    def rows(self, path: Path) -> Iterator[dict[str, Any]]:
        for call, caller in calls(module(path).tree):
            found = self.resolve(path, call.func)
            if found is None:
                continue
            for cls in [d for d in found if isinstance(d.node, ast.ClassDef)]:
                found.extend(self.constructors(cls))
            yield {
                "file": self.relative(path),
                "line": call.func.end_lineno,
                "name": last_identifier(call.func),
                "caller": caller,
                "targets": sorted({(self.relative(p), first_line(n), n.lineno) for p, n in found}),
            }

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="its folder name is the package's import name")
    parser.add_argument("venv", type=Path, help="holds the dependencies, not the corpus itself")
    parser.add_argument("folders", nargs="+", help="what to analyse, relative to the corpus")
    args = parser.parse_args()
    name, venv = args.corpus.name, args.venv.resolve()
    version = subprocess.check_output(["pyright", "--version"], text=True).strip()

    with tempfile.TemporaryDirectory() as work:
        root = shutil.copytree(args.corpus, Path(work).resolve() / "corpus")
        config = {"venvPath": str(venv.parent), "venv": venv.name, "extraPaths": ["src"]}
        (root / "pyrightconfig.json").write_text(json.dumps({**config, "include": args.folders}))
        paths = sorted(path for folder in args.folders for path in (root / folder).rglob("*.py"))
        oracle = Oracle(root, name)
        try:
            files = [oracle.relative(path) for path in paths]
            print(json.dumps({"corpus": name, "oracle": version, "files": files}))
            for path in paths:
                for row in sorted(oracle.rows(path), key=lambda row: row["line"]):
                    print(json.dumps(row))
        finally:
            oracle.pyright.process.terminate()


if __name__ == "__main__":
    main()
