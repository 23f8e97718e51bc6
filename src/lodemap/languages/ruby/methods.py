"""Methods, blocks and their parameters."""

from itertools import zip_longest
from typing import Final

from msgspec import structs
from tree_sitter import Node

from lodemap.languages.ruby.reader import BLOCK, ROOT, Body, Reader
from lodemap.languages.ruby.variables import assign
from lodemap.languages.ruby.yard import Comment, comment_above, documented, enter_generics
from lodemap.languages.syntax import operands
from lodemap.languages.walker import Handlers, set_parameters
from lodemap.model.facts import Declaration, Definition, Flag, Kind, Parameter, Passing, WrittenParameter
from lodemap.model.links import Rule
from lodemap.model.terms import CONSTRUCTOR, UNKNOWN, Slot, Space

_PASSING: Final = {
    "splat_parameter": Passing.VARIADIC,
    "forward_parameter": Passing.VARIADIC,
    "hash_splat_parameter": Passing.KEYWORDS,
    "keyword_parameter": Passing.KEYWORD_ONLY,
    "block_parameter": Passing.KEYWORD_ONLY | Passing.OPTIONAL,
}
_GATHERED_IN: Final = {"splat_parameter": "Array", "hash_splat_parameter": "Hash"}
_NO_COMMENT: Final = Comment("", [])


def declare_method(
    r: Reader, node: Node, name_node: Node, name: str, static: bool, body: Body | None = None
) -> tuple[Definition, Declaration]:
    body = body or r.body
    kind = Kind.FUNCTION if body.scope == ROOT else Kind.METHOD
    kind = Kind.CONSTRUCTOR if name == "initialize" and not static else kind
    definition, declaration = r.declare(node, name_node, kind, body.scope, name=name, parent=body.owner)
    definition.spaces, definition.flags = Space.METHOD, Flag.STATIC * static
    declaration.signature = r.first_line(node)
    declaration.private = body.section == "private" and static == body.static
    body.members[name, static] = definition, declaration
    return definition, declaration


def share_with_module(r: Reader, definition: Definition) -> None:
    r.add(structs.replace(definition, flags=Flag.STATIC))


def _method(r: Reader, node: Node) -> None:
    name_node, parameters = node.child_by_field_name("name") or node, node.child_by_field_name("parameters")
    holder, body, name = node.child_by_field_name("object"), r.body, r.text(name_node)
    if holder and not (body.cls and r.text(holder) in ("self", body.owner.rpartition(".")[2])):
        r.read(holder)
        body = holder_named(r, holder)
    static, comment = body.static or holder is not None, comment_above(r, node)
    definition, declaration = declare_method(r, node, name_node, name, static, body)
    declaration.signature = r.one_line(node.start_byte, (parameters or name_node).end_byte)
    declaration.doc, declaration.returns = comment.summary, ", ".join(comment.types("return"))
    declaration.is_test = name.startswith("test_") and not static and _holds_tests(r)
    with r.inside(definition.id), r.entering(body, r.frame_in(body, static, name)):
        definition.type_parameters = enter_generics(r, comment)
        set_parameters(definition, declaration, read_parameters(r, parameters, comment))
        r.frame.returns.append(r.field(node, "body"))
        inferred = r.terms.by(Rule.RETURNED, r.terms.union(r.frame.returns))
        definition.value = r.terms.first(documented(r, comment.types("return")), inferred)
        _take_block(r, definition, comment)
    if definition.kind is Kind.CONSTRUCTOR:
        r.add(structs.replace(definition, name=CONSTRUCTOR))
    elif body.section == "module_function" and not static:
        share_with_module(r, definition)


def holder_named(r: Reader, node: Node) -> Body:
    """Return where `def Name.f` and `class << Name` put methods. Those of other objects stay apart."""
    if node.type not in ("constant", "scope_resolution"):
        return Body(f"{r.path}//{r.owner}.<singleton>", r.owner, static=True)
    path = r.text(node).removeprefix("::").replace("::", ".")
    around = next((body for body in r.nesting if body.scope.endswith((f".{path}", f"/{path}"))), None)
    if around and around.cls:
        return Body(around.scope, r.owner, around.definition, around.cls, static=True)
    return Body(around.scope if around else ROOT + path, r.owner, None, r.constant(path), static=True)


def _holds_tests(r: Reader) -> bool:
    return "Test" in r.body.owner or r.path.endswith("_test.rb") or "/test_" in f"/{r.path}"


def _take_block(r: Reader, definition: Definition, comment: Comment) -> None:
    """Type the block by what the method says, or is seen, to yield."""
    given = [documented(r, [written]) for written in comment.types("yieldparam")] or [
        r.terms.union(values) for values in zip_longest(*r.frame.yields, fillvalue=UNKNOWN)
    ]
    result = documented(r, comment.types("yieldreturn"))
    if any(given) or result:
        block = Parameter(BLOCK, r.terms.signature(given, result), _PASSING["block_parameter"])
        definition.parameters += (block,)


def read_parameters(
    r: Reader, node: Node | None, comment: Comment = _NO_COMMENT, expected: Slot = UNKNOWN
) -> list[tuple[WrittenParameter, Slot]]:
    found, items = [], operands(node)
    for position, item in enumerate(items):
        value = r.terms.parameter(expected, position)
        if len(items) > 1:
            # A block with several parameters unpacks a lone array.
            value = r.terms.first(r.terms.item(r.terms.parameter(expected, 0), position, UNKNOWN), value)
        if item.type == "destructured_parameter":
            assign(r, item, r.terms.parameter(expected, position))
            found.append((WrittenParameter(r.text(item)), UNKNOWN))
            continue
        name, default = r.text(item.child_by_field_name("name") or item), item.child_by_field_name("value")
        written, initial = comment.types("param", name), r.read(default)
        value = documented(r, written) or value
        # A default says little about other arguments, unless it is an empty collection.
        held = r.builtin(_GATHERED_IN[item.type]) if item.type in _GATHERED_IN else value
        r.bind(name, held or (r.terms.by(Rule.ASSIGNED, initial) if initial in r.containers else UNKNOWN))
        passing = _PASSING.get(item.type, 0) | (Passing.OPTIONAL if default else 0)
        name = r.text(item) if item.type == "block_parameter" else name
        shown = WrittenParameter(name, ", ".join(written), r.first_line(default) if default else "", passing)
        found.append((shown, value))
    return found


def read_block(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    """Read a block or a lambda, which may run any number of times, and return its value."""
    frame, flow = r.frame, r.frame.flow
    names, before, ended = frame.names, flow.now, flow.ended
    frame.names = names.copy()
    flow.fork(before)
    parameters = node.child_by_field_name("parameters")
    own = [written.name for written, _ in read_parameters(r, parameters, expected=expected)]
    for name in ("it", "_1") if parameters is None and expected else ():
        if name not in names:
            r.bind(name, r.terms.parameter(expected, 0))
    body = node.child_by_field_name("body")
    value = r.field(body, "body") if body and node.type == "lambda" else r.read(body)
    flow.join([before, {name: held for name, held in flow.now.items() if name in names and name not in own}])
    frame.names, flow.ended = names, ended
    return value


def read_callback(r: Reader, node: Node, expected: Slot = UNKNOWN) -> Slot:
    return r.terms.signature((), r.terms.by(Rule.RETURNED, read_block(r, node, expected)))


def _yield(r: Reader, node: Node) -> None:
    r.frame.yields.append([r.read(one) for arguments in operands(node) for one in operands(arguments)])


def _lambda(r: Reader, node: Node) -> Slot:
    around, r.frame.returns = r.frame.returns, []
    value = read_block(r, node)
    r.frame.returns = around
    return r.builtin("Proc", r.terms.by(Rule.RETURNED, value))


HANDLERS: Final[Handlers] = {
    "method": _method,
    "singleton_method": _method,
    "block": read_block,
    "do_block": read_block,
    "lambda": _lambda,
    "yield": _yield,
}
