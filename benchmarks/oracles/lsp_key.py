#!/usr/bin/env python3
"""Print the call sites of a PHP or Rust corpus as a language server resolves them.

usage: lsp_key.py php|rust ROOT     (see compiled_key.py)

Tree-sitter only lists call sites and declarations; what each call refers to is the server's
answer to textDocument/definition. A site is dropped when there is no answer, or when the
answer is not a written declaration (a variable, a derive, an item made by a macro).
"""

import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse

from tree_sitter import Language, Node, Parser


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def installed(package: str, ending: str) -> str:
    return min((p for p in output("dpkg", "-L", package).split() if p.endswith(ending)), key=len)


def first_line(node: Node) -> int:
    """Rust attributes are siblings of the item they stand before."""
    first = before = node
    while (before := before.prev_sibling) and before.type.endswith(("attribute_item", "comment")):
        if before.type == "attribute_item":
            first = before
    return first.start_point.row + 1


def ancestors(node: Node) -> Iterator[Node]:
    while node := node.parent:
        yield node


class Php:
    grammar = "tree_sitter_php", "language_php"
    functions = {"function_definition", "method_declaration"}
    types = {"class_declaration"}
    callee_fields = {
        "function_call_expression": "function",
        "member_call_expression": "name",
        "nullsafe_member_call_expression": "name",
        "scoped_call_expression": "name",
    }

    def __init__(self, root: Path, scratch: Path) -> None:
        self.command = ["intelephense", "--stdio"]
        self.options = {"storagePath": str(scratch), "globalStoragePath": str(scratch)}
        self.settings = {"telemetry": {"enabled": False}, "diagnostics": {"enable": False}}
        self.files = sorted(root.rglob("*.php"))
        manifest = Path(shutil.which("intelephense")).resolve().parent.parent / "package.json"
        self.oracle = f"intelephense {json.loads(manifest.read_text())['version']}"

    def ready(self, message: dict) -> bool:
        return message.get("method") == "indexingEnded"

    def callee(self, node: Node) -> Node | None:
        if node.type == "object_creation_expression":
            name = node.named_children[0]
        elif node.type in self.callee_fields:
            name = node.child_by_field_name(self.callee_fields[node.type])
        else:
            return None
        if name.type in ("qualified_name", "relative_name"):
            name = name.named_children[-1]
        return name if name.type == "name" else None

    def acceptable(self, name: Node, declaration: Node) -> list[Node]:
        return [declaration]


class Rust:
    """The library crate alone, with its tests and all its features, without its dependencies."""

    grammar = "tree_sitter_rust", "language"
    functions = {"function_item", "function_signature_item"}
    types = {"struct_item", "enum_variant"}
    # For these the server skips the standard library's method and shows the impl that it calls.
    forwarded = {b"into", b"try_into", b"to_string", b"parse"}

    def __init__(self, root: Path, scratch: Path) -> None:
        manifest = tomllib.loads((root / "Cargo.toml").read_text())
        features = [name for name in manifest.get("features", {}) if not name.startswith("rustc-")]
        crate = {
            "root_module": str(root / "src/lib.rs"),
            "edition": manifest["package"].get("edition", "2015"),
            "cfg": ["test", "debug_assertions", *(f'feature="{name}"' for name in features)],
            "deps": [],
        }
        # Spelled out, because `cargo metadata` cannot load the standard library offline.
        library, layers = installed("rust-web-src", "/library"), ["core", "alloc", "std"]
        standard = [
            {
                "display_name": name,
                "root_module": f"{library}/{name}/src/lib.rs",
                "edition": "2024",
                "deps": [{"crate": i, "name": below} for i, below in enumerate(layers[:level])],
            }
            for level, name in enumerate(layers)
        ]
        project = {
            "sysroot_src": library,
            "sysroot_project": {"crates": standard},
            "crates": [crate],
        }
        self.command = [installed("rust-web-analyzer", "/bin/rust-analyzer")]
        self.oracle = output(*self.command, "--version")
        self.options = self.settings = {
            "linkedProjects": [project],
            "checkOnSave": False,
            "cachePriming": {"enable": False},
            "diagnostics": {"enable": False},
            "procMacro": {"enable": False},
        }
        self.files = sorted(root.glob("src/**/*.rs"))

    def ready(self, message: dict) -> bool:
        status = message.get("method") == "experimental/serverStatus"
        return status and message["params"]["quiescent"]

    def callee(self, node: Node) -> Node | None:
        if node.type == "identifier" and node.parent.type == "token_tree":
            after = node.next_sibling  # name(...) in a macro's arguments
            called = after and after.type == "token_tree" and after.text.startswith(b"(")
            written = node.prev_sibling.type != "fn" and not any(
                outer.type in ("attribute", "macro_definition") for outer in ancestors(node)
            )
            return node if called and written else None
        if node.type != "call_expression":
            return None
        inner = {
            "generic_function": "function",
            "field_expression": "field",
            "scoped_identifier": "name",
        }
        name = node.child_by_field_name("function")
        while name.type in inner:
            name = name.child_by_field_name(inner[name.type])
        return name if name.type in ("identifier", "field_identifier") else None

    def acceptable(self, name: Node, declaration: Node) -> list[Node] | None:
        declared = declaration.child_by_field_name("name").text
        if name.text in self.forwarded and declared != name.text:
            return []
        if declaration.type in self.types and name.parent.type == "token_tree":
            return None  # could be a pattern
        if declaration.type == "enum_variant":
            return [declaration, declaration.parent.parent]
        return [declaration]


class Server:
    def __init__(self, language: Php | Rust, root: Path) -> None:
        self.settings, self.last_id = language.settings, 0
        self.process = subprocess.Popen(
            language.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "CARGO_NET_OFFLINE": "true"},
        )
        self.request(
            "initialize",
            processId=os.getpid(),
            rootUri=root.as_uri(),
            workspaceFolders=[{"uri": root.as_uri(), "name": root.name}],
            initializationOptions=language.options,
            capabilities={
                "workspace": {"configuration": True},
                "textDocument": {"definition": {"linkSupport": True}},
                "experimental": {"serverStatusNotification": True},
            },
        )
        self.send(method="initialized", params={})
        while not language.ready(self.receive()):
            pass

    def send(self, **message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict:
        headers = dict(line.split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
        message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
        if "id" in message and "method" in message:
            asked = (message.get("params") or {}).get("items", [])
            self.send(id=message["id"], result=[self.settings for _ in asked] or None)
        return message

    def request(self, method: str, **params):
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        while "method" in (reply := self.receive()) or reply["id"] != self.last_id:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method} {params}: {reply['error']}")
        return reply["result"]

    def definitions(self, path: Path, lines: list[bytes], name: Node) -> list[tuple[Path, int]]:
        row, column = name.start_point
        character = len(lines[row][:column].decode().encode("utf-16-le")) // 2
        links = self.request(
            "textDocument/definition",
            textDocument={"uri": path.as_uri()},
            position={"line": row, "character": character},
        )
        return [
            (
                Path(unquote(urlparse(link["targetUri"]).path)),
                link["targetSelectionRange"]["start"]["line"],
            )
            for link in links or []
        ]


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(node.children))


def sites(language: Php | Rust, root: Path, server: Server) -> Iterator[dict]:
    module, function = language.grammar
    parser = Parser(Language(getattr(importlib.import_module(module), function)()))
    trees = {path: parser.parse(path.read_bytes()) for path in language.files}
    declarations = {
        (path, node.child_by_field_name("name").start_point.row): node
        for path, tree in trees.items()
        for node in walk(tree.root_node)
        if node.type in language.functions | language.types
    }

    def targets(name: Node, places: list[tuple[Path, int]]) -> list[tuple] | None:
        found = set()
        for path, row in places:
            if not path.is_relative_to(root):
                continue
            declaration = declarations.get((path, row))
            if not declaration or (nodes := language.acceptable(name, declaration)) is None:
                return None
            for node in nodes:
                name_line = node.child_by_field_name("name").start_point.row + 1
                found.add((str(path.relative_to(root)), first_line(node), name_line))
        return sorted(found) if places else None

    dropped = Counter()
    for path, tree in trees.items():
        document = {"uri": path.as_uri(), "languageId": sys.argv[1], "version": 1}
        text = path.read_text()
        server.send(method="textDocument/didOpen", params={"textDocument": {**document, "text": text}})
        lines = text.encode().split(b"\n")
        for name in filter(None, map(language.callee, walk(tree.root_node))):
            if (found := targets(name, server.definitions(path, lines, name))) is None:
                dropped[name.text.decode()] += 1
                continue
            caller = next((n for n in ancestors(name) if n.type in language.functions), None)
            yield {
                "file": str(path.relative_to(root)),
                "line": name.start_point.row + 1,
                "name": name.text.decode(),
                "caller": caller and [first_line(caller), caller.end_point.row + 1],
                "targets": found,
            }
    print(f"dropped {dropped.total()} sites, most often {dropped.most_common(20)}", file=sys.stderr)


def main(language_name: str, root: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        language = {"php": Php, "rust": Rust}[language_name](root, Path(scratch))
        server = Server(language, root)
        try:
            files = [str(path.relative_to(root)) for path in language.files]
            print(json.dumps({"oracle": language.oracle, "files": files}))
            for site in sites(language, root, server):
                print(json.dumps(site))
        finally:
            server.process.kill()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]).resolve())
