"""Which module a file belongs to, and what an import means.

A file's facts cannot depend on a manifest, so its names go into the scope that its path suggests:
`Sources/<Target>`, `Tests/<Target>` or else its top folder. They are also offered in a scope for the
whole repository, which answers wherever no package confirms that folders are modules, as in Xcode.
"""

import re
from typing import Final

from lodemap.model.language import Layout, Module

STANDARD: Final = "/swift/Swift"
EXTENSIONS: Final = "/swift/<extensions>"
ADDED_MEMBERS: Final = "/swift/<added members>"
ALL_SOURCES: Final = "/swift/<sources>"
ALL_TESTS: Final = "/swift/<tests>"
NEIGHBOURS: Final = "<neighbours>"
"""The specifier for the other folders that may be part of the importer's module."""
TEST_NEIGHBOURS: Final = "<test neighbours>"

_TARGET_FOLDER: Final = re.compile(r"(.*/|)(?:Sources?|Tests|Plugins|src)/([^/]+)/")
_TEST_FOLDER: Final = re.compile(r"Tests?/")
_TARGET: Final = re.compile(r'\.(?:target|\w+Target|macro|plugin)\s*\(\s*name:\s*"([^"]+)"')


def scope_of(path: str) -> str:
    if path.startswith("/"):
        return STANDARD
    target = _TARGET_FOLDER.match(path)
    return _scope(target[2] if target else path.partition("/")[0] if "/" in path else "")


def wider_scope_of(path: str) -> str:
    return ALL_TESTS if _TEST_FOLDER.search(path) else ALL_SOURCES


def find(layout: Layout, specifier: str, importer: str) -> Module | None:
    targets = layout.cached(_targets)
    if specifier in (NEIGHBOURS, TEST_NEIGHBOURS):
        folder = _TARGET_FOLDER.match(importer)
        if folder and targets.get(_identifier(folder[2])):
            return None
        return Module(ALL_SOURCES if specifier == NEIGHBOURS else ALL_TESTS)
    if targets.get(specifier):
        return Module(_scope(specifier))
    if specifier in targets or layout.has_folder(f"{specifier}.xcodeproj"):
        return Module(ALL_SOURCES)
    is_folder = layout.has_folder(specifier) or (not targets and layout.has_folder(f"Sources/{specifier}"))
    return Module(_scope(specifier)) if is_folder else None


def _targets(layout: Layout) -> dict[str, bool]:
    """Map the targets of all packages to whether they lie in the folder of their name."""
    targets: dict[str, bool] = {}
    for manifest in layout.named("Package.swift"):
        root = manifest.removesuffix("Package.swift")
        for name in _TARGET.findall(layout.text(manifest)):
            folders = [f"{root}{kind}/{name}" for kind in ("Sources", "Source", "Tests", "Plugins", "src")]
            module = _identifier(name)
            targets[module] = targets.get(module) or any(map(layout.has_folder, folders))
    return targets


def _identifier(target: str) -> str:
    return re.sub(r"\W", "_", target)


def _scope(target: str) -> str:
    # The mark keeps a folder named Swift apart from the standard library.
    return f"/swift/@{_identifier(target)}"
