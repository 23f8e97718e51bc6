"""Flask, with the resources of Flask-RESTful and Flask-RESTX."""

from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.routes import python_objects as py
from lodemap.frameworks.routes.python_objects import Mount
from lodemap.frameworks.routes.urls import join
from lodemap.frameworks.routes.wiring import ANY_METHOD, Middleware, Route, Wiring
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node

_APP: Final = "flask.Flask"
_APIS: Final = frozenset({"flask_restful.Api", "flask_restx.Api"})
_NAMESPACE: Final = "flask_restx.Namespace"
_OWNERS: Final = frozenset({_APP, "flask.Blueprint", _NAMESPACE, *_APIS})
_DECORATORS: Final = ("route", "get", "post", "put", "patch", "delete")
_HOOKS: Final = (
    "before_request",
    "after_request",
    "teardown_request",
    "errorhandler",
    "register_error_handler",
)
_APP_HOOKS: Final = ("before_app_request", "after_app_request", "teardown_app_request", "app_errorhandler")
_MOUNTS: Final = ("register_blueprint", "add_namespace", "init_app")
_NAMES: Final = (
    *_DECORATORS,
    *_HOOKS,
    *_APP_HOOKS,
    *_MOUNTS,
    "add_url_rule",
    "add_resource",
    "Flask",
    "Blueprint",
)


def find(code: Values, found: Wiring) -> None:
    _Flask(code, found).read(py.calls(code, ("Flask", "Blueprint"), _NAMES))


class _Flask:
    def __init__(self, code: Values, found: Wiring) -> None:
        self.code, self.found = code, found
        self.parents: dict[Node, list[tuple[Node, Node | None]]] = {}
        """For each blueprint, API or namespace: what it is attached to, and the prefix given there."""
        self.hooks: dict[Node, list[str]] = {}

    def read(self, calls: list[Node]) -> None:
        owned = [(call, owner) for call in calls for owner in self._owners(call.receiver)]
        for call, owner in owned:
            self._attach(call, owner)
        for call, owner in owned:
            if call.text == "add_url_rule":
                self._rule(call, owner, call.argument(2, "view_func"))
            elif call.text == "add_resource":
                for url in call.items[1:]:
                    self._add(call, owner, self.code.pattern(url), call.argument(0))
            elif call.text in _DECORATORS and (view := py.decorated(call)):
                self._rule(call, owner, view)
        for call in calls:
            if call.text in ("Flask", "Blueprint") and self._is(call, *_OWNERS):
                self._static(call)
            elif self._is_on_unknown_app(call):
                self.found.gaps.append(gap_at(call, "the app is a parameter whose value is not known"))
        for owner in dict.fromkeys(owner for _, owner in owned):
            self._inherited_static(owner)

    def _is_on_unknown_app(self, call: Node) -> bool:
        is_decorator = call.text in _DECORATORS and py.decorated(call)
        if not (is_decorator or call.text in ("add_url_rule", "register_blueprint")):
            return False
        return any(
            one.form == Form.PARAMETER and not py.made_from(self.code, one)
            for one in py.objects(self.code, call.receiver)
        )

    def _is(self, owner: Node, *classes: str) -> bool:
        return not py.made_from(self.code, owner).isdisjoint(classes)

    def _owners(self, node: Node | None) -> list[Node]:
        return [one for one in py.objects(self.code, node) if self._is(one, *_OWNERS)]

    def _attach(self, call: Node, owner: Node) -> None:
        if call.text == "init_app":
            self.parents.setdefault(owner, []).extend((one, None) for one in self._owners(call.argument(0)))
        elif call.text in _MOUNTS:
            prefix = call.argument(1, "url_prefix", "path")
            if not (children := self._owners(call.argument(0, "blueprint"))):
                self.found.gaps.append(gap_at(call, "the blueprint is from outside or chosen at run time"))
            for child in children:
                self.parents.setdefault(child, []).append((owner, prefix))
        elif call.text in (*_HOOKS, *_APP_HOOKS):
            name = py.named(self.code, py.decorated(call) or call.argument(-1))
            if call.text in _APP_HOOKS or self._is(owner, _APP):
                self.found.middleware.append(
                    Middleware(name=name, framework="flask", path=call.path, line=call.line)
                )
            else:
                self.hooks.setdefault(owner, []).append(name)

    def _mounts(self, owner: Node, seen: tuple[Node, ...] = ()) -> Iterator[Mount]:
        if self._is(owner, _APP):
            yield Mount()
            return
        parents = [one for one in self.parents.get(owner, ()) if one[0] not in seen]
        if self._is(owner, *_APIS):
            parents += [(one, None) for one in self._owners(owner.argument(0, "app"))]
        own = owner.argument(None, "url_prefix", "prefix", "path")
        own = own or (owner.argument(0, "name") if self._is(owner, _NAMESPACE) else None)
        hooks = tuple(self.hooks.get(owner, ()))
        for parent, given in parents:
            for outer in self._mounts(parent, (*seen, owner)):
                prefix = join(outer.prefix, self._prefix(given or own))
                yield Mount(prefix, outer.middleware + hooks, outer.is_mounted)
        if not parents:
            yield Mount(self._prefix(own), hooks, is_mounted=False)

    def _prefix(self, node: Node | None) -> str:
        return self.code.pattern(node) if node and node.form != Form.CONSTANT else ""

    def _rule(self, call: Node, owner: Node, view: Node | None) -> None:
        urls = py.objects(self.code, call.argument(0, "rule"))
        for url in urls if len(urls) > 1 else [call.argument(0, "rule")]:
            self._add(call, owner, self.code.pattern(url), view)

    def _add(self, call: Node, owner: Node, url: str, view: Node | None) -> None:
        for mount in self._mounts(owner):
            for methods, handler, wrappers in self._handlers(call, view):
                route = Route(
                    methods=methods,
                    url=join(mount.prefix, url),
                    framework="flask",
                    path=call.path,
                    line=call.line,
                    handler=handler,
                    middleware=mount.middleware + wrappers,
                    is_mounted=mount.is_mounted,
                )
                py.add(self.found, call, route)

    def _handlers(self, call: Node, view: Node | None) -> list[tuple[tuple[str, ...], str, tuple[str, ...]]]:
        code, given = self.code, call.argument(None, "methods")
        methods = (call.text.upper(),) if call.text in py.VERBS else py.listed_methods(code, given)
        if given and not methods:
            self.found.gaps.append(gap_at(call, "the methods are chosen at run time"))
            methods = (ANY_METHOD,)
        if not view:
            return [(methods or ("GET",), "", ())]
        value = code.value(view)
        if value.text == "as_view" and value.receiver:
            view, value = value.receiver, code.value(value.receiver)
        if value.form == Form.CLASS:
            shared = tuple(py.named(code, one) for one in self._listed(value, "decorators")[::-1])
            if verbs := list(py.verb_methods(code, value)):
                return [
                    (
                        (verb,),
                        code.name_of(method),
                        shared + py.wrappers(code, method, but=("doc", "response")),
                    )
                    for verb, method in verbs
                    if not methods or verb in methods
                ]
            methods = methods or py.listed_methods(code, code.member(value, "methods"))
            return [(methods or ("GET",), code.name_of(value), shared)]
        wrappers = py.wrappers(code, value, call if py.decorated(call) else None, _DECORATORS)
        return [(methods or ("GET",), py.named(code, view), wrappers)]

    def _listed(self, holder: Node, name: str) -> list[Node]:
        return py.elements(self.code, self.code.member(holder, name))

    def _inherited_static(self, app: Node) -> None:
        if app.form != Form.CALL or not app.of or app.text == "Flask" or not self._is(app, _APP):
            return
        if (subclass := self.code.value(app.of)).form != Form.CLASS:
            return
        if self.code.member(subclass, "__init__"):
            self.found.gaps.append(gap_at(app, "the app's own constructor decides its static route"))
        else:
            self._static(app)

    def _static(self, owner: Node) -> None:
        folder, url = owner.argument(None, "static_folder"), owner.argument(None, "static_url_path")
        if folder.form == Form.CONSTANT if folder else owner.text == "Blueprint":
            return
        name = self.code.pattern(folder).rstrip("/").rpartition("/")[2] if folder else "static"
        prefix = self._prefix(url) if url else name or HOLE
        self._add(owner, owner, join(prefix, "<path:filename>"), None)
