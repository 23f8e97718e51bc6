"""What an ASP.NET Core application sets up in code: minimal APIs, middleware and services."""

from collections.abc import Iterable, Iterator
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.routes import controllers
from lodemap.frameworks.routes.controllers import chain_after, class_of, label_of
from lodemap.frameworks.routes.wiring import ANY_METHOD, Entry, Middleware, Route, Wiring
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_MAPS: Final = {
    f"Map{verb}": verb.upper() for verb in ("Get", "Post", "Put", "Patch", "Delete")
} | dict.fromkeys(("MapMethods", "MapHub", "MapHealthChecks"), ANY_METHOD)
_UNREAD: Final = ("MapRazorPages", "MapRazorComponents", "MapGrpcService", "MapIdentityApi", "UsePathBase")
_GUARDS: Final = frozenset(
    {
        "Authorize",
        "AllowAnonymous",
        "ValidateAntiForgeryToken",
        "EnableRateLimiting",
        "EnableCors",
        "RequireHttps",
    }
)
_CHAINED_GUARDS: Final = ("RequireAuthorization", "AllowAnonymous", "RequireRateLimiting", "RequireCors")
_FILTERING: Final = (
    *("InvokeAsync", "Invoke", "OnActionExecutionAsync", "OnActionExecuting"),
    *("OnAuthorizationAsync", "OnAuthorization", "OnException", "OnResultExecuting"),
)
_APPS: Final = ("IApplicationBuilder", "WebApplication")
_SERVICES: Final = tuple(
    f"{add}{life}" for add in ("Add", "TryAdd", "AddKeyed") for life in ("Scoped", "Singleton", "Transient")
)
_Mount = tuple[str, tuple[str, ...], bool]
"""A prefix, the middleware of its groups, and whether it was followed back to the application."""


def find(code: Values, found: Wiring) -> None:
    words = (*_MAPS, *_UNREAD, *_APPS, *_SERVICES, "AddHostedService", "AddControllers", "AddMvc")
    roots = code.sketches_with(["csharp"], *words)
    calls = [call for root in roots for call in root.walk(Form.CALL) if call.receiver]
    calls.sort(key=lambda one: (one.path, one.line, one.column))
    for call in calls:
        if call.text in _MAPS and call.items and not _own_method(code, call):
            found.routes.extend(_endpoints(code, call, found))
        elif call.text in _UNREAD:
            found.gaps.append(gap_at(call, f"the routes of `{call.text}` are not read"))
        elif call.text == "Map" and _is_app(code, call.receiver):
            found.gaps.append(gap_at(call, "the path of a `Map` is not added to what is in it"))
        elif call.text in (*_SERVICES, "AddHostedService"):
            found.entries.extend(_services(code, call))
    found.middleware.extend(
        Middleware(name=_added(code, call), framework="aspnet", path=call.path, line=call.line)
        for call in _pipeline(code, [one for one in calls if _wraps_all(code, one)])
    )


def _own_method(code: Values, call: Node) -> Node | None:
    """The index may not link an extension method on a type from outside. One of a kind is found by name."""
    if linked := code.definition(call.of) if call.of else None:
        return linked
    named = [one for one in code.index.symbols_named(call.text) if one.language == "csharp"]
    method = code.node_of(named[0]) if len(named) == 1 else None
    return method if method and any(one.has_mark("this") for one in method.all(Part.PARAMETER)) else None


def _pipeline(code: Values, calls: list[Node]) -> Iterator[Node]:
    """Put what an extension method of our own adds at the place where that is called."""
    own = {call: _own_method(code, call) for call in calls}
    inside = {
        method: [call for call in calls if method in call.around(Form.FUNCTION)]
        for method in own.values()
        if method
    }
    waiting = [call for call in reversed(calls) if not any(call in each for each in inside.values())]
    while waiting:
        call = waiting.pop()
        if (method := own[call]) and (inner := inside.pop(method, None)):
            waiting += reversed(inner)
        else:
            yield call


def attribute_name(attribute: Node) -> str:
    return attribute.text.removesuffix("Attribute")


def guards_of(code: Values, declarations: Iterable[Node]) -> tuple[str, ...]:
    """List the attributes that authorize or filter."""
    found = []
    for attribute in (one for node in declarations for one in node.all(Part.DECORATOR)):
        name, own = attribute_name(attribute), class_of(code, attribute.of)
        bases = controllers.last_names(controllers.outside_bases(code, own)) if own else set()
        if name in ("ServiceFilter", "TypeFilter") and (given := _types(attribute) or attribute.items):
            found.append(label_of(code, given[0], *_FILTERING))
        elif own and any("Filter" in base or base == "AuthorizeAttribute" for base in bases):
            found.append(label_of(code, attribute, *_FILTERING))
        elif name in _GUARDS:
            found.append(code.written(attribute))
    return tuple(dict.fromkeys(found))


def _types(call: Node) -> list[Node]:
    return call.of.all(Part.TYPE) if call.of else []


def _endpoints(code: Values, call: Node, found: Wiring) -> Iterator[Route]:
    verbs = [_MAPS[call.text]]
    if call.text == "MapMethods":
        verbs = [(code.text(one) or one.text).upper() for one in controllers.elements(code, call.argument(1))]
    given = (
        call.argument(-1, "handler")
        if len(call.all(Part.ITEM)) > 1 and call.text != "MapHealthChecks"
        else None
    )
    handler = code.value(given) if given else None
    own = guards_of(code, [handler] if handler and handler.form == Form.FUNCTION else [])
    names = [code.text(one.argument(0)) or "" for one in chain_after(call) if one.text == "WithName"]
    for prefix, guards, is_mounted in dict.fromkeys(_mounts(code, call.receiver, ())):
        url = controllers.trimmed(prefix, code.pattern(call.argument(0, "pattern")))
        if HOLE in url:
            found.gaps.append(gap_at(call, controllers.RUN_TIME_PATH))
        yield Route(
            methods=tuple(verbs),
            url=url,
            framework="aspnet",
            path=call.path,
            line=call.line,
            handler=next((label_of(code, one) for one in (*_types(call), given) if one), call.text),
            handler_lines=controllers.lines_of(code, handler),
            middleware=(*guards, *_chained(code, call), *own),
            name="".join(names[-1:]),
            is_mounted=is_mounted,
        )


def _chained(code: Values, node: Node) -> Iterator[str]:
    """List the guards that are put on a builder, also by all who call a function that returns it."""
    yield from _guards_after(code, node)
    last = [node, *chain_after(node)][-1]
    is_returned = last.parent and last.parent.form == Form.RETURN
    if is_returned and not any(one.text in _MAPS for one in chain_after(node)):
        callers = [
            list(_guards_after(code, one)) for one in _calls_of(code, next(node.around(Form.FUNCTION), node))
        ]
        yield from (one for first in callers[:1] for one in first if all(one in each for each in callers))


def _guards_after(code: Values, node: Node) -> Iterator[str]:
    for call in chain_after(node):
        if call.text.startswith("Map"):
            return
        if call.text == "AddEndpointFilter":
            yield _added(code, call)
        elif call.text in _CHAINED_GUARDS:
            yield f"{call.text}({', '.join(map(code.written, call.items))})".removesuffix("()")


def _calls_of(code: Values, function: Node) -> list[Node]:
    roots = code.sketches_with(["csharp"], function.text) if function.text else []
    calls = (one for root in roots for one in root.walk(Form.CALL) if one.text == function.text)
    return [one for one in calls if _own_method(code, one) is function]


def _mounts(code: Values, node: Node | None, seen: tuple[Node, ...]) -> list[_Mount]:
    """Follow a route builder back through its groups, variables and parameters."""
    if not node or node in seen:
        return []
    seen = (*seen, node)
    declared = code.definition(node)
    if declared and declared.form == Form.ASSIGN and declared.value:
        later = tuple(one for use in code.uses(declared) for one in _chained(code, use))
        return [
            (prefix, guards + later, known) for prefix, guards, known in _mounts(code, declared.value, seen)
        ]
    if declared and declared.form == Form.PARAMETER and declared.parent:
        passed = [
            mount for one in _passed(code, declared, declared.parent) for mount in _mounts(code, one, seen)
        ]
        is_app = not declared.parent.text or any(one.text in _APPS for one in declared.all(Part.TYPE))
        return passed or [("", (), is_app)]
    if node.form == Form.CALL and node.text == "MapGroup":
        path, own = code.pattern(node.argument(0, "prefix")), tuple(_chained(code, node))
        outer = _mounts(code, node.receiver, seen)
        return [(controllers.trimmed(prefix, path), guards + own, known) for prefix, guards, known in outer]
    if node.form == Form.CALL and node.text in ("Build", "Create"):
        return [("", (), True)]
    # A helper of our own may add a group.
    is_passing_on = node.form == Form.CALL and not _own_method(code, node)
    return (_mounts(code, node.receiver, seen) if is_passing_on else []) or [("", (), False)]


def _passed(code: Values, parameter: Node, function: Node) -> list[Node]:
    if not parameter.has_mark("this"):
        return code.passed_for(parameter)
    given = (
        one.argument(0)
        if class_of(code, one.receiver) is function.parent or not one.receiver
        else one.receiver
        for one in _calls_of(code, function)
    )
    return [one for one in given if one]


def _wraps_all(code: Values, call: Node) -> bool:
    if call.text == "Add":
        return bool(call.receiver and call.receiver.text == "Filters" and code.imports(call, "Microsoft"))
    return (
        call.text.startswith("Use")
        and call.text != "UseEndpoints"
        and _is_app(code, controllers.chain_to(call)[0].receiver)
    )


def _is_app(code: Values, node: Node | None) -> bool:
    value = code.value(node) if node else None
    if not value or value.form != Form.PARAMETER:
        return code.origin(node).startswith("WebApplication.") and code.origin(node).endswith(
            (".Build()", ".Create()")
        )
    if any(one.text in _APPS for one in value.all(Part.TYPE)):
        return True
    # The branch of `app.Map(base, branch => ...)` or `app.UseWhen(...)`.
    outer = value.parent.parent if value.parent and not value.parent.text else None
    return bool(outer and outer.text in ("Map", "MapWhen", "UseWhen") and _is_app(code, outer.receiver))


def _added(code: Values, call: Node) -> str:
    """Name the class or the lambda that a call adds, or else the call."""
    if call.text in ("UseMiddleware", "Use", "Add", "AddEndpointFilter") and (
        given := _types(call) or call.items
    ):
        return label_of(code, given[0], *_FILTERING)
    own = _own_method(code, call)
    return code.name_of(own) if own else call.text


def _services(code: Values, call: Node) -> Iterator[Entry]:
    given = [*_types(call), *call.items]
    classes = [own for one in given if one.form != Form.FUNCTION and (own := class_of(code, one))]
    for holder in (one for one in classes[-1:] if not one.has_mark("interface")):
        yield Entry(id=code.name_of(holder), kind="service", framework="aspnet")
        if call.text == "AddHostedService" and (
            run := controllers.method_of(code, holder, "ExecuteAsync", "StartAsync")
        ):
            yield Entry(id=code.name_of(run), kind="task", framework="aspnet")
