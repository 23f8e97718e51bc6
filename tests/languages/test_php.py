from support import check

from lodemap.languages import load
from lodemap.model.facts import Passing

SHOP = r"""
    #- Shop.php
    <?php
    namespace Shop;
    class Item { function price() {} }
    class Cart { function total() {} }
    function tax() {}
    const LIMIT = 3;
"""


def declarations(source, path="a.php"):
    return {one.id: one for one in load("php").extract(path, source.encode()).declarations}


def test_names_follow_use_whatever_their_case():
    check(
        SHOP
        + r"""
    #- app.php
    <?php
    namespace App;
    use Shop\{Cart as Basket, function tax};
    //        ^^^^ imports Shop.php::Cart
    use const Shop\LIMIT;
    use Shop as S;
    (new BASKET)->Total();
    //            ^^^^^ calls Shop.php::Cart.total by constructor
    echo TAX();
    //   ^^^ calls Shop.php::tax
    echo LIMIT;
    //   ^^^^^ reads Shop.php::LIMIT
    new S\Item;
    //    ^^^^ calls Shop.php::Item
    new Item;
    //  ^^^^ external
    """
    )


def test_functions_fall_back_to_the_global_namespace_and_classes_do_not():
    check(r"""
    #- helpers.php
    <?php
    function config() {}
    function near() {}
    class Thing {}
    define('ROOT', 1);
    #- app.php
    <?php
    namespace App\Config { }
    namespace App {
        function near() {}
        config();
    //  ^^^^^^ calls helpers.php::config
        near();
    //  ^^^^ calls app.php::near
        new Thing(ROOT);
    //      ^^^^^ external
    //            ^^^^ reads helpers.php::ROOT
    }
    """)


def test_psr4_settles_namesakes():
    check(r"""
    #- composer.json
    {"autoload": {"psr-4": {"Shop\\": ["lib", "src/"], "Bad\\": 3}}, "autoload-dev": []}
    #- src/Cart.php
    <?php namespace Shop; class Cart { function total() {} }
    #- old/Cart.php
    <?php namespace Shop; class Cart { function total() {} }
    #- old/app.php
    <?php
    (new Shop\Cart)->total();
    //               ^^^^^ calls src/Cart.php::Cart.total
    """)


def test_traits_win_over_parents_and_can_be_adapted():
    check("""
    #- a.php
    <?php
    trait A { function run() {} function save() {} }
    trait B { function run() {} abstract static function make(); }
    class Base {
        function save() {}
        static function make(): static {}
    }
    class Job extends Base {
        use A, B { B::run insteadof A; A::run as walk; }
    //      ^ extends a.php::A
        function own() {
            $this->save();
    //             ^^^^ calls a.php::A.save
            parent::save();
    //              ^^^^ calls a.php::Base.save
            $this->run();
    //             ^^^ calls a.php::B.run
            $this->walk();
    //             ^^^^ calls a.php::A.run
            parent::make()->own();
    //                      ^^^ calls a.php::Job.own
            new static;
    //          ^^^^^^ calls a.php::Job
        }
    }
    Job::make()->own();
    //   ^^^^ calls a.php::Base.make
    //           ^^^ calls a.php::Job.own
    """)


def test_properties_are_typed_by_declaration_promotion_or_assignment():
    check(
        SHOP
        + """
    #- a.php
    <?php
    namespace Shop;
    class Till implements \\Countable {
        private $items = [];
        private static ?Cart $last;
        function __construct(private Cart $cart) { $this->items[] = new Item; $this->spare = new Cart; }
        function cart() {
            $this->cart?->total();
    //             ^^^^ reads a.php::Till.cart#2
    //                    ^^^^^ calls Shop.php::Cart.total by declared
            $this->items[0]->price();
    //                       ^^^^^ calls Shop.php::Item.price
            $this->spare->total();
    //                    ^^^^^ calls Shop.php::Cart.total
            self::$last->total();
    //                   ^^^^^ calls Shop.php::Cart.total
            $this->missing();
    //             ^^^^^^^ unknown
        }
    }
    """
    )


def test_docblocks_give_generics_shapes_and_callbacks():
    check(
        SHOP
        + """
    #- a.php
    <?php
    namespace Shop;
    /** @template T */
    class Box {
        /** @return T */
        function get() {}
        /** @param callable(T): void $f */
        function each($f) {}
    }
    /**
     * @extends Box<Item>
     * @method static Cart magic()
     */
    class Items extends Box {}
    /**
     * @template T
     * @param class-string<T> $class
     * @return ($class is null ? null : T)
     */
    function make($class) {}
    /**
     * @param Item[] $all
    //        ^^^^ types Shop.php::Item
     * @param array{cart: Cart, item?: Item} $row
     */
    function run(array $all, array $row, Items $box, $any) {
        foreach ($all as $key => $one) $one->price();
    //                                       ^^^^^ calls Shop.php::Item.price
        array_map(fn ($one) => $one->price(), $all);
    //                               ^^^^^ calls Shop.php::Item.price
        ['cart' => $cart] = $row;
        $cart->total();
    //         ^^^^^ calls Shop.php::Cart.total
        $box->get()->price();
    //               ^^^^^ calls Shop.php::Item.price
        $box->each(function ($one) { $one->price(); });
    //                                     ^^^^^ calls Shop.php::Item.price
        make(Cart::class)->total();
    //                     ^^^^^ calls Shop.php::Cart.total
        Items::magic()->total();
    //                  ^^^^^ calls Shop.php::Cart.total
        /** @var Cart $found */
        $found = $any->find();
        $found->total();
    //          ^^^^^ calls Shop.php::Cart.total
    }
    """
    )


def test_instanceof_narrows_only_where_it_holds():
    check(
        SHOP
        + """
    #- a.php
    <?php
    namespace Shop;
    function run($x, $y) {
        $x instanceof Item && $x->price();
    //                            ^^^^^ calls Shop.php::Item.price by narrowed
        $x->price();
    //      ^^^^^ unknown
        if ($y->cart instanceof Cart) $y->cart->total();
    //                                          ^^^^^ calls Shop.php::Cart.total
        $y->cart->total();
    //            ^^^^^ unknown
        if (!$x instanceof Cart) { throw new \\Exception; }
        $x->total();
    //      ^^^^^ calls Shop.php::Cart.total by narrowed
    }
    """
    )


def test_calls_by_string_are_possible_and_computed_ones_are_reported(repo):
    text = """
    #- a.php
    <?php
    function greet() {}
    class Job {
        static function make() {}
        function run($name) {
            $f = 'greet';
            $f();
    //      ^^ possible a.php::greet
            call_user_func('Job::make');
    //                     ^ possible a.php::Job.make
            usort($name, [$this, 'run']);
    //                            ^^^ possible a.php::Job.run
            $this->$name();
            include "pages/$name.php";
        }
    }
    """
    check(text)
    assert "2 calls with a computed name" in repo.write(text).run("callers", "Job.run")


def test_includes_are_imports():
    check("""
    #- lib/a.php
    <?php
    #- web/b.php
    <?php
    require_once __DIR__ . '/../lib/a.php';
    //           ^ imports lib/a.php
    require dirname(__FILE__, 2) . '/lib/a.php';
    //      ^ imports lib/a.php
    include 'lib/a.php';
    //      ^ imports lib/a.php
    include ROOT . '/lib/a.php';
    //      ^ possible lib/a.php
    """)


def test_the_parameter_contract():
    found = declarations("""<?php
    /**
     * Sends it.
     *
     * @param array{to: string, retry?: array{
     *     times: int,
     * }} $options
     */
    function send(array $options, ?int &$count = null, string ...$tags): void {}
    """)["send"]
    options, count, tags = found.parameters
    assert (found.doc, found.returns) == ("Sends it.", "void")
    assert [(key.name, key.passing) for key in options.keys] == [("to", 0), ("retry", Passing.OPTIONAL)]
    assert [(key.name, key.type) for key in options.keys[1].keys] == [("times", "int")]
    assert (count.type, count.default) == ("?int", "null")
    assert (count.passing, tags.passing) == (Passing.OPTIONAL | Passing.BY_REFERENCE, Passing.VARIADIC)


def test_phpunit_and_pest_tests_are_found():
    found = declarations("""<?php
    class CartTest extends TestCase {
        function testTotal() {}
        #[Test] function adds() {}
        /** @test */
        function empties() {}
        private function helper() {}
    }
    class Regex { function test() {} }
    it('adds up', function () {});
    """)
    tests = {name for name, one in found.items() if one.is_test}
    assert tests == {"CartTest.testTotal", "CartTest.adds", "CartTest.empties", "adds up"}
    assert found["CartTest.helper"].private


def test_a_broken_file_keeps_the_rest():
    source = (
        "<?php class A { function f() { $x |> ; } function g() { new class extends B {}; } } function h() {}"
    )
    assert {"A.f", "A.g", "h"} <= declarations(source).keys()
    for end in range(len(source)):
        declarations(source[:end])
