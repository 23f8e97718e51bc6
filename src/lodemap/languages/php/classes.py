"""Classes, interfaces, traits and enums, with their properties and constants."""

from typing import Final

from tree_sitter import Node

from lodemap.languages.php import docblocks
from lodemap.languages.php.annotations import arguments_of, documented, enter_templates, is_vague, refined
from lodemap.languages.php.autoload import declared_in
from lodemap.languages.php.docblocks import Docblock, type_in
from lodemap.languages.php.functions import declare, read_function
from lodemap.languages.php.reader import CONSTANT, NAMES, Class, Reader, scope_of
from lodemap.languages.syntax import child_of_type, operands
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Definition, Kind, Use
from lodemap.model.links import Rule
from lodemap.model.terms import UNKNOWN, Slot, Space

_KINDS: Final = {
    "class_declaration": Kind.CLASS,
    "trait_declaration": Kind.CLASS,
    "interface_declaration": Kind.INTERFACE,
    "enum_declaration": Kind.ENUM,
}
# A base from outside makes every missing method look external, and these bring no code along.
_ADD_NO_MEMBERS: Final = frozenset(
    {"countable", "stringable", "jsonserializable", "serializable", "arrayaccess", "iteratoraggregate"}
)


def _named_class(r: Reader, node: Node) -> None:
    name = node.child_by_field_name("name") or node
    definition, _ = declare(r, node, name, _KINDS[node.type], scope_of(r.prefix), Space.TYPE)
    r.define(declared_in(r.path, r.prefix), definition.name, Kind.IMPORT, r.term_of(definition), Space.TYPE)
    _read_class(r, node, definition)


def _anonymous_class(r: Reader, node: Node) -> Slot:
    r.read(child_of_type(node, "arguments"))
    keyword = child_of_type(node, "class") or node
    definition, _ = declare(r, node, keyword, Kind.CLASS, f"{r.path}//", Space.TYPE, "class@anonymous")
    definition.name = definition.id
    _read_class(r, node, definition)
    return r.term_of(definition)


def _read_class(r: Reader, node: Node, definition: Definition) -> None:
    term, docblock = r.term_of(definition), docblocks.before(r.source, node)
    around, cls = r.cls, Class(definition, term, r.terms.self_of(term))
    members = node.child_by_field_name("body")
    r.cls, cls.is_trait = cls, node.type == "trait_declaration"
    with r.inside(definition.id), r.function_body():
        definition.type_parameters = enter_templates(r, docblock)
        _inherit(r, cls, node, docblock)
        # Methods go first: they get the plain id where a property has the same name, and they type it.
        for member in sorted(operands(members), key=lambda one: one.type != "method_declaration"):
            if member.type == "method_declaration":
                read_function(r, member, cls)
            elif member.type == "property_declaration":
                _properties(r, cls, member)
            elif member.type == "enum_case":
                _case(r, cls, member)
            elif member.type != "use_declaration":
                r.read(member)
        for error in members.children if members and members.has_error else ():
            if error.is_error and error.is_extra:
                r.read(error)
        _implicit_properties(r, cls)
    r.cls = around


def _inherit(r: Reader, cls: Class, node: Node, docblock: Docblock) -> None:
    """A trait's members win over the parent's, and those over an interface's."""
    bases = []
    for member in operands(node.child_by_field_name("body")):
        if member.type == "use_declaration":
            traits = _bases(r, member, docblocks.before(r.source, member))
            _adapt_traits(r, cls, child_of_type(member, "use_list"), r.terms.union(traits))
            bases += traits
    parents = child_of_type(node, "base_clause")
    bases += _bases(r, parents, docblock)
    bases += _bases(r, child_of_type(node, "class_interface_clause"), docblock)
    parent_name = r.text(next(iter(operands(parents)), None))
    cls.parent = r.class_named(parent_name) if parent_name else UNKNOWN
    cls.has_tests = "Test" in parent_name or cls.definition.id.endswith(("Test", "TestCase", "TestTrait"))
    if cls.definition.kind is Kind.ENUM:
        bases.append(r.builtin("backedenum"))
    bases += [documented(r, tag.type) for tag in docblock.get("mixin", ())]
    if "method" in docblock or "property" in docblock:
        bases.append(_magic_members(r, docblock))
    cls.definition.bases = tuple(bases)


def _bases(r: Reader, clause: Node | None, docblock: Docblock) -> list[Slot]:
    tags = [tag for name in ("extends", "implements", "use") for tag in docblock.get(name, ())]
    generic = {tag.type.name.rpartition("\\")[2]: tag.type.parts for tag in reversed(tags) if tag.type}
    bases = []
    for name in operands(clause):
        if name.type in NAMES:
            base, qualified = r.read_class(name, Use.EXTEND), r.qualify(r.text(name), Space.TYPE).lower()
            arguments = [documented(r, part) for part in generic.get(r.text(name).rpartition("\\")[2], ())]
            if arguments or qualified not in _ADD_NO_MEMBERS:
                bases.append(r.terms.instance(base, arguments_of(qualified, arguments)))
    return bases


def _adapt_traits(r: Reader, cls: Class, rules: Node | None, traits: Slot) -> None:
    """Read `A::f insteadof B` and `A::f as g`."""
    for rule in operands(rules):
        parts = operands(rule)
        if len(parts) < 2 or not (method := operands(parts[0]) or parts[:1]):
            continue
        trait = r.terms.instance(r.read_class(method[0])) if len(method) > 1 else traits
        term = r.refer(Use.READ, method[-1], r.method(trait, r.text(method[-1])))
        name = parts[-1] if rule.type == "use_as_clause" else method[-1]
        if name.type == "name":
            r.define(cls.definition.opens, r.text(name).lower(), Kind.IMPORT, term, Space.METHOD)


def _magic_members(r: Reader, docblock: Docblock) -> Slot:
    """Gather `@method` and `@property` in a last base, so that they hide nothing that is written."""
    holder = r.anonymous()
    for tag in docblock.get("method", ()):
        value = r.terms.by(Rule.RETURNED, documented(r, tag.type))
        r.define(holder.opens, tag.subject.lower(), Kind.METHOD, value, Space.METHOD)
    for tag in docblock.get("property", ()):
        r.define(holder.opens, tag.subject, Kind.FIELD, refined(r, None, tag.type), Space.VALUE)
    return r.terms.instance(r.term_of(holder))


def _properties(r: Reader, cls: Class, node: Node) -> None:
    type_node, written = node.child_by_field_name("type"), type_in(docblocks.before(r.source, node), "var")
    for element in operands(node):
        if element.type == "property_element" and (name := element.child_by_field_name("name")):
            definition = _property(r, cls, node, name)
            assigned = [value for _, value in cls.assigned.pop(definition.name, ())]
            with r.inside(definition.id):
                assigned.append(r.field(element, "default_value"))
                definition.value = refined(r, type_node, written)
            if is_vague(r, type_node) and (
                written is None or (written.name == "array" and not written.parts)
            ):
                held = r.terms.by(Rule.ASSIGNED, r.terms.union(assigned))
                definition.value = r.terms.first(held, definition.value)


def _property(r: Reader, cls: Class, node: Node, variable: Node) -> Definition:
    name = r.text(variable).lstrip("&$ ")
    definition, _ = declare(r, node, variable, Kind.FIELD, cls.definition.opens, Space.VALUE, name)
    with r.inside(definition.id):
        r.read(child_of_type(node, "property_hook_list"))
    return definition


def _implicit_properties(r: Reader, cls: Class) -> None:
    for parameter, value in cls.promoted:
        definition = _property(r, cls, parameter, parameter.child_by_field_name("name") or parameter)
        definition.value = value
        cls.assigned.pop(definition.name, None)
    # In a class with bases, a property that is only assigned is most likely one of theirs.
    for name, writes in () if cls.definition.bases else cls.assigned.items():
        definition, declaration = r.declare(
            writes[0][0], writes[0][0], Kind.FIELD, cls.definition.opens, name=name
        )
        definition.spaces, declaration.signature = Space.VALUE, f"${name}"
        definition.value = r.terms.by(Rule.ASSIGNED, r.terms.union([value for _, value in writes]))


def _case(r: Reader, cls: Class, node: Node) -> None:
    name = node.child_by_field_name("name") or node
    definition, _ = declare(r, node, name, Kind.FIELD, cls.definition.opens, CONSTANT)
    definition.value = r.terms.instance(cls.term)
    r.field(node, "value")


def _constants(r: Reader, node: Node) -> None:
    kind, scope = (Kind.FIELD, r.cls.definition.opens) if r.cls else (Kind.VARIABLE, scope_of(r.prefix))
    for element in operands(node):
        if element.type == "const_element" and (parts := operands(element)):
            definition, _ = declare(r, node, parts[0], kind, scope, CONSTANT)
            with r.inside(definition.id):
                definition.value = r.terms.union([r.read(part) for part in parts[1:]])


HANDLERS: Final[Handlers] = {
    **dict.fromkeys(_KINDS, _named_class),
    "anonymous_class": _anonymous_class,
    "const_declaration": _constants,
}
