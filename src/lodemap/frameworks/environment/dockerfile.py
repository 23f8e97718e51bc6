"""Dockerfiles: ENV and ARG, and the image that the last stage starts from."""

import re
import shlex
from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.environment.texts import files_like, texts_of
from lodemap.frameworks.environment.variables import Declaration, Environment, Service
from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.values import Values

_FILE_NAME: Final = r"(?:.*\.)?(?:docker|container)file(?:[._-](?!dockerignore$).*)?"
_SOURCES: Final = {"ENV": "dockerfile", "ARG": "build_arg"}
_HEREDOC: Final = re.compile(r"""(?<!\S)<<-?["']?([A-Za-z_]\w*)""")
_Lines = list[tuple[int, str]]


def find(code: Values, found: Environment) -> None:
    for path, text in texts_of(code, files_like(code, "%dockerfile%", "%containerfile%"), _FILE_NAME):
        stages: dict[str, tuple[str, list[str]]] = {}
        image, start = "", 0
        ports: list[str] = []
        for lines in _instructions(text):
            word, *rest = " ".join(text for _, text in lines).split() or [""]
            if word.upper() == "FROM" and (words := [one for one in rest if not one.startswith("--")]):
                image, inherited = stages.get(words[0].lower(), (words[0], []))
                start, ports = lines[0][0], list(inherited)
                stages[words[-1].lower()] = image, ports
            elif word.upper() == "EXPOSE":
                ports += rest
            elif word.upper() in _SOURCES:
                _declare(path, lines, found)
        if image:
            found.services.append(Service(path, "dockerfile", path, start, image, tuple(ports)))


def _instructions(text: str) -> Iterator[_Lines]:
    escape = "`" if re.search(r"^#\s*escape\s*=\s*`", text, re.IGNORECASE | re.MULTILINE) else "\\"
    lines: _Lines = []
    heredocs: list[str] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if heredocs:
            heredocs = heredocs[1:] if line == heredocs[0] else heredocs
        elif line and not line.startswith("#"):
            lines.append((number, line.removesuffix(escape).replace("\\", "\\" if escape == "\\" else "/")))
            if not line.endswith(escape):
                yield lines
                if lines[0][1].upper().startswith(("RUN", "COPY", "ADD")):
                    heredocs = [name for _, one in lines for name in _HEREDOC.findall(one)]
                lines = []


def _declare(path: str, lines: _Lines, found: Environment) -> None:
    instruction, *rest = " ".join(text for _, text in lines).split(maxsplit=1)
    source, words = _SOURCES[instruction.upper()], "".join(rest).split()[:1]
    # In the old form, `ENV NAME value`, all that follows the name is its value.
    if source == "build_arg" or "=" in "".join(words):
        try:
            words = shlex.split(re.sub(r"\$\{[^{}]*\}", "x", "".join(rest)))
        except ValueError:
            found.gaps.append(Gap(path, lines[0][0], "a quotation is not closed"))
    for name in (word.partition("=")[0] for word in words):
        own = (number for number, text in lines if re.search(rf"(?<!\S){re.escape(name)}(?![^\s=])", text))
        if re.fullmatch(r"[\w.-]+", name):
            found.declarations.append(Declaration(name, path, next(own, lines[0][0]), source, path))
        else:
            found.gaps.append(Gap(path, lines[0][0], "not a plain name of a variable"))
