"""Django REST framework: the routes that a router makes of its viewsets."""

from collections.abc import Iterator
from typing import Final

from lodemap.frameworks.routes import python_objects as py
from lodemap.frameworks.values import Values
from lodemap.model.sketch import Form, Node

ROUTERS: Final = frozenset({"rest_framework.DefaultRouter", "rest_framework.SimpleRouter"})
_OF_LIST: Final = {"list": "GET", "create": "POST"}
_OF_DETAIL: Final = {"retrieve": "GET", "update": "PUT", "partial_update": "PATCH", "destroy": "DELETE"}
_VERB_OF: Final = _OF_LIST | _OF_DETAIL


def inherited_actions(bases: set[str]) -> dict[str, str]:
    """Give the actions of DRF's own classes, whose names spell them, each with its method."""
    names = " ".join(base.partition(".")[2] for base in bases if base.startswith("rest_framework."))
    names = names.replace("ReadOnlyModelViewSet", "List Retrieve")
    names = names.replace("ModelViewSet", "List Create Retrieve Update Destroy")
    return {action: verb for action, verb in _VERB_OF.items() if action.split("_")[-1].title() in names}


def guards(code: Values, view: Node) -> tuple[str, ...]:
    lists = (code.member(view, f"{kind}_classes") for kind in ("authentication", "permission", "throttle"))
    return tuple(filter(None, (py.named(code, one) for each in lists for one in py.elements(code, each))))


def registered(
    code: Values, router: Node, call: Node, view: Node
) -> Iterator[tuple[str, tuple[str, ...], str]]:
    """List the regular expression, methods and handler of each route that one `register` makes."""
    given = router.argument(None, "trailing_slash")
    ending = "" if given and given.text == "false" else "/"
    prefix = code.pattern(call.argument(0, "prefix"))
    name = code.text(code.member(view, "lookup_url_kwarg")) or code.text(code.member(view, "lookup_field"))
    lookup = f"(?P<{name or 'pk'}>{code.text(code.member(view, 'lookup_value_regex')) or '[^/.]+'})"

    def url(is_detail: bool, tail: str = "") -> str:
        joined = "/".join(filter(None, (prefix, lookup * is_detail, tail)))
        return joined and joined + ending

    inherited = inherited_actions(py.outside_bases(code, view))
    for action, verb in _VERB_OF.items():
        if (method := code.member(view, action)) or action in inherited:
            yield url(action in _OF_DETAIL), (verb,), code.name_of(method or view)
    classes = [one for one in code.ancestors(view) if one.form == Form.CLASS]
    for method in (one for holder in classes for one in holder.parts if one.form == Form.FUNCTION):
        if (extra := method.decorator("action")) and code.member(view, method.text) is method:
            detail, tail = extra.argument(1, "detail"), extra.argument(2, "url_path")
            yield (
                url(bool(detail and detail.text == "true"), code.pattern(tail) if tail else method.text),
                py.listed_methods(code, extra.argument(0, "methods")) or ("GET",),
                code.name_of(method),
            )
