"""Reads in languages without sketches. The index knows where the call is, and its line has the name."""

import re
from typing import Final

from lodemap.frameworks.environment.variables import Environment, Read
from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.values import Values
from lodemap.index.records import File
from lodemap.model.facts import Reference, Use, symbol_id

_C: Final = dict.fromkeys(("getenv", "secure_getenv"), r"(?<![.>])$")
_READERS: Final = {
    "c": _C,
    "cpp": _C,
    "kotlin": {"getenv": r"\bSystem\s*\.\s*$"},
    "rust": dict.fromkeys(("var", "var_os"), r"\b(?:env|dotenvy?)::$"),
    "swift": {"getenv": "", "environment": r"\bprocessInfo\s*\.\s*$"},
}
"""For each name, what must stand before it."""
_KEY: Final = re.compile(
    r"""\w+(?:\(\))?\s*[(\[]\s*(?:"(?P<name>[\w.-]+)"\s*[)\]](?P<rest>[^;]{0,80})|[^\s)])"""
)
_FAILS: Final = re.compile(
    r"\s*(?:\?(?![?:.])|!(?!=)|\.(?:unwrap|expect)\(|(?:\?:|\?\?)\s*(?:throw|error|fatalError)\b)"
)
_FALLS_BACK: Final = re.compile(r"\s*(?:\?[?:]|\.(?:unwrap_or|map_or))")


def find(code: Values, found: Environment) -> None:
    for file in code.files_with("getenv", "env", "dotenv", "dotenvy", "processInfo"):
        readers = _READERS.get(file.language)
        if readers and not file.skipped and (whole := code.index.file(file.path)):
            for reference in code.index.references(whole):
                if reference.name in readers and reference.use in (Use.CALL, Use.READ):
                    _add(code, file, reference, found)


def _add(code: Values, file: File, reference: Reference, found: Environment) -> None:
    line, *below = code.index.lines(file.path)[reference.line - 1 : reference.line + 2]
    before, after = line.encode()[: reference.column], line.encode()[reference.column :]
    call = _KEY.match(" ".join([after.decode("utf-8", "replace"), *map(str.strip, below)]))
    if not call or not re.search(_READERS[file.language][reference.name], before.decode("utf-8", "replace")):
        return
    if not call["name"]:
        found.gaps.append(Gap(file.path, reference.line, "the variable's name is not a literal"))
        return
    rest = "" if file.language in ("c", "cpp") else call["rest"]
    required = bool(_FAILS.match(rest))
    has_default = not required and bool(_FALLS_BACK.match(rest))
    within = symbol_id(file.path, reference.owner)
    found.reads.append(Read(call["name"], file.path, reference.line, within, required, has_default))
