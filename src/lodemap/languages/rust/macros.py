"""Macros are not expanded. Their arguments and bodies are read as the Rust that they usually are."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node, Range

from lodemap.languages.rust.annotations import SCOPED, last_name, path
from lodemap.languages.rust.reader import EXPORTED_MACROS, GRAMMAR, MACRO, Reader
from lodemap.languages.syntax import child_of_type, operands, parse
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Kind, Parameter, Use
from lodemap.model.terms import UNKNOWN, Slot

_SHARED: Final = "/rust/macros"
"""A macro reaches other files by the order of the text, with no import. The nearest is taken."""
_STANDARD: Final = re.compile(
    r"(?:debug_)?assert(?:_eq|_ne)?|e?print(?:ln)?|write(?:ln)?|format(?:_args)?|vec|panic|matches|try"
    r"|todo|unreachable|unimplemented|dbg|cfg|concat|stringify|env|include(?:_str|_bytes)?|thread_local"
)
_QUOTING: Final = frozenset({"quote", "quote_spanned", "parse_quote", "stringify", "cfg"})
_UNWRAPS: Final = re.compile(r"match \$\w+ \{\s*[\w$:]*?(Ok|Some)\((\w+)\) => \2,")
"""The body of a macro that does what `?` does."""
_GROUPS: Final = frozenset({"token_tree", "token_repetition"})
_SEPARATORS: Final = frozenset({",", ";", "=>", ":", "="})
_STARTS_ITEM: Final = re.compile(
    rb"(?:\s|//.*+)*+(?:#\[|(?:pub|fn|impl|mod|use|struct|enum|trait|type|static|const|let|async|unsafe"
    rb"|macro_rules)\b)"
)


def _definition(r: Reader, node: Node) -> None:
    name = node.child_by_field_name("name")
    if name is None:
        return
    definition, declaration = r.item(node, name, Kind.FUNCTION, MACRO)
    declaration.signature = f"macro_rules! {definition.name}"
    declaration.private = not any(one.startswith("macro_export") for one in declaration.decorators)
    values = set()
    with r.inside(definition.id), r.within(scope=definition.opens, container="", parent=None):
        for rule in operands(node):
            if body := rule.child_by_field_name("right"):
                with r.block():
                    values.add(_read_group(r, body))
    if unwraps := _UNWRAPS.search(r.text(node)):
        definition.value = r.terms.variable("T")
        wrapper = r.builtin("Result" if unwraps[1] == "Ok" else "Option", definition.value)
        definition.parameters = (Parameter("expression", wrapper),)
    elif len(values) == 1:
        definition.value = values.pop()
    if r.at.scope == r.at.module and not _STANDARD.fullmatch(definition.name):
        r.add(replace(definition, scope=_SHARED))
    if not declaration.private:
        r.add(replace(definition, scope=EXPORTED_MACROS))


def _invocation(r: Reader, node: Node) -> Slot:
    written, tree = node.child_by_field_name("macro"), child_of_type(node, "token_tree")
    if written is None or tree is None:
        return UNKNOWN
    name_node = last_name(written)
    name = r.name_of(name_node)
    if written.type in SCOPED:
        macro = path(r, written, MACRO)
    else:
        shared = r.terms.scope(_SHARED)
        macro = r.terms.name(name, r.terms.places(r.at.local, r.terms.scope(r.path), shared), MACRO)
    r.refer(Use.CALL, name_node, r.terms.call(macro), name)
    if name in _QUOTING or (name.endswith("matches") and _read_matches(r, node, tree)):
        return UNKNOWN
    if name == "cfg_if":
        _read_branches(r, tree)
        return UNKNOWN
    first = len(r.definitions)
    value = _read_group(r, tree)
    if name.endswith("thread_local"):
        for key in r.definitions[first:]:
            key.value = r.builtin("LocalKey", key.value) if key.kind is Kind.VARIABLE else key.value
    if name == "vec":
        return r.builtin("Vec", r.terms.element(value))
    if name in ("try", "ready"):
        return r.send(value, "unwrap")
    if name == "format":
        return r.builtin("String")
    if _STANDARD.fullmatch(name):
        return value if name == "dbg" else UNKNOWN
    return r.terms.call(macro, [value])


def _span(start: int, end: int) -> Range:
    return Range((0, start), (0, end), start, end)


def _fragment(r: Reader, start: int, end: int) -> Node:
    """Parse a part of the file as statements, at its true offsets."""
    size = len(r.source)
    # In broken code a node of an outer fragment can take in the semicolon.
    fragment = _span(min(start, end, size), min(end, size))
    return parse(r.terminated, GRAMMAR, ranges=[fragment, _span(size, size + 1)])


def _read_statements(r: Reader, root: Node) -> Slot:
    value = UNKNOWN
    for node in r.with_leads(root.named_children):
        is_expression = node.type == "expression_statement" and node.named_child_count
        value = r.read(node.named_children[0] if is_expression else node) or value
    return value


def _read_group(r: Reader, tree: Node) -> Slot:
    """Read what stands in brackets: as items, as a list of expressions, or else piece by piece."""
    tokens = tree.children[1:-1]
    if not any(one.type in _GROUPS or one.type == "identifier" for one in tokens):
        return UNKNOWN
    start, end = tree.start_byte, tree.end_byte
    if tree.type == "token_tree":
        has_items = _STARTS_ITEM.match(r.source, start + 1)
        root = _fragment(r, start + 1, end - 1) if has_items else _fragment(r, start, end)
        if has_items or not root.has_error:
            return _read_statements(r, root)
    for is_separator, piece in groupby(tokens, lambda one: one.type in _SEPARATORS):
        if not is_separator:
            _read_piece(r, list(piece))
    return UNKNOWN


def _read_piece(r: Reader, tokens: Sequence[Node]) -> None:
    groups = [one for one in tokens if one.type in _GROUPS]
    # A lone word in a macro's own syntax is as likely a key or a new name as a reference.
    if len(tokens) > 1:
        root = _fragment(r, tokens[0].start_byte, tokens[-1].end_byte)
        if not root.has_error or len(groups) == 1 == len(root.named_children):
            _read_statements(r, root)
            return
    for group in groups:
        _read_group(r, group)


def _read_branches(r: Reader, tree: Node) -> None:
    for branch in operands(tree):
        if r.source.startswith(b"{", branch.start_byte):
            _read_group(r, branch)


def _read_matches(r: Reader, node: Node, tree: Node) -> bool:
    """Read `matches!(x, P if c)` as `match x {P if c => 0}`, which leaves each part where it is."""
    comma = child_of_type(tree, ",")
    if comma is None:
        return False
    source, start, inside = r.source, node.start_byte, tree.start_byte + 1
    pattern = source[comma.end_byte : tree.end_byte - 1].rstrip().removesuffix(b",")
    text = source[:start] + b"match".ljust(inside - start) + source[inside : comma.start_byte]
    text += b"{" + pattern + b"=>0}"
    root = parse(text, GRAMMAR, ranges=[_span(start, len(text))])
    if not root.has_error:
        _read_statements(r, root)
    return not root.has_error


HANDLERS: Final[Handlers] = {"macro_definition": _definition, "macro_invocation": _invocation}
