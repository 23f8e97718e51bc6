"""Types, qualified names and declarators."""

from typing import Final, NamedTuple

from tree_sitter import Node

from lodemap.languages.c.names import TAG
from lodemap.languages.c.reader import Path, Reader
from lodemap.languages.syntax import child_of_type
from lodemap.languages.walker import Handlers
from lodemap.model.facts import Passing, Use, WrittenParameter
from lodemap.model.terms import CALL_MEMBER, UNKNOWN, Slot, Space

_TEMPLATES: Final = frozenset({"template_type", "template_function", "template_method"})
_POINTERS: Final = frozenset(
    {"pointer_declarator", "abstract_pointer_declarator", "array_declarator", "abstract_array_declarator"}
)
_FUNCTIONS: Final = frozenset({"function_declarator", "abstract_function_declarator"})
_WRAPPERS: Final = frozenset(
    f"{prefix}{kind}_declarator"
    for prefix in ("", "abstract_")
    for kind in ("reference", "parenthesized", "attributed", "variadic")
)


class Name(NamedTuple):
    """A name such as `a::B<int>::c<T>`, taken apart."""

    last: Node
    scopes: tuple[Node, ...] = ()
    arguments: Node | None = None
    is_global: bool = False


class Declarator(NamedTuple):
    name: Node | None
    layers: list[Node]
    """The pointers, arrays and parameter lists around the name, the outermost first."""
    is_reference: bool

    @property
    def function(self) -> Node | None:
        """The parameter list and its qualifiers, if a function is declared and not a pointer to one."""
        return self.layers[-1] if self.layers and self.layers[-1].type in _FUNCTIONS else None


def split_name(node: Node) -> Name:
    scopes: list[Node] = []
    arguments, is_global = None, False
    while True:
        kind = node.type
        if kind == "qualified_identifier":
            if scope := node.child_by_field_name("scope"):
                scopes.append(scope)
            else:
                is_global = True
            inner = node.child_by_field_name("name")
        elif kind in _TEMPLATES:
            arguments, inner = node.child_by_field_name("arguments"), node.child_by_field_name("name")
        else:
            inner = node.named_child(0) if kind == "dependent_name" and node.named_child_count else None
        if inner is None:
            return Name(node, tuple(scopes), arguments, is_global)
        node = inner


def spelling(reader: Reader, node: Node) -> str:
    """Return the name to look for. `operator ==` and `operator==` are one."""
    text = reader.text(node)
    if node.type == "operator_cast":
        return " ".join(text.partition("(")[0].split())
    if node.type in ("operator_name", "destructor_name"):
        return "".join(text.split())
    return text


def lookup_name(written: str) -> str:
    return CALL_MEMBER if written == "operator()" else written


def qualifier(reader: Reader, name: Name) -> Path:
    return tuple([reader.text(split_name(scope).last) for scope in name.scopes])


def owners(reader: Reader, name: Name) -> list[Slot]:
    """Return the namespace or class that each part of the qualifier means."""
    terms, found = reader.terms, []
    owner = reader.top if name.is_global else None
    for scope in name.scopes:
        part = split_name(scope)
        text = reader.text(part.last)
        if scope.type == "decltype":
            owner = terms.type_of(reader.read(scope))
        elif owner is None and text in reader.type_variables:
            owner = terms.type_of(reader.type_variables[text])
        else:
            owner = (
                reader.lookup(text, Space.TYPE) if owner is None else _inside(reader, owner, text, Space.TYPE)
            )
            if text != "std":
                reader.refer(Use.TYPE, part.last, owner, text)
            if part.arguments:
                owner = terms.type_of(terms.instance(owner, type_arguments(reader, part)))
        found.append(owner)
    return found


def _inside(reader: Reader, owner: Slot, name: str, space: int) -> Slot:
    terms = reader.terms
    return terms.name(name, owner, space) if owner == reader.top else terms.member(owner, name, space)


def term_of_name(reader: Reader, name: Name, space: int) -> Slot:
    text = lookup_name(spelling(reader, name.last))
    if not name.scopes:
        return reader.terms.name(text, reader.top, space) if name.is_global else reader.lookup(text, space)
    terms, owner = reader.terms, owners(reader, name)[-1]
    if reader.is_source and (namespace := reader.full_name(qualifier(reader, name))) in reader.namespaces:
        return terms.name(text, terms.places(terms.scope(reader.private_scope(namespace)), owner), space)
    return terms.member(owner, text, space)


def type_arguments(reader: Reader, name: Name) -> list[Slot]:
    return [reader.read(argument) for argument in name.arguments.named_children] if name.arguments else []


def local_type(reader: Reader, name: Name) -> Slot | None:
    return None if name.scopes else reader.type_variables.get(reader.text(name.last))


def read_type(reader: Reader, node: Node | None, use: Use | None = Use.TYPE) -> Slot:
    """Return an instance of a type, and refer to its name unless `use` is None."""
    if node is None or not (node.type in _TEMPLATES or node.type.endswith("identifier")):
        return reader.read(node)
    name = split_name(node)
    if (local := local_type(reader, name)) is not None:
        return local
    named = term_of_name(reader, name, Space.TYPE)
    if use:
        reader.refer(use, name.last, named)
    return reader.terms.instance(named, type_arguments(reader, name))


def read_tag(reader: Reader, node: Node) -> Slot:
    """Read the name in `struct name`."""
    name = split_name(node)
    if (local := local_type(reader, name)) is not None:
        return local
    return reader.terms.instance(reader.refer(Use.TYPE, name.last, term_of_name(reader, name, TAG)))


def take_apart(node: Node | None) -> Declarator:
    layers, is_reference = [], False
    while node:
        kind = node.type
        if kind in _POINTERS or kind in _FUNCTIONS:
            layers.append(node)
        elif kind in _WRAPPERS:
            is_reference |= "reference" in kind
            inner = [child for child in node.named_children if not child.type.startswith(("attr", "ms_"))]
            node = inner[-1] if inner else None
            continue
        elif kind != "init_declarator":
            last = split_name(node).last if kind == "qualified_identifier" else node
            if last.type == "operator_cast":
                layers = take_apart(last.child_by_field_name("declarator")).layers
            break
        node = node.child_by_field_name("declarator")
    return Declarator(node, layers, is_reference)


def derive(reader: Reader, base: Slot, layers: list[Node]) -> Slot:
    """Apply a declarator to a type. A pointer to a function is that function's signature."""
    is_function = False
    for layer in layers:
        if layer.type in _FUNCTIONS:
            with reader.block():
                parameters = read_parameters(reader, layer.child_by_field_name("parameters"))
            base, is_function = reader.terms.signature([slot for _, slot in parameters], base), True
        else:
            reader.field(layer, "size")
            base, is_function = base if is_function else reader.pointer(base), False
    return base


def is_const(reader: Reader, node: Node) -> bool:
    return any(one.type == "type_qualifier" and reader.text(one) == "const" for one in node.children)


def bind(reader: Reader, declaration: Node, name: str, value: Slot) -> None:
    reader.locals[name] = value
    if reader.is_cpp and is_const(reader, declaration):
        reader.constants.add(name)
    else:
        reader.constants.discard(name)


def read_parameters(
    reader: Reader, node: Node | None, expected: Slot = UNKNOWN
) -> list[tuple[WrittenParameter, Slot]]:
    """Read a parameter list and bind its names. `auto` takes its type from the `expected` function."""
    found: list[tuple[WrittenParameter, Slot]] = []
    for child in node.children if node else ():
        if child.type in ("...", "variadic_parameter"):
            found.append((WrittenParameter("...", passing=Passing.VARIADIC), UNKNOWN))
        elif child.type == "identifier":
            reader.locals[reader.text(child)] = UNKNOWN
            found.append((WrittenParameter(reader.text(child)), UNKNOWN))
        elif child.type.endswith("parameter_declaration") and reader.text(child) != "void":
            found.append(_parameter(reader, child, reader.terms.parameter(expected, len(found))))
    return found


def _parameter(reader: Reader, node: Node, expected: Slot) -> tuple[WrittenParameter, Slot]:
    declarator = take_apart(node.child_by_field_name("declarator"))
    base = read_type(reader, node.child_by_field_name("type"))
    value = expected if base == UNKNOWN else derive(reader, base, declarator.layers)
    name = reader.text(declarator.name)
    if name:
        bind(reader, node, name, value)
    passing = Passing.BY_REFERENCE * declarator.is_reference
    if node.type == "variadic_parameter_declaration":
        passing |= Passing.VARIADIC
    if default := node.child_by_field_name("default_value"):
        passing |= Passing.OPTIONAL
        reader.read(default)
    return WrittenParameter(
        name, written_type(reader, node, declarator), reader.text(default), passing
    ), value


def written_type(reader: Reader, parameter: Node, declarator: Declarator) -> str:
    """Return the text of a parameter without its name and its default."""
    equals = child_of_type(parameter, "=") if parameter.type.startswith("optional") else None
    start, end = parameter.start_byte, equals.start_byte if equals else parameter.end_byte
    source, name = reader.source, declarator.name
    text = source[start : name.start_byte] + source[name.end_byte : end] if name else source[start:end]
    return " ".join(text.decode("utf-8", "replace").split())


def _descriptor(reader: Reader, node: Node) -> Slot:
    base = read_type(reader, node.child_by_field_name("type"))
    return derive(reader, base, take_apart(node.child_by_field_name("declarator")).layers)


def _primitive(reader: Reader, node: Node) -> Slot:
    return reader.primitive(reader.text(node))


def _sized(reader: Reader, node: Node) -> Slot:
    words = reader.text(node).split()
    telling = [word for word in words if word != "int" and (word != "signed" or "char" in words)]
    return reader.primitive(" ".join(sorted(telling, key=lambda word: "signed" not in word)) or "int")


def last_value(reader: Reader, node: Node) -> Slot:
    value = UNKNOWN
    for child in node.named_children:
        value = reader.read(child)
    return value


HANDLERS: Final[Handlers] = {
    "type_identifier": read_type,
    "template_type": read_type,
    "type_descriptor": _descriptor,
    "primitive_type": _primitive,
    "sized_type_specifier": _sized,
    "dependent_type": lambda reader, node: read_type(reader, node.named_children[-1]),
    "decltype": last_value,
    "trailing_return_type": last_value,
}
