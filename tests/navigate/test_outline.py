SHOP = """
    #- shop/cart.py
    import json
    class Cart:
        def total(
            self,
            tax: int,
        ) -> int:
            def part(): ...
            first = part()
            return first
    def _round(): ...
    #- shop/checkout.py
    def checkout(): ...
"""


def ids(answer):
    return [row["id"].partition("::")[2] for row in answer["symbols"]]


def test_a_file_lists_all_but_locals(repo):
    repo.write(SHOP)
    assert ids(repo.ask("outline", target="shop/cart.py")) == ["Cart", "Cart.total", "_round"]


def test_a_type_lists_its_members(repo):
    repo.write(SHOP)
    assert ids(repo.ask("outline", target="Cart")) == ["Cart", "Cart.total"]


def test_a_folder_lists_public_top_level_names(repo):
    repo.write(SHOP)
    assert ids(repo.ask("outline", target="shop")) == ["Cart", "checkout"]


def test_a_skeleton_gives_the_range_of_each_body(repo):
    repo.write(SHOP)
    (row,) = repo.ask("outline", target="shop/cart.py", skeleton=True)["skeleton"]
    assert row["text"].split("\n")[-3:] == ["6\t    ) -> int:", "7-9\t        …", "10\tdef _round(): ..."]
    assert "1\timport json" in row["text"]
