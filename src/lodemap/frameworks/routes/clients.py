"""The HTTP requests that the repository's own code makes, and the routes that they reach."""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from msgspec import Struct

from lodemap.frameworks.code import SELVES
from lodemap.frameworks.gaps import Gap, gap_at, guarded
from lodemap.frameworks.routes.reach import filled_later, mentions_of, users_of
from lodemap.frameworks.routes.urls import matches
from lodemap.frameworks.routes.wiring import ANY_METHOD, Route
from lodemap.frameworks.values import HOLE, Values
from lodemap.index.derived import traced
from lodemap.index.view import Index
from lodemap.model.sketch import Form, Node, Part

_WORDS: Final = {
    ("javascript", "typescript", "vue", "svelte", "astro"): ("fetch", "axios"),
    ("python",): ("requests", "httpx"),
    ("go",): ("NewRequest", "NewRequestWithContext", "Get", "Post", "PostForm", "Head"),
}
_VERBS: Final = frozenset({"get", "post", "put", "patch", "delete", "head", "options"})
_FETCH: Final = re.compile(r"(window\.|globalThis\.|self\.)?fetch|(node-fetch|cross-fetch|undici\.fetch)")
_AXIOS: Final = re.compile(r"axios(?:\.default)?(?:\.create\(\)|\.AxiosInstance\(\))?(?:\.(\w+))?")
_PYTHON: Final = re.compile(r"(requests|httpx)(?:\.(?:[Ss]ession|Client|AsyncClient)\(\))?\.(\w+)")
_GO: Final = re.compile(r"net/http(?:\.DefaultClient|\.Client\(\))?\.(\w+)")
_MAKERS: Final = re.compile(r"axios\.create|(requests|httpx)\.([Ss]ession|Client|AsyncClient)")
_HOST: Final = re.compile(rf"(?:[\w{HOLE}]*:)?//([^/?#]*)")
_OWN_HOST: Final = re.compile(rf"(.*\.localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|[\w{HOLE}-]*)(:.*)?")
_PARAMETER: Final = re.compile(rf"[:<{{\[(*{HOLE}]")
_REST: Final = re.compile(r"\*|\.\.\.|path[:}]")
_MOST_WRAPPERS: Final = 3


class Request(Struct, frozen=True):
    method: str
    """In capitals, or `ANY_METHOD` if it is only known at run time."""
    url: str
    """With its base, any host and query, and a `HOLE` for each piece that is only known at run time."""
    path: str
    line: int
    within: str
    """The id of the symbol that makes it."""
    client: str


class Requests(Struct, frozen=True):
    calls: list[Request] = []
    gaps: list[Gap] = []


def requests_of(index: Index) -> Requests:
    return traced(index, _requests, Requests)


def own_path(request: Request) -> str | None:
    """Give the path that a request asks for, or None if it names a host that is somebody else's.

    A host without a dot is a service next door, and an unknown start is taken for our own address.
    """
    url = request.url
    if host := _HOST.match(url):
        if not _OWN_HOST.fullmatch(host[1]):
            return None
        url = url[host.end() :]
    path = re.split(r"[?#]", url)[0]
    return path if path.startswith(HOLE) else "/" + path.lstrip("/")


def hits(request: Request, routes: Iterable[Route]) -> list[Route]:
    """List the most specific routes whose method and path fit."""
    if (path := own_path(request)) is None:
        return []
    method = "GET" if request.method == "HEAD" else request.method
    fitting = [
        route
        for route in routes
        if (method == ANY_METHOD or {method, request.method, ANY_METHOD} & set(route.methods))
        and matches(route, path)
    ]
    best = min((_vagueness(route, path) for route in fitting), default=None)
    return [route for route in fitting if _vagueness(route, path) == best]


def _vagueness(route: Route, path: str) -> tuple[bool, list[bool], int]:
    """A known segment is best met by a word, and an unknown one by a parameter."""
    segments = route.url.strip("/").split("/"), path.lstrip(HOLE).strip("/").split("/")
    # After an unknown base, only the ends line up.
    start = max(len(segments[0]) - len(segments[1]), 0) if path.startswith(HOLE) else 0
    pairs = zip(segments[0][start:], segments[1], strict=False)
    misfits = [bool(_PARAMETER.search(offered)) != (asked == HOLE) for offered, asked in pairs]
    return bool(_REST.search(route.url)), misfits, start


class _Caller(Values):
    """Reads an expression inside a wrapper as one of its calls makes it."""

    def __init__(self, index: Index) -> None:
        super().__init__(index)
        self.given: dict[Node, Node] = {}

    def value(self, node: Node) -> Node:
        found = super().value(node)
        if found.form == Form.OPERATION and found.text in ("||", "??", "or") and found.items:
            first = self.value(found.items[0])
            is_setting = self.origin(first).startswith(("process.env", "import.meta.env", "os."))
            return self.value(found.items[-1]) if is_setting else first
        if (given := self.given.get(found)) and found.text:
            return self.value(given)
        if given:
            keys = (one.label for one in found.all(Part.TARGET)[0].parts if one.text == node.text)
            entry = self.option(given, next(keys, node.text))
            return self.value(entry) if entry else found
        later = filled_later(self, found) if not found.value else None
        return super().value(later) if later else found

    def option(self, record: Node | None, key: str) -> Node | None:
        """Find an entry. Where it could be in something unknown, that stands for it."""
        if not record:
            return None
        held = self.value(record)
        if held.form != Form.ITEMS:
            is_left_out = held.form == Form.PARAMETER and held.parent in self.given
            return None if is_left_out else held
        for entry in reversed(held.parts):
            if entry.label == key:
                return entry
            if entry.form == Form.SPREAD and (inner := self.option(entry.value, key)):
                return held.labelled.get(key, inner) if inner.form != Form.TEXT and not inner.label else inner
        return None

    def passed(self, function: Node, call: Node) -> dict[Node, Node]:
        """Pair parameters with arguments. The function itself is a key, to say that its call is known."""
        own = [one for one in function.all(Part.PARAMETER) if one.text not in SELVES]
        pairs = ((one, call.argument(at, one.text) or one.value) for at, one in enumerate(own))
        return {function: call} | {parameter: argument for parameter, argument in pairs if argument}


class _Sent(Struct, frozen=True):
    client: str
    method: str
    url: str


def _requests(index: Index) -> Requests:
    found = Requests()
    with _Caller(index) as code:
        for call in _calls(code):
            made = []
            with guarded(found.gaps, "the request", call.path, call.line):
                made = _through_wrappers(code, call, call, _MOST_WRAPPERS)
            for place, sent in made:
                if HOLE in sent.url and not re.search(r"\w", re.sub(r"^\w+://|\?.*", "", sent.url)):
                    found.gaps.append(gap_at(place, "the URL is built at run time"))
                else:
                    within = code.name_of(next(place.around(Form.FUNCTION), place))
                    found.calls.append(
                        Request(sent.method, sent.url, place.path, place.line, within, sent.client)
                    )
        found.gaps.extend(Gap(path, 1, reason) for path, reason in code.unread.items())
    calls = sorted(dict.fromkeys(found.calls), key=lambda one: (one.path, one.line))
    return Requests(calls, list(dict.fromkeys(found.gaps)))


def _calls(code: Values) -> Iterator[Node]:
    roots = [root for languages, words in _WORDS.items() for root in _naming(code, languages, words)]
    makers = [
        call
        for root in roots
        for call in root.walk(Form.CALL)
        if call.text in ("create", "Session", "session", "Client", "AsyncClient")
        and _MAKERS.fullmatch(code.origin(call.of))
    ]
    roots += [user for path in dict.fromkeys(one.path for one in makers) for user in users_of(code, path)]
    calls = (call for root in dict.fromkeys(roots) for call in root.walk(Form.CALL))
    # An axios instance is called by any name. Go's functions have theirs, which spares resolving the rest.
    return (call for call in calls if not call.path.endswith(".go") or call.text in _WORDS["go",])


def _naming(code: Values, languages: tuple[str, ...], words: tuple[str, ...]) -> list[Node]:
    if "go" in languages:
        paths = {file.path for file in code.files_with(*words)} & {
            one.path for one in code.files_with("http")
        }
        return [root for path in sorted(paths) if path.endswith(".go") and (root := code.sketch(path))]
    roots = code.sketches_with(languages, *words)
    return [root for root in roots if "python" not in languages or code.imports(root, *words)]


def _through_wrappers(code: _Caller, call: Node, place: Node, depth: int) -> list[tuple[Node, _Sent]]:
    """Put a request at the calls of the function around it, if they tell more about its URL."""
    if not (sent := _sent(code, call)):
        return []
    function = next((one for one in place.around(Form.FUNCTION) if _is_named(one)), None)
    if HOLE not in sent.url or not depth or not function or function in code.given:
        return [(place, sent)]
    outer, found = code.given, []
    try:
        for use in mentions_of(code, function) if function.all(Part.PARAMETER) else ():
            if use.part == Part.OF and use.parent and use.parent.form == Form.CALL:
                code.given = outer | code.passed(function, use.parent)
                found += _through_wrappers(code, call, use.parent, depth - 1)
    finally:
        code.given = outer
    # An id that a caller fills in says nothing about which route is meant.
    shapes = {re.sub(r"\d+", HOLE, each.url) for each in (sent, *(each for _, each in found))}
    return found if len(shapes) > 1 else [(place, sent)]


def _is_named(function: Node) -> bool:
    return bool(function.text or function.label or function.part == Part.VALUE)


def _sent(code: _Caller, call: Node) -> _Sent | None:
    if not call.of or not (call.items or call.labelled):
        return None
    origin = _origin(code, call.of)
    if _FETCH.fullmatch(origin) or (
        call.of.form == Form.NAME and call.text == "fetch" and _is_lent(code, call)
    ):
        target = code.value(call.items[0])
        if target.text == "URL" and code.origin(target.argument(1)) == "import.meta.url":
            return None
        method = code.option(target.argument(1) if target.text == "Request" else call.argument(1), "method")
        return _Sent("fetch", _method(code, method), _url(code, call.argument(0)))
    if named := _AXIOS.fullmatch(origin):
        return _axios(code, call, named[1] or "request")
    if named := _PYTHON.fullmatch(origin):
        return _python(code, call, named[1], named[2])
    return _go(code, call, named[1]) if (named := _GO.fullmatch(origin)) else None


def _is_lent(code: Values, call: Node) -> bool:
    """SvelteKit and others hand their own `fetch` to a function, as in `load({ fetch })`."""
    found = code.definition(call.of) if call.of else None
    return bool(found and found.form == Form.PARAMETER)


def _origin(code: Values, callee: Node) -> str:
    """Go's `&http.Client{}` is a record and no call."""
    held = code.value(callee.of) if callee.form == Form.MEMBER and callee.of else None
    if held and held.form == Form.ITEMS and (kind := held.one(Part.TYPE)):
        return f"{code.origin(kind)}().{callee.text}"
    return code.origin(callee)


def _axios(code: _Caller, call: Node, name: str) -> _Sent | None:
    first = call.argument(0)
    name = name.removesuffix("Form")
    if name in _VERBS:
        method, url, config = name.upper(), first, call.argument(2 if name[0] == "p" else 1)
    elif name != "request":
        return None
    else:
        is_config = first and code.value(first).form == Form.ITEMS
        config = first if is_config else call.argument(1)
        method, url = _method(code, code.option(config, "method")), first
        url = code.option(config, "url") if is_config else first
    own = code.option(config, "baseURL")
    base = own if own and own.label == "baseURL" else _axios_base(code, call.receiver or call.of)
    return _Sent("axios", method, _based(code, base, url))


def _axios_base(code: _Caller, client: Node | None) -> Node | None:
    made = code.value(client) if client else None
    if made and made.form == Form.CALL and made.text == "create":
        return code.option(made.argument(0), "baseURL")
    settings = (
        one.value
        for root in code.sketches_with(next(iter(_WORDS)), "baseURL")
        for one in root.walk(Form.ASSIGN)
        if one.text == "baseURL" and code.origin(one.all(Part.TARGET)[0].of) == "axios.defaults"
    )
    return next(settings, None)


def _python(code: _Caller, call: Node, client: str, name: str) -> _Sent | None:
    if name in _VERBS:
        method, url = name.upper(), call.argument(0, "url")
    elif name in ("request", "stream"):
        method, url = _method(code, call.argument(0, "method")), call.argument(1, "url")
    else:
        return None
    base = code.value(call.receiver).argument(None, "base_url") if call.receiver else None
    return _Sent(client, method, _based(code, base, url))


def _go(code: _Caller, call: Node, name: str) -> _Sent | None:
    if name in ("Get", "Head", "Post", "PostForm"):
        return _Sent("net/http", name.removesuffix("Form").upper(), _url(code, call.argument(0)))
    if name in ("NewRequest", "NewRequestWithContext"):
        return _Sent("net/http", _method(code, call.argument(-3)), _url(code, call.argument(-2)))
    return None


def _method(code: _Caller, node: Node | None) -> str:
    if not node:
        return "GET"
    constant = code.origin(node).partition("net/http.Method")[2]
    return (constant or code.text(node) or ANY_METHOD).upper()


def _url(code: _Caller, node: Node | None) -> str:
    held = code.value(node) if node else None
    if held and held.form == Form.CALL and held.text in ("URL", "Request"):
        return code.pattern(held.argument(0))
    return re.sub(f"{HOLE}+", HOLE, code.pattern(node))


def _based(code: _Caller, base: Node | None, node: Node | None) -> str:
    url = _url(code, node)
    if not base or _HOST.match(url) or url == HOLE:
        return url
    return f"{_url(code, base).rstrip('/')}/{url.lstrip('/')}" if url else _url(code, base)
