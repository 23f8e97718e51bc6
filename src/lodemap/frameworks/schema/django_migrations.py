"""Django's migrations, in the order that `migrate` runs them on an empty database."""

from graphlib import CycleError, TopologicalSorter

from lodemap.frameworks.schema.django_operations import Operations
from lodemap.frameworks.schema.django_reader import Reader
from lodemap.frameworks.schema.replay import Replay
from lodemap.frameworks.schema.tables import Schema
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Node

_Name = tuple[str, str]
"""An app's label, and a migration's file name without its ending."""


def find(code: Values, found: Schema) -> None:
    reader = Reader(code, found.gaps)
    for history in _histories(reader):
        try:
            order = _in_order(reader, history)
        except CycleError as cycle:
            reader.gap(history[cycle.args[1][0]], "the migrations form a cycle")
            continue
        operations = Operations(reader, replay := Replay(found, "django"))
        for name in order:
            operations.run_migration(name[0], history[name])
        replay.finish()


def _histories(reader: Reader) -> list[dict[_Name, Node]]:
    """Give the `Migration` classes of each application."""
    histories: dict[str, dict[_Name, Node]] = {}
    for folder, migrations in reader.migrations.items():
        label = reader.label(folder)
        for name, migration in migrations.items():
            history = histories.setdefault(reader.applications.of(migration.path), {})
            if history.setdefault((label, name), migration) is not migration:
                reader.gap(migration, "another app with this label has a migration of this name")
    return [dict(sorted(history.items())) for history in histories.values()]


def _in_order(reader: Reader, history: dict[_Name, Node]) -> list[_Name]:
    squashed = {old: name for name, node in history.items() for old in _named(reader, node, "replaces")}
    graph: dict[_Name, list[_Name]] = {name: [] for name in history if name not in squashed}
    labels = {label for label, _ in graph}

    def current(name: _Name) -> _Name:
        if name[1] in ("__first__", "__latest__"):
            own = [one for one in graph if one[0] == name[0]] or [name]
            return own[0 if name[1] == "__first__" else -1]
        # A squashed migration may have been squashed again.
        for _ in squashed:
            if name not in squashed:
                break
            name = squashed[name]
        return name

    for name in graph:
        for earlier in _named(reader, history[name], "dependencies"):
            if current(earlier) in graph:
                is_own_end = earlier[0] == name[0] and earlier[1].startswith("__")
                graph[name] += [current(earlier)] * (not is_own_end)
            elif earlier[0] in labels:
                reader.gap(history[name], f"depends on {'.'.join(earlier)}, which was not found")
        for later in map(current, _named(reader, history[name], "run_before")):
            graph.get(later, []).append(name)
    return list(TopologicalSorter(graph).static_order())


def _named(reader: Reader, migration: Node, attribute: str) -> list[_Name]:
    names = []
    for entry in reader.elements(reader.attribute(migration, attribute)):
        if entry.text == "swappable_dependency":
            names.append((reader.target(entry.argument(0), "").partition(".")[0], "__first__"))
        elif len(pair := reader.code.texts(entry) or []) == 2:
            names.append((pair[0], pair[1]))
        else:
            reader.gap(entry, f"an entry of {attribute} is built at run time")
    return names
