from lodemap.analysis.calibration import is_measured
from lodemap.index.view import Index
from lodemap.languages import ENDINGS, FAMILIES
from lodemap.languages.bodies import COVERED
from lodemap.languages.capabilities import capabilities
from lodemap.model.errors import SkippedError, UsageError
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer, Row


class SupportRow(Row, kw_only=True):
    language: str
    endings: str
    files: int
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    problem: str = ""


class Languages(Answer, kw_only=True):
    languages: list[SupportRow]


@operation(Effect.READ)
def languages(index: Index, language: str = "") -> Languages:
    """Show what is supported in each language, those of this repository first.

    Each extractor is run on a sample to find out. A capability is lacking too where the language has no
    such construct. `confidence` means that its rules were measured against a compiler.

    Args:
        language: Only this one, by name or file ending.

    Example:
        lodemap languages python
    """
    wanted = language.strip().lower()
    wanted = {"c++": "cpp", "c#": "csharp"}.get(wanted) or ENDINGS.get(f".{wanted.lstrip('.')}", wanted)
    if wanted and wanted not in FAMILIES:
        raise UsageError(f"language: expected one of {', '.join(FAMILIES)}, but got {language[:60]!r}")
    files = dict(index.rows("SELECT language, count(*) FROM files GROUP BY 1"))
    rows = [_row(name, files.get(name, 0)) for name in ([wanted] if wanted else FAMILIES)]
    return Languages(languages=sorted(rows, key=lambda row: -row.files))


def _row(name: str, files: int) -> SupportRow:
    endings = " ".join(ending for ending, language in ENDINGS.items() if language == name)
    try:
        flow = dict.fromkeys(("slice", "errors"), name in COVERED)
        able = capabilities(name) | flow | {"confidence": is_measured(name)}
    except SkippedError as problem:
        return SupportRow(language=name, endings=endings, files=files, problem=str(problem))
    has = tuple(capability for capability, is_there in able.items() if is_there)
    lacks = tuple(capability for capability in able if capability not in has)
    return SupportRow(language=name, endings=endings, files=files, has=has, lacks=lacks)
