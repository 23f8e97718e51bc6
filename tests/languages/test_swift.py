import pytest
from support import check

from lodemap.languages import load, prelude_files


def test_a_target_sees_its_own_files_and_what_it_imports():
    check("""
        #- Package.swift
        let package = Package(targets: [.target(name: "Shop"), .target(name: "Bank")])
        #- Sources/Shop/Cart.swift
        struct Cart {}
        fileprivate func hidden() {}
        #- Sources/Bank/Cart.swift
        struct Cart {}
        func pay() {}
        #- Sources/Shop/Deep/Use.swift
        func use() {
            Cart()
        //  ^^^^ calls Sources/Shop/Cart.swift::Cart
            hidden()
        //  ^^^^^^ external
            pay()
        //  ^^^ external
        }
        #- Tests/ShopTests/CartTests.swift
        @testable import Bank
        func run() {
            Cart()
        //  ^^^^ calls Sources/Bank/Cart.swift::Cart by import
            Bank.pay()
            //   ^^^ calls Sources/Bank/Cart.swift::pay
        }
    """)


def test_folders_without_a_package_are_one_module():
    check("""
        #- Models/Cart.swift
        class Cart { func total() {} }
        #- Views/CartView.swift
        func show(cart: Cart) {
            cart.total()
            //   ^^^^^ calls Models/Cart.swift::Cart.total
        }
    """)


def test_overloads_go_by_labels_and_then_by_types():
    check("""
        #- a.swift
        struct Item {}
        class Cart {
            var add = 0
            func add(_ item: Item) {}
            func add(_ name: String) {}
            func add(all items: Item..., loudly: Bool = false) {}
            func add(in queue: Int = 0, then done: (Item) -> Void) {}
            func fill() {
                add(Item())
        //      ^^^ calls a.swift::Cart.add#2
                add("tea")
        //      ^^^ calls a.swift::Cart.add#3
                add(all: Item(), Item(), loudly: true)
        //      ^^^ calls a.swift::Cart.add#4
                add { _ in }
        //      ^^^ calls a.swift::Cart.add#5
                add += 1
        //      ^^^ writes a.swift::Cart.add
            }
        }
    """)


def test_initialisers_of_a_type_and_of_its_extensions_compete():
    check("""
        #- a.swift
        struct Size { var width: Int }
        class View { init(size: Size) {} }
        class Button: View {
            init() { super.init(size: .init(width: 1)) }
            //             ^^^^ calls a.swift::View.init
            //                         ^^^^ calls a.swift::Size
        }
        #- b.swift
        extension Size { init(square side: Int) { self.init(width: side) } }
        extension URL { init(shop: Int) {} }
        func make() {
            Size(square: 1)
        //  ^^^^ calls b.swift::Size.init
            URL(shop: 1)
        //  ^^^ calls b.swift::URL.init
            URL(string: "")
        //  ^^^ external
        }
    """)


def test_extensions_of_library_types():
    check("""
        #- a.swift
        struct Item { func price() {} }
        extension Sequence { var second: Element? { nil } }
        extension Array where Element == Item {
            func total() { forEach { $0.price() } }
            //                          ^^^^^ calls a.swift::Item.price
        }
        extension Data { func append(item: Item) {}; static func empty() {} }
        extension Error { func report() {} }
        extension UIView { func pin() {} }
        struct Failure: Error {}
        func use(items: [Item], data: Data, button: UIButton) {
            items.second?.price()
            //            ^^^^^ calls a.swift::Item.price
            data.append(item: Item())
            //   ^^^^^^ calls a.swift::Data.append
            data.append(contentsOf: data)
            //   ^^^^^^ external
            Data.empty()
            //   ^^^^^ calls a.swift::Data.empty
            Failure().report()
            //        ^^^^^^ calls a.swift::Error.report
            button.pin()
            //     ^^^ possible a.swift::UIView.pin
        }
    """)


def test_an_extension_of_an_alias_extends_its_type():
    check("""
        #- a.swift
        typealias Picture = UIImage
        struct Wrapper<Base> { static func make() {} }
        extension Picture { func blur() {} }
        func use(image: UIImage) {
            image.blur()
            //    ^^^^ calls a.swift::Picture.blur
            Wrapper<Picture>.make()
            //               ^^^^ calls a.swift::Wrapper.make
        }
    """)


def test_a_conforming_type_runs_the_default_implementation():
    check("""
        #- a.swift
        protocol Shape { func draw() }
        extension Shape { func draw() {} }
        actor Dot {}
        extension Dot: Shape {}
        //             ^^^^^ extends a.swift::Shape
        func use<S>(dot: Dot, shape: any Shape, other: S) where S: Shape {
            dot.draw()
            //  ^^^^ calls a.swift::Shape.draw#2
            shape.draw()
            //    ^^^^ calls a.swift::Shape.draw
            other.draw()
            //    ^^^^ calls a.swift::Shape.draw
        }
    """)


def test_cases_implicit_members_and_optionals():
    check("""
        #- a.swift
        struct Item { func price() {}; static let free = Item() }
        enum State { case empty, holding(item: Item) }
        func next(_ state: State, item: Item?, any: Any) -> State {
            switch state {
            case let .holding(held): held.price()
            //                            ^^^^^ calls a.swift::Item.price
            case .empty: break
            //    ^^^^^ reads a.swift::State.empty
            }
            if let item { item.price() }
            //                 ^^^^^ calls a.swift::Item.price
            item.map { $0.price() }
            //            ^^^^^ calls a.swift::Item.price
            guard let cast = any as? Item else { return .empty }
            cast.price()
            //   ^^^^^ calls a.swift::Item.price
            return .holding(item: .free)
            //      ^^^^^^^ calls a.swift::State.holding
            //                     ^^^^ reads a.swift::Item.free
        }
    """)


def test_generics_closures_subscripts_and_operators():
    check("""
        #- a.swift
        struct Item { func price() -> Int { 1 } }
        struct Box<Value> { let value: Value; subscript(at: Int) -> Value { value } }
        extension Box { func open<T>(_ body: (Value) -> T) -> T { body(value) } }
        struct Shelf: Collection { subscript(at: Int) -> Item { Item() } }
        func use(named: [String: Item], shelf: Shelf) throws {
            let box = Box(value: Item())
            1 + box[0].price()
            //     ^ calls a.swift::Box.subscript
            //         ^^^^^ calls a.swift::Item.price
            let same = try box.open() { $0 }
            same.price()
            //   ^^^^^ calls a.swift::Item.price
            named.forEach { _, item in item.price() }
            //                              ^^^^^ calls a.swift::Item.price
            for item in shelf { item.price() }
            //                       ^^^^^ calls a.swift::Item.price
            [box].map(\\.value).first!.price()
            //                        ^^^^^ calls a.swift::Item.price
        }
    """)


def test_wrappers_selectors_and_all_branches_of_a_condition():
    check("""
        #- a.swift
        enum Name { case short }
        @propertyWrapper struct Option { init(wrappedValue: Int, name: Name) {} }
        class Tool {
            @Option(name: .short) var count = 1
            //             ^^^^^ reads a.swift::Name.short
            #if os(Linux)
            func one() { Selector("two") }
            //                     ^^^ possible a.swift::Tool.two
            #else
            func two() { one() }
            //           ^^^ calls a.swift::Tool.one
            #endif
        }
    """)


SAMPLE = b"""import XCTest
/// Adds things.
/// - Parameter items: What to add.
@discardableResult
public func add(_ items: Int..., to total: inout Int, by step: Int = 1) -> Int { items.map { $0 + 1 }[0] }
class CartTests: XCTestCase {
    func testTotal() { if case let .a(x, y: _)? = f(\\.a, b: [.c: 1]) { [A]().g { a, b in } } }
    func testHelper(_ x: Int) { for (a, b) in c { switch a { case is B: Box<Int>(x: 1) } } }
}
@Test("title") func totals() { #expect(try a?.b ?? .c) }
extension A.B: P where T == Int { enum E { case a(x: Int = 1) }; var x: Int { get { 1 } set {} } }
"""


def test_declarations_tell_their_contract():
    found = {one.id: one for one in load("swift").extract("a.swift", SAMPLE).declarations}
    add = found["add"]
    assert (add.doc, add.private, add.decorators) == ("Adds things.", False, ("discardableResult",))
    assert [(one.name, one.type, one.default) for one in add.parameters] == [
        ("_ items", "Int", ""),
        ("to total", "Int", ""),
        ("by step", "Int", "1"),
    ]
    assert [name for name, one in found.items() if one.is_test] == ["CartTests.testTotal", "totals"]


@pytest.mark.parametrize("cut", [1, 7, len(SAMPLE)])
def test_a_broken_file_is_read_as_far_as_it_goes(cut):
    for at in range(0, len(SAMPLE), 3):
        facts = load("swift").extract("a.swift", SAMPLE[:at] + SAMPLE[at + cut :])
        assert all(one.start <= one.end for one in facts.declarations)


def test_the_prelude_parses():
    assert not any(load("swift").extract(*file).has_errors for file in prelude_files("swift").items())
