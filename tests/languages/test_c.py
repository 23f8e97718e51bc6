import pytest
from support import check

from lodemap.languages import load


def declarations(path, source):
    return {each.id: each for each in load("c").extract(path, source.encode()).declarations}


def test_a_prototype_leads_to_the_definition_and_static_stays_in_its_file():
    check("""
        #- motor.h
        void start(void);
        #- motor.c
        #include "motor.h"
        static void reset(void);
        void start(void) { reset(); }
        //                 ^^^^^ calls motor.c::reset
        static void reset(void) {}
        #- radio.c
        static void reset(void) {}
        static void start(void) {}
        #- main.c
        #include "motor.h"
        //        ^^^^^^^ imports motor.h
        int main(void) {
            start();
        //  ^^^^^ calls motor.c::start
            reset();
        //  ^^^^^ external
        }
    """)


def test_includes_decide_between_namesakes():
    check("""
        #- a/trace.h
        #define TRACE(x) report(x)
        //               ^^^^^^ calls b/radio.c::report
        static inline int limit(void) { return 1; }
        #- b/other.h
        static inline int limit(void) { return 2; }
        #- b/radio.c
        void TRACE(int level) {}
        void report(int level) {}
        long read(int device) { return 0; }
        #- b/all.h
        #include "a/trace.h"
        #- b/main.c
        #include <unistd.h>
        #include "all.h"
        int main(void) {
            TRACE(1);
        //  ^^^^^ calls a/trace.h::TRACE
            limit();
        //  ^^^^^ calls a/trace.h::limit
            read(0, 0, 0);
        //  ^^^^ external
        }
    """)


def test_an_included_source_file_shows_its_static_functions():
    check("""
        #- core.c
        static int hash(void) { return 0; }
        #- all.c
        #include "core.c"
        int f(void) { return hash(); }
        //                   ^^^^ calls core.c::hash
    """)


def test_definitions_for_two_platforms_are_possible_and_their_prototype_is_sure(repo):
    repo.write("""
        #- api.h
        void run(void);
        #- unix/run.c
        void run(void) {}
        #- win/run.c
        void run(void) {}
        #- main.c
        #include "api.h"
        int main(void) { run(); }
    """)
    assert [edge["target_file"] for edge in repo.export("calls")] == ["api.h"]


def test_every_branch_is_read_and_a_plain_build_decides():
    check("""
        #- clock.c
        #ifdef _WIN32
        static int now(void) { return 1; }
        int early(void) { return now(); }
        //                       ^^^ calls clock.c::now
        #else
        static int now(void) { return 2; }
        #endif
        #if 0
        it's not code {
        #endif
        int late(int x) {
        #if defined(FAST) && FAST > 1
            if (x) {
        #else
            if (!x) {
        #endif
                return now();
        //             ^^^ calls clock.c::now#2
            }
        }
        int last(void) { return late(0); }
        //                      ^^^^ calls clock.c::late
    """)


def test_fields_through_typedefs_pointers_and_initialisers():
    check("""
        #- io.h
        typedef struct stream stream_t;
        typedef struct { int (*open)(void); union { int code; }; } ops;
        #- io.c
        #include "io.h"
        struct stream { ops *table[2]; };
        static int open_file(void) { return 0; }
        static ops files[] = { { .open = open_file } };
        //                        ^^^^ writes io.h::ops.open
        //                               ^^^^^^^^^ reads io.c::open_file
        int use(stream_t *s) {
            s->table[0]->code = 1;
        //               ^^^^ writes io.h::ops.code
            return (*s->table[1]->open)();
        //                        ^^^^ calls io.h::ops.open
        }
    """)


def test_a_local_hides_a_function():
    check("""
        #- a.c
        void done(void) {}
        void run(void (*done)(void)) { done(); }
        //                             ^^^^ unknown
    """)


@pytest.mark.parametrize(
    "head",
    [
        "API int WINAPI f(int a)",
        "PUBLIC(char *) f(int a)",
        'DEPRECATED("old") static INLINE char * CALL f(IN int a UNUSED)',
        "local unsigned long f(int a)",
        "int f OF((int a))",
        "__attribute__((cold)) int f(int a) NOTHROW REQUIRES(lock)",
        "UNUSED(static int f(int a))",
        "REGISTER(a, b)\nint f(int a)",
    ],
)
@pytest.mark.parametrize("path", ["a.c", "a.cpp"])
def test_macros_around_a_function_do_not_hide_it(head, path):
    facts = load("c").extract(path, f"{head} {{ return 64 KB; }}\nint g(void);".encode())
    assert [(each.id, len(each.parameters)) for each in facts.declarations] == [("f", 1), ("g", 0)]
    assert not facts.has_errors


def test_fields_that_macros_supply_do_not_swallow_the_file():
    source = "struct timer { HANDLE_FIELDS\n TIMER_FIELDS\n};\nint start(void);"
    assert list(declarations("a.h", source)) == ["timer", "start"]


def test_macros_as_statements():
    check("""
        #- a.c
        void g(void) {}
        TEST_IMPL(loops) {
            list_for_each(item, all) { g(); }
        //                             ^ calls a.c::g
            BEGIN_CRITICAL
            g();
        //  ^ calls a.c::g
            WHEN(x) { } else { g(); }
        //                     ^ calls a.c::g
        }
        int old(a) int a; { g(); }
        //                  ^ calls a.c::g
    """)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_symbols(newline):
    source = """
/** Write a line.
 *
 * More. */
API int put(const char *text, ...);
API int put(const char *text, ...) { return 0; }
static int count; // Not about the macro.
#define MAX(a, b) \\
    ((a) > (b) ? (a) : (b))
enum mode { FAST };
"""
    found = declarations("a.c", source.replace("\n", newline))
    assert list(found) == ["put", "count", "MAX", "mode", "mode.FAST"]
    put, macro = found["put"], found["MAX"]
    assert (put.line, put.doc, put.returns, put.private) == (6, "Write a line.", "int", False)
    assert [(each.name, each.type) for each in put.parameters] == [("text", "const char *"), ("...", "")]
    assert found["count"].private
    assert (macro.signature, macro.doc, macro.last_line) == ("#define MAX(a, b)", "", 9)


def test_a_c_header_may_use_the_keywords_of_cpp():
    assert list(declarations("a.h", "int swap(int old, int new);\nint class(void);")) == ["swap", "class"]
