from textwrap import dedent

from support import check

from lodemap.languages import load
from lodemap.model.facts import Passing

SHOP = """
    #- Shop.cs
    namespace Shop;
    public class Item { public int Price() => 1; }
    public class Cart {
        public Item First { get; set; }
        public Item this[int at] => First;
        public Item Total() => First;
    }
"""


def declarations(source):
    return {one.id: one for one in load("csharp").extract("a.cs", dedent(source).encode()).declarations}


def test_names_come_from_namespaces_usings_and_aliases():
    check(
        SHOP
        + """
    #- Other.cs
    namespace Other { class Cart { public void Total() {} } static class Tax { public static void Add() {} } }
    #- App.cs
    using Basket = Other.Cart;
    using static Other.Tax;
    //                 ^^^ imports Other.cs::Tax
    namespace Shop.Web {
        class App { void Run(Cart near, Basket far, global::Other.Cart full, Missing outside, dynamic any) {
            near.Total();
            //   ^^^^^ calls Shop.cs::Cart.Total
            far.Total();
            //  ^^^^^ calls Other.cs::Cart.Total
            full.Total();
            //   ^^^^^ calls Other.cs::Cart.Total
            outside.Total();
            //      ^^^^^ external
            any.Total();
            //  ^^^^^ unknown
            var tax = Add();
            //        ^^^ calls Other.cs::Tax.Add
        } }
    }
    """
    )


def test_global_usings_end_with_their_project():
    check(
        SHOP
        + """
    #- web/Web.csproj
    <Project />
    #- web/Properties/Usings.cs
    global using Shop;
    #- web/Pages/Program.cs
    var cart = new Cart();
    //             ^^^^ calls Shop.cs::Cart
    var paid = Pay(cart);
    //         ^^^ calls web/Pages/Program.cs::Pay
    int Pay(Cart cart) => cart.Total().Price();
    //                                 ^^^^^ calls Shop.cs::Item.Price
    #- tool/Tool.csproj
    <Project />
    #- tool/Program.cs
    var cart = new Cart();
    //             ^^^^ external
    """
    )


def test_partial_classes_are_one_and_arity_keeps_types_apart():
    check("""
    #- A.cs
    partial class Box { partial void Changed(); void Set() { Changed(); Open(); } }
    //                                                       ^^^^^^^ calls B.cs::Box.Changed
    //                                                                  ^^^^ calls B.cs::Lid.Open
    #- B.cs
    class Lid { public void Open() {} }
    partial class Box : Lid { partial void Changed() {} }
    //                  ^^^ extends B.cs::Lid
    #- C.cs
    class Box<T> { public T Open() => default; public static Box<T> Empty; }
    class App { void Run() => Box<Lid>.Empty.Open().Open(); }
    //                                       ^^^^ calls C.cs::Box.Open
    //                                              ^^^^ calls B.cs::Lid.Open
    """)


def test_records_constructors_and_target_typed_new():
    check(
        SHOP
        + """
    #- App.cs
    using Shop;
    record Line(Item Item, int Count);
    class Till(Cart cart) {
        public Till(int size) : this(new Cart()) {}
        //                      ^^^^ calls App.cs::Till
        Till Copy() => new(3);
        //             ^^^ calls App.cs::Till.Till
        void Run(Line line) {
            cart?.Total()!.Price();
            //             ^^^^^ calls Shop.cs::Item.Price
            var (item, _) = line with { Count = 2 };
            //                          ^^^^^ writes App.cs::Line.Count
            item.Price();
            //   ^^^^^ calls Shop.cs::Item.Price
            Cart other = new() { First = line.Item };
            //                   ^^^^^ writes Shop.cs::Cart.First
            //                                ^^^^ reads App.cs::Line.Item
            other[0].Price();
            //   ^ calls Shop.cs::Cart.this[]
            //       ^^^^^ calls Shop.cs::Item.Price
        }
    }
    class Express() : Till(1);
    //                    ^ calls App.cs::Till.Till
    """
    )


def test_extension_methods_go_by_usings_receiver_and_arguments():
    check(
        SHOP
        + """
    #- Text.cs
    namespace Shop.Text;
    static class Carts {
        public static void Show(this Cart cart) {}
        public static void Total(this Cart cart, Action<Item> each) {}
        public static void Add<T>(this List<T> items, T one, T other) {}
        extension(Cart cart) { public Item Last() => cart.Total(); }
    }
    #- More.cs
    namespace Shop.More { static class Items { public static void Show(this Item item) {} } }
    namespace Shop.Unused { static class Carts { public static void Show(this Cart cart) {} } }
    #- App.cs
    using Shop.More;
    using Shop.Text;
    namespace Shop;
    class App { void Run(Cart cart, List<Item> items) {
        cart.Show();
        //   ^^^^ calls Text.cs::Carts.Show
        cart.Total().Show();
        //   ^^^^^ calls Shop.cs::Cart.Total
        //           ^^^^ calls More.cs::Items.Show
        cart.Total(item => item.Price());
        //   ^^^^^ calls Text.cs::Carts.Total
        //                      ^^^^^ calls Shop.cs::Item.Price
        items.Add(cart.Last());
        //    ^^^ external
        //             ^^^^ calls Text.cs::Carts.Last
        ((dynamic)cart).Show();
        //              ^^^^ unknown
        new Mock<Cart>().Setup(mocked => mocked.Total());
        //                                      ^^^^^ calls Shop.cs::Cart.Total
        Carts.Show(cart);
        //    ^^^^ calls Text.cs::Carts.Show
    } }
    """
    )


def test_a_new_that_may_make_either_of_two_types_is_only_possible():
    check("""
    #- A.cs
    record Cat(int Age);
    record Car(string Make);
    class App { void Put(Cat cat) {} void Put(Car car) {} void Run() => Put(new(1)); }
    //                                                                      ^^^ possible A.cs::Car, A.cs::Cat
    """)


def test_a_file_may_have_many_usings():
    usings = " ".join(f"using Outside{number};" for number in range(100))
    check(
        SHOP
        + f"""
    #- App.cs
    {usings} using Shop;
    new Cart().Total();
    //         ^^^^^ calls Shop.cs::Cart.Total
    """
    )


def test_overloads():
    check("""
    #- A.cs
    class Log {
        void Put(int n) {}
        void Put(long? n) {}
        void Put(object any) {}
        void Put(string text, bool loud = false) {}
        void Put(string text, params int[] rest) {}
        void Put<T>(T one) where T : Log {}
        void Run(short small, long big, int[] all) {
            this.Put(small);
            //   ^^^ calls A.cs::Log.Put
            this.Put(big);
            //   ^^^ calls A.cs::Log.Put#2
            this.Put(1.5);
            //   ^^^ calls A.cs::Log.Put#3
            this.Put(loud: true, text: $"{big}");
            //   ^^^ calls A.cs::Log.Put#4
            this.Put("a", all);
            //   ^^^ calls A.cs::Log.Put#5
            this.Put<Log>(null);
            //   ^^^ calls A.cs::Log.Put#6
        }
    }
    """)


def test_a_lambda_chooses_by_what_it_returns_and_an_argument_by_how_it_is_passed():
    check("""
    #- A.cs
    class Jobs {
        void Run(Action job) {}
        void Run(Func<Task> job) {}
        void Set(int n) {}
        void Set(ref int n) {}
        void Start(int n) {
            this.Run(() => { n++; });
            //   ^^^ calls A.cs::Jobs.Run
            this.Run(async () => { await Task.Delay(1); });
            //   ^^^ calls A.cs::Jobs.Run#2
            this.Set(n);
            //   ^^^ calls A.cs::Jobs.Set
            this.Set(ref n);
            //   ^^^ calls A.cs::Jobs.Set#2
        }
    }
    """)


def test_values_pass_through_linq_tasks_tuples_and_delegates():
    check(
        SHOP
        + """
    #- App.cs
    namespace Shop;
    delegate Item Pick(Cart cart);
    class App { async Task Run(Task<List<Cart>> loading, Dictionary<string, Cart> named) {
        var carts = await loading.ConfigureAwait(false);
        carts.Where(c => c != null).Select(c => c.Total()).First().Price();
        //                                                         ^^^^^ calls Shop.cs::Item.Price
        var prices = from c in carts let item = c.First select item.Price();
        //                                                          ^^^^^ calls Shop.cs::Item.Price
        if (named.TryGetValue("a", out var found)) found.Total();
        //                                               ^^^^^ calls Shop.cs::Cart.Total
        foreach (var (_, cart) in named) cart.Total();
        //                                    ^^^^^ calls Shop.cs::Cart.Total
        (Cart Held, int Size) pair = (found, 1);
        Pick pick = cart => cart.Total();
        //                       ^^^^^ calls Shop.cs::Cart.Total
        pick(pair.Held).Price();
        //              ^^^^^ calls Shop.cs::Item.Price
        new { pair.Held }.Held.Total();
        //                     ^^^^^ calls Shop.cs::Cart.Total
    } }
    """
    )


def test_patterns_bind_locals():
    check(
        SHOP
        + """
    #- App.cs
    namespace Shop;
    class App { int Run(object any) {
        if (any is Item item) return item.Price();
        //                                ^^^^^ calls Shop.cs::Item.Price
        return any switch { Cart { First: var first } => first.Price(), _ => 0 };
        //                         ^^^^^ reads Shop.cs::Cart.First
        //                                                     ^^^^^ calls Shop.cs::Item.Price
    } }
    """
    )


def test_calls_that_are_not_spelled_out():
    check("""
    #- A.cs
    class MarkAttribute : Attribute {}
    class Rules { public void Add(Action<Rules> rule) {} public void Check() {} }
    class App { [Mark] void Run() {
    //           ^^^^ calls A.cs::MarkAttribute
        var rules = new Rules { r => r.Check() };
        //                    ^ calls A.cs::Rules.Add
        //                             ^^^^^ calls A.cs::Rules.Check
        typeof(Rules).GetMethod("Check");
        //                      ^ possible A.cs::Rules.Check
    } }
    """)


def test_every_branch_of_a_condition_is_read():
    check("""
    #- A.cs
    class App {
    #if NET
        void New() {}
    #else
        void Old() => New();
        //            ^^^ calls A.cs::App.New
    #endif
    #if NET
        void Split(long n) {
    #else
        void Split(int n) {
    #endif
            this.Old();
            //   ^^^ calls A.cs::App.Old
        }
    }
    """)


SAMPLE = """
    public class CartTests {
        /// <summary>
        /// Sums a <see cref="Cart"/> &amp; more.
        /// </summary>
        /// <param name="a">First.</param>
        [Xunit.Theory]
        public int Sums(ref int a, string b = "x", params int[] rest) { return rest.Sum(n => n + a); }
        [Test] public void N() { var (a, b) = x is Cart { First: [var c, ..] } ? new(1) { A = 2 } : (1, 2); }
        [TestMethod] public void M() { foreach (var a in from b in c?[0] select b) a.F<T>(out var d); }
        [SetUp] void Prepare() {}
    }
"""


def test_a_declaration_has_its_contract():
    found = declarations(SAMPLE)
    sums = found["CartTests.Sums"]
    assert sums.doc == "Sums a Cart & more."
    assert sums.signature == 'public int Sums(ref int a, string b = "x", params int[] rest)'
    assert [(one.name, one.type, one.default, one.passing) for one in sums.parameters] == [
        ("a", "int", "", Passing.BY_REFERENCE),
        ("b", "string", '"x"', Passing.OPTIONAL),
        ("rest", "int[]", "", Passing.VARIADIC),
    ]
    assert [one.name for one in found.values() if one.is_test] == ["Sums", "N", "M"]
    assert [one.name for one in found.values() if one.private] == ["Prepare"]


def test_directives_and_line_ends_stay_out_of_a_signature():
    source = "class A {\n#if X\n[P]\n#endif\nint Size()\n#if X\n=> 1\n#else\n=> 2\n#endif\n;\nint B; }"
    for text in (source, source.replace("\n", "\r\n")):
        found = declarations(text)
        assert (found["A.Size"].signature, found["A.Size"].line, found["A.B"].line) == ("int Size()", 5, 12)


def test_a_cut_file_keeps_what_stands_before_the_cut():
    for end in range(len(SAMPLE)):
        assert "Whole" in declarations("class Whole {}\n" + SAMPLE[:end])
