from support import check


def test_modules_imports_and_reexports():
    check("""
        #- Cargo.toml
        [package]
        name = "my-shop"
        edition = "2021"
        #- src/lib.rs
        pub mod net;
        #[path = "other/place.rs"]
        mod moved;
        //  ^^^^^ imports src/other/place.rs
        mod log { pub fn info() {} }
        pub use net::{self as network, tcp::*};
        fn setup() {}
        #- src/net.rs
        pub mod tcp;
        fn setup() {}
        #- src/net/tcp.rs
        pub fn open() {
            super::setup();
            //     ^^^^^ calls src/net.rs::setup
            crate::setup();
            //     ^^^^^ calls src/lib.rs::setup
            log::info();
            //   ^^^^ external
        }
        #- src/other/place.rs
        use super::*;
        fn run() {
            network::tcp::open();
            //            ^^^^ calls src/net/tcp.rs::open
        }
        #- tests/flow.rs
        mod common;
        fn helper() {}
        fn run() {
            my_shop::open();
            //       ^^^^ calls src/net/tcp.rs::open
        }
        #- tests/common/mod.rs
        fn run() {
            crate::helper();
            //     ^^^^^^ calls tests/flow.rs::helper
        }
    """)


def test_imports_start_at_the_root_in_the_2015_edition():
    check("""
        #- Cargo.toml
        [package]
        name = "old"
        #- src/lib.rs
        mod a;
        mod b;
        #- src/a.rs
        pub fn one() {}
        #- src/b.rs
        use a::one;
        fn run() {
            one();
          //^^^ calls src/a.rs::one
            ::a::one();
            //   ^^^ calls src/a.rs::one
        }
    """)


WORKSPACE = """
    #- Cargo.toml
    [workspace]
    members = ["*"]
    [workspace.dependencies]
    money = { path = "money" }
    #- money/Cargo.toml
    [package]
    name = "money"
    edition = "2021"
    #- money/src/lib.rs
    pub fn money() {}
    #- tax/Cargo.toml
    [package]
    name = "tax"
    edition = "2021"
    [lib]
    path = "tax.rs"
    #- tax/tax.rs
    pub mod rates;
    #- tax/rates.rs
    pub fn vat() {}
    #- app/Cargo.toml
    [package]
    name = "app"
    edition = "2021"
    [dependencies]
    money.workspace = true
    duty = { package = "tax", path = "../tax" }
    tax = "1"
    #- app/src/main.rs
    use money::money;
    fn main() {
        money();
      //^^^^^ calls money/src/lib.rs::money
        duty::rates::vat();
        //           ^^^ calls tax/rates.rs::vat
        tax::rates::vat();
        //          ^^^ external
    }
"""


def test_crates_of_a_workspace():
    check(WORKSPACE)


def test_an_edit_to_a_manifest_links_again(repo):
    repo.write(WORKSPACE)
    assert "rates::vat" in repo.run("callers", "vat")
    repo.replace("tax/Cargo.toml", 'path = "tax.rs"', "path = [")
    assert "rates::vat" not in repo.run("callers", "vat")


def test_impls_and_traits():
    check("""
        #- src/lib.rs
        mod more;
        trait Shape {
            fn area(&self) -> u32;
            fn twice(&self) -> &Self { self.area(); self }
            //                              ^^^^ calls src/lib.rs::Shape.area
        }
        struct Square { side: u32 }
        impl Square {
            fn new() -> Self { Self { side: 1 } }
            //                        ^^^^ writes src/lib.rs::Square.side
            fn side(&self) -> u32 { self.side }
            //                           ^^^^ reads src/lib.rs::Square.side
        }
        trait Draw { fn draw(&self) {} }
        impl<S: Shape> Draw for S {}
        impl Draw for u8 { fn draw(&self) {} }
        fn run<T>(any: T, boxed: Box<dyn Shape>) where T: Shape {
            Square::new().twice().area();
            //                    ^^^^ calls src/more.rs::Square.area
            any.area();
            //  ^^^^ calls src/lib.rs::Shape.area
            boxed.draw();
            //    ^^^^ calls src/lib.rs::Draw.draw
            1u8.draw();
            //  ^^^^ calls src/lib.rs::u8.draw
            <Square as Shape>::area(&Square::new());
            //                 ^^^^ calls src/more.rs::Square.area
        }
        #- src/more.rs
        use crate::Square as Block;
        impl crate::Shape for crate::Square { fn area(&self) -> u32 { 1 } }
        //          ^^^^^ extends src/lib.rs::Shape
        impl Block { fn grow(&self) {} }
        fn run(one: Block) {
            one.grow();
            //  ^^^^ calls src/more.rs::Block.grow
        }
    """)


def test_impls_are_chosen_by_arguments():
    check("""
        #- lib.rs
        struct Open; struct Shut; struct Door<S>(S);
        impl From<Open> for Shut { fn from(_: Open) -> Self { Shut } }
        impl From<u8> for Shut { fn from(_: u8) -> Self { Shut } }
        impl Door<Open> { fn push(&self) {} }
        impl Door<Shut> { fn push(&self) {} }
        fn run(door: Door<Shut>) {
            Shut::from(1);
            //    ^^^^ calls lib.rs::Shut.from#2
            Shut::from(todo!());
            //    ^^^^ possible lib.rs::Shut.from, lib.rs::Shut.from#2
            door.push();
            //   ^^^^ calls lib.rs::Door.push#2
        }
    """)


def test_patterns_and_variants():
    check("""
        #- lib.rs
        struct Item; impl Item { fn go(&self) {} }
        enum Tree<T> { Leaf(u8, T), Node { left: Box<Item> }, Empty }
        fn run(pair: (u8, Option<Item>), items: &[Item]) {
            match Tree::Leaf(1, Item) {
                //      ^^^^ calls lib.rs::Tree.Leaf
                Tree::Leaf(_, item) if true => item.go(),
                //                                  ^^ calls lib.rs::Item.go
                Tree::Node { ref left } => left.go(),
                //                              ^^ calls lib.rs::Item.go
                Tree::Empty => {}
                //    ^^^^^ reads lib.rs::Tree.Empty
            }
            let (_, Some(item)) = pair else { return };
            item.go();
            //   ^^ calls lib.rs::Item.go
            if let [first, ..] = items { first.go() } else { first.go() }
            //                                 ^^ calls lib.rs::Item.go
        }
    """)


def test_values_come_back_out_of_the_standard_library():
    check("""
        #- lib.rs
        use std::{cell::RefCell, collections::HashMap, io, rc::Rc};
        #[derive(Clone)]
        struct Item; impl Item { fn go(&self) -> Item { Item } fn len(&self) {} }
        struct Items; impl Iterator for Items { type Item = Item; }
        struct Wrap; impl std::ops::Deref for Wrap { type Target = Item; }
        async fn load() -> io::Result<Vec<Item>> {}
        fn make<T, F: Fn() -> T>(f: F) -> T { f() }
        async fn run(map: HashMap<u8, Item>, shared: Rc<RefCell<Wrap>>) {
            load().await?[0].clone().go();
            //                       ^^ calls lib.rs::Item.go
            load().await?.len();
            //            ^^^ external
            for (_, item) in &map { item.go(); }
            //                           ^^ calls lib.rs::Item.go
            let all: Vec<_> = Items.enumerate().map(|(_, one)| one.go()).collect();
            //                                                     ^^ calls lib.rs::Item.go
            all.last().unwrap().go();
            //                  ^^ calls lib.rs::Item.go
            shared.borrow_mut().go();
            //                  ^^ calls lib.rs::Item.go
            make(|| Item).go();
            //            ^^ calls lib.rs::Item.go
            let mut later = Vec::new();
            loop { later.push(Item); }
            later[0].go();
            //       ^^ calls lib.rs::Item.go
        }
    """)


def test_associated_types():
    check("""
        #- lib.rs
        struct Item; impl Item { fn go(&self) {} }
        trait Source { type Error; type Out; fn get(&self) -> Self::Out; fn twice(&self) -> Self::Out {} }
        struct Shelf;
        impl Source for Shelf { type Out = Item; type Error = u8; fn get(&self) -> Self::Out { Item } }
        fn run<S: Source<Out = Item>>(source: S, out: S::Out) {
            Shelf.twice().go();
            //            ^^ calls lib.rs::Item.go
            source.get().go();
            //           ^^ calls lib.rs::Item.go
            out.go();
            //  ^^ calls lib.rs::Item.go
        }
    """)


def test_macros():
    check("""
        #- src/lib.rs
        #[macro_use]
        mod macros;
        cfg_net! { mod net; }
        enum State { On(u8) }
        fn state() -> State { State::On(1) }
        fn run() {
            assert_eq!(vec![net::open()][0].close(), 1, "{}", state());
            //                              ^^^^^ calls src/net.rs::Socket.close
            assert!(matches!(state(), State::On(n) if n > 0));
            //                               ^^ reads src/lib.rs::State.On
            json!({ "a": [{ "b": state() }] });
            //                   ^^^^^ calls src/lib.rs::state
            twice!(1);
          //^^^^^ calls src/macros.rs::twice
        }
        #- src/macros.rs
        macro_rules! twice {
            ($($x:expr),*) => { $( $crate::state($x); )* };
            //                             ^^^^^ calls src/lib.rs::state
        }
        #- src/net.rs
        pub struct Socket; impl Socket { pub fn close(self) {} }
        pub fn open() -> Socket { Socket }
    """)


def test_the_usual_build_wins_and_local_items_hide_others():
    check("""
        #- lib.rs
        #[cfg(windows)]
        fn open() {}
        #[cfg(not(windows))]
        fn open() {}
        fn close() {}
        fn run(shadow: fn()) {
            open();
          //^^^^ calls lib.rs::open#2
            close();
          //^^^^^ calls lib.rs::run.close
            fn close() {}
        }
    """)


def test_broken_syntax_keeps_the_rest():
    check("""
        #- lib.rs
        fn broken() { let x = @@ ; }
        fn after() {}
        fn run() { after(); }
        //         ^^^^^ calls lib.rs::after
    """)


def test_declarations(repo):
    repo.write("""
        #- src/lib.rs
        /// Adds up a cart.
        ///
        /// More.
        #[inline]
        pub fn total(cart: &mut Cart, tax: u8) -> u32 { hidden() }
        pub(crate) fn hidden() -> u32 { 0 }
        #[cfg(test)]
        mod tests {
            #[tokio::test]
            async fn adds() { super::total(); }
        }
    """)
    shown = repo.run("symbol", "total")
    assert "pub fn total(cart: &mut Cart, tax: u8) -> u32" in shown
    assert "Adds up a cart." in shown
    assert "private" in repo.run("symbol", "hidden")
    assert "tests.adds" in repo.run("impact", "hidden")


def test_a_method_called_through_its_trait_is_that_of_the_impl():
    check("""
        #- lib.rs
        use std::fmt::{Debug, Display};
        struct Item;
        impl Debug for Item { fn fmt(&self, f: Out) {} }
        impl Display for Item { fn fmt(&self, f: Out) {} }
        impl Default for Item { fn default() -> Self { Item } }
        trait Float { fn abs(self); }
        impl Float for f32 { fn abs(self) { self.abs() } }
        //                                       ^^^ external
        fn run(item: Item, f: Out) -> Item {
            Display::fmt(&item, f);
            //       ^^^ calls lib.rs::Item.fmt#2
            Debug::fmt(&unseen, f);
            //     ^^^ external
            Default::default()
            //       ^^^^^^^ calls lib.rs::Item.default
        }
    """)


def test_macros_and_aliases_hand_values_back():
    check("""
        #- lib.rs
        struct Item; impl Item { fn go(&self) {} }
        type Result<T, E = Item> = std::result::Result<T, E>;
        macro_rules! tri { ($e:expr) => { match $e { Ok(v) => v, Err(e) => return Err(e) } }; }
        macro_rules! item { () => {{ let made = Item; made }}; }
        fn run(found: Result<Item>) {
            tri!(found).go();
            //          ^^ calls lib.rs::Item.go
            item!().go();
            //      ^^ calls lib.rs::Item.go
            found.map_err(|error| error.go());
            //                          ^^ calls lib.rs::Item.go
        }
    """)


def test_exported_macros_thread_locals_and_external_calls():
    check("""
        #- Cargo.toml
        [package]
        name = "shop"
        edition = "2021"
        #- src/lib.rs
        mod macros;
        #- src/macros.rs
        documented! { #[macro_export] macro_rules! buy { () => {}; } }
        #- examples/demo.rs
        use shop::buy;
        struct Item; impl Item { fn go(&self) {} }
        thread_local!(static LAST: Item = Item);
        fn run(error: std::io::Result<u8>) {
            buy!();
          //^^^ calls src/macros.rs::buy
            other::buy!();
            //     ^^^ external
            LAST.with(|last| last.go());
            //                    ^^ calls examples/demo.rs::Item.go
            Box::pin(Item);
            //   ^^^ external
            std::io::stdin().go();
            //               ^^ external
            error.unwrap_err().go();
            //                 ^^ external
        }
    """)


def test_no_cut_of_a_file_is_skipped(repo):
    source = b"impl<T> A for B<T> { fn f(&self) { m!(a.b(), n!{ fn g() { o![c(1)] } }, matches!(x, Y(_))) } }"
    for cut in range(len(source)):
        repo.save(f"head{cut}.rs", source[:cut])
        repo.save(f"gap{cut}.rs", source[:cut] + source[cut + 3 :])
    repo.save("lib.rs", b"fn last() {}")
    assert "lib.rs" in repo.run("symbol", "last")
    assert "fault" not in repo.run("status")
