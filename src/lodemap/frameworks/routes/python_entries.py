"""Commands, tasks and listeners in Python."""

from typing import Final, Literal

from lodemap.frameworks.routes import python_objects as py
from lodemap.frameworks.routes.wiring import Entry, Wiring
from lodemap.frameworks.values import Values
from lodemap.languages.sketches.lowering import words
from lodemap.model.sketch import Form, Node

_DECORATORS: Final[dict[Literal["command", "task", "listener"], tuple[str, str]]] = {
    "command": ("click typer flask", "command group callback"),
    "task": ("celery huey dramatiq django django_rq", "task shared_task periodic_task db_task actor job"),
    "listener": ("django sqlalchemy", "receiver listens_for"),
}
"""The packages of each kind, and the names of their decorators."""
_MARKS: Final = words("click typer celery huey dramatiq django_rq receiver listens_for")


def find(code: Values, found: Wiring) -> None:
    names = {name: kind for kind, (_, listed) in _DECORATORS.items() for name in listed.split()}
    for call in _decorators(code):
        kind = names.get(call.text)
        if kind and call.parent and (package := _package(code, call)) in _DECORATORS[kind][0].split():
            name = code.text(call.argument(0, "name")) or call.parent.text
            found.entries.append(Entry(id=code.name_of(call.parent), kind=kind, framework=package, name=name))
    for file in code.index.files("path LIKE ?", "%management/commands/%.py"):
        if (root := code.sketch(file.path)) and (command := code.exported(root, "Command")):
            name = file.path.rpartition("/")[2].removesuffix(".py")
            runs = code.name_of(code.member(command, "handle") or command)
            found.entries.append(Entry(id=runs, kind="command", framework="django", name=name))


def _decorators(code: Values) -> list[Node]:
    common = ["cli"] * code.is_imported("python", "flask", "click", "typer")
    common += ["task"] * code.is_imported("python", "celery", "huey", "dramatiq")
    roots = code.sketches_with(py.PYTHON, *_MARKS, *common)
    return [call for root in roots for call in root.walk(Form.CALL) if py.decorated(call)]


def _package(code: Values, call: Node, steps: int = 8) -> str:
    """A function under `@click.group()` is a group, whose decorators are click's too."""
    owner = code.value(call.receiver) if call.receiver else None
    if owner and steps and (group := owner.decorator("group")):
        return _package(code, group, steps - 1)
    return code.origin(call.of).partition(".")[0]
