SHOP = """
    #- shop/__init__.py
    from .cart import Cart
    #- shop/tax.py
    RATE = 1
    def tax(): ...
    #- shop/cart.py
    import json
    from .tax import RATE, tax
    class Cart: ...
    #- app.py
    from shop import Cart
"""


def pairs(answer, section):
    return [(row["path"], row["target"], row.get("names", [])) for row in answer.get(section, [])]


def test_a_file_has_imports_and_importers_through_reexports(repo):
    repo.write(SHOP)
    answer = repo.ask("dependencies", target="shop/cart.py")
    assert pairs(answer, "imports") == [("shop/cart.py", "shop/tax.py", ["RATE", "tax"])]
    assert [row["text"] for row in answer["external"]] == ["import json"]
    assert [row["path"] for row in answer["importers"]] == ["app.py", "shop/__init__.py"]


def test_a_folder_leaves_out_its_inner_imports(repo):
    repo.write(SHOP)
    answer = repo.ask("dependencies", target="shop")
    assert pairs(answer, "imports") == []
    assert {row["path"] for row in answer["importers"]} == {"app.py"}


def test_direction_picks_one_list(repo):
    repo.write(SHOP)
    assert "importers" not in repo.ask("dependencies", target="shop/cart.py", direction="imports")
    assert "imports" not in repo.ask("dependencies", target="shop/cart.py", direction="importers")
