"""The names that Rails and Laravel make from other names, by the rules of Rails' own inflector.

An application's own irregular words and acronyms are not read.
"""

import re
from typing import Final

import inflection

_BEFORE_CAPITAL: Final = re.compile(r"(?<=.)(?=[A-Z])")


def plural(name: str) -> str:
    return inflection.pluralize(name)


def singular(name: str) -> str:
    return inflection.singularize(name)


def snake(name: str) -> str:
    """`APIToken` gives `api_token`, as in Rails."""
    return inflection.underscore(name)


def laravel_snake(name: str) -> str:
    """`APIToken` gives `a_p_i_token`, as in Laravel."""
    return _BEFORE_CAPITAL.sub("_", name).lower()


def camel(name: str) -> str:
    """`line_item` gives `LineItem`."""
    return inflection.camelize(name)
