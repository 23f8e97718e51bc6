"""Less common ways to declare a route or an entry in Python, and a reader that fails."""

from contextlib import closing

from lodemap.frameworks.inventory import wiring_of
from lodemap.frameworks.routes import fastapi
from lodemap.index.worktree import Worktree

SUBCLASS = """
    #- app.py
    from flask import Flask
    class App(Flask):
        BODY
    app = App(__name__)
    @app.get("/a")
    def a(): ...
"""


def urls(repo):
    return {row["url"] for row in repo.ask("routes")["routes"]}


def test_a_subclass_of_flask_keeps_its_static_route(repo):
    repo.write(SUBCLASS.replace("BODY", "pass"))
    assert urls(repo) == {"/a", "/static/<path:filename>"}


def test_a_constructor_that_may_move_the_static_route_is_a_gap(repo):
    repo.write(SUBCLASS.replace("BODY", "def __init__(self, n): super().__init__(n, static_folder=None)"))
    assert urls(repo) == {"/a"}
    assert [gap["line"] for gap in repo.ask("routes")["gaps"]] == [4]


def test_a_fault_in_one_reader_is_a_gap_and_spares_the_rest(repo, monkeypatch):
    monkeypatch.setattr(fastapi, "find", lambda code, found: [][0])
    repo.write(SUBCLASS.replace("BODY", "pass"))
    assert "/a" in urls(repo)
    assert "left fastapi code partly unread" in repo.run("routes")
    assert "/a" in repo.run("impact", "app.py::a")


def test_starlette_route_tables(repo):
    repo.write("""
        #- app.py
        from starlette.applications import Starlette
        from starlette.routing import Mount, Route
        def home(request): ...
        app = Starlette(routes=[Route("/a", home), Mount("/users", routes=[Route("/{id}", home)])])
    """)
    assert urls(repo) == {"/a", "/users/{id}"}


def test_i18n_patterns_keep_their_routes(repo):
    repo.write("""
        #- settings.py
        ROOT_URLCONF = "urls"
        #- urls.py
        from django.conf.urls.i18n import i18n_patterns
        from django.urls import path
        def about(request): ...
        urlpatterns = i18n_patterns(path("about/", about))
    """)
    assert [row["handler"] for row in repo.ask("routes", url="/en/about/")["routes"]] == ["urls.py::about"]


def test_a_django_management_command_is_an_entry(repo):
    repo.write("""
        #- shop/management/commands/restock.py
        from django.core.management.base import BaseCommand
        class Command(BaseCommand):
            def handle(self, *args, **options): ...
    """)
    with closing(Worktree(repo.root)) as tree, tree.open() as index:
        assert "Command.handle" in repr(wiring_of(index).entries)


def test_an_app_that_arrives_as_an_untyped_parameter_is_a_gap(repo):
    repo.write("""
        #- plugin.py
        from flask import Flask
        def untyped(app):
            @app.route("/lost")
            def lost(): ...
        def typed(app: Flask):
            @app.route("/kept")
            def kept(): ...
    """)
    assert urls(repo) == {"/kept"}
    assert [gap["line"] for gap in repo.ask("routes")["gaps"]] == [3]
