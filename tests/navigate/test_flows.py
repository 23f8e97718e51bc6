APP = """
    #- pyproject.toml
    [project.scripts]
    till = "shop.cli:main"
    #- shop/cli.py
    from shop.cart import Cart
    def main():
        load()
        Cart().total()
    def load():
        parse()
    def parse():
        load()
    def unused():
        unused()
    if __name__ == "__main__":
        main()
    #- shop/cart.py
    def prices(): ...
    class Cart:
        def __init__(self):
            self.items = prices()
        def total(self): ...
    class Gift(Cart):
        def total(self):
            wrap()
    def wrap(): ...
"""


def steps(result):
    return [(row["depth"], row["id"].partition("::")[2]) for row in result["steps"]]


def test_a_flow_is_a_tree_in_the_order_of_its_calls(repo):
    result = repo.write(APP).ask("flows", "till")
    assert steps(result)[:5] == [(1, "load"), (2, "parse"), (1, "Cart"), (2, "prices"), (1, "Cart.total")]
    assert [row["called_at"] for row in result["steps"]][:3] == [3, 6, 4]


def test_an_override_is_listed_but_not_followed(repo):
    repo.write(APP).write("""
        #- shop/pay.py
        from shop.cart import Cart
        def pay(cart: Cart):
            cart.total()
    """)
    result = repo.ask("flows", "pay")
    assert steps(result) == [(1, "Cart.total"), (1, "Gift.total")]
    assert result["steps"][1]["tier"] == "possible"


def test_a_script_runs_only_its_top_level(repo):
    text = repo.write(APP).run("flows", "shop/cli.py", "--depth", "1")
    assert "steps (1)" in text
    assert "Stopped at depth 1" in text


def test_each_entry_point_is_summed_up(repo):
    (flow,) = repo.write(APP).ask("flows")["flows"]
    assert (flow["id"], flow["command"]) == ("shop/cli.py::main", "till")
    assert (flow["functions"], flow["files"]) == (5, 2)


def test_a_library_has_the_flows_of_its_api(repo):
    repo.write("""
        #- shop/__init__.py
        from shop.pay import pay
        #- shop/pay.py
        def pay():
            charge()
        def charge():
            bank()
        def bank(): ...
    """)
    assert [(row["id"], row["through"]) for row in repo.ask("flows")["flows"]] == [
        ("shop/pay.py::pay", "charge > bank")
    ]


def test_a_huge_fan_out_ends_at_a_stated_limit(repo):
    names = [f"step{number}" for number in range(150)]
    calls = "".join(f"    {name}()\n" for name in names)
    repo.write(f"#- app.py\ndef run():\n{calls}" + "".join(f"def {name}(): ...\n" for name in names))
    text = repo.run("flows", "run")
    assert "steps (100)" in text
    assert "and 47 more" in text


def test_an_unknown_entry_gives_candidates(repo):
    assert repo.write(APP).ask("flows", "pars")["found"] is False
