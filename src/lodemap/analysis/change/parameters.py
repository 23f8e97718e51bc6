"""Why a call, or an override, does not suit a list of parameters. Types are not looked at."""

from collections.abc import Sequence
from typing import Final

from lodemap.model.facts import Parameter, Passing

_COLLECTS: Final = Passing.VARIADIC | Passing.KEYWORDS
_DROPS_EXTRA_ARGUMENTS: Final = frozenset({"php"})
_OVERRIDES_EXACTLY: Final = frozenset({"java", "csharp", "go", "rust"})


def call_fault(labels: Sequence[str], parameters: Sequence[Parameter], language: str) -> str:
    """Say what is wrong with a call that has these labels, "" for each positional argument."""
    by_position, count = _positional(parameters), labels.count("")
    names = {one.name for one in parameters if not one.passing & _COLLECTS}
    unknown = [label for label in labels if label and label not in names]
    if unknown and not _has(parameters, Passing.KEYWORDS):
        return f"passes {_quoted(unknown)}, which it no longer takes"
    takes_more = _has(parameters, Passing.VARIADIC) or language in _DROPS_EXTRA_ARGUMENTS
    if count > len(by_position) and not takes_more:
        return f"passes {count} by position, and it now takes at most {len(by_position)}"
    filled = by_position[:count]
    if twice := [one.name for one in filled if one.name and one.name in labels]:
        return f"passes {_quoted(twice)} both by position and by name"
    left = [*by_position[count:], *(one for one in parameters if one.passing & Passing.KEYWORD_ONLY)]
    missing = [one.name for one in left if _is_required(one) and not (one.name and one.name in labels)]
    return f"lacks {_quoted(missing)}, which is now required" if missing else ""


def override_fault(base: Sequence[Parameter], override: Sequence[Parameter], language: str) -> str:
    """Say which call of a method its override would refuse."""
    if language in _OVERRIDES_EXACTLY:
        return "" if len(base) == len(override) else f"takes {len(override)} where that takes {len(base)}"
    if _has(base, _COLLECTS):
        return ""
    offered, taken = _positional(base), _positional(override)
    if extra := [one.name for one in taken[len(offered) :] if _is_required(one)]:
        return f"requires {_quoted(extra)}, which callers of that do not pass"
    if language == "typescript" or _has(override, _COLLECTS):
        return ""
    names = {one.name for one in override}
    by_name = [one for one in base if one.passing & Passing.KEYWORD_ONLY]
    refused = [one.name for one in (*offered[len(taken) :], *by_name) if one.name not in names]
    return f"does not take {_quoted(refused)}" if refused else ""


def _positional(parameters: Sequence[Parameter]) -> list[Parameter]:
    return [one for one in parameters if not one.passing & (_COLLECTS | Passing.KEYWORD_ONLY)]


def _is_required(parameter: Parameter) -> bool:
    return not parameter.passing & (_COLLECTS | Passing.OPTIONAL)


def _has(parameters: Sequence[Parameter], passing: int) -> bool:
    return any(one.passing & passing for one in parameters)


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" if name else "an argument" for name in names)
