"""Finding an included file without knowing the build's include path."""

import posixpath

from lodemap.model.language import Layout


def find_file(layout: Layout, specifier: str, folder: str) -> str:
    """Resolve `"a/b.h"` or `<a/b.h>`, given with its delimiters. Return "" for a file from outside."""
    is_quoted, written = specifier.startswith('"'), specifier[1:-1].replace("\\", "/")
    beside = posixpath.normpath(posixpath.join(folder, written))
    if is_quoted and layout.exists(beside):
        return beside
    ending = "/" + posixpath.normpath(written).replace("../", "")
    found = [path for path in layout.named(posixpath.basename(ending)) if f"/{path}".endswith(ending)]
    if not is_quoted and ending.count("/") == 1:
        # A `time.h` deep in the tree is not what `<time.h>` means.
        found = [path for path in found if _is_on_include_path(posixpath.dirname(path))]
    return min(found, key=lambda path: (-_shared_folders(folder, path), path.count("/")), default="")


def _is_on_include_path(folder: str) -> bool:
    return posixpath.basename(folder) in ("", "include", "inc", "lib", "src")


def _shared_folders(folder: str, path: str) -> int:
    return len(posixpath.commonprefix([folder.split("/"), path.split("/")]))
