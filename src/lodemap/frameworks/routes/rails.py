"""Rails' routing language, followed as its own mapper follows it."""

import re
from collections.abc import Callable
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from lodemap.frameworks.gaps import gap_at
from lodemap.frameworks.inflection import plural, singular
from lodemap.frameworks.routes import controllers, rails_app
from lodemap.frameworks.routes.controllers import spelled
from lodemap.frameworks.routes.wiring import ANY_METHOD, Route, Wiring
from lodemap.frameworks.values import HOLE, Values
from lodemap.model.sketch import Form, Node, Part

_Options = dict[str, Node]
_VERBS: Final = ("get", "post", "put", "patch", "delete", "options", "match")
_ACTIONS: Final = {
    "index": ("collection", ("GET",)),
    "create": ("collection", ("POST",)),
    "new": ("new", ("GET",)),
    "edit": ("member", ("GET",)),
    "show": ("member", ("GET",)),
    "update": ("member", ("PATCH", "PUT")),
    "destroy": ("member", ("DELETE",)),
}
_INHERITED: Final = ("only", "except", "to", "action", "via", "path_names", "format")
_NO_ROUTES: Final = frozenset({"direct", "resolve", "default_url_options", "require", "require_relative"})
_SHORTHAND: Final = re.compile(r"/?([-\w]+(?:/[-\w]+)*)/([-\w]+)")


class _Resource(Struct, frozen=True):
    collection: str
    member: str
    nested: str
    is_single: bool


class _Scope(Struct, frozen=True):
    path: str = ""
    module: str = ""
    controller: str = ""
    shallow_path: str = ""
    is_shallow: bool = False
    resource: _Resource | None = None
    level: str = ""
    """`resource` right inside its block, or else `collection`, `member`, `new` or `nested`."""
    options: _Options = {}
    guards: tuple[str, ...] = ()
    is_mounted: bool = True


def find(code: Values, found: Wiring) -> None:
    files = (
        code.sketch(path) for path in controllers.paths_like(code, "config/routes.rb", "config/routes/*.rb")
    )
    calls = [call for root in files if root for call in root.walk(Form.CALL)]
    draws = [one for one in calls if one.text in ("draw", "append", "prepend") and one.receiver]
    _Mapper(code, found, [one for one in draws if one.receiver and one.receiver.text == "routes"]).run()
    rails_app.find(code, found)


def _block(call: Node) -> Node | None:
    return next((one for one in call.all(Part.BODY) if one.form == Form.FUNCTION), None)


def _engine(draw: Node) -> str:
    name = spelled(draw.receiver.receiver if draw.receiver else None)
    return name if name.endswith("Engine") else ""


class _Mapper:
    def __init__(self, code: Values, found: Wiring, draws: list[Node]) -> None:
        self.code, self.found, self.draws = code, found, draws
        self.actions = rails_app.Actions(code)
        self.concerns: dict[str, Node] = {}
        self.open: list[Node] = []
        self.seen: set[Node] = set()
        self.words: dict[str, Callable[[Node, _Scope], None]] = {
            **dict.fromkeys(_VERBS, self._match),
            **dict.fromkeys(("resources", "resource"), self._resources),
            **dict.fromkeys(
                ("scope", "namespace", "controller", "shallow", "with_options", "defaults"), self._scope
            ),
            **dict.fromkeys(("member", "collection", "new", "nested"), self._level),
            **dict.fromkeys(("authenticate", "authenticated", "unauthenticated"), self._guarded),
            "root": self._root,
            "mount": self._mount,
            "draw": self._draw,
            "concern": self._concern,
            "concerns": lambda call, scope: self._apply_concerns(call.items, scope),
        }

    def run(self) -> None:
        for draw in sorted(self.draws, key=_engine):
            if draw not in self.seen:
                self._route_set(draw, _Scope(is_mounted=not _engine(draw)))

    def _route_set(self, draw: Node, scope: _Scope) -> None:
        self.seen.add(draw)
        self._enter(
            _block(draw), replace(scope, module=self.actions.isolated_module(_engine(draw), draw.path))
        )

    def _enter(self, block: Node | None, scope: _Scope) -> None:
        """A concern or a file that includes itself is followed once."""
        if block and block not in self.open:
            self.open.append(block)
            self._statements(block, scope)
            self.open.pop()

    def _statements(self, block: Node, scope: _Scope) -> None:
        for node in (one for one in block.parts if one.part in (Part.BODY, Part.ELSE)):
            if node.form in (Form.IF, Form.OTHER):
                self._statements(node, scope)
            elif node.form == Form.CALL and not node.receiver and node.text in self.words:
                self.words[node.text](node, scope)
            elif node.form == Form.CALL and node.text not in _NO_ROUTES and _block(node):
                self._enter(_block(node), scope)
            elif node.form in (Form.CALL, Form.NAME) and node.text not in _NO_ROUTES and not node.receiver:
                self.found.gaps.append(gap_at(node, f"the routes of `{node.text}` are not read"))

    def _options(self, call: Node) -> _Options:
        options = call.labelled
        for item in call.items:
            spread = self.code.value(item.value) if item.form == Form.SPREAD and item.value else item
            if item.form == Form.SPREAD and spread.form != Form.ITEMS:
                self.found.gaps.append(gap_at(call, controllers.RUN_TIME_OPTION))
            options = (
                self.code.value(spread).labelled | options
                if self.code.value(spread).form == Form.ITEMS
                else options
            )
        return options

    def _text(self, node: Node | None, default: str = "") -> str:
        if not node:
            return default
        return "" if (node.form, node.text) == (Form.CONSTANT, "null") else self.code.pattern(node)

    def _names(self, nodes: list[Node]) -> list[Node]:
        given = (
            one
            for node in nodes
            if node.form not in (Form.PAIR, Form.SPREAD)
            for one in controllers.elements(self.code, node)
        )
        return [one for one in given if one in nodes or not one.label]

    def _within(self, scope: _Scope, level: str) -> _Scope:
        """Step from a resource's block to one of its levels."""
        if scope.level != "resource" or not (resource := scope.resource):
            return scope
        base = scope.path
        if level in ("member", "nested") and scope.is_shallow and not resource.is_single:
            base = scope.shallow_path
        ends = {"member": resource.member, "nested": resource.nested}
        end = (
            f"{resource.collection}/{self._action_path('new', scope)}"
            if level == "new"
            else ends.get(level, resource.collection)
        )
        return replace(scope, path=f"{base}/{end}", level=level)

    def _action_path(self, action: str, scope: _Scope) -> str:
        names = scope.options.get("path_names")
        return self._text(self.code.value(names).labelled.get(action) if names else None, action)

    def _narrowed(self, scope: _Scope, options: _Options, path: str = "", module: str = "") -> _Scope:
        shallow_path = self._text(options.get("shallow_path"), "" if scope.level == "nested" else path)
        return replace(
            scope,
            path=f"{scope.path}/{path}",
            module="/".join(filter(None, (scope.module, self._text(options.get("module"), module)))),
            controller=self._text(options.get("controller"), scope.controller),
            shallow_path=f"{scope.shallow_path}/{shallow_path}",
            is_shallow=options["shallow"].text == "true" if "shallow" in options else scope.is_shallow,
            options=scope.options | {name: options[name] for name in _INHERITED if name in options},
        )

    def _scope(self, call: Node, scope: _Scope) -> None:
        options, name = self._options(call), "/".join(map(self._text, self._names(call.items)))
        if call.text == "namespace":
            scope, path = self._within(scope, "nested"), self._text(options.get("path"), name)
            inner = self._narrowed(
                scope,
                {"shallow_path": options.get("path") or call.items[0]} | options if call.items else options,
                path,
                name,
            )
        elif call.text == "controller":
            inner = replace(scope, controller=name)
        else:
            inner = self._narrowed(scope, options, name or self._text(options.get("path")))
        self._enter(_block(call), replace(inner, is_shallow=True) if call.text == "shallow" else inner)

    def _level(self, call: Node, scope: _Scope) -> None:
        self._enter(_block(call), self._within(scope, call.text))

    def _guarded(self, call: Node, scope: _Scope) -> None:
        self._enter(_block(call), replace(scope, guards=(*scope.guards, call.text)))

    def _resources(self, call: Node, outer: _Scope) -> None:
        options, is_single = self._options(call), call.text == "resource"
        limits: _Options = {name: options.pop(name) for name in ("only", "except") if name in options}
        scope = self._narrowed(self._within(outer, "nested"), options)
        for name in map(self._text, self._names(call.items)):
            path, key = self._text(options.get("path"), name), self._text(options.get("param"), "id")
            owner = singular(self._text(options.get("as"), name))
            ends = (path, path) if is_single else (f"{path}/:{key}", f"{path}/:{owner}_{key}")
            controller = self._text(options.get("controller"), plural(name) if is_single else name)
            inner = replace(
                scope, controller=controller, resource=_Resource(path, *ends, is_single), level="resource"
            )
            self._enter(_block(call), inner)
            self._apply_concerns([options["concerns"]] if "concerns" in options else [], inner)
            for action in self._resource_actions(call, limits or scope.options):
                level, verbs = _ACTIONS[action]
                end = self._action_path(action, inner) if action == "edit" else ""
                self._add(call, self._within(inner, level), verbs, end, f"{controller}#{action}")

    def _resource_actions(self, call: Node, options: _Options) -> list[str]:
        only, excepted = (
            self.code.texts(options[name]) if name in options else [] for name in ("only", "except")
        )
        if only is None or excepted is None:
            self.found.gaps.append(gap_at(call, controllers.RUN_TIME_OPTION))
            return []
        left_out = {*excepted, *(["index"] if call.text == "resource" else [])}
        if "only" not in options and self.actions.is_api_only(call.path):
            left_out |= {"new", "edit"}
        return [one for one in _ACTIONS if one not in left_out and ("only" not in options or one in only)]

    def _concern(self, call: Node, _: _Scope) -> None:
        if block := _block(call):
            self.concerns[self._text(call.argument(0))] = block

    def _apply_concerns(self, names: list[Node], scope: _Scope) -> None:
        for name in self._names(names):
            if not (block := self.concerns.get(self._text(name))):
                self.found.gaps.append(gap_at(name, "this concern is not a block"))
            self._enter(block, scope)

    def _draw(self, call: Node, scope: _Scope) -> None:
        folder = call.path.rpartition("config/routes")[0]
        if not (file := self.code.sketch(f"{folder}config/routes/{self._text(call.argument(0))}.rb")):
            self.found.gaps.append(gap_at(call, "the included file is not found"))
        self._enter(file, scope)

    def _pair(self, call: Node) -> tuple[str, Node] | None:
        """Find `"path" => target`, whose key is a string and no symbol."""
        source = self.code.index.source(call.path)
        start = call.of.end if call.of else call.start
        for item in call.all(Part.ITEM):
            if item.form == Form.PAIR and item.value:
                return self._text(item.one(Part.TARGET)), item.value
            if item.label and source[start : item.start].rstrip(b"=> \t\r\n").endswith((b'"', b"'")):
                return item.label.strip('"'), item
            start = item.end
        return None

    def _match(self, call: Node, outer: _Scope) -> None:
        options = outer.options | self._options(call)
        is_single = outer.resource and outer.resource.is_single
        scope = self._within(outer, self._text(options.get("on"), "member" if is_single else "nested"))
        via = self.code.texts(options.get("via")) if call.text == "match" else [call.text]
        if via is None:
            self.found.gaps.append(gap_at(call, controllers.RUN_TIME_OPTION))
        verbs = tuple(ANY_METHOD if one == "all" else one.upper() for one in via or ["all"])
        names = self._names(call.items)
        if not names and (pair := self._pair(call)):
            self._add(call, scope, verbs, pair[0], self._target(pair[1], pair[0], options, scope))
        for node in names:
            path = name = self._text(node)
            if self.code.written(node).startswith(":"):
                is_bare = (
                    scope.level in ("collection", "member", "new") and name in _ACTIONS and name != "edit"
                )
                path = self._text(options.get("path"), "" if is_bare else self._action_path(name, scope))
            self._add(call, scope, verbs, path, self._target(options.get("to"), name, options, scope))

    def _target(self, to: Node | None, path: str, options: _Options, scope: _Scope) -> str | Node:
        """Give `controller#action`, or else the Rack application."""
        given = self.code.value(to) if to else None
        if to and given and given.form not in (Form.TEXT, Form.TEMPLATE):
            return to
        if "#" in (target := self._text(given)):
            return target
        action = target or self._text(options.get("action"))
        if not action and (short := _SHORTHAND.fullmatch(path.removesuffix("(.:format)"))):
            return f"{short[1]}#{short[2]}".replace("-", "_")
        controller = self._text(options.get("controller"), scope.controller)
        return f"{controller}#{action or path.strip('/').replace('-', '_')}"

    def _root(self, call: Node, scope: _Scope) -> None:
        options = scope.options | self._options(call)
        target = self._target(options.get("to") or call.argument(0), "", options, scope)
        self._add(call, self._within(scope, "collection"), ("GET",), "", target)

    def _mount(self, call: Node, scope: _Scope) -> None:
        app, at = call.argument(0), call.labelled.get("at")
        if app and app.form == Form.PAIR:
            at, app = app.value, app.one(Part.TARGET)
        own = [draw for draw in self.draws if _engine(draw) and _engine(draw) == spelled(app)]
        path = self._text(at, HOLE)
        for draw in own:
            self._route_set(draw, _Scope(path=f"{scope.path}/{path}", guards=scope.guards))
        if app and not own:
            self._add(call, scope, (ANY_METHOD,), path, app)
            self.found.gaps.append(gap_at(call, "the routes inside a mounted application are not read"))

    def _add(self, call: Node, scope: _Scope, verbs: tuple[str, ...], path: str, target: str | Node) -> None:
        url = re.sub("/+", "/", f"/{scope.path}/{path}").rstrip("/")
        url = re.sub(r"/(\(+)/?", r"\1/", url).removesuffix("(.:format)")
        if (formatted := (scope.options | call.labelled).get("format")) and formatted.text == "true":
            url = f"{url.removesuffix('.:format')}.:format"
        if HOLE in url:
            self.found.gaps.append(gap_at(call, controllers.RUN_TIME_PATH))
        if isinstance(target, str):
            name = target[1:] if target.startswith("/") else f"{scope.module}/{target}".lstrip("/")
            handler, callbacks = self.actions.find(name, call.path)
        else:
            handler, callbacks = controllers.label_of(self.code, target, "call"), []
        self.found.routes.append(
            Route(
                methods=verbs,
                url=re.sub(r"^(\(+)/([^)]*\)+)$", r"/\1\2", url) or "/",
                framework="rails",
                path=call.path,
                line=call.line,
                handler=handler,
                handler_lines=None if isinstance(target, str) else controllers.lines_of(self.code, target),
                middleware=(*scope.guards, *callbacks),
                is_mounted=scope.is_mounted,
            )
        )
