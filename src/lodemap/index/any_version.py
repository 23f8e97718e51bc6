"""The facts of a version of a file that the index may never have held."""

from lodemap import languages
from lodemap.index.facts_cache import FactsCache, pack
from lodemap.model.errors import SkippedError
from lodemap.model.facts import Facts


def facts_of(cache: FactsCache, path: str, digest: bytes, source: bytes) -> Facts:
    """Load the facts of a file of code, or extract and keep them. May raise `SkippedError`."""
    has_errors = cache.has_errors(digest)
    if has_errors is not None:
        return Facts(
            cache.interface(digest), cache.declarations(digest), cache.references(digest), has_errors
        )
    try:
        facts = languages.load(languages.language_name(path)).extract(path, source)
    except Exception as error:
        # One odd file must not cost the whole comparison.
        raise SkippedError(f"{path} cannot be read: {error!r}") from error
    cache.add([pack(digest, facts)])
    return facts
