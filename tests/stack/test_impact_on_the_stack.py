"""`impact` and entry points, across routes, tables and variables."""

import pytest

from lodemap.frameworks.routes import flask

BLOG = """
    #- schema.sql
    CREATE TABLE post (id INTEGER PRIMARY KEY, title TEXT NOT NULL, body TEXT);
    #- store.py
    import os, sqlite3
    def connect():
        return sqlite3.connect(os.environ["BLOG_DB"])
    def rename(id, title):
        connect().execute("UPDATE post SET title = ? WHERE id = ?", (title, id))
    def bodies():
        return connect().execute("SELECT body FROM post")
    #- app.py
    from flask import Flask
    from store import bodies, rename
    app = Flask(__name__, static_folder=None)
    @app.post("/posts/<int:id>")
    def edit(id):
        rename(id, "x")
    @app.get("/posts")
    def listing():
        return bodies()
    #- web/api.js
    export function save(id) { return fetch(`/posts/${id}`, { method: "POST" }); }
    export function submit() { return save(1); }
    #- .env
    BLOG_DB=sesame
"""


@pytest.fixture
def blog(repo):
    return repo.write(BLOG)


def urls(result):
    return sorted(row["url"] for row in result.get("routes", []))


def test_a_symbol_reaches_routes_above_and_tables_below(blog):
    assert urls(blog.ask("impact", "rename")) == ["/posts/<int:id>"]
    assert urls(blog.ask("impact", "connect", depth=1)) == ["/posts", "/posts/<int:id>"]
    [table] = blog.ask("impact", "edit")["tables"]
    assert (table["table"], table["operations"], table["line"], table["depth"]) == ("post", ["update"], 5, 1)


@pytest.mark.parametrize(
    ("target", "users", "routes"),
    [
        ("table:post", ["store.py::rename", "store.py::bodies"], ["/posts", "/posts/<int:id>"]),
        ("post.title", ["store.py::rename"], ["/posts/<int:id>"]),
        ("column:post.body", ["store.py::bodies"], ["/posts"]),
        ("BLOG_DB", ["store.py::connect"], ["/posts", "/posts/<int:id>"]),
        ("POST /posts/7", ["web/api.js::save"], ["/posts/<int:id>"]),
        ("route:/posts", [], ["/posts"]),
    ],
)
def test_a_table_column_variable_or_route_is_a_target(blog, target, users, routes):
    result = blog.ask("impact", target)
    assert ([row["within"] for row in result.get("uses", [])], urls(result)) == (users, routes)
    assert "sesame" not in str(result)


def test_the_users_of_a_client_break_with_its_route(blog):
    assert [row["within"] for row in blog.ask("impact", "/posts/7")["dependents"]] == ["web/api.js::submit"]


def test_an_unknown_column_gets_the_nearest(blog):
    assert "post.title" in blog.ask("impact", "column:post.titel")["message"]


def test_an_inline_handler_is_reached_only_by_its_own_lines(repo):
    repo.write("""
        #- app.js
        const app = require("express")();
        function load() { return 1; }
        app.get("/a", (req, res) => {
          res.send(load());
        });
        app.get("/b", (req, res) => res.end());
    """)
    assert urls(repo.ask("impact", "load")) == ["/a"]


def test_handlers_are_entry_points(blog):
    handlers = {row["id"]: row["command"] for row in blog.ask("overview")["handlers"]}
    assert handlers == {"app.py::edit": "POST /posts/<int:id>", "app.py::listing": "GET /posts"}
    assert "app.py::edit" in [row["id"] for row in blog.ask("flows")["flows"]]


def test_a_route_of_which_no_word_is_known_is_a_gap_and_matches_nothing(blog):
    blog.replace("app.py", '@app.get("/posts")', '@app.get(prefix() + "/<name>")')
    result = blog.ask("routes")
    assert (urls(result), [row["line"] for row in result["gaps"]]) == (["/posts/<int:id>"], [7])


def test_a_file_that_changes_under_a_reader_is_read_again_and_leaves_no_gap(blog, monkeypatch):
    def edit_first(code, found):
        monkeypatch.setattr(flask, "find", find)
        blog.replace("app.py", '"/posts")', '"/all")')
        find(code, found)

    find = flask.find
    monkeypatch.setattr(flask, "find", edit_first)
    result = blog.ask("routes")
    assert (urls(result), result.get("gaps")) == (["/all", "/posts/<int:id>"], None)
