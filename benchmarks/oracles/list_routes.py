"""Print an application's routes as JSON: the method, the path, and whether the repository declares it."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path


def is_here(module):
    return Path(getattr(module, "__file__", "/")).resolve().is_relative_to(Path.cwd().resolve())


def flask_routes(app):
    for rule in app.url_map.iter_rules():
        view = app.view_functions.get(rule.endpoint)
        module = sys.modules[getattr(view, "view_class", view).__module__] if view else None
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield method, rule.rule, not view or rule.endpoint == "static" or is_here(module)


def fastapi_routes(app):
    """Newer versions keep included routers nested in `app.routes`, so ask for the schema."""
    for url, methods in app.openapi()["paths"].items():
        yield from ((method.upper(), url, True) for method in methods)


def django_routes(patterns, prefix="/", is_own=True):
    for entry in patterns:
        url = prefix + str(entry.pattern).removeprefix("^").removesuffix("$").removesuffix(r"\Z")
        if hasattr(entry, "url_patterns"):
            module = entry.urlconf_module
            is_inside = entry.app_name != "admin" and (isinstance(module, list | tuple) or is_here(module))
            yield from django_routes(entry.url_patterns, url, is_own and is_inside)
        else:
            # DRF's DefaultRouter repeats each route with a format suffix.
            yield "", url, is_own and "format>" not in url


def routes(framework, name):
    if framework == "django":
        os.environ["DJANGO_SETTINGS_MODULE"] = name
        import_module("django").setup()
        return django_routes(import_module("django.urls").get_resolver().url_patterns)
    module, _, expression = name.partition(":")
    app = eval(expression, vars(import_module(module)))
    return flask_routes(app) if framework == "flask" else fastapi_routes(app)


if __name__ == "__main__":
    sys.path[0] = str(Path.cwd())
    print(json.dumps(list(routes(*sys.argv[1:]))))
