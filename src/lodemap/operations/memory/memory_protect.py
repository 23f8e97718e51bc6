from msgspec.structs import replace

from lodemap.index.view import Index
from lodemap.operations.memory.changing import Among, Changed, change_notes
from lodemap.operations.registry import Effect, operation


@operation(Effect.WRITE)
def memory_protect(index: Index, key: list[str], *, off: bool = False, among: Among) -> Changed:
    """Exempt notes from grooming, purging and deletion.

    Args:
        key: Keys, or ids such as `global::KEY`.
        off: Lift the protection.

    Example:
        lodemap memory protect prices
    """
    return change_notes(index, key, among, lambda note: replace(note, protected=not off))
