"""A graph as Mermaid or DOT. Nodes get numbers for ids, so a user's name is only ever a quoted label."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct


class Diagram(Struct, frozen=True):
    nodes: Sequence[tuple[str, str]]
    """Each with its group and its label."""
    edges: Sequence[tuple[int, int, bool]]
    """The positions of two nodes, and whether the edge is in doubt."""
    marked: Sequence[int]
    notes: Sequence[str]

    def groups(self) -> Iterator[tuple[int, str, list[tuple[int, str]]]]:
        members = defaultdict(list)
        for position, (group, label) in enumerate(self.nodes):
            members[group].append((position, label))
        return ((number, group, nodes) for number, (group, nodes) in enumerate(members.items()))


def mermaid(diagram: Diagram) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[^\w ./,:()'-]", lambda match: f"#{ord(match[0])};", text)

    lines = ["flowchart LR", *(f"  %% {escaped(note)}" for note in diagram.notes)]
    for number, group, nodes in diagram.groups():
        lines.append(f'  subgraph g{number}["{escaped(group)}"]')
        lines += [f'    n{position}["{escaped(label)}"]' for position, label in nodes]
        lines.append("  end")
    lines += [f"  n{start} {'-.->' if in_doubt else '-->'} n{end}" for start, end, in_doubt in diagram.edges]
    lines += [f"  style n{position} stroke-width:3px" for position in diagram.marked]
    return "\n".join(lines)


def dot(diagram: Diagram) -> str:
    def escaped(text: str) -> str:
        # Graphviz reads character entities in every label.
        return re.sub(r'["\\]', r"\\\g<0>", " ".join(text.split())).replace("&", "&amp;")

    lines = [
        "digraph {",
        *(f"  // {escaped(note)}" for note in diagram.notes),
        "  rankdir=LR; node [shape=box];",
    ]
    for number, group, nodes in diagram.groups():
        lines.append(f'  subgraph cluster_{number} {{ label="{escaped(group)}";')
        lines += [f'    n{position} [label="{escaped(label)}"];' for position, label in nodes]
        lines.append("  }")
    lines += [
        f"  n{start} -> n{end}{' [style=dashed]' if in_doubt else ''};"
        for start, end, in_doubt in diagram.edges
    ]
    lines += [f"  n{position} [penwidth=3];" for position in diagram.marked]
    return "\n".join([*lines, "}"])
