from lodemap.index.view import Index
from lodemap.operations.memory.listing import Notes, Selection, listed_notes
from lodemap.operations.registry import Effect, operation


@operation(Effect.READ)
def memory_list(index: Index, *, selection: Selection) -> Notes:
    """List notes by scope, status and filters, including those that a narrower scope hides.

    Example:
        lodemap memory list --tags money,tax --tags-mode all
    """
    return listed_notes(index, selection)
