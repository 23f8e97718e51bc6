"""Gin: groups, which take the middleware that their parent has at that moment."""

from typing import Final

from lodemap.frameworks.routes.dialect import VERBS, Dialect
from lodemap.frameworks.routes.following import Thing
from lodemap.frameworks.routes.routers import Handle, Handler, Router, Use
from lodemap.frameworks.routes.wiring import ANY_METHOD, Wiring
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Node

_GIN: Final = "github.com/gin-gonic/gin"
_VERBS: Final = {verb: verb for verb in VERBS.values() if verb != ANY_METHOD} | {"Any": ANY_METHOD}
_STATIC: Final = {"Static": "/*filepath", "StaticFS": "/*filepath", "StaticFile": "", "StaticFileFS": ""}


def find(code: Values, found: Wiring) -> None:
    _Gin(code, found).read(code.sketches_with(("go",), "gonic"))


class _Gin(Dialect):
    NAME = "gin"
    MAKERS = {f"{_GIN}.New": True, f"{_GIN}.Default": True}
    TYPES = {f"{_GIN}.{name}": name == "Engine" for name in ("Engine", "RouterGroup", "IRouter", "IRoutes")}
    METHODS = frozenset({*_VERBS, *_STATIC, "Group", "Use", "Handle", "Match"})
    KEEPS_CLOSING_SLASH = True

    def on_method(self, router: Router, call: Node, arguments: list[Thing]) -> Thing | None:
        if not arguments:
            return None
        first, *rest = arguments
        if call.text == "Group":
            router, arguments = router.below(self.text(first)), rest
        if call.text in ("Group", "Use"):
            router.steps += [Use(call, "", self.name(one)) for one in arguments]
        elif call.text in _VERBS:
            self.handle(router, call, (_VERBS[call.text],), first, rest)
        elif call.text in _STATIC:
            url = self.text(first).rstrip("/") + _STATIC[call.text]
            router.steps.append(Handle(call, url, ("GET",), Handler(f"{_GIN}.{call.text}")))
        elif rest:
            self.handle(router, call, self.methods(first), rest[0], rest[1:])
        return router
