import pytest

from lodemap.frameworks.routes.urls import join, matches
from lodemap.frameworks.routes.wiring import Route
from lodemap.frameworks.values import HOLE

# The route, the URLs that reach it, and those that do not. `~` is a hole, and `^` starts a regex.
CASES = [
    ("/", "/ http://localhost:80 /?a=1", "/a ~ /~"),
    ("/users", "/users/ users https://a.example/users?q=/1#top /users~ ~/users", "/users/1 /~ /user"),
    ("/api/users", "~/users //~/api/users", "/users ~/api"),
    ("/users/me", "/users/me", "/users/~ /users/{id}"),
    ("/users/<int:id>", "/users/7 /users/~ /users/:key /users/{id} /users/${id}", "/users/me /users"),
    ("/users/{id}/posts", "/users/a/posts /users/<id>/posts", "/users/posts /users/a/b/posts"),
    ("/users/{id:[0-9]{2}}", "/users/12", "/users"),
    ("/users/{id?}", "/users /users/1", "/users/1/2"),
    ("/users/:id?", "/users /users/1", "/users/1/2"),
    ("/users{/:id}", "/users /users/1", "/users/1/2"),
    (r"/users/:id(\d+)", "/users/1", "/users/me"),
    ("/users/[id]", "/users/1 /users/[key]", "/users ~/other"),
    ("/docs/[[...slug]]", "/docs /docs/a/b", "/doc"),
    ("/files/*rest", "/files/a/b.txt /files/~", "/file/a"),
    ("/files/<path:name>/edit", "/files/a/b/edit", "/files/a/b"),
    ("/files/{name:path}", "/files/a/b", "/a"),
    ("/posts/:id(.:format)", "/posts/1 /posts/1.json /posts/:key(.:format)", "/posts"),
    ("/posts(/page/:n)(.:format)", "/posts /posts.json /posts/page/2", "/posts/page /postscript"),
    ("/~/users", "/v1/users /a/b/users", "/v1/posts"),
    ("/~", "", "/users"),
    (r"^/year/(?P<year>[0-9]{4})/", "/year/2020 /year/~ /year/{y}/", "/year/20 /year/~/a"),
    (r"^/<int:id>/feed\.(rss|atom)/?", "/1/feed.rss /~/feed.atom", "/1/feed.txt /~/other"),
    (r"^/list(?:/(?P<page>\d+))?", "/list /list/2 /list/~", "/list/a"),
    ("^/broken(", "", "/broken"),
]


@pytest.mark.parametrize(("url", "hits", "misses"), CASES)
def test_a_url_reaches_a_route(url, hits, misses):
    written = url.lstrip("^").replace("~", HOLE)
    route = Route(methods=("GET",), url=written, is_regex=url[0] == "^", framework="", path="", line=1)
    asked = f"{hits} {misses}".split()
    assert [one for one in asked if matches(route, one.replace("~", HOLE))] == hits.split()


def test_pieces_are_joined_by_one_slash():
    assert [join(), join("api/", "/v1", ""), join("/api", "/"), join("/", "a/")] == [
        "/",
        "/api/v1",
        "/api/",
        "/a/",
    ]
