import pytest

SHOP = """
    #- shop/cart.py
    class Cart:
        discount = 0

        def total(self):
            return round(self.price)
    #- shop/pay.py
    from shop.cart import Cart

    def checkout(basket: Cart):
        return basket.total()

    def refund(): ...
    #- tests/test_cart.py
    def test_rounding():
        assert round(1.2)
    #- notes.txt
    We round each price.
"""


@pytest.mark.parametrize(
    ("query", "target", "options", "cause"),
    [
        ("round price", "Cart.total", {}, "listed"),
        ("round price", "notes.txt", {}, "listed"),
        ("discount", "Cart.discount", {}, "listed"),
        ("round price", "test_rounding", {"limit": 1}, "outranked"),
        ("round price", "refund", {}, "no-shared-term"),
        ("round price", "shop/pay.py", {}, "no-shared-term"),
        ("the discount", "Cart.discount", {}, "merged"),
        ("round price", "Cart.total", {"path": "tests"}, "filtered"),
        ("round price", "notes.txt", {"language": "python"}, "filtered"),
        ("round price", "Cart.total", {"min_fan_in": 2}, "filtered"),
        ("round price", "notes.txt", {"min_fan_in": 1}, "filtered"),
    ],
)
def test_each_miss_has_one_cause(repo, query, target, options, cause):
    assert repo.write(SHOP).ask("explain_miss", query, target, **options)["cause"] == cause


def test_the_rank_is_the_place_in_the_search(repo):
    matches = repo.write(SHOP).ask("search", "price rounding")["matches"]
    result = repo.ask("explain_miss", "price rounding", "test_rounding", limit=1)
    assert matches[result["rank"] - 1]["within"] == result["target"]
    assert result["ahead"][0]["id"] == "shop/cart.py::Cart.total"
    assert "Being test" in result["message"]


def test_each_word_says_where_it_is(repo):
    result = repo.write(SHOP).ask("explain_miss", "basket price pay zeppelin", "checkout")
    found = {row["term"]: row["found"] for row in result["terms"]}
    assert found == {"basket": "target", "price": "elsewhere", "pay": "path", "zeppelin": "nowhere"}


def test_a_weak_match_among_very_many_is_cut_off(repo):
    many = "".join(f"def price_{number}(): ...\n" for number in range(600))
    repo.write(SHOP).save("many.py", many.encode())
    assert repo.ask("explain_miss", "price", "Cart.total")["cause"] == "cut-off"


def test_a_file_that_was_skipped_gives_the_reason(repo):
    repo.write(SHOP).save("prices.dat", b"price\0\0\0")
    assert repo.ask("explain_miss", "price", "prices.dat")["cause"] == "not-indexed"


def test_an_unknown_target_gives_candidates(repo):
    result = repo.write(SHOP).ask("explain_miss", "price", "chekout")
    assert [row["id"] for row in result["candidates"]] == ["shop/pay.py::checkout"]
