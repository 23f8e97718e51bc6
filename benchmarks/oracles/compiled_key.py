#!/usr/bin/env python3
"""Regenerate the key of a Go, Java, PHP, Rust, C or C++ corpus.

usage: compiled_key.py path/to/corpora/NAME.toml     writes path/to/keys/NAME.jsonl.gz

    language  oracle        install
    go        go_key.go     apt: golang-go
    java      JavaKey.java  apt: openjdk-17-jdk-headless
    php       lsp_key.py    npm: intelephense (on PATH); pip: tree-sitter tree-sitter-php
    rust      lsp_key.py    apt: rust-web-analyzer rust-web-src; pip: tree-sitter tree-sitter-rust
    c, cpp    clang_key.py  apt: g++; pip: libclang

The corpus description may have an [oracle] table:

    needs = ["junit4"]     # Debian packages with the corpus's dependencies; install them first
    args  = ["-Iinclude"]  # passed on to the oracle

Each oracle prints a header and the sites. This puts them in a stable order and packs them.
"""

import gzip
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent

ORACLES = {
    "go": ["go", "run", HERE / "go_key.go"],
    "java": ["java", HERE / "JavaKey.java"],
    "php": [sys.executable, HERE / "lsp_key.py", "php"],
    "rust": [sys.executable, HERE / "lsp_key.py", "rust"],
    "c": [sys.executable, HERE / "clang_key.py"],
    "cpp": [sys.executable, HERE / "clang_key.py"],
}


def output(*command: str | Path, **options) -> list[str]:
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options)
    return done.stdout.splitlines()


def search_path(packages: list[str], ending: str) -> str:
    installed = output("dpkg", "-L", *packages) if packages else []
    return os.pathsep.join(sorted({path for path in installed if path.endswith(ending)}))


def main(description: Path) -> None:
    spec = tomllib.loads(description.read_text())
    needs, args = (spec.get("oracle", {}).get(key, []) for key in ("needs", "args"))
    (root,) = output(HERE.parent / "corpus.py", description)
    env = {**os.environ, "GO111MODULE": "off", "GOPATH": search_path(needs, "/gocode")}
    if jars := search_path(needs, ".jar"):
        args = ["--class-path", jars, *args]

    header, *sites = map(json.loads, output(*ORACLES[spec["language"]], root, *args, env=env))
    header = {"corpus": description.stem, **header, "files": sorted(header["files"])}
    sites.sort(key=lambda site: (site["file"], site["line"], site["name"], site["targets"]))
    text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in [header, *sites])

    key = description.resolve().parent.parent / "keys" / f"{description.stem}.jsonl.gz"
    key.write_bytes(gzip.compress(text.encode(), mtime=0))
    inside = sum(bool(site["targets"]) for site in sites)
    print(f"{key.name}: {len(header['files'])} files, {len(sites)} sites, {inside} in-corpus")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
