"""FastAPI and Starlette."""

from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.routes import python_objects as py
from lodemap.frameworks.routes.python_objects import Mount
from lodemap.frameworks.routes.urls import join
from lodemap.frameworks.routes.wiring import ANY_METHOD, Entry, Middleware, Route, Wiring
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node, Part

_APPS: Final = frozenset({"fastapi.FastAPI", "starlette.Starlette"})
_OWNERS: Final = _APPS | {"fastapi.APIRouter", "starlette.Router"}
_SOCKETS: Final = (
    "websocket",
    "websocket_route",
    "add_api_websocket_route",
    "add_websocket_route",
    "WebSocketRoute",
)
_RULES: Final = (*py.VERBS, *_SOCKETS, "api_route", "route", "add_api_route", "add_route")
_WRAPPING: Final = ("add_middleware", "middleware", "exception_handler", "add_exception_handler")
_MAKERS: Final = ("FastAPI", "APIRouter", "Starlette")
_NAMES: Final = (*_RULES, *_WRAPPING, *_MAKERS, "include_router", "mount", "frontend")


def find(code: Values, found: Wiring) -> None:
    _FastApi(code, found).read(py.calls(code, _MAKERS, _NAMES))


class _FastApi:
    def __init__(self, code: Values, found: Wiring) -> None:
        self.code, self.found = code, found
        self.parents: dict[Node, list[tuple[Node, Node]]] = {}
        """For each router or app: what it is attached to, and the call that does it."""

    def read(self, calls: list[Node]) -> None:
        owned = [(call, owner) for call in calls for owner in self._owners(call.receiver)]
        for call, owner in owned:
            if call.text in ("include_router", "mount"):
                children = self._owners(call.argument(int(call.text == "mount"), "router", "app"))
                for child in children:
                    self.parents.setdefault(child, []).append((owner, call))
                if not children and call.text != "mount":
                    self.found.gaps.append(gap_at(call, "the router is from outside or chosen at run time"))
        for call, owner in owned:
            for mount in self._mounts(owner):
                self._call(call, mount)
        for call in calls:
            for mount in self._mounts(call) if call.text in _MAKERS and self._owners(call) else ():
                self._table(call.argument(None, "routes"), mount)
                for one in py.elements(self.code, call.argument(None, "middleware")):
                    self._wrap(one, one.argument(0), mount)

    def _owners(self, node: Node | None) -> list[Node]:
        return [one for one in py.objects(self.code, node) if py.made_from(self.code, one) & _OWNERS]

    def _mounts(self, owner: Node, seen: tuple[Node, ...] = ()) -> Iterator[Mount]:
        own, guards = self._prefix(owner), self._dependencies(owner)
        parents = [one for one in self.parents.get(owner, ()) if one[0] not in seen]
        for parent, call in parents:
            for outer in self._mounts(parent, (*seen, owner)):
                # A mounted app does not inherit dependencies.
                inherited = () if call.text == "mount" else outer.middleware + self._dependencies(call)
                yield Mount(join(outer.prefix, self._prefix(call), own), inherited + guards, outer.is_mounted)
        if not parents:
            yield Mount(own, guards, bool(py.made_from(self.code, owner) & _APPS))

    def _prefix(self, call: Node) -> str:
        given = call.argument(0, "path") if call.text == "mount" else call.argument(None, "prefix")
        return self.code.pattern(given) if given else ""

    def _call(self, call: Node, mount: Mount) -> None:
        if call.text in _WRAPPING:
            self._wrap(call, py.decorated(call) or call.argument(int("handler" in call.text)), mount)
        elif call.text == "frontend" or (call.text == "mount" and not self._owners(call.argument(1, "app"))):
            self._outside(call, mount)
        elif call.text in _RULES and (view := py.decorated(call) or call.argument(1, "endpoint")):
            self._rule(call, view, mount)

    def _wrap(self, at: Node, wrapper: Node | None, mount: Mount) -> None:
        name, prefix = py.named(self.code, wrapper or at), join(mount.prefix)
        self.found.middleware.append(
            Middleware(name=name, framework="fastapi", path=at.path, line=at.line, prefix=prefix)
        )

    def _table(self, routes: Node | None, mount: Mount) -> None:
        for entry in py.elements(self.code, routes):
            view = entry.argument(1, "endpoint")
            if entry.text in ("Route", "WebSocketRoute") and view:
                self._rule(entry, view, mount)
            elif entry.text == "Mount" and (inner := entry.argument(None, "routes")):
                self._table(inner, Mount(join(mount.prefix, self.code.pattern(entry.argument(0, "path")))))
            elif entry.text == "Mount":
                self._outside(entry, mount)
            else:
                self.found.gaps.append(gap_at(entry, "these routes are built at run time"))

    def _outside(self, call: Node, mount: Mount) -> None:
        url = join(mount.prefix, self.code.pattern(call.argument(0, "path")), "{path:path}")
        self._add(call, mount, url, (ANY_METHOD,), py.named(self.code, call.argument(1, "app")))

    def _rule(self, call: Node, view: Node, mount: Mount) -> None:
        code, value = self.code, self.code.value(view)
        methods = ("WEBSOCKET",) if call.text in _SOCKETS else (call.text.upper(),) * (call.text in py.VERBS)
        methods = methods or py.listed_methods(code, call.argument(None, "methods"))
        if not methods and value.form == Form.CLASS:
            methods = tuple(verb for verb, _ in py.verb_methods(code, value))
        guards = mount.middleware + self._dependencies(call) + self._injected(value.all(Part.PARAMETER))
        guards += py.wrappers(code, value, call if py.decorated(call) else None, _RULES)
        url = join(mount.prefix, code.pattern(call.argument(0, "path")))
        self._add(call, Mount("", guards, mount.is_mounted), url, methods or ("GET",), py.named(code, view))

    def _add(self, call: Node, mount: Mount, url: str, methods: tuple[str, ...], handler: str) -> None:
        route = Route(
            methods=methods,
            url=url,
            framework="fastapi",
            path=call.path,
            line=call.line,
            handler=handler,
            middleware=tuple(dict.fromkeys(mount.middleware)),
            is_mounted=mount.is_mounted,
        )
        py.add(self.found, call, route)

    def _dependencies(self, call: Node) -> tuple[str, ...]:
        return self._injected(py.elements(self.code, call.argument(None, "dependencies")))

    def _injected(self, nodes: list[Node]) -> tuple[str, ...]:
        """Name what `Depends` asks for, in a default, in `Annotated`, or behind an alias of either."""
        code, names = self.code, []
        pieces = [part for one in nodes for part in (one.parts if one.form == Form.PARAMETER else [one])]
        for piece in map(code.value, pieces):
            for call in piece.walk(Form.CALL) if piece.form in (Form.CALL, Form.INDEX) else ():
                if py.short(code.origin(call.of)) in ("fastapi.Depends", "fastapi.Security"):
                    names.append(py.named(code, call.argument(0, "dependency") or piece.argument(0)))
        entries = (Entry(id=name, kind="service", framework="fastapi") for name in names if "::" in name)
        self.found.entries.extend(one for one in entries if one not in self.found.entries)
        return tuple(filter(None, names))
