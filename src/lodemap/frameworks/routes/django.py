"""Django's URL tables and its MIDDLEWARE setting."""

from collections.abc import Iterator
from typing import Final

from msgspec import Struct

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.routes import drf
from lodemap.frameworks.routes import python_objects as py
from lodemap.frameworks.routes.wiring import ANY_METHOD, Middleware, Route, Wiring
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_RULES: Final = {"django.path": False, "django.re_path": True, "django.url": True}
"""Whether each takes a regular expression."""
_ONLY: Final = {"require_GET": "GET", "require_POST": "POST", "require_safe": "GET"}
_LISTING: Final = ("require_http_methods", "api_view")
_METHODS_OF_BASE: Final = {
    f"{package}.{name}": methods.split()
    for package, names, methods in (
        ("django", "View", ""),
        ("django", "TemplateView ListView DetailView", "GET"),
        ("django", "FormView CreateView UpdateView LoginView PasswordChangeView", "GET POST PUT"),
        ("django", "DeleteView", "GET POST DELETE"),
    )
    for name in names.split()
}
_MOST_LEVELS: Final = 16


class _Place(Struct, frozen=True):
    url: str = "/"
    is_regex: bool = False
    is_mounted: bool = True
    inside: tuple[Node, ...] = ()


def find(code: Values, found: Wiring) -> None:
    tables, roots = _Tables(code, found), []
    for settings in code.sketches_with(py.PYTHON, "ROOT_URLCONF", "MIDDLEWARE"):
        names = code.bindings(settings)
        roots += [tables.module(code.text(one), settings) for one in names.get("ROOT_URLCONF", ())]
        for one in py.held(code, names["MIDDLEWARE"][0]) if "MIDDLEWARE" in names else ():
            if dotted := code.text(one):
                module, _, name = dotted.rpartition(".")
                own = (file := tables.module(module, settings)) and code.exported(file, name)
                name = code.name_of(own) if own else dotted
                found.middleware.append(
                    Middleware(name=name, framework="django", path=one.path, line=one.line)
                )
    for root in dict.fromkeys(filter(None, roots)):
        tables.read_file(root, _Place())
    others = code.sketches_with(py.PYTHON, "urlpatterns")
    # A table that includes others comes first, so that they get its prefixes.
    for root in sorted(others, key=lambda one: "include" not in code.bindings(one)):
        if root.path not in tables.reached:
            tables.read_file(root, _Place(is_mounted=False))


class _Tables:
    def __init__(self, code: Values, found: Wiring) -> None:
        self.code, self.found = code, found
        self.reached: set[str] = set()

    def module(self, dotted: str | None, near: Node) -> Node | None:
        """Find a module from the folders around a file, one of which is on Python's path."""
        folders = near.path.split("/")[:-1]
        for depth in range(len(folders) + 1) if dotted else ():
            stem = "/".join([*folders[:depth], *(dotted or "").split(".")])
            if root := self.code.sketch(f"{stem}.py") or self.code.sketch(f"{stem}/__init__.py"):
                return root
        return None

    def read_file(self, root: Node, place: _Place) -> bool:
        self.reached.add(root.path)
        variable = self.code.exported(root, "urlpatterns")
        if variable:
            self._read(py.held(self.code, variable), place)
        return bool(variable)

    def _value(self, node: Node) -> Node:
        """Stop at `router.urls` where the router's own class has that property."""
        value = self.code.value(node)
        return node if node.text == "urls" and value.form == Form.FUNCTION else value

    def _read(self, entries: list[Node], place: _Place) -> None:
        for entry in map(self._value, entries):
            if entry in place.inside or len(place.inside) > _MOST_LEVELS:
                continue
            self.reached.add(entry.path)
            inner = _Place(place.url, place.is_regex, place.is_mounted, (*place.inside, entry))
            maker = py.short(self.code.origin(entry.of)) if entry.form == Form.CALL else ""
            if maker in _RULES:
                self._rule(entry, inner, _RULES[maker])
            elif maker == "django.i18n_patterns":
                below = _Place(f"{place.url}<language>/", place.is_regex, place.is_mounted, inner.inside)
                listed = (one.value if one.form == Form.SPREAD else one for one in entry.items)
                self._read([one for each in listed for one in py.elements(self.code, each)], below)
            elif maker == "rest_framework.format_suffix_patterns":
                self._read(py.elements(self.code, entry.argument(0)), inner)
            elif not self._router(entry, place):
                self.found.gaps.append(gap_at(entry, "these routes are from outside or built at run time"))

    def _rule(self, call: Node, outer: _Place, is_regex: bool) -> None:
        piece = self._piece(call.argument(0, "route", "regex"))
        piece = piece.removeprefix("^").removesuffix("$").removesuffix(r"\Z") if is_regex else piece
        place = _Place(outer.url + piece, outer.is_regex or is_regex, outer.is_mounted, outer.inside)
        if not (view := call.argument(1, "view")):
            return
        value = self._value(view)
        if value.form == Form.CALL and py.short(self.code.origin(value.of)) == "django.include":
            self._include(call, value.argument(0, "arg"), place)
        elif value.form == Form.ITEMS or (value.form == Form.MEMBER and value.text == "urls"):
            self._include(call, value, place)
        else:
            for methods, handler, wrappers in self._handlers(view):
                self._add(call, place, methods, handler, wrappers)

    def _piece(self, node: Node | None) -> str:
        """Of a prefix that only a branch changes, take the default, and say so."""
        if not node:
            return HOLE
        pieces = []
        for part in node.items if node.form == Form.TEMPLATE else [node]:
            bound = self.code.assignments(part) if part.form == Form.NAME else []
            if len(bound) > 1 and all(any(one.around(Form.IF)) for one in bound[1:]):
                self.found.gaps.append(gap_at(bound[1], "a prefix may be changed at run time"))
                part = bound[0]
            pieces.append(self.code.pattern(part))
        return "".join(pieces)

    def _include(self, call: Node, target: Node | None, place: _Place) -> None:
        code = self.code
        if target and target.form == Form.ITEMS and len(target.items) > 1 and code.text(target.items[1]):
            target = target.items[0]
        if not target:
            return
        value, dotted = self._value(target), code.text(target)
        module = value if value.form == Form.FILE else self.module(dotted, call)
        if (module and self.read_file(module, place)) or self._router(value, place):
            return
        if dotted or module or value.form in (Form.MEMBER, Form.NAME):
            rest = ".*" if place.is_regex else "<path:rest>"
            below = _Place(place.url + rest, place.is_regex, place.is_mounted)
            self._add(call, below, (ANY_METHOD,), dotted or code.origin(value) or code.written(value), ())
            self.found.gaps.append(gap_at(call, "the routes below this mount are from outside"))
        else:
            self._read(py.elements(code, target), place)

    def _router(self, urls: Node, place: _Place) -> bool:
        code = self.code
        router = code.value(urls.of) if urls.form == Form.MEMBER and urls.text == "urls" and urls.of else None
        if not router or not (classes := py.made_from(code, router) & drf.ROUTERS):
            return False
        if router.of and code.value(router.of).form == Form.CLASS:
            self.found.gaps.append(gap_at(router, "a router's own class may add or change routes"))
        if "rest_framework.DefaultRouter" in classes:
            self._add(router, place, ("GET",), "rest_framework.routers.APIRootView", ())
        variable = router.parent
        for use in code.uses(variable) if variable and variable.form == Form.ASSIGN else ():
            call = next(use.around(Form.CALL), None)
            if call and call.text == "register" and call.receiver is use:
                self._viewset(router, call, place)
        return True

    def _viewset(self, router: Node, call: Node, place: _Place) -> None:
        views = py.objects(self.code, call.argument(1, "viewset"))
        if len(views) != 1 or views[0].form != Form.CLASS:
            self.found.gaps.append(gap_at(call, "the viewset is from outside or chosen at run time"))
            return
        for url, methods, handler in drf.registered(self.code, router, call, views[0]):
            below = _Place(place.url + url, place.is_regex or "(" in url, place.is_mounted)
            self._add(call, below, methods, handler, drf.guards(self.code, views[0]), "drf")

    def _handlers(
        self, view: Node, levels: int = 8
    ) -> Iterator[tuple[tuple[str, ...], str, tuple[str, ...]]]:
        code, value = self.code, self.code.value(view)
        if value.text == "as_view" and value.receiver:
            holder = code.value(value.receiver)
            if holder.form == Form.CLASS:
                mixins = (py.named(code, one) for one in holder.all(Part.BASE) if "Required" in one.text)
                yield self._methods(holder, value), code.name_of(holder), (*mixins, *drf.guards(code, holder))
            else:
                yield (ANY_METHOD,), py.named(code, value.receiver), ()
        elif value.form == Form.CALL and levels and value.items and value.items[0].form != Form.TEXT:
            for methods, handler, wrappers in self._handlers(value.items[0], levels - 1):
                yield methods, handler, (py.named(code, value), *wrappers)
        else:
            methods = tuple(_ONLY[one.text] for one in value.all(Part.DECORATOR) if one.text in _ONLY)
            if listing := value.decorator(*_LISTING):
                methods = py.listed_methods(code, listing.argument(0, "http_method_names")) or ("GET",)
            yield (
                methods or (ANY_METHOD,),
                py.named(code, view),
                py.wrappers(code, value, but=(*_ONLY, *_LISTING)),
            )

    def _methods(self, holder: Node, call: Node) -> tuple[str, ...]:
        if call.items and call.items[0].labelled:
            return tuple(verb.upper() for verb in call.items[0].labelled)
        bases = py.outside_bases(self.code, holder)
        if any(one.startswith("django.") and one.endswith("View") for one in bases - _METHODS_OF_BASE.keys()):
            return (ANY_METHOD,)
        verbs = {verb for verb, _ in py.verb_methods(self.code, holder)}
        verbs |= {verb for base in bases for verb in _METHODS_OF_BASE.get(base, ())}
        verbs |= set(drf.inherited_actions({one for one in bases if one.endswith("APIView")}).values())
        allowed = py.listed_methods(self.code, self.code.member(holder, "http_method_names")) or verbs
        return tuple(one for one in map(str.upper, py.VERBS) if one in verbs and one in allowed) or (
            ANY_METHOD,
        )

    def _add(
        self,
        call: Node,
        place: _Place,
        methods: tuple[str, ...],
        handler: str,
        wrappers: tuple[str, ...],
        framework: str = "django",
    ) -> None:
        route = Route(
            methods=methods,
            url=place.url,
            framework=framework,
            path=call.path,
            line=call.line,
            handler=handler,
            middleware=wrappers,
            name=self.code.text(call.argument(None, "name")) or "",
            is_regex=place.is_regex,
            is_mounted=place.is_mounted,
        )
        py.add(self.found, call, route)
