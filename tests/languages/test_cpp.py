from support import check

from lodemap.languages import load
from lodemap.model.facts import Passing


def test_members_outside_their_class_and_namespaces():
    check("""
        #- io.h
        namespace disk {
        class EXPORT File {
         public:
          int size(int unit = 1) const LOCKS(mu);
          int twice();
          operator bool() const;
        };
        int open(File*);
        }
        namespace net { int open(); }
        #- io.cpp
        #include "io.h"
        int disk::File::size(int unit) const { return unit; }
        namespace disk { int open(File*) { return 2; } }
        int net::open() { return 3; }
        using namespace disk;
        int File::twice() { return size(); }
        //                         ^^^^ calls io.cpp::disk.File.size
        inline File::operator bool() const { return size(); }
        //                                          ^^^^ calls io.cpp::disk.File.size
        #- main.cpp
        #include "io.h"
        namespace n = net;
        int main() {
          disk::File file;
          file.twice();
        //     ^^^^^ calls io.cpp::File.twice
          n::open();
        //   ^^^^ calls io.cpp::net.open
          open(&file);
        //^^^^ calls io.cpp::open
          std::string name;
          name.size();
        //     ^^^^ external
        }
    """)


def test_what_a_source_file_keeps_to_itself():
    check("""
        #- a.cpp
        namespace app {
        namespace { void log(int) {} }
        struct Job { void run(); };
        void Job::run() {}
        void log(const char*) {}
        }
        void a(app::Job job) {
          job.run();
        //    ^^^ calls a.cpp::Job.run
          app::log(1);
        //     ^^^ calls a.cpp::log
          app::log("x");
        //     ^^^ calls a.cpp::log#2
        }
        #- b.cpp
        namespace app { struct Job { void run() {} }; }
        using app::Job;
        void b(Job job) { job.run(); }
        //                    ^^^ calls b.cpp::Job.run
    """)


def test_a_private_function_does_not_hide_public_overloads():
    check("""
        #- util.h
        void clean(char* text, int size);
        #- a.cpp
        #include "util.h"
        static void clean(char* text) { clean(text, 1); }
        //                              ^^^^^ calls util.h::clean
        void f(char* text) { clean(text); }
        //                   ^^^^^ calls a.cpp::clean
    """)


def test_overloads():
    check("""
        #- a.cpp
        struct Text { Text(const char*); };
        struct Box {
          void put(int);
          void put(double);
          void put(Text);
          void put(Box*);
          int at();
          int at() const;
        };
        void f(Box box, const Box& fixed, short small) {
          box.put(small);
        //    ^^^ calls a.cpp::Box.put
          box.put(1.5f);
        //    ^^^ calls a.cpp::Box.put#2
          box.put("x");
        //    ^^^ calls a.cpp::Box.put#3
          box.put(&box);
        //    ^^^ calls a.cpp::Box.put#4
          box.at();
        //    ^^ calls a.cpp::Box.at
          fixed.at();
        //      ^^ calls a.cpp::Box.at#2
        }
    """)


def test_constructors_and_inheritance():
    check("""
        #- a.cpp
        struct Base { Base(int) {} Base(int, int) {} virtual void run() {} };
        struct Job : Base {
        //           ^^^^ extends a.cpp::Base
          Job(int n) : Base(n, n), count(n) { Base::run(); }
        //             ^^^^ calls a.cpp::Base.Base#2
        //                         ^^^^^ writes a.cpp::Job.count
        //                                          ^^^ calls a.cpp::Base.run
          int count;
        };
        int size();
        void f() {
          Job job(size());
        //^^^ calls a.cpp::Job
        //        ^^^^ calls a.cpp::size
          (new Job(1))->run();
        //              ^^^ calls a.cpp::Base.run
          std::make_unique<Job>(1)->run();
        //                 ^^^ calls a.cpp::Job
        //                          ^^^ calls a.cpp::Base.run
        }
    """)


def test_templates_containers_and_lambdas():
    check("""
        #- a.cpp
        struct Item { void use(); void reset(); };
        template <class T> struct Handle { T* operator->(); T& get(); };
        template <class T> T& same(T& value) { return value; }
        typedef std::map<int, std::shared_ptr<Item>> Table;
        void each(std::function<void(Item&)> visit);
        void f(Handle<Item> handle, Table table, std::vector<Item*> items) {
          handle->use();
        //        ^^^ calls a.cpp::Item.use
          same(handle).get().use();
        //                   ^^^ calls a.cpp::Item.use
          Table::iterator it = table.begin();
          it->second->reset();
        //            ^^^^^ calls a.cpp::Item.reset
          it->second.reset();
        //           ^^^^^ external
          for (auto& [key, item] : table) item->use();
        //                                      ^^^ calls a.cpp::Item.use
          auto last = [&] { return items.back(); };
          last()->use();
        //        ^^^ calls a.cpp::Item.use
          each([](auto& item) { item.use(); });
        //                           ^^^ calls a.cpp::Item.use
          std::cout << items[0]->use();
        //                       ^^^ calls a.cpp::Item.use
        }
        template <class T> void g(T any) { any.use(); }
        //                                     ^^^ unknown
    """)


TESTS = """
        #- a_test.cpp
        class CartTest : public testing::Test { protected: void fill(); };
        TEST_F(CartTest, Totals) {
          fill();
        //^^^^ calls a_test.cpp::CartTest.fill
        }
        TEST_CASE("an empty cart", "[cart]") { SECTION("is free") { CHECK(true); } }
"""


def test_a_test_sees_its_fixture():
    check(TESTS)


def test_blocks_of_test_macros_are_tests():
    facts = load("cpp").extract("a_test.cpp", TESTS.encode())
    assert [each.id for each in facts.declarations if each.is_test] == ["CartTest.Totals", "an empty cart"]


SAMPLE = b"""
namespace shop { template <class T, int N = 1> class API Cart final : public Base<T> {
  Q_OBJECT
  void hide();
 public slots:
  /// Add some.
  int add(const T& item, int count = 1) const;
  Cart& operator=(Cart&&) NOEXCEPT;
  enum class Mode : int { A = 1 };
  friend void swap(Cart& a) { auto f = [x = 1](auto... b) -> int { return (a.*g)(b...); }; }
};
#if A
using Carts = std::vector<Cart<int>>;
#endif
template <class T, int N> void Cart<T, N>::hide() { for (auto [a, b] : c) new T{.x = R"(")"}; }
}
"""


def test_symbols():
    facts = load("cpp").extract("a.hpp", SAMPLE)
    found = {each.id: each for each in facts.declarations}
    assert not facts.has_errors
    assert " ".join(found) == "Cart Cart.add Cart.operator= Cart.Mode Cart.Mode.A swap Carts Cart.hide"
    add = found["Cart.add"]
    assert (add.doc, add.private, found["Cart.hide"].private) == ("Add some.", False, True)
    assert [(each.name, each.type, each.default, each.passing) for each in add.parameters] == [
        ("item", "const T&", "", Passing.BY_REFERENCE),
        ("count", "int", "1", Passing.OPTIONAL),
    ]


def test_a_file_cut_anywhere_keeps_what_stands_before_it():
    for cut in range(0, len(SAMPLE), 3):
        for part in (SAMPLE[:cut], SAMPLE[cut:]):
            facts = load("cpp").extract("a.hpp", b"int first() { return 1; }\n" + part)
            assert facts.declarations[0].id == "first"
