"""Symfony's `#[Route]` attributes and YAML routes, with its commands, listeners and message handlers."""

import posixpath
from collections.abc import Iterator
from itertools import product
from typing import Final

import yaml
from msgspec.structs import replace

from lodemap.frameworks.gaps import Gap, gap_at
from lodemap.frameworks.routes import controllers
from lodemap.frameworks.routes.controllers import elements, method_of, yaml_entries, yaml_texts
from lodemap.frameworks.routes.urls import join
from lodemap.frameworks.routes.wiring import ANY_METHOD, Entry, Middleware, Route, Wiring
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_ROUTE: Final = tuple(f"Symfony.Component.Routing.{folder}.Route" for folder in ("Attribute", "Annotation"))
_GUARDS: Final = ("IsGranted", "Security", "IsCsrfTokenValid")
_TASKS: Final = ("AsMessageHandler", "AsCronTask", "AsPeriodicTask")
_REQUEST_EVENTS: Final = (
    "REQUEST",
    "CONTROLLER",
    "RESPONSE",
    "RequestEvent",
    "ControllerEvent",
    "ResponseEvent",
)


def find(code: Values, found: Wiring) -> None:
    if not (roots := code.sketches_with(["php"], "Symfony")):
        return
    declared: list[Route] = []
    for root in roots:
        routes = [
            route for holder in root.walk(Form.CLASS) for route in _attribute_routes(code, holder, found)
        ]
        declared += routes
        found.gaps.extend(_unread(root))
        for holder in root.walk(Form.CLASS):
            found.entries.extend(_entries(code, holder))
            _subscriptions(code, holder, found)
    loader = _Loader(code, found, declared)
    paths = controllers.paths_like(code, "config/routes.y*ml", "config/routes/*.y*ml")
    loaded = {path: list(loader.routes(path, (path,))) for path in paths}
    found.routes.extend(route for path in paths if path not in loader.imported for route in loaded[path])
    found.routes.extend(replace(one, is_mounted=False) for one in declared if one.path not in loader.imported)


def _unread(root: Node) -> Iterator[Gap]:
    used = {one.text for one in root.walk(Form.CALL) if one.part == Part.DECORATOR}
    for node in root.walk(Form.IMPORT):
        if node.label in _ROUTE and node.text not in used:
            yield gap_at(node, "routes in comments are not read")
        elif node.label.endswith("Configurator.RoutingConfigurator"):
            yield gap_at(node, "routes that PHP code configures are not read")


def _attributes(code: Values, node: Node) -> list[Node]:
    return [one for one in node.all(Part.DECORATOR) if code.origin(one.of) in _ROUTE]


def _attribute_routes(code: Values, holder: Node, found: Wiring) -> Iterator[Route]:
    if holder.has_mark("abstract", "trait", "interface"):
        return
    methods = {one.text: one for one in reversed(controllers.methods_of(code, holder))}
    own = _attributes(code, holder)
    pairs = [(one, method) for method in reversed(methods.values()) for one in _attributes(code, method)]
    if not pairs and "__invoke" in methods:
        pairs, own = [(one, methods["__invoke"]) for one in own], []
    for attribute, method in pairs:
        both = [*own[:1], attribute]
        verbs = [
            code.text(one) or one.text.removeprefix("METHOD_")
            for each in both
            for one in elements(code, each.labelled.get("methods"))
        ]
        names = [code.pattern(name) for one in both if (name := one.argument(1, "name"))]
        guards = (one for node in (holder, method) for one in node.all(Part.DECORATOR) if one.text in _GUARDS)
        route = Route(
            methods=tuple(dict.fromkeys(one.upper() for one in verbs)) or (ANY_METHOD,),
            url="",
            framework="symfony",
            path=attribute.path,
            line=attribute.line,
            handler=code.name_of(method),
            middleware=tuple(code.written(one) for one in guards),
            name="".join(names) if attribute.argument(1, "name") else "",
        )
        prefixes = _paths(code, own[0] if own else None, found)
        for (outer, prefix), (inner, path) in product(prefixes, _paths(code, attribute, found)):
            if outer == inner or not outer or not inner:
                yield replace(route, url=join(prefix + path))


def _paths(code: Values, attribute: Node | None, found: Wiring) -> list[tuple[str, str]]:
    """List an attribute's paths, each with its locale if it has one for each."""
    given = attribute.argument(0, "path") if attribute else None
    paths = elements(code, given)
    return [
        ("" if one is given else one.label, controllers.pattern_or_gap(code, one, found)) for one in paths
    ] or [("", "")]


class _Loader:
    def __init__(self, code: Values, found: Wiring, declared: list[Route]) -> None:
        self.code, self.found, self.declared = code, found, declared
        self.imported: set[str] = set()

    def routes(self, path: str, opened: tuple[str, ...]) -> Iterator[Route]:
        for document in controllers.yaml_documents(self.code, path, self.found):
            for name, node in yaml_entries(document).items():
                for key, entry in yaml_entries(node).items() if name.startswith("when@") else [(name, node)]:
                    is_import = "resource" in yaml_entries(entry)
                    yield from (
                        self._import(path, entry, opened) if is_import else self._route(path, key, entry)
                    )

    def _route(self, path: str, name: str, entry: yaml.Node) -> Iterator[Route]:
        options = yaml_entries(entry)
        target = options.get("controller") or yaml_entries(options.get("defaults")).get("_controller")
        controller, _, action = "".join(yaml_texts(target)).partition("::")
        holder = controllers.php_class(self.code, controller, path) if controller else None
        method = holder and (method_of(self.code, holder, action or "__invoke") or holder)
        outside = ".".join(filter(None, (*controller.split("\\"), action)))
        verbs = tuple(one.upper() for text in yaml_texts(options.get("methods")) for one in text.split("|"))
        for url in yaml_texts(options.get("path")):
            yield Route(
                methods=verbs or (ANY_METHOD,),
                url=join(self._known(url, path, entry)),
                framework="symfony",
                path=path,
                line=options["path"].start_mark.line + 1,
                handler=self.code.name_of(method) if method else outside,
                name=name,
            )

    def _known(self, url: str, path: str, entry: yaml.Node) -> str:
        """`%name%` is a parameter of the container."""
        if url.count("%") < 2:
            return url
        self.found.gaps.append(Gap(path, entry.start_mark.line + 1, controllers.RUN_TIME_PATH))
        return HOLE.join(url.split("%")[::2])

    def _import(self, path: str, entry: yaml.Node, opened: tuple[str, ...]) -> Iterator[Route]:
        options = yaml_entries(entry)
        resource = "".join(yaml_texts(yaml_entries(options["resource"]).get("path") or options["resource"]))
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), resource.partition("*")[0]))
        if resource == "routing.controllers":
            target = f"{path.rpartition('config/')[0]}src"
        if target.endswith((".yaml", ".yml")) and self.code.index.file(target) and target not in opened:
            routes = list(self.routes(target, (*opened, target)))
            self.imported.add(target)
        else:
            routes = [one for one in self.declared if f"{one.path}/".startswith(f"{target}/")]
            self.imported.update(one.path for one in routes)
        if not routes and not self.code.index.files("path GLOB ?", f"{target}/*"):
            self.found.gaps.append(
                Gap(path, entry.start_mark.line + 1, f"the routes of {resource} are not read")
            )
        name_prefix = "".join(yaml_texts(options.get("name_prefix")))
        keeps_slash = yaml_texts(options.get("trailing_slash_on_root")) != ["false"]
        for prefix, route in product(yaml_texts(options.get("prefix")) or [""], routes):
            url = join(self._known(prefix, path, entry), route.url if keeps_slash or route.url != "/" else "")
            yield replace(route, url=url, name=route.name and name_prefix + route.name)


def _entries(code: Values, holder: Node) -> Iterator[Entry]:
    command = holder.decorator("AsCommand")
    is_command = command or "Symfony.Component.Console.Command.Command" in controllers.outside_bases(
        code, holder
    )
    if is_command and (run := method_of(code, holder, "execute", "__invoke")):
        name = code.text(command.argument(0, "name") if command else code.member(holder, "defaultName"))
        yield Entry(id=code.name_of(run), kind="command", framework="symfony", name=name or "")
    for node in (holder, *holder.all(Part.BODY)):
        for attribute in (
            one for one in node.all(Part.DECORATOR) if one.text in (*_TASKS, "AsEventListener")
        ):
            wanted = code.text(attribute.labelled.get("method")) or "__invoke"
            called = method_of(code, holder, wanted) or holder if node is holder else node
            is_task = attribute.text in _TASKS
            yield Entry(id=code.name_of(called), kind="task" if is_task else "listener", framework="symfony")


def _subscriptions(code: Values, holder: Node, found: Wiring) -> None:
    """What listens to every request, controller or response is Symfony's middleware."""
    listing = next((one for one in holder.all(Part.BODY) if one.text == "getSubscribedEvents"), None)
    for event in elements(code, next(code.returned(listing), None) if listing else None):
        key, value = (event.one(Part.TARGET), event.value) if event.form == Form.PAIR else (None, event)
        name = key.text if key else event.label
        wraps = name in _REQUEST_EVENTS or name.upper().removeprefix("KERNEL.") in _REQUEST_EVENTS
        for text in value.walk(Form.TEXT) if value else ():
            if method := method_of(code, holder, text.text):
                listener = code.name_of(method)
                found.entries.append(Entry(id=listener, kind="listener", framework="symfony", name=name))
                if wraps:
                    found.middleware.append(
                        Middleware(name=listener, framework="symfony", path=text.path, line=text.line)
                    )
