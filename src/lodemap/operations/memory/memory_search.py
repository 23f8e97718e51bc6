from lodemap.index.view import Index
from lodemap.model.errors import UsageError
from lodemap.operations.memory.listing import Notes, Selection, listed_notes
from lodemap.operations.registry import Effect, operation


@operation(Effect.READ)
def memory_search(index: Index, query: str, *, selection: Selection) -> Notes:
    """List the notes whose key or text contains some text. `recall` ranks by words instead.

    Args:
        query: Taken literally, in any letter case.

    Example:
        lodemap memory search cents
    """
    if not (wanted := query.strip().casefold()):
        raise UsageError("query: expected some text, but got none")
    return listed_notes(index, selection, lambda note: wanted in f"{note.key}\n{note.text}".casefold())
