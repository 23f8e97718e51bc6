"""What a value can be once a server has filled in the tags of its template."""

import re
from typing import Final

from lodemap.frameworks.styles.mentions import joined
from lodemap.frameworks.styles.tags import PARENTHESES, hole_pattern
from lodemap.frameworks.values import HOLE

_LONGEST_VALUE: Final = 4000
_TAG: Final = re.compile(rf"({hole_pattern('')}|(?<![\w-])@[A-Za-z][\w.]*+(?![\w/:])|\$[\w.]+)", re.DOTALL)
_DELIMITERS: Final = re.compile(r"^(?:<\?php|<[?%]|\$?\{[{%!]*|@)[-~=+]?|[-~+]?(?:[?%]>|[%!}]*\})$")
_BRANCH: Final = re.compile(r"\}?\s*(?:else|elif|elsif|elseif|empty|when)\b|\^$")
_END: Final = re.compile(r"end\w*;?$|endblock\b|/\w|\}$")
_START: Final = re.compile(
    r"[#^]\w|(?:if|ifequal|unless|isset|for|foreach|range|with|block|auth|error)\b(?!$)"
)
_RESULT: Final = re.compile(
    r"""(?:^|\?|(?<=[\s"']):|\belse|\becho|&&)\s*(["'])([\w\s:/-]*)\1\s*(?=$|[:;]|(?:if|unless|else)\b)"""
)


def renderings(value: str) -> list[str]:
    """List the texts that a value can become, each branch in turn, with a hole for what is printed."""
    if len(value) > _LONGEST_VALUE:
        return [HOLE]
    # For each open condition: the choices from its finished branches, and the pieces of the current one.
    open_blocks: list[tuple[list[str], list[list[str]]]] = [([], [])]

    def close() -> None:
        finished, pieces = open_blocks.pop()
        choices, before = [*(finished or [""]), *joined(pieces)], open_blocks[-1][1]
        # Whole words in conditions that touch each other are never meant to hold together.
        if before[1:] and before[-1] == [""] and not any(one.endswith(("-", "_")) for one in before[-2]):
            choices = [f" {one}" if one[:1].isalpha() else one for one in choices]
        before.append(choices)

    for position, piece in enumerate(_TAG.split(value)):
        code = _DELIMITERS.sub("", piece).strip()
        finished, pieces = open_blocks[-1]
        if not position % 2:
            pieces.append([piece])
        elif len(open_blocks) > 1 and _BRANCH.match(code):
            open_blocks[-1] = [*finished, *joined(pieces)], []
        elif len(open_blocks) > 1 and _END.match(code):
            close()
        elif _START.match(code) and not re.search(r"\becho\b|^if\s+[\w.@]+\s+[\"']", code):
            open_blocks.append(([], []))
        else:
            pieces.append([HOLE, *results(code)])
    while len(open_blocks) > 1:
        close()
    return joined(open_blocks[0][1])


def results(expression: str) -> list[str]:
    """List the literals that an expression may give, but not those that it compares or passes on."""
    if re.fullmatch(PARENTHESES, expression):
        expression = expression[1:-1]
    return [one[2] for one in _RESULT.finditer(re.sub(PARENTHESES, "()", expression).strip())]
