"""Building a file's table of terms. Equal terms share a slot, and so are evaluated once."""

from collections.abc import Iterable, Sequence

from lodemap.model.links import Rule
from lodemap.model.terms import EXTERNAL, UNKNOWN, Op, Slot, Space, Term

_FIXED: tuple[Term, ...] = ((Op.UNKNOWN, "", 0, ()), (Op.EXTERNAL, "", 0, ()))


class Terms:
    def __init__(self) -> None:
        self._slots: dict[Term, Slot] = {term: slot for slot, term in enumerate(_FIXED)}

    def table(self) -> list[Term]:
        return list(self._slots)

    def _add(self, term: Term) -> Slot:
        """Give a term's slot, the next free one if it is new. The commonest terms do this in line."""
        return self._slots.setdefault(term, len(self._slots))

    def _derive(self, op: int, operand: Slot, number: int = 0) -> Slot:
        """Whatever is made from an unknown or an external value is the same again."""
        if operand <= EXTERNAL:
            return operand
        return self._slots.setdefault((op, "", number, (operand,)), len(self._slots))

    def scope(self, key: str) -> Slot:
        """A scope as a value with members."""
        return self._add((Op.SCOPE, key, 0, ()))

    def module(self, specifier: str) -> Slot:
        """What `Language.module` finds for this text."""
        return self._add((Op.MODULE, specifier, 0, ()))

    def defined(self, label: str, index: int) -> Slot:
        """A definition of this file, without a lookup. Use `Builder.term_of`."""
        return self._add((Op.DEFINED, label, index, ()))

    def places(self, *places: Slot) -> Slot:
        """Where `name` looks, in order: scopes, modules, instances, unions of these, or other places.

        End with EXTERNAL if a name that is found nowhere must come from outside the repository.
        """
        return self._add((Op.PLACES, "", 0, places))

    def name(self, name: str, places: Slot, space: int = Space.VALUE) -> Slot:
        """The member of the first place that has one by this name."""
        return self._slots.setdefault((Op.NAME, name, space, (places,)), len(self._slots))

    def member(self, receiver: Slot, name: str, space: int = Space.VALUE) -> Slot:
        """`receiver.name`. As the value of an import, it takes the space that the import is asked for."""
        if receiver <= EXTERNAL:
            return receiver
        return self._slots.setdefault((Op.MEMBER, name, space, (receiver,)), len(self._slots))

    def call(
        self,
        callee: Slot,
        arguments: Sequence[Slot] = (),
        labels: Sequence[str] = (),
        type_arguments: Sequence[Slot] = (),
    ) -> Slot:
        """The result of a function, or a new instance of a class.

        `labels` has one entry an argument, if any has one: its name, WILDCARD for a spread, or "".
        """
        if callee <= EXTERNAL:
            return callee
        operands = (callee, *arguments, *type_arguments)
        term = Op.CALL, ",".join(labels) if labels else "", len(type_arguments), operands
        return self._slots.setdefault(term, len(self._slots))

    def instance(self, of: Slot, arguments: Sequence[Slot] = (), labels: Sequence[str] = ()) -> Slot:
        """A value of the named type, as in the annotation `of[arguments]`. Arguments are instances too.

        `labels` has for each argument the name of its type parameter, or "" if it goes by position.
        """
        text = ",".join(labels) if labels and any(labels) else ""
        return of if of <= EXTERNAL else self._add((Op.INSTANCE, text, 0, (of, *arguments)))

    def type_of(self, value: Slot) -> Slot:
        """The class of a value: the reverse of `instance`."""
        return self._derive(Op.TYPE_OF, value)

    def self_of(self, cls: Slot) -> Slot:
        """The receiver inside a class, and the type `Self`: to callers, whatever they called it on."""
        return self._derive(Op.SELF, cls)

    def super_of(self, cls: Slot) -> Slot:
        """The receiver inside a class, with only the members that the class inherits."""
        return self._derive(Op.SUPER, cls)

    def union(self, options: Iterable[Slot]) -> Slot:
        """Any of these. It also serves for an intersection, which has the members of all."""
        known = tuple(filter(None, options))  # UNKNOWN is 0.
        if len(known) > 1 and len(known := tuple(dict.fromkeys(known))) > 1:
            return self._add((Op.UNION, "", 0, known))
        return known[0] if known else UNKNOWN

    def first(self, *options: Slot) -> Slot:
        """The first of these that is more than unknown or plainly external, or else the last.

        As the term of a call's reference, the first of these calls that has a target here.
        """
        known = tuple(filter(None, options))
        if len(known) > 1:
            return self._add((Op.FIRST, "", 0, known))
        return known[0] if known else UNKNOWN

    def choice(self, options: Sequence[Slot], otherwise: Slot) -> Slot:
        """The first name that is found, or the first call that applies, in whichever of its `places`.

        Failing that it is the call that comes closest. A reference links to the one that is chosen.
        """
        known = [option for option in options if option > EXTERNAL]
        return self._add((Op.CHOICE, "", 0, (*known, otherwise))) if known else otherwise

    def tuple_of(self, items: Iterable[Slot]) -> Slot:
        return self._add((Op.TUPLE, "", 0, tuple(items)))

    def item(self, sequence: Slot, position: int, otherwise: Slot | None = None) -> Slot:
        """One item of a tuple. Of anything else it is `otherwise`, or any element."""
        otherwise = self.element(sequence) if otherwise is None else otherwise
        return sequence if sequence <= EXTERNAL else self._add((Op.ITEM, "", position, (sequence, otherwise)))

    def element(self, collection: Slot) -> Slot:
        """What a loop over it yields, by `Language.iteration`."""
        return self._derive(Op.ELEMENT, collection)

    def signature(self, parameters: Sequence[Slot], returns: Slot) -> Slot:
        """A function without a name: a function type, or a lambda."""
        return self._add((Op.SIGNATURE, "", 0, (returns, *parameters)))

    def variable(self, name: str, bound: Slot = UNKNOWN) -> Slot:
        """A value whose type is a type parameter. Until that is bound, it has the members of its bound."""
        return self._add((Op.VARIABLE, name, 0, (bound,)))

    def expected(self, call: Slot, position: int) -> Slot:
        """The type that the callee declares for one argument of a `call` term.

        To type a lambda, build the call with UNKNOWN in its place, take `parameter` of this for each
        of its parameters, read its body, and then build the call again with its `signature`.
        `call` may be a `choice`. A negative position counts from the last argument.
        """
        return self._derive(Op.EXPECTED, call, position)

    def parameter(self, function: Slot, position: int) -> Slot:
        """The type of one parameter of something callable."""
        return self._derive(Op.PARAMETER, function, position)

    def narrowed(self, value: Slot, to: Slot) -> Slot:
        """A value after a test has shown that it is one of the instances `to`."""
        return self._add((Op.NARROWED, "", 0, (value, to)))

    def excluded(self, value: Slot, classes: Slot) -> Slot:
        """A value after a test has shown that it is none of the instances `classes`."""
        return value if value <= EXTERNAL else self._add((Op.EXCLUDED, "", 0, (value, classes)))

    def by(self, rule: Rule, value: Slot) -> Slot:
        """The same value on weaker evidence. Wrap what a compiler would not hold the program to."""
        return value if value <= EXTERNAL else self._add((Op.BY, "", +rule, (value,)))
