"""Lists of gitignore-style patterns."""

import re
import warnings
from collections.abc import Iterable
from fnmatch import fnmatchcase

from pathspec import GitIgnoreSpec, PathSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


class Patterns:
    """Patterns that match relative paths. A folder's path ends in `/`."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.invalid: list[str] = []
        compiled: list[GitIgnoreSpecPattern] = []
        self._anchored: list[list[str]] = []
        for line in lines:
            try:
                compiled += _compile(line).patterns
            except (ValueError, re.error):
                self.invalid.append(line)
                continue
            if "/" in line.rstrip("/") and not line.startswith(("!", "#", "**/")):
                self._anchored.append(line.strip("/").split("/"))
        self._files = GitIgnoreSpec(compiled, backend="simple")
        # GitIgnoreSpec ranks `!a/b/` below `a/*`, which is right for the files in `b` but not for `b`.
        self._folders = PathSpec(compiled, backend="simple")

    def verdict(self, path: str) -> bool | None:
        """Return True if the path matches, False if a `!` pattern takes it back, None if none applies."""
        return (self._folders if path.endswith("/") else self._files).check_file(path).include

    def leads_into(self, folder: str) -> bool:
        """Tell whether a pattern spells out a way from the root to something inside `folder`."""
        names = folder.rstrip("/").split("/")
        return any(_leads_through(steps, names) for steps in self._anchored)


def _compile(line: str) -> GitIgnoreSpec:
    # To git, `a/**` is what lies in `a` but not `a` itself, so that `!a/keep` still works.
    exact = f"{line}/*" if line.endswith("/**") else line
    # `re` warns about character classes such as `[[a]`, which are fine here.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        spec = GitIgnoreSpec.from_lines([exact], backend="simple")
    if line.strip() and not line.startswith("#") and all(p.include is None for p in spec.patterns):
        raise ValueError(line)
    return spec


def _leads_through(steps: list[str], names: list[str]) -> bool:
    for step, name in zip(steps, names, strict=False):
        if step == "**":
            return True
        if not fnmatchcase(name, step):
            return False
    return len(steps) > len(names)
