"""Go's net/http: patterns with methods, a `ServeMux` within another, `StripPrefix`, and wrapping."""

from typing import Final

from lodemap.frameworks.routes.dialect import Dialect
from lodemap.frameworks.routes.following import Frame, Held, Thing
from lodemap.frameworks.routes.routers import Mount, Router, Use
from lodemap.frameworks.routes.wiring import ANY_METHOD, Wiring
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_SERVERS: Final = tuple(f"net/http.{name}" for name in ("ListenAndServe", "ListenAndServeTLS", "Serve"))


def find(code: Values, found: Wiring) -> None:
    roots = code.sketches_with(("go",), "HandleFunc", "NewServeMux", "ServeMux", "ListenAndServe")
    handling = {file.path for file in code.files_with("Handle")}
    paths = [file.path for file in code.files_with("http") if file.language == "go" and file.path in handling]
    _NetHttp(code, found).read(list(dict.fromkeys([*roots, *filter(None, map(code.sketch, paths))])))


class _NetHttp(Dialect):
    NAME = "net/http"
    MAKERS = {"net/http.NewServeMux": True}
    TYPES = {"net/http.ServeMux": True}
    METHODS = frozenset({"Handle", "HandleFunc", "ListenAndServe", "ListenAndServeTLS"})
    KEEPS_CLOSING_SLASH = True

    def __init__(self, code: Values, found: Wiring) -> None:
        super().__init__(code, found)
        self._default = Router(is_app=True)
        self.routers.append(self._default)

    def on_call(self, call: Node, frame: Frame) -> Thing | None:
        origin = self.code.origin(call.of).replace(".DefaultServeMux", "")
        if origin in ("net/http.Handle", "net/http.HandleFunc"):
            return self.on_method(self._default, call, self.spread(call.items, frame)) or Held(call, frame)
        if origin in _SERVERS and call.items:
            self._serve(self.value(call.items[-1], frame))
            return Held(call, frame)
        return super().on_call(call, frame) or self._wrapped(call, frame, origin)

    def on_store(self, node: Node, frame: Frame) -> None:
        super().on_store(node, frame)
        served = node.labelled.get("Handler") or (node.value if node.text == "Handler" else None)
        if served:
            self._serve(self.value(served, frame))

    def _serve(self, thing: Thing) -> None:
        if router := self.router(thing):
            router.is_wrapper = False

    def _wrapped(self, call: Node, frame: Frame, origin: str) -> Router | None:
        """A function that takes a mux as a mere handler cannot add routes to it."""
        arguments = self.spread(call.items, frame)
        inner = next((one for one in arguments if isinstance(one, Router)), None)
        callee = self.callee(call, frame) if inner else None
        if not inner or (callee and self.code.origin(callee.node.one(Part.TYPE)) != "net/http.Handler"):
            return None
        if callee and any(map(self._is_mux, callee.node.all(Part.PARAMETER))):
            return None
        if origin == "net/http.StripPrefix":
            wrapper = Router(True, [Mount(self.text(arguments[0]), inner)], is_wrapper=True)
        else:
            use = Use(call, "", self.name(self.value(call.all(Part.OF)[0], frame)))
            wrapper = Router(True, [use, Mount("", inner)], is_wrapper=True)
        self.routers.append(wrapper)
        return wrapper

    def _is_mux(self, parameter: Node) -> bool:
        return self.code.origin(parameter.one(Part.TYPE)) in self.TYPES

    def on_method(self, router: Router, call: Node, arguments: list[Thing]) -> Thing | None:
        if len(arguments) != 2:
            return None
        if child := self.router(arguments[1]):
            # An inner mux sees the whole path, less what is stripped from it.
            router.steps.append(Mount("", child))
            return None
        *method, address = self.text(arguments[0]).split() or [HOLE]
        url = address if address.startswith(HOLE) else "/" + address.partition("/")[2]
        methods = (method[0],) if method and HOLE not in method[0] else (ANY_METHOD,)
        self.handle(router, call, methods, url, [self._serving(arguments[1])])
        return None

    def _serving(self, thing: Thing) -> Thing:
        """A value of our own type serves by its `ServeHTTP`."""
        is_record = isinstance(thing, Held) and thing.node.form == Form.ITEMS
        kind = thing.node.one(Part.TYPE) if isinstance(thing, Held) and is_record else None
        symbol = self.code.symbol_of(self.code.value(kind)) if kind else None
        for member in self.code.index.members(symbol) if symbol else ():
            if member.name == "ServeHTTP" and (node := self.code.node_of(member)):
                return Held(node, self.frame_of(node))
        return thing
