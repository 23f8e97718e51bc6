"""Code without its comments and its formatting. Indexing never reads it.

Users keep hashes of these tokens in their files, so whatever changes them needs a new `VERSION`.
"""

from typing import Final

VERSION: Final = "v1"
