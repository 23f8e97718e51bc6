from msgspec.structs import replace

from lodemap.index.view import Index
from lodemap.memory.note import Note
from lodemap.memory.times import now
from lodemap.operations.memory.changing import Among, Changed, change_notes
from lodemap.operations.registry import Effect, operation


@operation(Effect.WRITE)
def memory_restore(index: Index, key: list[str], *, among: Among) -> Changed:
    """Bring archived or expired notes back.

    Args:
        key: Keys, or ids such as `global::KEY`.

    Example:
        lodemap memory restore prices
    """
    return change_notes(index, key, among, _restored)


def _restored(note: Note) -> Note:
    return replace(note, archived=0, expires=0 if note.has_expired(now()) else note.expires)
