"""ASP.NET Core's controllers, by their attributes or by conventional routes."""

import re
from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.routes import aspnet_app, controllers
from lodemap.frameworks.routes.aspnet_app import attribute_name, guards_of
from lodemap.frameworks.routes.controllers import trimmed
from lodemap.frameworks.routes.wiring import ANY_METHOD, Route, Wiring
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_VERBS: Final = {
    f"Http{verb}": verb.upper() for verb in ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
}
_BASES: Final = frozenset({"Controller", "ControllerBase"})
_DEFAULT_PATTERN: Final = "{controller=Home}/{action=Index}/{id?}"
_CONVENTIONS: Final = {
    "MapControllerRoute": 1,
    "MapRoute": 1,
    "MapAreaControllerRoute": 2,
    "MapDefaultControllerRoute": 0,
}
"""With the position of the pattern."""
_TOKEN: Final = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)
_SLOT: Final = re.compile(r"\{(controller|action|area)(?::\w+)?(?:=(\w+))?\}")
_NOT_ACTIONS: Final = ("Dispose", "OnActionExecuting", "OnActionExecuted", "OnActionExecutionAsync")
_Tokens = dict[str, str]


def find(code: Values, found: Wiring) -> None:
    roots = code.sketches_with(["csharp"], *_CONVENTIONS)
    conventions = [call for root in roots for call in root.walk(Form.CALL) if call.text in _CONVENTIONS]
    for holder in controllers.classes_with(code, "csharp", "Controller"):
        parts = _parts(code, holder)
        classes = [one for part in parts for one in controllers.lineage(code, part)]
        if holder is parts[0] and _is_controller(code, parts, classes):
            host = controllers.nearest({one.path for one in conventions}, holder.path)
            own = [one for one in conventions if one.path == host]
            for versions in _actions(code, classes):
                found.routes.extend(_routes(code, versions, classes, own, found))
    aspnet_app.find(code, found)


def _parts(code: Values, holder: Node) -> list[Node]:
    """List the parts of a partial class, which are taken to be in one folder."""
    if not holder.has_mark("partial"):
        return [holder]
    folder = holder.path.rpartition("/")[0]
    roots = (
        one for one in code.sketches_with(["csharp"], holder.text) if one.path.rpartition("/")[0] == folder
    )
    return [one for root in roots for one in root.walk(Form.CLASS) if one.text == holder.text] or [holder]


def _attributes(node: Node, *names: str) -> list[Node]:
    return [one for one in node.all(Part.DECORATOR) if attribute_name(one) in names]


def _is_controller(code: Values, parts: list[Node], classes: list[Node]) -> bool:
    if any(one.has_mark("abstract", "interface", "static") for one in parts):
        return False
    if any(_attributes(one, "NonController") for one in classes) or not any(
        one.has_mark("public") for one in parts
    ):
        return False
    bases = controllers.last_names(base for one in parts for base in controllers.outside_bases(code, one))
    is_named = parts[0].text.endswith("Controller") and code.imports(parts[0], "Microsoft.AspNetCore.Mvc")
    return bool(bases & _BASES) or is_named or any(_attributes(one, "ApiController") for one in classes)


def _actions(code: Values, classes: list[Node]) -> Iterator[list[Node]]:
    """List each action with the methods that it overrides."""
    groups: dict[tuple[str, ...], list[Node]] = {}
    for each in classes:
        for method in (one for one in each.parts if one.form == Form.FUNCTION and one.text != each.text):
            types = (
                code.written(one)
                for parameter in method.all(Part.PARAMETER)
                for one in parameter.all(Part.TYPE)
            )
            groups.setdefault((method.text, *types), []).append(method)
    for versions in groups.values():
        first = versions[0]
        is_hidden = first.text in _NOT_ACTIONS or any(_attributes(one, "NonAction") for one in versions)
        if first.has_mark("public") and not first.has_mark("static") and not is_hidden:
            yield versions


def _routes(
    code: Values, versions: list[Node], classes: list[Node], conventions: list[Node], found: Wiring
) -> Iterator[Route]:
    method = versions[0]
    tokens = {
        "controller": classes[0].text.removesuffix("Controller"),
        "action": _first_text(code, versions, "ActionName") or method.text.removesuffix("Async"),
        "area": _first_text(code, [*versions, *classes], "Area"),
    }
    outer = next(filter(None, (_attributes(one, "Route") for one in classes)), [])
    prefixes = [code.pattern(one.argument(0, "template")) for one in outer]
    for own in method.all(Part.DECORATOR):
        kind = controllers.class_of(code, own.of)
        if kind and "HttpMethodAttribute" in controllers.last_names(controllers.outside_bases(code, kind)):
            found.gaps.append(gap_at(own, "a routing attribute of the application's own is not read"))
            return
    for at, verbs, template in _selectors(code, versions):
        is_mounted = True
        if template is not None and template.startswith(("/", "~/")):
            urls = [template.removeprefix("~")]
        elif template is not None or prefixes:
            urls = [trimmed(one.removeprefix("~"), template or "") for one in prefixes or [""]]
        elif not (urls := [url for one in conventions for url in _conventional(code, one, tokens)]):
            urls, is_mounted = ["/[area]/[controller]/[action]"], False
        for url in dict.fromkeys(urls):
            if HOLE in url:
                found.gaps.append(gap_at(at, controllers.RUN_TIME_PATH))
            yield Route(
                methods=verbs or (ANY_METHOD,),
                url=trimmed(*_TOKEN.sub(lambda token: tokens[token[1].lower()], url).split("/")),
                framework="aspnet",
                path=at.path,
                line=at.line,
                handler=code.name_of(method),
                middleware=guards_of(code, [*reversed(classes), *reversed(versions)]),
                name=code.text(at.labelled.get("Name")) or "",
                is_mounted=is_mounted,
            )


def _first_text(code: Values, nodes: list[Node], attribute: str) -> str:
    return next((code.pattern(one.argument(0)) for node in nodes for one in _attributes(node, attribute)), "")


def _selectors(code: Values, versions: list[Node]) -> Iterator[tuple[Node, tuple[str, ...], str | None]]:
    """List where each route of an action is declared, its methods and its template.

    A verb without a template limits the action's `[Route]`s. If it has none, that is a route of its own.
    """
    attributes = next(
        filter(None, (_attributes(one, "Route", "AcceptVerbs", *_VERBS) for one in versions)), []
    )
    templates = {
        one: one.labelled.get("Route")
        if attribute_name(one) == "AcceptVerbs"
        else one.argument(0, "template")
        for one in attributes
    }
    bare = [one for one in attributes if not templates[one] and "Name" not in one.labelled]
    shared = tuple(verb for one in bare for verb in _verbs(code, one))
    for one in attributes:
        if one not in bare:
            yield one, _verbs(code, one) or shared, code.pattern(templates[one]) if templates[one] else None
    if not attributes or (bare and not any(attribute_name(one) == "Route" for one in attributes)):
        yield (bare or versions)[0], shared, None


def _verbs(code: Values, attribute: Node) -> tuple[str, ...]:
    name = attribute_name(attribute)
    if name == "AcceptVerbs":
        return tuple((code.text(one) or one.text).upper() for one in attribute.items)
    return (_VERBS[name],) if name in _VERBS else ()


def _conventional(code: Values, call: Node, tokens: _Tokens) -> Iterator[str]:
    """List the paths by which a conventional route reaches an action, also those that lean on defaults."""
    position = _CONVENTIONS[call.text]
    pattern = code.pattern(call.argument(position, "pattern", "template")) if position else _DEFAULT_PATTERN
    given = call.argument(position + 1, "defaults")
    defaults = {name.lower(): code.pattern(one) for name, one in (given.labelled if given else {}).items()}
    if call.text == "MapAreaControllerRoute":
        defaults["area"] = code.pattern(call.argument(1, "areaName"))
    slots = {slot[1]: slot[2] or defaults.get(slot[1], "") for slot in _SLOT.finditer(pattern)}
    for name, value in tokens.items():
        if not (value if name in slots else value.lower() == defaults.get(name, "").lower()):
            return
    yield _SLOT.sub(r"[\1]", pattern)
    steps = pattern.split("/")
    while steps:
        step = steps.pop()
        if (last := _SLOT.fullmatch(step)) and slots[last[1]].lower() == tokens[last[1]].lower():
            yield _SLOT.sub(r"[\1]", "/".join(steps))
        elif not step.endswith("?}"):
            return
