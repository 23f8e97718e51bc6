"""Where an object that one file makes can be used, though those files never name its library."""

from collections.abc import Iterator

from lodemap.frameworks.code import APPLICATION
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part


def users_of(code: Values, path: str) -> list[Node]:
    """Sketch the files of the application that refer to anything in a file."""
    paths = sorted({link.owner.path for link in code.index.links_to(code.index.symbols_in(path))})
    own = (each for each in paths if (file := code.index.file(each)) and file.role in APPLICATION)
    return [root for each in own if (root := code.sketch(each))]


def mentions_of(code: Values, function: Node) -> Iterator[Node]:
    """List where the application names a function, or the variable that holds it."""
    holder = function.parent if function.part == Part.VALUE and function.parent else function
    for use in code.uses(holder if holder.form == Form.ASSIGN else function):
        if (file := code.index.file(use.path)) and file.role in APPLICATION:
            yield use


def filled_later(code: Values, field: Node) -> Node | None:
    """Find the only value that its class gives to a field that is declared without one."""
    holder = field.parent
    if field.form != Form.ASSIGN or not holder or holder.form != Form.CLASS:
        return None
    values = [
        one.value
        for one in holder.walk(Form.ASSIGN)
        if one.text == field.text and one.value and one.all(Part.TARGET)[0].form == Form.MEMBER
    ]
    return values[0] if len(values) == 1 else None
