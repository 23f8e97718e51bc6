"""Assignments and control flow."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.branches import read_if
from lodemap.languages.python.annotations import annotation, looks_like_alias, type_parameters
from lodemap.languages.python.expressions import narrow, read_lambda
from lodemap.languages.python.reader import Handler, Level, Reader
from lodemap.languages.python.targets import bind, is_private
from lodemap.languages.syntax import child_of_type, operands
from lodemap.model.facts import Definition, Kind, Use
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, Slot, Space


def _assignment(r: Reader, node: Node) -> Slot:
    left, written, right = _sides(node)
    if left and right and left.type == "identifier":
        if right.type == "lambda":
            return _named_lambda(r, node, left, right)
        if r.frame.level == Level.MODULE:
            _note_exports(r, left, right)
            if r.text(written).endswith("TypeAlias") or looks_like_alias(r, right):
                r.read(written)
                _alias(r, node, left, right)
                return UNKNOWN
    declared = annotation(r, written) if written else None
    value = r.read(right)
    bind(r, left, value, node, declared)
    return value


def _sides(assignment: Node) -> tuple[Node | None, Node | None, Node | None]:
    """Split `left: type = right`. Going by position costs half as much as going by field."""
    if assignment.child_count == 3 and (right := assignment.child(2)) and right.type != "type":
        return assignment.child(0), None, right
    field = assignment.child_by_field_name
    return field("left"), field("type"), field("right")


def _declare(r: Reader, statement: Node, name: Node, kind: Kind) -> Definition:
    definition, declaration = r.declare(statement, name, kind, r.frame.scope)
    definition.spaces = Space.VALUE
    declaration.signature = r.first_line(statement)
    declaration.private = is_private(definition.name)
    r.bind_named(definition.name, r.term_of(definition))
    return definition


def _named_lambda(r: Reader, statement: Node, name: Node, value: Node) -> Slot:
    definition = _declare(r, statement, name, Kind.METHOD if r.frame.level == Level.CLASS else Kind.FUNCTION)
    with r.inside(definition.id):
        definition.value = r.terms.by(Rule.RETURNED, read_lambda(r, value))
    return r.term_of(definition)


def _alias(r: Reader, statement: Node, name: Node, value: Node | None) -> Definition:
    definition = _declare(r, statement, name, Kind.TYPE)
    with r.inside(definition.id):
        definition.value = annotation(r, value)
    return definition


def _type_statement(r: Reader, node: Node) -> None:
    for head in operands(node.child_by_field_name("left")):
        name, *rest = operands(head) if head.type == "generic_type" else [head]
        around, own = r.frame.type_parameters, type_parameters(r, next(iter(rest), None))
        r.frame.type_parameters = around | own
        alias = _alias(r, node, name, node.child_by_field_name("right"))
        alias.type_parameters = tuple(map(r.terms.instance, own.values()))
        r.frame.type_parameters = around


def _note_exports(r: Reader, left: Node, right: Node) -> None:
    """Read `__all__`. Unless it is a plain list of strings, we cannot say what it leaves out."""
    if r.text(left) != "__all__":
        return
    items = operands(right) if right.type in ("list", "tuple") else [right]
    names = [r.literal(item) for item in items]
    for item, name in zip(items, names, strict=True):
        if name:
            r.refer(Use.IMPORT, item.named_children[1], r.terms.name(name, r.globals), name)
    r.exported += names


def _augmented(r: Reader, node: Node) -> None:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    r.read(right)
    if left is None or right is None:
        return
    if left.type == "attribute":
        owner, name = left.named_children[0], left.named_children[-1]
        r.refer(Use.WRITE, name, r.terms.member(r.read(owner), r.text(name)))
    elif left.type == "identifier":
        r.load(left, Use.WRITE)
        if r.frame is r.module:
            _note_exports(r, left, right)
    else:
        r.read(left)


def _if(r: Reader, node: Node) -> None:
    read_if(r, r.frame.flow, node, "consequence", narrow)


def _loop(r: Reader, node: Node) -> None:
    flow = r.frame.flow
    condition = node.child_by_field_name("condition")
    source = r.read(condition or node.child_by_field_name("right"))
    before = flow.now
    flow.fork(before)
    narrow(r, condition, True)
    bind(r, node.child_by_field_name("left"), r.terms.element(source))
    r.read(node.child_by_field_name("body"))
    flow.join([before, flow.now])
    if otherwise := node.child_by_field_name("alternative"):
        after = flow.now.copy()
        r.read(otherwise)
        flow.join([after, flow.outcome()])


def _try(r: Reader, node: Node) -> None:
    flow = r.frame.flow
    before = flow.now.copy()
    r.read(node.child_by_field_name("body"))
    completed, ended = flow.now, flow.ended
    flow.join([before, completed])
    midway = flow.now
    outcomes = []
    for clause in node.named_children:
        if clause.type == "except_clause":
            flow.fork(midway)
            _except(r, clause)
            outcomes.append(flow.outcome())
    flow.now, flow.ended = completed, ended
    r.read(child_of_type(node, "else_clause"))
    flow.join([flow.outcome(), *outcomes])
    r.read(child_of_type(node, "finally_clause"))


def _except(r: Reader, clause: Node) -> None:
    for part in operands(clause):
        if part.type == "as_pattern":
            caught = operands(part)[0]
            classes = operands(caught) if caught.type == "tuple" else [caught]
            value = r.terms.union([r.terms.instance(r.read(one)) for one in classes])
            bind(r, part.child_by_field_name("alias"), value)
        else:
            around, r.in_fallback = r.in_fallback, True
            r.read(part)
            r.in_fallback = around


def _as(r: Reader, node: Node) -> None:
    """`with manager as target`."""
    manager = r.read(node.named_child(0))
    entered = r.terms.first(r.call_method(manager, "__aenter__"), r.call_method(manager, "__enter__"))
    bind(r, node.child_by_field_name("alias"), entered)


def _match(r: Reader, node: Node) -> None:
    flow = r.frame.flow
    subjects = node.children_by_field_name("subject")
    values = [r.read(subject) for subject in subjects]
    subject = values[0] if len(values) == 1 else UNKNOWN
    before = flow.now
    outcomes: list[dict[str, Slot] | None] = [before]
    for case in operands(node.child_by_field_name("body")):
        flow.fork(before)
        for part in operands(case):
            if part.type != "case_pattern":
                r.read(part)
            elif (matched := _pattern(r, part, subject)) != subject and subjects[0].type == "identifier":
                flow.narrow(r.text(subjects[0]), subject, matched)
        outcomes.append(flow.outcome())
    flow.join(outcomes)


def _pattern(r: Reader, node: Node, subject: Slot) -> Slot:
    """Bind the names that a pattern captures, and return the subject as the pattern shows it to be."""
    parts = operands(node)
    match node.type:
        case "dotted_name" if len(parts) > 1:
            _dotted(r, parts, Use.READ)
        case "dotted_name" | "splat_pattern" if parts:
            bind(r, parts[0], subject if node.type == "dotted_name" else UNKNOWN)
        case "class_pattern":
            subject = r.terms.narrowed(subject, r.terms.instance(_dotted(r, operands(parts[0]), Use.TYPE)))
            for part in parts[1:]:
                inner = next(iter(operands(part)), part)
                _pattern(r, inner, subject if inner.type == "keyword_pattern" else UNKNOWN)
        case "keyword_pattern":
            field = r.refer(Use.READ, parts[0], r.terms.member(subject, r.text(parts[0])))
            for part in parts[1:]:
                _pattern(r, part, field)
        case "as_pattern":
            subject = _pattern(r, parts[0], subject)
            bind(r, parts[-1], subject)
        case "case_pattern" | "union_pattern" if parts:
            return r.terms.union([_pattern(r, part, subject) for part in parts])
        case _:
            for part in parts:
                _pattern(r, part, UNKNOWN)
    return subject


def _dotted(r: Reader, names: list[Node], use: Use) -> Slot:
    term = r.load(names[0], use)
    for name in names[1:]:
        term = r.refer(use, name, r.terms.member(term, r.text(name)))
    return term


def _leave(r: Reader, node: Node) -> None:
    values = [r.read(child) for child in node.named_children]
    if node.type == "return_statement":
        r.frame.returns += values
    r.frame.flow.ended = True


def _assert(r: Reader, node: Node) -> None:
    parts = node.named_children
    r.read_children(node)
    narrow(r, next(iter(parts), None), True)


HANDLERS: Final[dict[str, Handler]] = {
    "assignment": _assignment,
    "augmented_assignment": _augmented,
    "type_alias_statement": _type_statement,
    "if_statement": _if,
    "for_statement": _loop,
    "while_statement": _loop,
    "try_statement": _try,
    "as_pattern": _as,
    "match_statement": _match,
    "assert_statement": _assert,
    "global_statement": lambda r, node: r.frame.globals.update(map(r.text, operands(node))),
    "nonlocal_statement": lambda r, node: None,
    **dict.fromkeys(("return_statement", "raise_statement", "continue_statement"), _leave),
}
