from lodemap.analysis.scip.format import decode
from lodemap.analysis.scip.matching import match
from lodemap.index.imported import Imported
from lodemap.index.view import Index
from lodemap.model.errors import UsageError
from lodemap.operations.index.outside import read_named
from lodemap.operations.index.status import SkippedRow
from lodemap.operations.registry import Effect, operation
from lodemap.operations.rows import Answer


class ImportedScip(Answer, kw_only=True):
    files: int
    references: int
    skipped: list[SkippedRow]


@operation(Effect.DESTROY)
def import_scip(index: Index, file: str = "", *, forget: bool = False) -> ImportedScip:
    """Let a compiler's SCIP index override our links, in each file for as long as its content is the same.

    Such links have the rule `compiler`. A later import replaces an earlier one file by file, so the
    indexes of several languages add up.

    Args:
        file: The index, from scip-typescript or a similar tool.
        forget: Drop all earlier imports.

    Example:
        lodemap import-scip shop.scip
    """
    if not (file or forget):
        raise UsageError("file: expected the path of a SCIP index, as in `lodemap import-scip index.scip`")
    matched = match(index, *decode(read_named(index, file))) if file else None
    imported = Imported(index.places.imported)
    if forget:
        imported.clear()
    if matched is None:
        return ImportedScip(files=0, references=0, skipped=[])
    imported.add(matched.files)
    return ImportedScip(
        files=len(matched.files),
        references=sum(len(sites) for _, sites in matched.files.values()),
        skipped=[SkippedRow(path=path, reason=reason) for path, reason in sorted(matched.rejected.items())],
    )
