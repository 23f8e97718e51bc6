"""The seam between a language and the resolver."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Final, Protocol, TypeVar, TypeVarTuple

from msgspec import Struct

from lodemap.model.facts import Facts

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Module(Struct, frozen=True, gc=False):
    """Something to import names from."""

    scope: str
    path: str = ""
    """The file that an import of it depends on, if there is one."""


class Fit:
    """What it costs to pass an argument to a parameter. The overload with the lowest sum wins."""

    EXACT: Final = 0
    SUBTYPE: Final = 10
    """To this is added the distance, up to just below GENERIC."""
    GENERIC: Final = 40
    UNSURE: Final = 50
    UNLIKELY: Final = 200
    MISMATCH: Final = 1000


class Layout(Protocol):
    """The repository's files. Each question is recorded, so that a changed answer links the asker again."""

    def exists(self, path: str) -> bool: ...

    def has_folder(self, folder: str) -> bool:
        """Tell whether any file lies below a folder."""

    def named(self, name: str) -> Sequence[str]:
        """List the paths of all files with this base name, sorted."""

    def files_in(self, folder: str) -> Sequence[str]:
        """List the paths of the files directly in a folder, sorted."""

    def text(self, path: str) -> str:
        """Read a manifest. One that is missing or unreadable is empty."""

    def cached(self, function: Callable[["Layout", *Arguments], T], *arguments: *Arguments) -> T:
        """Call `function(layout, *arguments)` once. Any other cache would lose the record."""


class Language(ABC):
    """One language: bytes to facts, and the rules by which its names are looked up."""

    iteration: tuple[str, ...] = ()
    """The methods to call, one on the result of the other, to get an element of a collection."""
    tuple_class: tuple[str, str] | None = None
    """The scope and name of the prelude class that gives tuples their members."""
    statics_apart: bool = False
    """Instances cannot reach static members, and classes cannot reach the others."""
    one_target: bool = False
    """A compiler picks one target for each call, so overloads that tie are each only possible.

    Of equal definitions in several files, such as those of separate programs, the nearest is meant.
    """
    has_includes: bool = False
    """Of namesakes in several files, those are meant that the asker sees through `INCLUDE`."""
    inherits_overloads: bool = False
    """A method does not hide the inherited ones of the same name."""
    shallowest_wins: bool = False
    """Of inherited namesakes, the one that is the fewest bases away is meant, whatever their order."""
    casts_by_call: bool = False
    """To call a type converts a value and runs nothing, so it is a use of the type."""
    inherits_constructors: bool = False
    """The constructors of a class's bases and extensions are overloads of its own."""
    strict_labels: bool = False
    """Labels are part of a function's name and keep their order. Other labels mean another function."""
    extensions: str = ""
    """The shared scope of its extensions, if it has them."""
    added_members: str = ""
    """The shared scope that offers by name what extensions add to types from outside.

    As the ancestors of those types are not known, any value from outside possibly has these members.
    """
    forwards_to: str = ""
    """The field whose value is asked for the members that an instance lacks, as in a smart pointer."""

    @abstractmethod
    def extract(self, path: str, source: bytes) -> Facts:
        """Read a file, given as UTF-8. The files in the language's `prelude` folder come here too.

        A prelude outlines the parts of the standard library that hand values back, such as
        containers. Its files have paths like "/python/builtins.pyi". Links into it are external.
        """

    def module(self, layout: Layout, specifier: str, importer: str) -> Module | None:
        """Find what an import means. None is a module from outside the repository."""
        return None

    def submodule(self, layout: Layout, parent: Module, name: str) -> Module | None:
        """Find a member of a module that no file defines, because it is a file itself."""
        return None

    def conversion(self, given: str, wanted: str) -> int | None:
        """Give the `Fit` of an implicit conversion, such as "int" to "long", or None to go by inheritance.

        Types go by their last name. A function is "<function>", and an external value of no known type "".
        A type parameter without a bound is "<variable>".
        """
        return None
