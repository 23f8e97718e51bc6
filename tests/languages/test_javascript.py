from support import check


def test_commonjs_exports_in_every_form():
    check("""
        #- object.js
        function refund() {}
        module.exports = { undo: refund, place() {}, ...require("./named") };
        #- named.js
        exports.send = exports.post = void 0;
        exports.send = function () { exports.post() };
        //                                   ^^^^ calls named.js::post
        module.exports.post = () => {};
        #- whole.js
        exports = module.exports = create;
        exports.Cart = require("./cart");
        function create() { return new exports.Cart() }
        #- cart.js
        module.exports = class Cart { total() {} };
        #- main.js
        const object = require("./object"), { undo: revert } = require("./object");
        const create = require("./whole");
        const Cart = require("./whole").Cart;
        object.place(); object.send(); revert(); create().total(); new Cart();
        //     ^^^^^ calls object.js::place
        //                     ^^^^ calls named.js::send
        //                             ^^^^^^ calls object.js::refund
        //                                       ^^^^^^ calls whole.js::create
        //                                                ^^^^^ calls cart.js::Cart.total
        //                                                             ^^^^ calls cart.js::Cart
        #- main.mjs
        import create, { Cart } from "./whole.js";
        import named from "./named.js";
        void create(); new Cart(); named.send();
        //   ^^^^^^ calls whole.js::create
        //                 ^^^^ calls cart.js::Cart
        //                               ^^^^ calls named.js::send
        import("./named.js").then(({ post }) => post());
        //                                      ^^^^ calls named.js::post
    """)


def test_prototypes_make_classes():
    check("""
        #- a.js
        const util = require("util");
        function Base() { this.log = new Log() }
        Base.prototype.run = function () { this.log.write() };
        //                                          ^^^^^ calls a.js::Log.write
        Base.create = function () { return new Job() };
        function Job() { Base.call(this) }
        //               ^^^^ calls a.js::Base
        util.inherits(Job, Base);
        function Log() {}
        Log.prototype = { write() { this.flush() } };
        //                               ^^^^^ calls a.js::Log.flush
        Object.assign(Log.prototype, { flush() {} });
        Base.create().run();
        //   ^^^^^^ calls a.js::Base.create
        //            ^^^ calls a.js::Base.run
    """)


def test_an_object_gains_methods_by_assignment():
    check("""
        #- app.js
        var app = exports = module.exports = {};
        app.init = function init() { this.use() };
        //                                ^^^ calls app.js::app.use
        app.use = function use() {};
        function router() {}
        Object.setPrototypeOf(router, app);
        router.use();
        //     ^^^ calls app.js::app.use
        #- main.js
        require("./app").init();
        //               ^^^^ calls app.js::app.init
    """)


def test_fields_come_from_assignments():
    check("""
        #- a.mjs
        class Db { query() {} }
        class Api {
          constructor() { this.db = null; this.list = this.list.bind(this) }
          connect() { this.db = new Db() }
          list() { this.db.query(); this.list() }
        //                 ^^^^^ calls a.mjs::Db.query by assigned
        //                               ^^^^ calls a.mjs::Api.list
        }
    """)


def test_scripts_share_their_names_and_modules_do_not():
    check("""
        #- one.js
        function shared() {}
        #- two.js
        export function kept() {}
        #- three.js
        void shared(); kept();
        //   ^^^^^^ calls one.js::shared
        //             ^^^^ external
    """)


def test_documentation_comments_give_types():
    check("""
        #- cart.js
        export class Cart { total() {} }
        #- a.js
        /** @typedef {import("./cart.js").Cart} Cart */
        /**
         * @param {Array<Cart>|null} carts
         * @returns {Promise<Cart>}
         */
        export async function first(carts) {
          carts[0].total();
        //         ^^^^^ calls cart.js::Cart.total
          /** @type {Cart[]} */
          const more = load();
          more.pop().total();
        //           ^^^^^ calls cart.js::Cart.total
        }
        /** @return {NotInScope} */
        function make() { return { run() {} } }
        make().run();
        //     ^^^ calls a.js::make.run
        (await first()).total();
        //              ^^^^^ calls cart.js::Cart.total
    """)


def test_what_has_no_type_is_unknown_and_not_external():
    check("""
        #- a.mjs
        export function f(given) {
          const options = given || {};
          const limit = given.limit || 1;
          options.run(); limit.run();
        //        ^^^ unknown
        //                     ^^^ unknown
          const name = given.name || "none";
          name.run();
        //     ^^^ unknown
          const list = [];
          list[0].run();
        //        ^^^ unknown
        }
    """)
