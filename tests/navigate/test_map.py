import pytest

STORE = """
    #- shop/cart.py
    class Cart:
        def total(self):
            return 0
    #- shop/pay.py
    from shop.cart import Cart
    def pay(cart: Cart):
        def local(): ...
        return cart.total()
    #- shop/ship.py
    from shop.cart import Cart
    def ship():
        return Cart().total()
    #- tests/helpers.py
    def helper(): ...
    #- tests/test_pay.py
    from tests.helpers import helper
    def test_pay():
        helper()
    #- vendor/lib.py
    class Borrowed: ...
"""


def ids(rows):
    return [row["id"] for row in rows]


def test_the_most_used_source_comes_first_and_other_roles_are_only_counted(repo):
    result = repo.write(STORE).ask("map")
    assert ids(result["landmarks"]) == [
        "shop/cart.py::Cart",
        "shop/cart.py::Cart.total",
        "shop/pay.py::pay",
        "shop/ship.py::ship",
    ]
    assert [(row["path"], row.get("role"), row["files"]) for row in result["folders"]] == [
        ("shop/", None, 3),
        ("tests/", "test", 2),
        ("vendor/", "vendored", 1),
    ]


def test_a_path_narrows_the_map_and_may_hold_only_tests(repo):
    repo.write(STORE)
    assert ids(repo.ask("map", "shop/p*.py")["landmarks"]) == ["shop/pay.py::pay"]
    assert ids(repo.ask("map", "tests")["landmarks"])[0] == "tests/helpers.py::helper"
    assert repo.ask("map", "nowhere")["found"] is False


@pytest.mark.parametrize("budget", [100, 300, 800])
def test_the_budget_is_filled_by_rank(repo, budget):
    for number in range(100):
        repo.write(f"#- app/m{number}.py\nfrom app.zone import core\ndef use{number}():\n    core()\n")
    repo.write("#- app/zone.py\ndef core(): ...\n")
    text = repo.run("map", "--budget", str(budget))
    assert budget * 4 - 120 < len(text.encode()) <= budget * 4
    assert "app/zone.py:1 core" in text
    assert "of 101 symbols" in text
    assert "left out" not in text


def test_methods_in_other_files_count_for_their_type(repo):
    repo.write("""
        #- go.mod
        module shop
        #- a.go
        package shop
        type Aisle struct{}
        type Cart struct{}
        #- b.go
        package shop
        func (c Cart) Total() int {
            return 0
        }
    """)
    assert "Cart, Aisle" in repo.ask("cluster", "Cart")["name"]


@pytest.mark.parametrize("operation", ["map", "overview", "flows"])
def test_an_empty_repository_is_an_answer(repo, operation):
    assert "none: " in repo.run(operation)
