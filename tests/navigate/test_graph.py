import pytest

from lodemap import UsageError

APP = """
    #- app/web.py
    from app.cart import Cart
    def route():
        post(None)
    def post(cart: Cart):
        cart.total()
    #- app/cart.py
    from money import add
    class Cart:
        def total(self):
            return add()
    class Gift(Cart):
        def total(self):
            return wrap()
    def wrap(): ...
    #- money.py
    def add():
        add()
"""


def edges(answer):
    return {(row["within"].split("::")[-1], row["target"].split("::")[-1]) for row in answer["edges"]}


def test_direction_and_depth_choose_the_edges(repo):
    repo.write(APP)
    assert edges(repo.ask("graph", "Cart.total", direction="in")) == {
        ("route", "post"),
        ("post", "Cart.total"),
    }
    assert edges(repo.ask("graph", "Cart.total", direction="out")) == {("Cart.total", "add"), ("add", "add")}
    assert edges(repo.ask("graph", "Cart.total", depth=1)) == {("post", "Cart.total"), ("Cart.total", "add")}
    assert edges(repo.ask("graph", "Cart", depth=1)) == {("post", "Cart"), ("Cart", "add")}


def test_possible_edges_are_dashed_and_not_followed(repo):
    text = repo.write(APP).run("graph", "post", "--direction", "out", "--format", "mermaid")
    assert text.startswith("flowchart LR\n")
    assert text.count("-.->") == 1
    assert "Gift.total" in text
    assert "wrap" not in text
    assert "Gift" not in repo.run("graph", "post", "--proven-only")


def test_files_and_folders_have_a_graph_of_files(repo):
    expected = {("app/web.py", "app/cart.py"), ("app/cart.py", "money.py")}
    assert edges(repo.write(APP).ask("graph", "cart.py")) == expected
    assert edges(repo.ask("graph", "app")) == expected


def test_the_cap_on_nodes_is_told_without_breaking_the_diagram(repo):
    repo.write(APP)
    assert len(repo.ask("graph", "Cart.total", max_nodes=2)["nodes"]) == 2
    text = repo.run("graph", "Cart.total", "--max-nodes", "2", "--format", "dot")
    assert "  // Stopped at 2 nodes" in text
    assert text.endswith("}\n")
    with pytest.raises(UsageError, match="max_nodes"):
        repo.ask("graph", "post", max_nodes=0)


def test_names_stay_text(repo):
    repo.write("""
        #- add.js
        export function add() {}
        #- add.test.js
        import { add } from "./add";
        test('a "b"] --> <c> & `d`', () => { add(); });
    """)
    assert "a #34;b#34;#93; --#62; #60;c#62; #38; #96;d#96;" in repo.run(
        "graph", "add", "--format", "mermaid"
    )
    assert r"a \"b\"] --> <c> &amp; `d`" in repo.run("graph", "add", "--format", "dot")
