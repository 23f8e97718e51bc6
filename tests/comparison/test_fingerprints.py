from contextlib import closing

import pytest

from lodemap.index.worktree import Worktree
from lodemap.memory.anchors import Anchors

# The file, the symbol, its text, the same in another style, and an edit that changes its meaning.
CASES = [
    (
        "a.py",
        "C.f",
        "class C:\n  def f(self, a, b):\n    x = g('a', [a, b]); return (a * b) + 0XF\n  y = 1\n",
        "class C():\n    def f(\n        self,\n        a,\n        b,\n    ):\n"
        '        """Doc."""\n        # why\n'
        '        x = g(\n "a", [a, b,],\n)\n        return (\n a * b + 0xf\n)\n',
        ("(a * b) + 0XF", "a * (b + 0XF)"),
    ),
    (
        "a.py",
        "f",
        "def f(a):\n  if a:\n    g()\n  h()\n",
        "def f(a):\n  if (a): g()\n  h()",
        ("  h", "    h"),
    ),
    ("a.py", "f", "def f(a):\n  return g((a,))\n", "def f(a):\n  return g(\n(a,),\n)\n", ("a,", "a")),
    ("a.py", "f", "def f():\n  return 'a # b'\n", 'def f():\n  return "a # b"  # c\n', ("# b", "#  b")),
    (
        "a.ts",
        "f",
        "function f(a: {x: 1, y: 2}) { return a.map(x => x && a || `${x}`, {'k': 'it\\'s'}) }",
        "/** Doc */\nfunction f(a: { x: 1; y: 2 }) {\n  // c\n  return a.map(\n(x) => (x && a) || `${ x }`,\n"
        '{ k: "it\'s", },\n);\n}\n',
        ("&&", "||"),
    ),
    (
        "a.jsx",
        "f",
        "const f = () => <a b='c'>x y</a>",
        'const f = () => (\n<a b="c">\nx\ny</a>\n);',
        ("x y", "x"),
    ),
    (
        "a.vue",
        "f",
        "<script>function f() { return g('a') }</script>",
        '<!-- c -->\n<script>\nfunction f() {\n  return g("a"); // c\n}\n</script>\n',
        ("g(", "h("),
    ),
    (
        "a.go",
        "f",
        "package a\nfunc f(a int) { if (a > 1) { g(a,1); h() } }",
        "package a\n\n// f\nfunc f(a int) {\n\tif a > 1 {\n\t\tg(\na,\n1,\n)\n\t\th() // c\n\t}\n}\n",
        (">", "<"),
    ),
    (
        "a.rs",
        "f",
        "fn f(a: u8) -> u8 { match a { 1 => g(a), _ => { return h() } } }",
        "/// Doc\nfn f(\n a: u8,\n) -> u8 {\n match a {\n 1 => {\n g(a)\n }\n _ => {\n return h();\n },"
        "\n }\n}\n",
        ("1", "2"),
    ),
    (
        "A.java",
        "A.f",
        "class A { int f() { return (1); } }",
        "class A {\nint f() {\n/* c */ return 1;\n}\n}",
        ("1", "2"),
    ),
    ("a.kt", "f", "fun f(a: Int) { g(a); }", "fun f(\n a: Int,\n) {\n // c\n g(a)\n}\n", ("g(", "h(")),
    (
        "a.php",
        "f",
        "<?php function f() { return ['a']; }",
        '<?php\nfunction f()\n{\n# c\nreturn ["a",];\n}',
        ("a", "b"),
    ),
    ("a.c", "f", "int f(void) { return (1); }", "int\nf(void)\n{\n  /* c */\n  return 1;\n}\n", ("1", "2")),
    (
        "a.cpp",
        "f",
        "int f(V<V<int>> a) { return 1; }",
        "int f(V<V<int> > a) {\n// c\nreturn 1;\n}\n",
        ("1", "2"),
    ),
    (
        "A.cs",
        "A.F",
        "class A { int F() { return 1; } }",
        "class A\n{\nint F()\n{\n// c\nreturn 1;\n}\n}",
        ("1", "2"),
    ),
    ("a.rb", "f", "def f(a); g('a'); end", 'def f(a)\n  # c\n  g("a")\nend\n', ("g(", "h(")),
    ("a.swift", "f", "func f() { g(1); }", "func f() {\n  // c\n  g(1)\n}\n", ("1", "2")),
    (
        "a.ipynb",
        "f",
        '{"cells": [{"cell_type": "code", "source": ["def f():\\n", "  return g(1)"]}]}',
        '{"cells": [\n{"cell_type": "code", "source": [\n"def f():\\n",\n"    return g(1)  # c"]}]}',
        ("1", "2"),
    ),
    ("a.yaml", "", "a:\n  b: 1\n", "a:  \n\n  b: 1", ("  b", "b")),
]


def code_of(repo, path, name, data):
    repo.save(path, data)
    with closing(Worktree(repo.root)) as worktree:
        return worktree.ask(lambda index: Anchors(index).tie(f"{path}::{name}" if name else path)).code


@pytest.mark.parametrize(("path", "name", "text", "restyled", "edit"), CASES, ids=[case[0] for case in CASES])
def test_style_is_no_change_and_meaning_is(repo, path, name, text, restyled, edit):
    code = code_of(repo, path, name, text.encode())
    assert code_of(repo, path, name, restyled.encode()) == code
    assert code_of(repo, path, name, restyled.replace("\n", "\r\n").encode("utf-8-sig")) == code
    assert code_of(repo, path, name, text.replace(*edit).encode()) != code


def test_own_name_is_left_out_but_not_that_of_others(repo):
    recursive = "def {0}(n):\n  return n * {0}(n - 1)\n"
    wrapper = "def {0}(db):\n  return db.{0}()\n"
    codes = [
        code_of(repo, "a.py", name, text.format(name).encode())
        for text in (recursive, wrapper)
        for name in ("save", "load")
    ]
    assert codes[0] == codes[1]
    assert codes[2] != codes[3]


def test_stored_fingerprints_keep_their_meaning(repo):
    """Users' notes hold such values. If this fails, the change needs a new version mark."""
    assert code_of(repo, "a.py", "f", b"def f(a):\n  return f(a)+1\n") == "v1-bbd6e472e172"
