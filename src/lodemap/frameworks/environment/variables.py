"""Environment variables and services as data. No field ever holds a variable's value."""

from msgspec import Struct

from lodemap.frameworks.gaps import Gap


class Read(Struct, frozen=True):
    """With neither `required` nor `has_default`, the code gets nothing when the variable is not set."""

    name: str
    path: str
    line: int
    within: str
    """The id of the symbol that reads it, or the path of a file without symbols."""
    required: bool = False
    has_default: bool = False
    through: str = ""
    """The id of the repository's own function that is called to read it."""


class Declaration(Struct, frozen=True):
    name: str
    path: str
    line: int
    source: str
    """dotenv, example, compose, kubernetes, configmap, secret, dockerfile, build_arg or terraform."""
    service: str = ""


class Service(Struct, frozen=True):
    name: str
    kind: str
    """`compose`, `dockerfile`, a Kubernetes kind or a Terraform resource type."""
    path: str
    line: int
    image: str = ""
    ports: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()


class EnvFile(Struct, frozen=True):
    """A file of variables that a service loads."""

    path: str
    service: str


class Environment(Struct):
    reads: list[Read] = []
    declarations: list[Declaration] = []
    services: list[Service] = []
    gaps: list[Gap] = []
    env_files: list[EnvFile] = []
