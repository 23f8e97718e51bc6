"""Laravel's `Route` facade, followed through groups and included files."""

import posixpath
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.inflection import singular
from lodemap.frameworks.routes import controllers, laravel_app
from lodemap.frameworks.routes.controllers import elements, trimmed
from lodemap.frameworks.routes.wiring import ANY_METHOD, Route, Wiring
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_ROUTERS: Final = ("Route", "Illuminate.Support.Facades.Route", "Illuminate.Routing.Router()")
_VERBS: Final = {name: (name.upper(),) for name in ("get", "post", "put", "patch", "delete", "options")} | {
    **dict.fromkeys(("any", "redirect", "permanentRedirect"), (ANY_METHOD,)),
    **dict.fromkeys(("view", "inertia", "fallback"), ("GET",)),
    "match": (),
}
_BUILT_IN: Final = {
    **dict.fromkeys(("redirect", "permanentRedirect"), "Illuminate.Routing.RedirectController"),
    "view": "Illuminate.Routing.ViewController",
    "inertia": "Inertia.Controller",
}
_ACTIONS: Final = {
    "index": (("GET",), "{all}"),
    "create": (("GET",), "{all}/create"),
    "store": (("POST",), "{all}"),
    "show": (("GET",), "{one}"),
    "edit": (("GET",), "{one}/edit"),
    "update": (("PUT", "PATCH"), "{one}"),
    "destroy": (("DELETE",), "{one}"),
}
_RESOURCES: Final = ("resource", "apiResource", "resources", "apiResources", "singleton", "apiSingleton")
_SETTINGS: Final = frozenset({"pattern", "patterns", "model", "bind", "aliasMiddleware", "middlewareGroup"})
_INCLUDES: Final = tuple(
    f"{word}{once}_expression" for word in ("require", "include") for once in ("", "_once")
)
_FOLDERS: Final = {"base_path": "", "app_path": "app"}
_Options = list[tuple[str, list[Node]]]


class _Group(Struct, frozen=True):
    prefix: str = ""
    name: str = ""
    namespace: str = ""
    controller: Node | None = None
    middleware: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    is_mounted: bool = True


def find(code: Values, found: Wiring) -> None:
    if not code.files_with("Illuminate"):
        return
    router = _Router(code, found)
    roots = code.sketches_with(["php"], "Route", "Router", "withRouting", "loadRoutesFrom")
    units = [one for root in roots for one in root.walk(Form.FILE, Form.FUNCTION) if one.text or one is root]
    # Only once all are followed is it known which of them another one includes.
    routes = {unit: router.routes_from(unit) for unit in units}
    found.routes.extend(route for unit in units if unit not in router.included for route in routes[unit])
    laravel_app.find_entries(code, found)


class _Router:
    def __init__(self, code: Values, found: Wiring) -> None:
        self.code, self.found = code, found
        self.kernel = laravel_app.Kernel(code, found)
        self.included: set[Node] = set()
        self.open: list[Node] = []
        self.routes: list[Route] = []

    def routes_from(self, unit: Node) -> list[Route]:
        self.routes, self.open = [], [unit]
        is_loaded = unit.form == Form.FUNCTION or unit.path.endswith("bootstrap/app.php")
        self._statements(unit, _Group(is_mounted=is_loaded))
        return self.routes

    def _enter(self, unit: Node, group: _Group) -> None:
        if unit not in self.open:
            self.included.add(unit)
            self.open.append(unit)
            self._statements(unit, group)
            self.open.pop()

    def _statements(self, outer: Node, group: _Group) -> None:
        for node in outer.parts:
            if node.form == Form.CALL and self._is_router(controllers.chain_to(node)[0].receiver):
                self._chain(controllers.chain_to(node), group)
            elif node.form == Form.CALL and node.text == "withRouting":
                self._with_routing(node)
            elif node.form == Form.CALL and node.text == "loadRoutesFrom":
                self._include(node.items, group)
            elif (
                node.form == Form.OTHER
                and node.text in _INCLUDES
                and "routes/" in f"{node.path}{self.code.written(node)}"
            ):
                self._include(node.parts, group)
            elif node.form == Form.CALL and group != _Group() and (method := self._own_method(node)):
                self._enter(method, group)
            elif node.form != Form.CLASS and not (node.form == Form.FUNCTION and node.text):
                self._statements(node, group)

    def _own_method(self, call: Node) -> Node | None:
        holder = (
            next(call.around(Form.CLASS), None) if call.receiver and call.receiver.text == "this" else None
        )
        return holder and controllers.method_of(self.code, holder, call.text)

    def _is_router(self, node: Node | None) -> bool:
        if not node or node.form not in (Form.NAME, Form.MEMBER):
            return False
        if node.text == "router" and node.has_mark("$") and "routes/" in node.path:
            return True
        return node.text.lower() in ("route", "router") and self.code.origin(node) in _ROUTERS

    def _with_routing(self, call: Node) -> None:
        options = call.labelled
        api = self.code.pattern(options["apiPrefix"]) if "apiPrefix" in options else "api"
        for name, prefix in (("api", api), ("web", "")):
            self._include(elements(self.code, options.get(name)), _Group(prefix=prefix, middleware=(name,)))
        self._include([one for one in (call.argument(0, "using"), options.get("then")) if one], _Group())
        if health := options.get("health"):
            self._add(health, _Group(), ("GET",), self.code.pattern(health), "Illuminate.Foundation.health")

    def _include(self, sources: list[Node], group: _Group) -> None:
        for source in sources:
            value = self.code.value(source)
            if unit := value if value.form == Form.FUNCTION else self._file(value):
                self._enter(unit, group)
            else:
                self.found.gaps.append(gap_at(source, "the included file is not found"))

    def _file(self, node: Node) -> Node | None:
        folder = posixpath.dirname(node.path)
        if node.form == Form.CALL and node.text in _FOLDERS:
            inner = posixpath.join(_FOLDERS[node.text], self.code.pattern(node.argument(0)).lstrip("/"))
            steps = folder.split("/")
            paths = [posixpath.join(*steps[:count], inner) for count in range(len(steps), -1, -1)]
        elif self.code.written(node).startswith(("__DIR__", "dirname(__FILE__)")):
            paths = [posixpath.join(folder, self.code.pattern(node)[1:].lstrip("/"))]
        else:
            paths = [posixpath.join(folder, self.code.pattern(node))]
        return next(filter(None, (self.code.sketch(posixpath.normpath(path)) for path in paths)), None)

    def _chain(self, calls: list[Node], group: _Group) -> None:
        call = next((one for one in calls if one.text in (*_VERBS, *_RESOURCES, "group")), None)
        if not call:
            if calls[-1].part == Part.BODY and "routes/" in calls[0].path and calls[0].text not in _SETTINGS:
                self.found.gaps.append(gap_at(calls[0], f"the routes of `{calls[0].text}` are not read"))
            return
        options: _Options = [(one.text, one.items) for one in calls if one is not call]
        for item in call.items[call.text in ("resources", "apiResources") :]:
            value = self.code.value(item)
            options += [(label, [one]) for label, one in value.labelled.items() if value.form == Form.ITEMS]
        inner = self._narrowed(group, options)
        if call.text == "group":
            if len(call.items) > 1 and self.code.value(call.items[0]).form != Form.ITEMS:
                inner = replace(inner, prefix=f"{inner.prefix}/{HOLE}")
            self._include(elements(self.code, call.argument(-1, "routes", "callback")), inner)
        elif call.text in _VERBS:
            self._route(call, replace(inner, name=inner.name if inner.name != group.name else ""))
        else:
            self._resources(call, inner, dict(options))

    def _narrowed(self, group: _Group, options: _Options) -> _Group:
        for name, given in options:
            texts = tuple(self.kernel.written(one) for each in given for one in elements(self.code, each))
            if not given:
                continue
            if name == "prefix":
                group = replace(group, prefix=f"{group.prefix}/{self.code.pattern(given[0])}")
            elif name in ("name", "as"):
                group = replace(group, name=group.name + self.code.pattern(given[0]))
            elif name == "namespace" and (space := self.code.text(given[0])):
                group = replace(group, namespace=space if space[0] == "\\" else f"{group.namespace}\\{space}")
            elif name == "controller":
                group = replace(group, controller=given[0])
            elif name in ("middleware", "can"):
                added = texts if name == "middleware" else (f"can:{','.join(texts)}",)
                group = replace(group, middleware=group.middleware + added)
            elif name in ("withoutMiddleware", "excluded_middleware"):
                group = replace(group, without=group.without + texts)
        return group

    def _route(self, call: Node, group: _Group) -> None:
        verbs, first = _VERBS[call.text], {"match": 1, "fallback": -1}.get(call.text, 0)
        if not verbs:
            if not (listed := self.code.texts(call.argument(0, "methods"))):
                self.found.gaps.append(gap_at(call, controllers.RUN_TIME_OPTION))
            verbs = tuple(one.upper() for one in listed or [ANY_METHOD])
        path = "{*fallback}" if call.text == "fallback" else self.code.pattern(call.argument(first, "uri"))
        action = call.argument(first + 1, "action")
        if call.text in _BUILT_IN or not action:
            self._add(call, group, verbs, path, _BUILT_IN.get(call.text, ""))
            return
        value = self.code.value(action)
        if value.form == Form.ITEMS and (uses := value.argument(-1, "uses")) and value.labelled:
            action = value = uses
        if value.form == Form.FUNCTION:
            self._add(call, group, verbs, path, value)
        elif value.form == Form.ITEMS and len(value.items) == 2:
            self._add_action(call, group, verbs, path, value.items[0], self.code.pattern(value.items[1]))
        elif "@" in (text := self.code.pattern(action)):
            self._add_action(call, group, verbs, path, action, text.partition("@")[2])
        elif group.controller and HOLE not in text:
            self._add_action(call, group, verbs, path, group.controller, text)
        else:
            self._add_action(call, group, verbs, path, action, "__invoke")

    def _resources(self, call: Node, group: _Group, options: dict[str, list[Node]]) -> None:
        first, second = call.argument(0, "name"), call.argument(1, "controller")
        if first and call.text.endswith("s"):
            named = self.code.value(first).labelled
        else:
            named = {self.code.pattern(first): second} if second else {}
        if not named:
            self.found.gaps.append(gap_at(call, controllers.RUN_TIME_PATH))
        for name, controller in named.items():
            prefix, _, dotted = name.strip("/").rpartition("/")
            for action in self._resource_actions(call, options):
                verbs, template = _ACTIONS[action]
                every, one, shallow = self._resource_paths(call, dotted, options)
                is_shallow = shallow and "{one}" in template
                named_as = f"{group.name}{dotted.rpartition('.')[2] if is_shallow else dotted}.{action}"
                inner = replace(group, name="" if {"names", "name", "as"} & options.keys() else named_as)
                path = f"{prefix}/{template.format(all=every, one=shallow or one)}"
                self._add_action(call, inner, verbs, path, controller, action)

    def _resource_paths(
        self, call: Node, dotted: str, options: dict[str, list[Node]]
    ) -> tuple[str, str, str]:
        """Give the paths of the collection, of a member, and of a shallow member if it has them."""
        renamed = {
            one.label: one for each in options.get("parameters", ()) for one in elements(self.code, each)
        }
        if len(given := options.get("parameter", [])) == 2:
            renamed[self.code.pattern(given[0])] = given[1]
        steps = []
        for name in dotted.split("."):
            key = self.code.pattern(renamed[name]) if name in renamed else singular(name)
            steps += [name, f"{{{key.replace('-', '_')}}}"]
        every = "/".join(steps[:-1])
        one = every if call.text.endswith("ingleton") else "/".join(steps)
        return every, one, "/".join(steps[-2:]) if "shallow" in options else ""

    def _resource_actions(self, call: Node, options: dict[str, list[Node]]) -> list[str]:
        listed = {
            name: [self.code.pattern(one) for each in options[name] for one in elements(self.code, each)]
            for name in ("only", "except")
            if name in options
        }
        if any(HOLE in one for names in listed.values() for one in names):
            self.found.gaps.append(gap_at(call, controllers.RUN_TIME_OPTION))
            return []
        left_out = set(listed.get("except", ()))
        if call.text.startswith("api") and "only" not in listed:
            left_out |= {"create", "edit"}
        if call.text.endswith("ingleton"):
            left_out |= {"index"} if "creatable" in options else {"index", "create", "store"}
            left_out |= set() if {"creatable", "destroyable"} & options.keys() else {"destroy"}
        return [one for one in _ACTIONS if one in listed.get("only", _ACTIONS) and one not in left_out]

    def _add_action(
        self, call: Node, group: _Group, verbs: tuple[str, ...], path: str, controller: Node, action: str
    ) -> None:
        if text := self.code.text(controller):
            name = text.partition("@")[0]
            name = (
                (name if name.startswith("\\") else f"{group.namespace}\\{name}")
                .replace("\\", ".")
                .strip(".")
            )
            holder = controllers.php_class(self.code, name, call.path)
        else:
            name, holder = (
                controllers.label_of(self.code, controller),
                controllers.class_of(self.code, controller),
            )
        method = controllers.method_of(self.code, holder, action) if holder else None
        if holder:
            group = replace(group, middleware=(*group.middleware, *self.kernel.of_controller(holder, action)))
        if holder and not method:
            self.found.gaps.append(gap_at(call, f"no method `{action}` is found in {holder.text}"))
        self._add(call, group, verbs, path, method or holder or f"{name}.{action}")

    def _add(self, at: Node, group: _Group, verbs: tuple[str, ...], path: str, handler: str | Node) -> None:
        url = trimmed(*f"{group.prefix}/{path}".split("/"))
        if HOLE in url:
            self.found.gaps.append(gap_at(at, controllers.RUN_TIME_PATH))
        without = self.kernel.resolved(group.without)
        self.routes.append(
            Route(
                methods=tuple(one for one in verbs if one != "HEAD") or verbs,
                url=url,
                framework="laravel",
                path=at.path,
                line=at.line,
                handler=handler if isinstance(handler, str) else self.code.name_of(handler),
                handler_lines=None if isinstance(handler, str) else controllers.lines_of(self.code, handler),
                middleware=tuple(one for one in self.kernel.resolved(group.middleware) if one not in without),
                name=group.name,
                is_mounted=group.is_mounted,
            )
        )
