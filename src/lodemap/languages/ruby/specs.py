"""Tests that are blocks. A group of examples is a class that inherits from the group around it."""

import re
from typing import Final

from lodemap.languages.ruby.classes import read_as_body
from lodemap.languages.ruby.macros import Call, Macro, define_with_block, read_as_method
from lodemap.languages.ruby.reader import Body, Reader
from lodemap.model.facts import Kind
from lodemap.model.terms import EXTERNAL, UNKNOWN, Slot, Space

GROUPS: Final = frozenset(
    {"describe", "context", "feature", "shared_examples", "shared_examples_for", "shared_context"}
)
_IN_TESTS: Final = re.compile(r"(^|[/_])(spec|test)s?[/_.]")
_NOT_IN_TITLES: Final = re.compile(r"""[\s.#:"']+""")
_MAX_TITLE: Final = 80


def is_test_file(path: str) -> bool:
    return _IN_TESTS.search(path) is not None


def _declare(r: Reader, call: Call) -> tuple[str, Slot]:
    """Add the symbol, and return its id and the value of its first argument."""
    head = call.arguments[0] if call.arguments else None
    title = _NOT_IN_TITLES.sub(" ", r.text(head))[:_MAX_TITLE].strip() or call.name
    _, declaration = r.declare(call.node, head or call.node, Kind.TEST, f"{r.path}//<tests>", name=title)
    declaration.is_test, declaration.signature = True, r.first_line(call.node)
    with r.inside(declaration.id):
        values = [r.read(argument) for argument in call.arguments]
    return declaration.id, values[0] if head and head.type in ("constant", "scope_resolution") else UNKNOWN


def _group(r: Reader, call: Call) -> bool:
    if call.block is None:
        return False
    owner, described = _declare(r, call)
    with r.inside(owner):
        group = r.anonymous()
        group.bases = (r.terms.instance(r.body.cls) or EXTERNAL,)
        if described:
            r.define(group.opens, "described_class", Kind.METHOD, described, Space.METHOD)
        body = Body(group.opens, owner, group, r.term_of(group))
        read_as_body(r, body, call.block)
    if described and ("subject", False) not in body.members:
        r.define(group.opens, "subject", Kind.METHOD, r.terms.instance(described), Space.METHOD)
    return True


def _example(r: Reader, call: Call) -> bool:
    if call.block:
        with r.inside(_declare(r, call)[0]):
            read_as_method(r, r.body, call.block, False)
    return call.block is not None


def _hook(r: Reader, call: Call) -> bool:
    read_as_method(r, r.body, call.block, False)
    return call.block is not None


def _let(r: Reader, call: Call) -> bool:
    is_subject = call.name.startswith("subject")
    name = r.literal(call.arguments[0]) if call.arguments else "subject" * is_subject
    if not name or call.block is None:
        return False
    definition = define_with_block(r, call, (call.arguments or [call.node])[0], name, False)
    if is_subject and name != "subject":
        r.define(r.body.scope, "subject", Kind.IMPORT, r.term_of(definition), Space.METHOD)
        r.body.members["subject", False] = r.body.members[name, False]
    return True


MACROS: Final[dict[str, Macro]] = {
    **dict.fromkeys(GROUPS, _group),
    **dict.fromkeys(("it", "specify", "example", "scenario", "test", "should"), _example),
    **dict.fromkeys(("before", "after", "around", "setup", "teardown"), _hook),
    **dict.fromkeys(("let", "let!", "subject", "subject!"), _let),
}
