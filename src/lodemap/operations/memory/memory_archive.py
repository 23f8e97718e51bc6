from msgspec.structs import replace

from lodemap.index.view import Index
from lodemap.memory.times import now
from lodemap.operations.memory.changing import Among, Changed, change_notes
from lodemap.operations.registry import Effect, operation


@operation(Effect.WRITE)
def memory_archive(index: Index, key: list[str], *, among: Among) -> Changed:
    """Hide notes until they are restored or purged.

    Args:
        key: Keys, or ids such as `global::KEY`.

    Example:
        lodemap memory archive prices
    """
    return change_notes(index, key, among, lambda note: replace(note, archived=note.archived or now()))
