"""What frameworks are told about an expression: `probe(x)` marks it."""

from contextlib import closing

import pytest

from lodemap.frameworks.values import HOLE, Values
from lodemap.index.worktree import Worktree
from lodemap.languages.sketches import COVERED
from lodemap.model.sketch import Form

CASES = {
    "a framework's own example": (
        """
        #- flask/__init__.py
        class Blueprint:
            def route(self): ...
        def helper(): ...
        #- app.py
        import flask
        from flask import Blueprint
        bp = Blueprint()
        probe(bp.route)
        probe(flask.helper())
        """,
        ["flask.Blueprint().route", "flask.helper()"],
    ),
    "python": (
        r"""
        #- app/ext.py
        from flask import Blueprint as Plan
        bp = Plan("a", __name__)
        PREFIX = "/v" + "1"
        #- app/views.py
        import os.path
        from .ext import PREFIX, Plan, bp
        @probe(bp.get)
        def other(bp): ...
        def view(user):
            probe(bp.route)
            probe(Plan)
            probe(os.path.join)
            query = "a " "b"
            query += f" {PREFIX}/{user}\n"
            probe(query)
            probe("%s-%s" % (PREFIX, user))
        """,
        [
            "flask.Blueprint().get",
            "flask.Blueprint().route",
            "flask.Blueprint",
            "os.path.join",
            "a b /v1/?\n",
            "/v1-?",
        ],
    ),
    "javascript": (
        """
        #- router.js
        const { Router } = require("express");
        const router = Router();
        module.exports = router;
        #- paths.ts
        import express from "express";
        export const paths = { user: "/user" } as const;
        export default express();
        #- app.ts
        import app, { paths } from "./paths";
        const router = require("./router");
        probe(router.get); probe(app.use); probe(`${paths.user}/${id}`); probe(process.env.PORT);
        """,
        ["express.Router().get", "express().use", "/user/?", "process.env.PORT"],
    ),
    "go": (
        """
        #- go.mod
        module shop
        #- a.go
        package shop
        import ("fmt"; web "github.com/gin-gonic/gin")
        const Root = `/api`
        func Add(r *web.RouterGroup, id string) {
            g := r.Group("/a"); probe(g.GET); probe(fmt.Sprintf("%s/%s", Root, id))
        }
        """,
        ["github.com/gin-gonic/gin.RouterGroup().Group().GET", "/api/?"],
    ),
    "java": (
        """
        #- Paths.java
        class Paths { static final String ROOT = "/api", USER = ROOT + "/user"; }
        #- App.java
        import org.web.Client;
        class App { private Client client;
            void run(int id) { probe(client.get()); probe(Paths.USER + "/" + id); } }
        """,
        ["org.web.Client().get()", "/api/user/?"],
    ),
    "csharp": (
        """
        #- App.cs
        namespace Shop;
        class App { const string Root = @"/api";
            void Run(WebApplication app, int id) { probe(app.MapGroup(Root)); probe($"{Root}/{id}"); } }
        """,
        ["WebApplication().MapGroup()", "/api/?"],
    ),
    "php": (
        r"""
        #- a.php
        <?php
        use Illuminate\Support\Facades\Route;
        class A { const T = 'post'; function run($id) {
            probe(Route::get('/'));
            probe("from {$id->x} " . self::T);
            probe(<<<SQL
        id = $id
        SQL);
        } }
        """,
        ["Illuminate.Support.Facades.Route.get()", "from ? post", "id = ?"],
    ),
    "ruby": (
        """
        #- a.rb
        TABLE = "post"
        def run(id)
          probe(ENV.fetch("A"))
          probe(<<~SQL)
        from #{TABLE} #{id}
          SQL
        end
        """,
        ["ENV.fetch()", "from post ?"],
    ),
}


@pytest.mark.parametrize("language", CASES)
def test_values_are_followed_through_names_and_files(repo, language):
    files, expected = CASES[language]
    with closing(Worktree(repo.write(files).root)) as worktree, worktree.open() as index:
        for _ in "parsed", "cached":
            with Values(index) as code:
                calls = (
                    call for root in code.sketches_with(COVERED, "probe") for call in root.walk(Form.CALL)
                )
                probed = [call.argument(0) for call in calls if call.text == "probe"]
                told = [
                    code.origin(one) if code.pattern(one) == HOLE else code.pattern(one) for one in probed
                ]
            assert [one.replace(HOLE, "?").strip() for one in told] == [one.strip() for one in expected]
