"""Judging `#if` as a plain build would: a recent GNU-like compiler on Linux, with no options set.

Every branch is read. The verdict only decides between definitions that exclude each other.
"""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Final

PREDEFINED: Final = {
    b"__GNUC__": 12,
    b"__STDC__": 1,
    b"__STDC_VERSION__": 201710,
    b"__linux__": 1,
    b"__unix__": 1,
    b"__x86_64__": 1,
}
CPLUSPLUS: Final = {b"__cplusplus": 201703}

_TOKEN: Final = re.compile(rb"defined\s*\(\s*\w+\s*\)|defined\s+\w+|\w+|&&|\|\||[<>=!]=|\S")
_NUMBER: Final = re.compile(rb"\d{1,18}")
_OPERATORS: Final[dict[bytes, tuple[int, Callable[[int, int], int]]]] = {
    b"||": (1, lambda left, right: bool(left or right)),
    b"&&": (2, lambda left, right: bool(left and right)),
    b"==": (3, operator.eq),
    b"!=": (3, operator.ne),
    b"<": (4, operator.lt),
    b">": (4, operator.gt),
    b"<=": (4, operator.le),
    b">=": (4, operator.ge),
    b"+": (5, operator.add),
    b"-": (5, operator.sub),
}
_MAX_TOKENS: Final = 200


def evaluate(expression: bytes, macros: Mapping[bytes, int]) -> int:
    """Evaluate as far as the expression is understood. A name that is no macro is 0."""
    return _binary(_TOKEN.findall(expression)[:_MAX_TOKENS][::-1], macros, 1)


def _binary(tokens: list[bytes], macros: Mapping[bytes, int], weakest: int) -> int:
    value = _operand(tokens, macros)
    while tokens and tokens[-1] in _OPERATORS and _OPERATORS[tokens[-1]][0] >= weakest:
        strength, apply = _OPERATORS[tokens.pop()]
        value = apply(value, _binary(tokens, macros, strength + 1))
    return value


def _operand(tokens: list[bytes], macros: Mapping[bytes, int]) -> int:
    token = tokens.pop() if tokens else b""
    if token == b"!":
        return not _operand(tokens, macros)
    if token == b"(":
        value = _binary(tokens, macros, 1)
        del tokens[-1:]
        return value
    if token.startswith(b"defined"):
        return token.removeprefix(b"defined").strip(b"() \t") in macros
    number = _NUMBER.match(token)
    return int(number[0]) if number else macros.get(token, 0)
