import pytest

SHOP = """
    #- shop/__init__.py
    from .cart import Cart
    #- shop/base.py
    class Base:
        def save(self): ...
    #- shop/cart.py
    from .base import Base
    class Cart(Base):
        @staticmethod
        def total():
            return 1
    #- shop/helpers.py
    def total(): ...
    def pay(): ...
    #- tests/test_cart.py
    def test_pay():
        def pay(): ...
    #- README.md
    The shop.
"""


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("shop/cart.py::Cart.total", "shop/cart.py::Cart.total"),
        ("./shop/cart.py::Cart.total", "shop/cart.py::Cart.total"),
        ("cart.py::total", "shop/cart.py::Cart.total"),
        ("Cart.total", "shop/cart.py::Cart.total"),
        ("Cart::total()", "shop/cart.py::Cart.total"),
        ("shop.Cart.total", "shop/cart.py::Cart.total"),
        ("shop.cart.Cart.total", "shop/cart.py::Cart.total"),
        ("shop/cart.py:3", "shop/cart.py::Cart.total"),
        ("shop/cart.py:5:9", "shop/cart.py::Cart.total"),
        ("helpers.total", "shop/helpers.py::total"),
        ("shop.total", "shop/helpers.py::total"),
        ("Cart.save", "shop/base.py::Base.save"),
        ("shop/cart.py", "shop/cart.py"),
        ("shop.cart", "shop/cart.py"),
    ],
)
def test_each_form_of_target_finds_its_symbol(repo, target, expected):
    repo.write(SHOP)
    assert repo.ask("callers", target=target)["symbol"]["id"] == expected


def test_an_ambiguous_name_gives_the_candidates(repo):
    repo.write(SHOP)
    answer = repo.ask("callers", target="total")
    assert [row["id"] for row in answer["candidates"]] == [
        "shop/cart.py::Cart.total",
        "shop/helpers.py::total",
    ]
    assert "calls" not in answer


def test_a_local_namesake_yields_and_is_named(repo):
    repo.write(SHOP)
    text = repo.run("callers", "pay")
    assert "to mean shop/helpers.py::pay" in text
    assert "tests/test_cart.py::test_pay.pay" in text


@pytest.mark.parametrize("target", ["Cart.totl", "Basket.total", "cart.TOTAL", "shop/cart.py::Cart.tota"])
def test_an_unknown_name_gives_the_nearest_and_no_answer(repo, target):
    repo.write(SHOP)
    answer = repo.ask("callers", target=target)
    assert "shop/cart.py::Cart.total" in [row["id"] for row in answer["candidates"]]
    assert "symbol" not in answer


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("shop/cart.py:99", "ends at line 5"),
        ("README.md", "indexed as text"),
        ("tests", "is a folder"),
        ("100%' OR \"_", "Nothing here is called"),
    ],
)
def test_a_miss_says_why(repo, target, reason):
    repo.write(SHOP)
    assert reason in repo.ask("callers", target=target)["message"]


@pytest.mark.parametrize(
    ("path", "count"), [("shop", 2), ("shop/", 2), ("**/help*.py", 1), ("shop/cart.py", 1), ("sho", 0)]
)
def test_a_path_argument_is_a_folder_or_a_glob(repo, path, count):
    repo.write(SHOP)
    assert len(repo.ask("symbol", name="total", path=path).get("symbols", [])) == count


def test_a_symbols_own_qualified_name_beats_a_file_of_that_name(repo):
    repo.write("""
        #- markdown.py
        def convert(): ...
        class markdown:
            def convert(self): ...
    """)
    assert repo.ask("callers", "markdown.convert")["symbol"]["id"] == "markdown.py::markdown.convert"
