import json

import pytest

CELLS = [
    ("markdown", 'total("in prose")'),
    ("code", "%matplotlib inline\n!pip install \\\n  shop\nfrom shop import total\nfiles = !ls\ntotal?"),
    ("code", "broken = ("),
    ("code", 'def report():\n    !echo (\n    return "é\U0001f600\\t", total(1)'),
    ("code", "%%bash\ntotal(2)"),
    ("code", "%%time\n%time x = report()\ny = %time total(3)"),
    ("code", "rest = (7\n%total(4))"),
]


def notebook(language="python", **layout):
    cells = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in CELLS]
    cells[1]["outputs"] = [{"source": ["total(5)"]}]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}, **layout)


@pytest.mark.parametrize("layout", [{"indent": 1}, {"indent": 1, "ensure_ascii": False}, {}])
def test_cells_are_read_at_their_places_in_the_json(repo, layout):
    text = notebook(**layout)
    repo.write("#- shop.py\ndef total(n): ...\n").save("a.ipynb", text.encode())

    def line_of(part):
        return text.count("\n", 0, text.index(part)) + 1

    calls = sorted((call["line"], call["target_line"]) for call in repo.export("calls"))
    totals = [(line_of(f"total({n})"), 1) for n in (1, 3, 4)]
    assert calls == sorted([*totals, (line_of("x = report"), line_of("def report"))])
    lines = text.encode().split(b"\n")
    for _, _, line, column, name, *_ in repo.tables()["links"]:
        assert lines[line - 1][column:].startswith(name.encode())


def test_another_kernel_gives_no_facts(repo):
    repo.write("#- shop.py\ndef total(n): ...\n").save("a.ipynb", notebook("R").encode())
    assert repo.export("calls") == []


def test_a_file_that_is_no_notebook_is_named(repo):
    repo.save("a.ipynb", b'{"cells": [')
    assert "not a notebook" in repo.run("status")
