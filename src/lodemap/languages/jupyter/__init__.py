"""The Python cells of Jupyter notebooks, read as one module and placed at their lines in the JSON."""

from bisect import bisect_right
from itertools import accumulate

from msgspec.structs import replace

from lodemap.languages.jupyter.cells import python_cells
from lodemap.languages.python import Python
from lodemap.model.facts import Facts


class Jupyter(Python):
    def extract(self, path: str, source: bytes) -> Facts:
        script = python_cells(source)
        facts = super().extract(path, bytes(script.code))
        in_script, in_file = _line_starts(bytes(script.code)), _line_starts(source)

        def place(line: int, column: int) -> tuple[int, int]:
            offset = script.in_file(in_script[line - 1] + column)
            line = bisect_right(in_file, offset)
            return line, offset - in_file[line - 1]

        for one in facts.declarations:
            one.line, one.column = place(one.line, one.column)
            one.start, one.end = script.in_file(one.start), script.in_file(one.end)
            one.first_line, one.last_line = (
                bisect_right(in_file, one.start),
                bisect_right(in_file, one.end - 1),
            )
        places = [place(one.line, one.column) for one in facts.references]
        references = [
            replace(one, line=line, column=column)
            for one, (line, column) in zip(facts.references, places, strict=True)
        ]
        return replace(facts, references=references)


def _line_starts(source: bytes) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]


LANGUAGE = Jupyter()
