"""Routes in JavaScript, TypeScript and Go, each as `METHOD url handler middleware...`."""

from contextlib import closing

import pytest

from lodemap.frameworks.inventory import wiring_of
from lodemap.frameworks.values import HOLE
from lodemap.index.worktree import Worktree

CASES = {
    "express mounts, chains and order": (
        """
        #- app.js
        const express = require("express");
        const { auth, fail, show, save } = require("./handlers");
        const app = express();
        app.use(express.json());
        app.get("env"); new Map().get("/no", show);
        app.get(["/", "/home"], (req, res) => {
          res.end();
        });
        app.use(auth);
        app.use("/api", require("./users"));
        require("./extra")(app, "/x");
        app.route("/book").get(show).put([auth], save);
        app.use(fail);
        module.exports = app;
        #- handlers.js
        exports.auth = function (req, res, next) {};
        exports.fail = (error, req, res, next) => {};
        exports.show = () => {};
        exports.save = () => {};
        #- users.js
        const { Router } = require("express");
        const handlers = require("./handlers");
        const router = (module.exports = Router());
        const safely = (handler) => handler;
        router.get("/users/:id", safely(handlers.show));
        #- extra.js
        const { save } = require("./handlers");
        module.exports = (server, prefix) => { server.post(`${prefix}/y`, save); };
        #- late.js
        const app = require("./app");
        app.delete("/late", require("./handlers").save);
        """,
        """
        GET / app.js:6-8
        GET /home app.js:6-8
        GET /api/users/:id show auth safely
        POST /x/y save auth
        GET /book show auth
        PUT /book save auth auth
        DELETE /late save auth
        use / express.json
        use / fail
        """,
    ),
    "express factories, tables and classes": (
        """
        #- app.ts
        import express, { Router, Application } from "express";
        function list() {}
        function crud(name: string) { const router = Router(); router.get(`/${name}`, list); return router; }
        class Tags { router = Router(); path = "/tags";
          constructor() { this.init(); }
          init() { this.router.get(this.path, this.all.bind(this)); }
          all() {} }
        class App { app: Application;
          constructor(parts: any[]) { this.app = express(); this.mount(parts); }
          mount(parts: any[]) {
            parts.forEach((part) => this.app.use("/v2", part.router));
            for (const { at, name } of [{ at: "/a", name: "cats" }, { at: "/b", name: "dogs" }])
              this.app.use(at, crud(name));
            for (const [verb, url] of [["put", "/t"]]) this.app[verb](url, list);
          } }
        new App([new Tags()]);
        export function spare(router: Router) { router.get("/spare", list); }
        """,
        """
        GET /v2/tags Tags.all
        GET /a/cats list
        GET /b/dogs list
        PUT /t list
        GET /spare list unmounted
        """,
    ),
    "express routers exported by name": (
        """
        #- app.js
        const app = require("express")();
        app.use("/v1", require("./v1"));
        #- v1/index.js
        const router = require("express").Router();
        const users = require("./users");
        [{ path: "/users", route: users }].forEach((one) => router.use(one.path, one.route));
        module.exports = router;
        #- v1/users.js
        const router = require("express").Router();
        function list() {}
        router.route("/").get(list);
        module.exports = router;
        """,
        "GET /v1/users list",
    ),
    "express gaps": (
        """
        #- app.js
        const app = require("express")();
        function show() {}
        for (const file of scan()) app.use("/p", require(file));
        app.get(process.env.PATH_OF, show);
        app.get(`/a/${process.env.X}`, show);
        app[pick()]("/b", show);
        """,
        """
        GET /a/? show
        gap app.js:3
        gap app.js:4
        gap app.js:5
        gap app.js:6
        """,
    ),
    "fastify": (
        """
        #- app.ts
        import Fastify from "fastify";
        import fp from "fastify-plugin";
        import cors from "@fastify/cors";
        import users from "./users";
        function log() {}
        function ping() {}
        const app = Fastify();
        app.register(cors);
        app.register(fp(async (inner) => { inner.addHook("onRequest", log); }));
        app.register(users, { prefix: "/users" });
        app.route({ method: ["GET", "POST"], url: "/ping", handler: ping });
        #- users.ts
        function auth() {}
        function check() {}
        function list() {}
        export default async function (server) {
          server.get("/", list);
          server.addHook("preHandler", auth);
          server.post("/:id", { preValidation: [check], handler: list });
        }
        """,
        """
        GET /users list auth
        POST /users/:id list auth check
        GET,POST /ping ping
        use / @fastify/cors
        use / log
        use /users auth
        """,
    ),
    "fastify autoload": (
        """
        #- app.js
        const path = require("node:path");
        const AutoLoad = require("@fastify/autoload");
        module.exports = async function (fastify) {
          fastify.register(AutoLoad, {
            dir: path.join(__dirname, "routes"), routeParams: true, autoHooks: true, cascadeHooks: true,
            options: { prefix: "/api" } });
        };
        #- routes/root.mjs
        function home() {}
        const plugin = async (fastify) => { fastify.get("/", home); };
        export default plugin;
        #- routes/users/autohooks.js
        function auth() {}
        module.exports = async (fastify) => { fastify.addHook("onRequest", auth); };
        #- routes/users/_id/index.js
        function show() {}
        module.exports = async (fastify) => { fastify.get("/", show); };
        """,
        """
        GET /api home
        GET /api/users/:id show auth
        """,
    ),
    "hono": (
        """
        #- app.ts
        import { Hono } from "hono";
        import { logger } from "hono/logger";
        function auth() {}
        function list() {}
        const books = new Hono().basePath("/books").get("/", list).post(auth, list);
        const app = new Hono().basePath("/api");
        app.use("/admin/*", auth);
        app.use("/admin", logger());
        app.route("/v1", books);
        app.on(["PUT", "PURGE"], "/admin/cache", list);
        """,
        """
        GET /api/v1/books list
        POST /api/v1/books list auth
        PUT,PURGE /api/admin/cache list auth
        use /api/admin auth
        """,
    ),
    "nest": (
        """
        #- main.ts
        import { NestFactory, RouterModule, APP_GUARD } from "@nestjs/core";
        import { Module, RequestMethod, ValidationPipe, VersioningType } from "@nestjs/common";
        import { Cats, Health, Guard, Log } from "./cats";
        @Module({ controllers: [Cats] })
        class CatsModule { configure(consumer) {
          consumer.apply(Log).exclude({ path: "pets/cats", method: RequestMethod.POST }).forRoutes(Cats); } }
        @Module({ imports: [CatsModule, RouterModule.register([{ path: "pets", module: CatsModule }])],
          controllers: [Health], providers: [{ provide: APP_GUARD, useClass: Guard }] })
        class AppModule {}
        async function start() { const app = await NestFactory.create(AppModule);
          app.setGlobalPrefix("api", { exclude: ["health"] });
          app.enableVersioning({ type: VersioningType.URI });
          app.useGlobalPipes(new ValidationPipe()); }
        #- cats.ts
        import { Controller, Get, Post, Injectable, UseGuards, UsePipes } from "@nestjs/common";
        import { Cron } from "@nestjs/schedule";
        @Injectable() export class Guard { @Cron("0 0 * * *") sweep() {} }
        export class Log {}
        export class Trim {}
        @Controller({ path: "cats", version: "1" }) @UsePipes(Trim)
        export class Cats {
          @Get(":id") one() {}
          @UseGuards(Guard) @Post() add() {}
        }
        @Controller("health") export class Health { @Get() check() {} }
        @Controller("old") export class Old { @Get() list() {} }
        """,
        """
        GET /api/v1/pets/cats/:id Cats.one Log Trim
        POST /api/v1/pets/cats Cats.add Guard Trim
        GET /health Health.check
        GET /old Old.list unmounted
        use / Guard
        use / @nestjs/common.ValidationPipe
        service Guard
        task Guard.sweep 0 0 * * *
        """,
    ),
    "next": (
        """
        #- web/next.config.js
        module.exports = { basePath: "/shop" };
        #- web/middleware.ts
        export function middleware() {}
        export const config = { matcher: ["/cart/:path*"] };
        #- web/app/layout.tsx
        export default function Layout() {}
        #- web/app/(buy)/cart/[id]/page.tsx
        export default function Cart() {}
        #- web/app/_parts/page.tsx
        export default function Private() {}
        #- web/app/api/[...all]/route.ts
        function handler() {}
        export { handler as GET };
        export const POST = async () => {};
        #- web/pages/api/users/index.ts
        export default function users() {}
        #- other/pages/home.tsx
        export default function NotNext() {}
        """,
        """
        GET /shop/cart/[id] Cart middleware
        GET /shop/api/[...all] handler
        POST /shop/api/[...all] POST
        ANY /shop/api/users users
        listener Layout default
        """,
    ),
    "net/http": (
        """
        #- go.mod
        module shop
        #- main.go
        package main
        import "net/http"
        type server struct{ mux *http.ServeMux }
        type files struct{}
        func (f files) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
        func (s *server) show(w http.ResponseWriter, r *http.Request) {}
        func auth(next http.Handler) http.Handler { return http.HandlerFunc(nil) }
        func logged(next http.Handler) http.Handler { return http.HandlerFunc(nil) }
        func (s *server) routes() {
            api := http.NewServeMux()
            api.HandleFunc("GET /items/{id}", s.show)
            s.mux.Handle("/api/", http.StripPrefix("/api", auth(api)))
            s.mux.Handle("POST example.org/buy", auth(http.HandlerFunc(s.show)))
            s.mux.Handle("/files/", files{})
        }
        func main() {
            s := &server{mux: http.NewServeMux()}
            s.routes()
            http.HandleFunc("/debug", s.show)
            (&http.Server{Handler: logged(s.mux)}).ListenAndServe()
        }
        """,
        """
        GET /api/items/{id} server.show auth
        POST /buy server.show auth
        ANY /files/ files.ServeHTTP
        ANY /debug server.show
        use / logged
        use /api auth
        """,
    ),
    "gin": (
        """
        #- go.mod
        module shop
        #- users/users.go
        package users
        import "github.com/gin-gonic/gin"
        func Register(r *gin.RouterGroup) { r.GET("/:id", show) }
        func show(c *gin.Context) {}
        #- main.go
        package main
        import ("net/http"; "github.com/gin-gonic/gin"; "shop/users")
        func auth() gin.HandlerFunc { return nil }
        func ping(c *gin.Context) {}
        func main() {
            r := gin.New()
            r.Use(gin.Logger())
            open := r.Group("/open")
            r.Use(auth())
            users.Register(open)
            { v1 := r.Group("v1"); users.Register(v1.Group("/users")); v1.Handle(http.MethodPut, "/", ping) }
        }
        """,
        """
        GET /open/:id show
        GET /v1/users/:id show auth
        PUT /v1/ ping auth
        use / github.com/gin-gonic/gin.Logger
        """,
    ),
    "commands": (
        """
        #- cli.js
        const { program } = require("commander");
        function build() {}
        program.command("build <dir>").option("-f").action(build);
        other.command("no").action(build);
        #- main.go
        package main
        import "github.com/spf13/cobra"
        var serve = &cobra.Command{Use: "serve [port]", RunE: run}
        func run(c *cobra.Command, args []string) error { return nil }
        """,
        """
        command build build
        command run serve
        """,
    ),
}


def told(wiring):
    def short(name):
        return name.rpartition("::")[2]

    for route in wiring.routes:
        lines = ":{}-{}".format(*route.handler_lines) if route.handler_lines else ""
        words = ",".join(route.methods), route.url.replace(HOLE, "?"), short(route.handler) + lines
        yield " ".join([*words, *map(short, route.middleware), *["unmounted"] * (not route.is_mounted)])
    yield from (f"use {one.prefix} {short(one.name)}" for one in wiring.middleware)
    yield from (f"{one.kind} {short(one.id)} {one.name}".strip() for one in wiring.entries)
    yield from (f"gap {one.path}:{one.line}" for one in wiring.gaps)


@pytest.mark.parametrize("case", CASES)
def test_routes_have_their_full_path_handler_and_middleware(repo, case):
    files, expected = CASES[case]
    with closing(Worktree(repo.write(files).root)) as worktree:
        found = sorted(told(worktree.ask(wiring_of)))
    assert found == sorted(line.strip() for line in expected.strip().splitlines())
