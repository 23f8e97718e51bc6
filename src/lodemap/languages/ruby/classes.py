"""Classes and modules, however they are opened."""

from dataclasses import replace
from typing import Final

from tree_sitter import Node

from lodemap.languages.ruby.methods import declare_method, holder_named, read_block
from lodemap.languages.ruby.reader import ROOT, Body, Reader
from lodemap.languages.ruby.variables import read_constant
from lodemap.languages.ruby.yard import comment_above, enter_generics
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Kind, Use, inner_scope
from lodemap.model.terms import Slot, Space

_RECORDS: Final = ("Struct.new", "Data.define")
_FACTORIES: Final = ("Class.new", "Module.new", *_RECORDS)


def _class(r: Reader, node: Node) -> None:
    name, contents = node.child_by_field_name("name"), node.child_by_field_name("body")
    parent = next(iter(operands(node.child_by_field_name("superclass"))), None)
    if name is None:
        r.read(contents)
        return
    body = _open(r, node, name, parent is None and _only_wraps(node, contents))
    with r.inside(body.owner):
        if parent and body.definition:
            body.definition.bases = (_base(r, body, parent),)
        with r.entering(body, r.frame_in(body, True)):
            r.nesting = (body, *r.nesting)
            if body.definition:
                body.definition.type_parameters = enter_generics(r, comment_above(r, node))
            for part in node.named_children:
                if part.is_error or part == contents:
                    r.read(part)


def _only_wraps(node: Node, contents: Node | None) -> bool:
    """Tell whether a body is there for the sake of the names in it, as in every file of a gem."""
    parts = operands(contents)
    if node.type == "module":
        parts = [part for part in parts if part.type != "assignment" or part.children[0].type != "constant"]
    return contents is not None and all(part.type in ("class", "module") for part in parts)


def _open(r: Reader, node: Node, name: Node, is_namespace: bool) -> Body:
    """Declare a class. A mere namespace is a symbol that no lookup finds, so that none loads its file."""
    *path, last = r.text(name).split("::")
    around = _scope_of(r, path)
    scope, name_node = inner_scope(around, last), name.child_by_field_name("name") or name
    r.field(name, "scope")
    if is_namespace:
        r.namespace(around, last)
        definition, declaration = r.declare(node, name_node, Kind.MODULE, r.path)
    else:
        definition, declaration = r.declare(node, name_node, Kind.CLASS, around, opens=scope)
    definition.spaces = Space.TYPE
    declaration.signature, declaration.doc = r.first_line(node), comment_above(r, node).summary
    r.body.members[last, True] = definition, declaration
    if is_namespace:
        return Body(scope, definition.id)
    return Body(scope, definition.id, definition, r.term_of(definition))


def _scope_of(r: Reader, path: list[str]) -> str:
    """Place the `A::B` of `class A::B::C`. Unless it names a body around, `A` is taken to be the nearest."""
    start = r.nesting[0].scope if r.nesting and path[:1] != [""] else ROOT
    for body in r.nesting if path else ():
        outer, _, last = body.scope.removeprefix(ROOT).rpartition(".")
        if last == path[0]:
            start = ROOT + outer
            break
    return r.namespace(start, ".".join(path))


def _base(r: Reader, body: Body, node: Node) -> Slot:
    if not _makes_record(r, node):
        return r.terms.instance(read_constant(r, node, Use.EXTEND))
    for argument in operands(node.child_by_field_name("arguments")):
        if name := r.literal(argument):
            for accessor in (name, f"{name}=") if _factory(r, node) != "Data.define" else (name,):
                declare_method(r, argument, argument, accessor, False, body)
    return r.terms.instance(read_constant(r, node.children[0], Use.EXTEND))


def _makes_record(r: Reader, node: Node) -> bool:
    """A subclass of Struct makes records too. It shows by a block that defines methods."""
    factory, block = _factory(r, node), node.child_by_field_name("block")
    if factory in _FACTORIES or not factory.endswith(".new") or block is None:
        return factory in _RECORDS
    return any(part.type.endswith("method") for part in operands(block.child_by_field_name("body")))


def _factory(r: Reader, node: Node) -> str:
    receiver = node.child_by_field_name("receiver")
    if receiver is None or receiver.type != "constant":
        return ""
    return f"{r.text(receiver)}.{r.text(node.child_by_field_name('method'))}"


def read_made_class(r: Reader, statement: Node, name: Node, value: Node) -> bool:
    """Read `Name = Class.new(Base) do ... end` and its like as a class, if that is what this is."""
    is_record = _makes_record(r, value)
    if not is_record and _factory(r, value) not in _FACTORIES:
        return False
    body = _open(r, statement, name, False)
    parents = [value] if is_record else operands(value.child_by_field_name("arguments"))
    with r.inside(body.owner):
        if body.definition:
            body.definition.bases = tuple([_base(r, body, parent) for parent in parents])
        read_as_body(r, body, value.child_by_field_name("block"))
    return True


def read_anonymous_class(r: Reader, parents: list[Node], block: Node) -> Slot:
    definition = r.anonymous()
    definition.bases = tuple([r.terms.instance(r.read(parent)) for parent in parents])
    read_as_body(r, Body(definition.opens, r.owner, definition, r.term_of(definition)), block)
    return r.term_of(definition)


def read_as_body(r: Reader, body: Body, block: Node | None) -> None:
    """Read a block that defines members of a class, and still sees the locals around it."""
    if block:
        with r.entering(body, replace(r.frame, this=r.self_in(body, True), method="", static=True)):
            read_block(r, block)


def _singleton_class(r: Reader, node: Node) -> None:
    holder = node.child_by_field_name("value") or node
    if holder.type == "self" and r.body.cls and r.frame.static:
        body = replace(r.body, static=True, section="public")
    else:
        r.field(node, "value")
        body = holder_named(r, holder)
    with r.entering(body, r.frame_in(body, True)):
        r.field(node, "body")


HANDLERS: Final[Handlers] = {"class": _class, "module": _class, "singleton_class": _singleton_class}
