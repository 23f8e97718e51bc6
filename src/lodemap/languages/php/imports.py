"""Namespaces, `use` and includes."""

import posixpath
from typing import Final

from tree_sitter import Node

from lodemap.languages.php.autoload import ANCHORED, ENDING, SEARCHED
from lodemap.languages.php.reader import CONSTANT, Reader
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Use
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, Space

_SPACES: Final = {"function": Space.METHOD, "const": CONSTANT}
_HERE: Final = "\0"
_COMPUTED: Final = "\1"
_PATH_CONSTANTS: Final = {"__DIR__": _HERE, "__FILE__": f"{_HERE}/file", "DIRECTORY_SEPARATOR": "/"}


def _namespace(r: Reader, node: Node) -> None:
    r.prefix, r.aliases = r.text(node.child_by_field_name("name")), {}
    r.field(node, "body")


def _use(r: Reader, node: Node) -> None:
    group = node.child_by_field_name("body")
    prefix = r.text(child_of_type(node, "namespace_name")) + "\\" if group else ""
    shared = _space(node, Space.TYPE)
    for clause in operands(group or node):
        if clause.type == "namespace_use_clause" and (parts := operands(clause)):
            space = _space(clause, shared)
            # In `use function a, b` the grammar gives the keyword to the first clause alone.
            shared = shared if group else space
            qualified = (prefix + r.text(parts[0])).lstrip("\\")
            r.aliases[space, r.text(parts[-1]).rpartition("\\")[2].lower()] = qualified
            r.mention(Use.IMPORT, parts[0], r.meaning(f"\\{qualified}", space))


def _space(node: Node, otherwise: int) -> int:
    keyword = child_of_type(node, *_SPACES)
    return _SPACES[keyword.type] if keyword else otherwise


def _include(r: Reader, node: Node) -> None:
    argument = next(iter(operands(node)), None)
    r.read(argument)
    path = _path(r, argument).replace("\\", "/")
    start, computed, ending = path.rpartition(_COMPUTED)
    if not computed and path.rfind(_HERE) <= 0:
        kind = ANCHORED if path.startswith(_HERE) else SEARCHED
        path = posixpath.normpath(path.replace(_HERE, "."))
        r.refer(Use.IMPORT, argument or node, r.terms.module(f"{kind}:{path}"), path)
        return
    # `ROOT . 'lib/a.php'` names a file, but `"lib/{$x}_test.php"` only part of one.
    ending = ending.lstrip("./") if ending.startswith("/") or (not start and "/" in ending) else ""
    if ending and _HERE not in ending:
        term = r.terms.by(Rule.DYNAMIC, r.terms.module(f"{ENDING}:{ending}"))
        r.refer(Use.IMPORT, argument or node, term, ending)
    r.refer(Use.CALL, node, UNKNOWN, "")


def _path(r: Reader, node: Node | None) -> str:
    """Spell out a path, with marks for the file's own folder and for each part that is computed."""
    if node is None:
        return _COMPUTED
    if (literal := r.literal(node)) is not None:
        return literal
    parts = operands(node)
    match node.type:
        case "name":
            return _PATH_CONSTANTS.get(r.text(node).upper(), _COMPUTED)
        case "string_content":
            return r.text(node)
        case "parenthesized_expression" | "argument" | "encapsed_string":
            return "".join([_path(r, part) for part in parts])
        case "binary_expression" if r.text(node.child_by_field_name("operator")) == ".":
            return "".join([_path(r, part) for part in parts])
        case "function_call_expression" if r.text(parts[0]).lstrip("\\").lower() == "dirname":
            return _dirname(r, operands(parts[-1]))
    return _COMPUTED


def _dirname(r: Reader, arguments: list[Node]) -> str:
    levels = r.text(arguments[1]) if len(arguments) > 1 else "1"
    if not arguments or len(levels) != 1 or not levels.isdecimal():
        return _COMPUTED
    return _path(r, arguments[0]) + "/.." * int(levels)


HANDLERS: Final[Handlers] = {
    "namespace_definition": _namespace,
    "namespace_use_declaration": _use,
    **{f"{word}{once}_expression": _include for word in ("include", "require") for once in ("", "_once")},
}
