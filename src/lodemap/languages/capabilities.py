"""What each language supports, found by running its extractor on a sample. Nobody keeps a list."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Final

from lodemap import languages
from lodemap.model.facts import Facts, Kind, Passing, Use
from lodemap.model.links import Rule
from lodemap.model.terms import Op


def _has_term(op: int, number: int | None = None) -> Callable[[Facts], bool]:
    return lambda facts: any(term[0] == op and number in (None, term[2]) for term in facts.interface.terms)


def _has_use(use: Use) -> Callable[[Facts], bool]:
    return lambda facts: any(reference.use is use for reference in facts.references)


def _has_extensions(facts: Facts) -> bool:
    return any(
        one.kind is Kind.EXTENSION
        or any(parameter.passing & Passing.RECEIVER for parameter in one.parameters)
        for one in facts.interface.definitions
    )


_EVIDENCE: Final[dict[str, Callable[[Facts], bool]]] = {
    "calls": _has_use(Use.CALL),
    "imports": _has_use(Use.IMPORT),
    "inheritance": _has_use(Use.EXTEND),
    "generics": _has_term(Op.VARIABLE),
    "callbacks": _has_term(Op.EXPECTED),
    "extensions": _has_extensions,
    "dynamic": _has_term(Op.BY, Rule.DYNAMIC),
    "parameters": lambda facts: any(one.parameters for one in facts.declarations),
    "visibility": lambda facts: any(one.private for one in facts.declarations),
    "docs": lambda facts: any(one.doc for one in facts.declarations),
    "tests": lambda facts: any(one.is_test for one in facts.declarations),
}


def capabilities(name: str) -> dict[str, bool]:
    """Try a language out. This raises SkippedError if its grammar does not load."""
    samples = tomllib.loads(Path(__file__).with_name("samples.toml").read_text("utf-8"))
    ((path, text),) = samples[name].items()
    facts = languages.load(name).extract(path, text.encode())
    return {capability: is_shown(facts) for capability, is_shown in _EVIDENCE.items()}
