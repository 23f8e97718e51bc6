"""Spring, Laravel, Symfony, Rails and ASP.NET: each case is an application and all that it must show."""

from contextlib import closing
from pathlib import Path

import pytest

from lodemap.frameworks.inventory import wiring_of
from lodemap.frameworks.values import HOLE
from lodemap.index.worktree import Worktree

CASES = sorted(Path(__file__).with_name("controllers").glob("*.txt"))


def shown(root):
    def short(name):
        return name.rpartition("::")[2]

    with closing(Worktree(root)) as worktree, worktree.open() as index:
        found = wiring_of(index)
    routes = [
        f"{','.join(one.methods)} {one.url.replace(HOLE, '?')} {short(one.handler)}"
        + f" [{', '.join(map(short, one.middleware))}]" * bool(one.middleware)
        + f" as {one.name}" * bool(one.name)
        + " unmounted" * (not one.is_mounted)
        for one in found.routes
    ]
    return [
        *routes,
        *(f"wraps {one.prefix} {short(one.name)}" for one in found.middleware),
        *(f"{one.kind} {short(one.id)} {one.name}".strip() for one in found.entries),
        *(f"gap {one.path}:{one.line} {one.reason}" for one in found.gaps),
    ]


@pytest.mark.parametrize("is_from_windows", [False, True], ids=["plain", "bom-crlf"])
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_an_application_shows_its_wiring(repo, case, is_from_windows):
    files, expected = case.read_text(encoding="utf-8").split("#= shows\n")
    root = repo.write(files).root
    for line in files.splitlines() if is_from_windows else ():
        if line.startswith("#- "):
            path = root / line.removeprefix("#- ")
            path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert shown(root) == expected.splitlines()
