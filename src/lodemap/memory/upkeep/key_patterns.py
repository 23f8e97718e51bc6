"""A user's regular expression, run where it can be stopped. Python cannot interrupt one in a thread."""

import json
import subprocess
import sys
from collections.abc import Sequence
from typing import Final

from lodemap.model.errors import UsageError

_SECONDS: Final = 3
_PROGRAM: Final = """
import faulthandler, json, re, sys
faulthandler.dump_traceback_later(30, exit=True)  # in case the parent is killed
pattern, keys = json.load(sys.stdin)
try:
    compiled = re.compile(pattern, re.IGNORECASE)
except (re.error, OverflowError, RecursionError) as error:
    print(json.dumps(str(error)))
else:
    matches = map(compiled.search, keys)
    print(json.dumps([one and (compiled.groups and one[1] or one[0]) for one in matches]))
"""


def key_groups(pattern: str, keys: Sequence[str]) -> list[str | None]:
    """Give for each key the first group of its match, or else the whole match, or None."""
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _PROGRAM],
            input=json.dumps([pattern, keys]).encode(),
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise UsageError(
            f"key_pattern: it was stopped after {_SECONDS} seconds. Avoid nested repeats such as (a+)+"
        ) from None
    groups: list[str | None] | str = json.loads(done.stdout)
    if isinstance(groups, str):
        raise UsageError(f"key_pattern: expected a regular expression, but {groups[:100]}")
    return groups
