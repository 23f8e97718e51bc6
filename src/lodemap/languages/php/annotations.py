"""Types, as declared and as documented."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.php.docblocks import CALLABLE, SHAPE, UNION, Docblock, DocType
from lodemap.languages.php.reader import ARRAY, Reader
from lodemap.languages.syntax import operands
from lodemap.model.facts import Kind, Passing, Use, WrittenParameter
from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

_ARRAYS: Final = frozenset({"array", "list", "iterable", "non-empty-array", "non-empty-list"})
_SCALARS: Final = frozenset({"string", "int", "integer", "float", "double", "numeric", "scalar", "resource"})
# `false` and `null` stand beside a class to mean "none", and the others could be anything of ours.
_SILENT: Final = frozenset(
    {"null", "void", "never", "bool", "boolean", "false", "true", "mixed", "object", "callable", "closure"}
)
_KEYED: Final = frozenset({"traversable", "iterator", "iteratoraggregate", "generator", "arrayiterator"})
_VAGUE: Final = frozenset(
    {"", "array", "iterable", "traversable", "iterator", "generator", "object", "mixed"}
)


def declared(r: Reader, node: Node | None) -> Slot:
    if node is None:
        return UNKNOWN
    if node.type in ("named_type", "primitive_type"):
        known = _keyword(r, r.text(node).lower().lstrip("\\"), [])
        return r.terms.instance(r.read_class(next(iter(operands(node)), None))) if known is None else known
    return r.terms.union([declared(r, part) for part in operands(node)])


def is_vague(r: Reader, node: Node | None) -> bool:
    """Tell whether a declared type leaves the classes of its values open."""
    return r.text(node).lower().lstrip("?\\") in _VAGUE


def refined(r: Reader, node: Node | None, written: DocType | None) -> Slot:
    """Return a declared type as its docblock refines it."""
    enforced, claimed = declared(r, node), documented(r, written)
    if claimed in (enforced, UNKNOWN):
        return enforced
    return r.terms.first(r.terms.by(Rule.ASSIGNED, claimed), enforced)


def documented(r: Reader, written: DocType | None) -> Slot:
    if written is None:
        return UNKNOWN
    terms, name = r.terms, written.name
    parts = [documented(r, part) for part in written.parts]
    if name == UNION:
        return terms.union(parts)
    if name == CALLABLE:
        return terms.signature(parts[1:], parts[0])
    if name == SHAPE:
        return _shape(r, written, parts)
    if name in r.templates:
        return r.templates[name]
    folded = name.lower().lstrip("\\")
    if (known := _keyword(r, folded, parts)) is not None:
        return known
    if not name.replace("\\", "_").isidentifier():
        return UNKNOWN
    cls = r.class_named(name)
    if folded not in ("self", "parent"):
        last = name.rpartition("\\")[2]
        r.refer_at(Use.TYPE, written.start + len(name.encode()) - len(last.encode()), cls, last)
    return terms.instance(cls, arguments_of(folded, parts))


def arguments_of(folded: str, arguments: list[Slot]) -> list[Slot]:
    """Put in the key that `Iterator<Item>` leaves out."""
    return [UNKNOWN, *arguments] if len(arguments) == 1 and folded in _KEYED else arguments


def _keyword(r: Reader, folded: str, arguments: list[Slot]) -> Slot | None:
    if folded in _SCALARS:
        return EXTERNAL
    if folded in _SILENT:
        return UNKNOWN
    if folded in _ARRAYS:
        return r.builtin(ARRAY, *arguments[-1:])
    if folded in ("static", "$this"):
        return r.this
    if folded == "class-string":
        return r.terms.type_of(arguments[0]) if arguments else UNKNOWN
    return None


def _shape(r: Reader, written: DocType, values: list[Slot]) -> Slot:
    if all(not part.key or part.key == str(position) for position, part in enumerate(written.parts)):
        return r.terms.tuple_of(values)
    shape = r.anonymous()
    shape.bases = (r.builtin(ARRAY, r.terms.union(values)),)
    for part, value in zip(written.parts, values, strict=True):
        r.define(shape.opens, entry_name(part.key), Kind.FIELD, value, Space.VALUE)
    return r.terms.instance(r.term_of(shape))


def entry_name(key: str) -> str:
    return f"[{key}]"


def enter_templates(r: Reader, docblock: Docblock) -> tuple[Slot, ...]:
    """Let the `@template` names of a declaration be seen, and return them."""
    own = {}
    for tag in docblock.get("template", ()):
        own[tag.subject] = r.terms.variable(tag.subject, documented(r, tag.type))
        r.templates = r.templates | own
    return tuple(own.values())


def as_written(r: Reader, node: Node | None, written: DocType | None) -> str:
    """Show the declared type, unless the docblock has more to say."""
    if written is None or (node and not written.parts and not is_vague(r, node)):
        return r.text(node)
    return " ".join(word for word in r.one_line(written.start, written.end).split() if word != "*")


def keys_of(r: Reader, written: DocType | None) -> tuple[WrittenParameter, ...]:
    if written is None:
        return ()
    if written.name == UNION:
        return tuple(key for option in written.parts for key in keys_of(r, option))
    return tuple(
        WrittenParameter(
            part.key or str(position),
            as_written(r, None, part),
            passing=Passing.OPTIONAL if part.optional else 0,
            keys=keys_of(r, part),
        )
        for position, part in enumerate(written.parts if written.name == SHAPE else ())
    )
