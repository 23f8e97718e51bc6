"""Targets and answers where a language differs from Python."""

import pytest

JAVA = """
    #- shop/Cart.java
    package shop;
    class Cart {
        Cart() {}
        Cart(int size) {}
        void add(int item) {}
        void add(String item) {}
        static void fill() { new Cart(1).add("a"); }
    }
"""
PHP = r"""
    #- src/Cart.php
    <?php
    namespace Shop\Model;
    class Cart { public $items; function total() {} }
"""
GO = """
    #- store/cart.go
    package store
    type Cart struct{}
    func (c *Cart) Total() {}
    type Session struct{}
    func (s Session) Cart() {}
"""
RUST = """
    #- my-shop/Cargo.toml
    [package]
    name = "my-shop"
    #- my-shop/src/lib.rs
    pub mod cart;
    #- my-shop/src/cart.rs
    pub struct Cart;
    fn release() {}
    impl Drop for Cart {
        fn drop(&mut self) { release() }
    }
"""
CPP = """
    #- include/cart.h
    namespace shop {
    int price(int item);
    int price(const char* item);
    }
    #- cart.cc
    #include "include/cart.h"
    namespace shop {
    int tax() { return 1; }
    int price(int item) { return tax(); }
    int price(const char* item) { return 2; }
    int by_number() { return price(1); }
    int by_name() { return price("a"); }
    }
"""


@pytest.mark.parametrize(
    ("files", "target", "expected"),
    [
        (JAVA, "Cart", "shop/Cart.java::Cart"),
        (JAVA, "shop.Cart", "shop/Cart.java::Cart"),
        (JAVA, "Cart.Cart", "shop/Cart.java::Cart.Cart"),
        (JAVA, "Cart#add(int)", "shop/Cart.java::Cart.add"),
        (PHP, r"Shop\Model\Cart::total", "src/Cart.php::Cart.total"),
        (PHP, r"\Shop\Model\Cart", "src/Cart.php::Cart"),
        (PHP, "Cart::$items", "src/Cart.php::Cart.items"),
        (GO, "store.(*Cart).Total", "store/cart.go::Cart.Total"),
        (RUST, "crate::cart::Cart::drop", "my-shop/src/cart.rs::Cart.drop"),
        (RUST, "my_shop::cart::Cart", "my-shop/src/cart.rs::Cart"),
        (CPP, "shop::tax", "cart.cc::tax"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_name_is_found_as_its_language_spells_it(repo, files, target, expected):
    repo.write(files)
    assert repo.ask("callers", target=target)["symbol"]["id"] == expected


@pytest.mark.parametrize("target", [r"\Other\Cart", r"Shop\Cart::total"])
def test_another_namespace_finds_nothing(repo, target):
    repo.write(PHP)
    assert repo.ask("callers", target=target)["found"] is False


def test_a_prototype_answers_for_its_own_definition(repo):
    repo.write(CPP)
    callers = repo.ask("callers", target="include/cart.h:2")["calls"]
    assert [row["within"] for row in callers] == ["cart.cc::by_number"]
    callees = repo.ask("callees", target="include/cart.h:2")["calls"]
    assert [row["target"] for row in callees] == ["cart.cc::tax"]


def test_the_id_of_one_overload_names_the_others(repo):
    repo.write(JAVA)
    assert "Not included, with the same name and scope: shop/Cart.java::Cart.add#2" in repo.run(
        "callers", "shop/Cart.java::Cart.add"
    )


def test_a_question_about_types_prefers_the_type(repo):
    repo.write(GO)
    assert repo.ask("hierarchy", target="Cart")["symbol"]["id"] == "store/cart.go::Cart"
    assert [row["id"] for row in repo.ask("outline", target="Cart")["symbols"]] == [
        "store/cart.go::Cart",
        "store/cart.go::Cart.Total",
    ]


def test_an_impl_block_holds_its_members_and_gives_its_type_a_base(repo):
    repo.write(RUST)
    calls = repo.ask("callees", target="cart.rs:3")["calls"]
    assert [row["target"] for row in calls] == ["my-shop/src/cart.rs::release"]
    assert repo.ask("hierarchy", target="Cart")["outside_bases"] == "Drop"


def test_dependencies_include_what_needs_no_import(repo):
    repo.write(GO)
    repo.write("""
        #- store/order.go
        package store
        func Order(c *Cart) { c.Total() }
    """)
    [user] = repo.ask("dependencies", target="cart.go")["also_used_by"]
    assert (user["path"], user["target"], list(user["names"])) == (
        "store/order.go",
        "store/cart.go",
        ["Cart"],
    )
    assert repo.ask("dependencies", target="order.go")["also_uses"] == [user]


def test_a_type_and_its_extensions_are_one_in_a_hierarchy(repo):
    repo.write("""
        #- Shapes.swift
        protocol Shape { func area() -> Int }
        struct Square { func area() -> Int { 4 } }
        extension Square: Shape {}
        func measure(shape: Shape) { shape.area() }
    """)
    assert [row["id"] for row in repo.ask("hierarchy", "Shape")["subtypes"]] == ["Shapes.swift::Square"]
    assert [row["id"] for row in repo.ask("hierarchy", "Square")["bases"]] == ["Shapes.swift::Shape"]
    assert [row["rule"] for row in repo.ask("callers", "Square.area")["possible"]] == ["override"]


def test_an_overload_goes_by_its_number_without_a_path(repo):
    repo.write("#- A.java\nclass A { void f() {} void f(int n) {} }\n")
    assert repo.ask("callers", "A.f#2")["symbol"]["id"] == "A.java::A.f#2"
