"""Terraform: the resources and modules that run an image or are given variables."""

import re
from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.environment.hcl import Entry, Token, UnbalancedError, parse
from lodemap.frameworks.environment.texts import files_like, texts_of
from lodemap.frameworks.environment.variables import Declaration, Environment, Service
from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.values import Values

_HOLDERS: Final = frozenset(
    {
        *("env", "environment", "env_vars", "environment_variable", "environment_variables", "secrets"),
        *("app_settings", "config_vars", "sensitive_config_vars", "secure_environment_variables"),
        *("runtime_environment_variables", "env_variables"),
    }
)
_ALWAYS_BUILT: Final = frozenset(
    {"variables", "environment_variables", "app_settings", "container_definitions"}
)
_PORTS: Final = frozenset({"container_port", "containerPort", "internal", "target_port"})
_NAME: Final = re.compile(r"[A-Za-z_][\w.:-]*")


def find(code: Values, found: Environment) -> None:
    for path, text in texts_of(code, files_like(code, "%.tf")):
        try:
            for block in parse(text):
                if block.key in ("resource", "module") and len(block.keys) > 1:
                    _add(path, block, found)
        except UnbalancedError as error:
            found.gaps.append(Gap(path, error.line, "a bracket is not matched"))


def _add(path: str, block: Entry, found: Environment) -> None:
    for entry in block.walk():
        if entry.key == "container_definitions" and entry.values and entry.values[0].kind == "heredoc":
            heredoc = entry.values.pop()
            entry.entries = parse(heredoc.text, heredoc.line + 1)
    name, entries = block.keys[-1].text, list(block.walk())
    variables = [token for entry in entries if entry.key in _HOLDERS for token in _variables(entry)]
    for token in variables:
        if _NAME.fullmatch(token.text):
            found.declarations.append(Declaration(token.text, path, token.line, "terraform", name))
    lines = [token.line for token in variables if not _NAME.fullmatch(token.text)]
    lines += [entry.keys[0].line for entry in entries if _is_built(entry)]
    found.gaps += [Gap(path, line, "the variables come from an expression") for line in lines]
    image = next((_written(one) for one in entries if one.key in ("image", "image_uri")), "")
    if variables or lines or image:
        ports = tuple(_written(one) for one in entries if one.key in _PORTS)
        needed = tuple(
            _written(one) for entry in block.entries if entry.key == "depends_on" for one in entry.entries
        )
        kind = block.keys[1].text if block.key == "resource" else "module"
        found.services.append(Service(name, kind, path, block.keys[0].line, image, ports, needed))


def _written(entry: Entry) -> str:
    return "".join(token.text for token in entry.values)


def _is_built(entry: Entry) -> bool:
    if entry.key == "dynamic":
        return entry.keys[-1].text in _HOLDERS
    if entry.key not in _ALWAYS_BUILT or _written(entry) == "jsonencode":
        return False
    return bool(entry.values)


def _variables(holder: Entry) -> Iterator[Token]:
    """Read `{ A = 1 }`, `{ name = "A" }`, `["A=1"]`, and lists and merges of them."""
    if named := next((one for one in holder.entries if one.key == "name" and one.values), None):
        token = named.values[0]
        yield token if token.kind == "string" else token._replace(text="")
        return
    for entry in holder.entries:
        if entry.key == "variables" or (not entry.keys and entry.entries):
            yield from _variables(entry)
        elif len(entry.keys) == 1 and (holder.key != "environment" or entry.key.isupper()):
            # The `environment` block of a build service also has settings of its own, in lower case.
            yield entry.keys[0]
        elif not entry.keys and entry.values[0].kind == "string" and "=" in entry.values[0].text:
            yield entry.values[0]._replace(text=entry.values[0].text.partition("=")[0])
