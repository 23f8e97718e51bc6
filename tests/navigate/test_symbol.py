from codecs import BOM_UTF8
from hashlib import sha256

import pytest


def test_the_parameter_contract(repo):
    repo.write("""
        #- app.py
        from functools import cache
        @cache
        def _pay(cart: list, tip=0, *items, fast: bool = True, **more) -> int: ...
    """)
    (row,) = repo.ask("symbol", name="_pay")["symbols"]
    assert row["parameters"] == [
        {"name": "cart", "type": "list"},
        {"name": "tip", "default": "0", "optional": True},
        {"name": "items", "variadic": True},
        {"name": "fast", "type": "bool", "default": "True", "optional": True, "keyword_only": True},
        {"name": "more", "keywords": True},
    ]
    assert (row["first_line"], row["line"], row["returns"], row["visibility"]) == (2, 3, "int", "private")
    assert row["decorators"] == ["cache"]


@pytest.mark.parametrize(
    ("start", "head", "encoding"),
    [
        (b"", "# 🛒 é\n", "utf-8"),
        (BOM_UTF8, "# 🛒\r\n", "utf-8"),
        (b"", "# coding: latin-1\n# é\n", "latin-1"),
    ],
)
def test_spans_cut_the_definition_out_of_the_file_as_saved(repo, start, head, encoding):
    body = "def café(): return 'é'"
    text = f"{head}{body}\n"
    data = start + text.encode(encoding)
    (repo.root / "app.py").write_bytes(data)
    (row,) = repo.ask("symbol", name="café")["symbols"]
    assert data[slice(*row["byte_span"])] == body.encode(encoding)
    first, last = row["utf16_span"]
    assert text.encode("utf-16-le")[2 * first : 2 * last].decode("utf-16-le") == body
    assert sha256(body.encode(encoding)).hexdigest().startswith(row["hash"])


def test_all_matches_are_listed_with_product_code_first(repo):
    repo.write("#- a_test.py\ndef pay(): ...\n#- till.py\ndef pay(): ...\n")
    assert [row["path"] for row in repo.ask("symbol", name="pay")["symbols"]] == ["till.py", "a_test.py"]
