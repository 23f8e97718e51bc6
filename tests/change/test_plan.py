import random
from itertools import combinations, pairwise

import pytest

from lodemap.model.errors import UsageError

SHOP = """
    #- shop/cart.py
    from shop.tax import rate
    class Cart:
        def total(self):
            return 10 * rate()
        def clear(self):
            self.items = []
    #- shop/tax.py
    def rate():
        return 2
    def ping(n):
        return pong(n)
    def pong(n):
        return ping(n)
    #- shop/routes.py
    ROUTES = ["cart"]
    #- docs/user guide.md
    # Shop
"""


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def waves(result):
    return {task["name"]: task["wave"] for task in result["tasks"]}


def hazards(result):
    return [(one["kind"], one["first"], one["second"], *one["witnesses"]) for one in result["hazards"]]


def test_a_caller_waits_for_what_it_calls(shop):
    result = shop.ask("plan", ["sum: Cart.total", "tax: rate", "empty: Cart.clear"])
    assert waves(result) == {"tax": 1, "empty": 1, "sum": 2}
    assert result["critical_path"] == "tax > sum"
    assert hazards(result) == [
        ("read_after_write", "tax", "sum", "shop/cart.py::Cart.total uses shop/tax.py::rate")
    ]


@pytest.mark.parametrize("outer", ["Cart", "shop/cart.py", "cart.py", "shop", "shop/", "shop/c*.py", "."])
def test_what_holds_a_symbol_collides_with_it(shop, outer):
    result = shop.ask("plan", [f"all: {outer}", "one: Cart.clear"])
    assert hazards(result)[0] == ("write_write", "all", "one", "shop/cart.py::Cart.clear")
    assert waves(result) == {"all": 1, "one": 2}


def test_appends_share_a_wave_but_not_with_a_rewrite(shop):
    result = shop.ask("plan", ["a: appends ROUTES", "b: Cart.clear; appends ROUTES", "c: ROUTES"])
    assert waves(result) == {"a": 1, "b": 1, "c": 2}
    assert ("shared_append", "a", "b", "shop/routes.py::ROUTES") in hazards(result)


def test_declared_reads_new_files_and_quoted_paths(shop):
    tasks = [
        "guide: 'docs/user guide.md'; reads shop/vat.py, shop/tax.py",
        "vat: creates shop/vat.py",
        "tax: rate",
    ]
    result = shop.ask("plan", tasks)
    assert result["tasks"][-1] == {"name": "guide", "wave": 2, "waits_for": ["vat", "tax"]}


def test_cycles_are_findings_and_still_get_an_order(shop):
    result = shop.ask("plan", ["a: ping", "b: pong", "c: ROUTES; after d", "d: Cart.clear; after c"])
    found = {one["subject"]: (one["code"], one["severity"]) for one in result["findings"]}
    assert found == {"a b": ("plan-cycle", "warning"), "c d": ("plan-cycle", "error")}
    assert waves(result) == {"a": 1, "b": 2, "d": 1, "c": 2}


def test_a_declared_order_beats_an_inferred_one(shop):
    assert waves(shop.ask("plan", ["tax: rate; after sum", "sum: Cart.total"])) == {"sum": 1, "tax": 2}


@pytest.mark.parametrize(("target", "why"), [("nowhere", "no one symbol"), ("twin", "2 symbols")])
def test_a_task_with_an_unknown_target_runs_alone(shop, target, why):
    shop.write("#- a.py\ndef twin(): ...\n#- b.py\ndef twin(): ...\n")
    result = shop.ask("plan", ["a: rate", f"lost: {target}", "b: ROUTES"])
    assert waves(result) == {"a": 1, "b": 1, "lost": 2}
    assert why in result["tasks"][-1]["not_assessed"][0]


def test_a_hub_orders_nothing_unless_it_is_declared(shop):
    shop.save("many.py", b"from shop.tax import rate\n" + b"rate()\n" * 50)
    assert "so no hazard unless after `reads`: shop/tax.py::rate" in shop.run(
        "plan", "a: Cart.total", "b: rate"
    )
    assert shop.ask("plan", ["a: Cart.total", "b: rate"])["waves"] == 1
    assert shop.ask("plan", ["a: Cart.total; reads rate", "b: rate"])["waves"] == 2


def test_files_that_change_together_are_told_and_not_ordered(shop):
    for number in range(3):
        shop.write(f"#- shop/routes.py\nROUTES = [{number}]\n#- menu.txt\n{number}\n").commit()
    result = shop.ask("plan", ["a: ROUTES", "b: menu.txt"])
    assert ([one["kind"] for one in result["hazards"]], result["waves"]) == (["co_change"], 1)


def test_edits_outside_the_footprint(shop):
    shop.replace(
        "shop/cart.py", "def clear(self):\n        self.items = []", "def size(self):\n        return 0"
    )
    shop.replace("shop/tax.py", "return 2", "return 3")
    shop.replace("shop/routes.py", '"cart"', '"basket"')
    shop.write("#- new.py\ndef a(): ...\ndef b(): ...\n")
    tasks = ["mine: Cart.clear Cart.size; appends ROUTES", "tax: rate", "sum: Cart.total"]
    result = shop.ask("plan", tasks, check="mine")
    found = [
        (one["message"], [each["text"] for each in one.get("evidence", ())]) for one in result["findings"]
    ]
    assert found[0] == ("mine did not declare shop/tax.py::rate (body).", ["tax writes it", "sum reads it"])
    assert ("mine did not declare new.py (added).", []) in found
    assert ("mine may only append to shop/routes.py::ROUTES (body).", []) in found
    assert not any("Cart." in message or "new.py::" in message for message, _ in found)
    assert not any("not_assessed" in task for task in result["tasks"])


def test_an_append_stays_inside_the_footprint(shop):
    shop.replace("shop/routes.py", '"cart"', '"cart", "tax"')
    assert "findings" not in shop.commit().ask("plan", ["a: appends ROUTES"], check="a", base="HEAD~1")


@pytest.mark.parametrize(
    ("tasks", "options", "message"),
    [
        (["shop/cart.py::Cart"], {}, "does not start with a name"),
        (["a:"], {}, "names no symbol"),
        (["a: rate; needs ping"], {}, "expected one of"),
        (["a: 'rate"], {}, "not closed"),
        (["a: rate", "a: ping"], {}, "taken twice"),
        (["a: rate; after b"], {}, "no other task"),
        (["a: ../elsewhere"], {}, "outside"),
        ([f"t{number}: rate" for number in range(101)], {}, "limit is 100"),
        (["a: rate"], {"check": "b"}, "no task 'b'"),
        (["a: rate"], {"base": "main"}, "need `check`"),
    ],
)
def test_bad_input(shop, tasks, options, message):
    with pytest.raises(UsageError, match=message):
        shop.ask("plan", tasks, **options)


def test_no_wave_holds_two_writers_or_breaks_an_order(repo):
    repo.write("".join(f"#- {number}.txt\nx\n" for number in range(12)))
    chance = random.Random(1)
    for _ in range(10):
        files = {f"t{n}": {f"{one}.txt" for one in chance.sample(range(12), 2)} for n in range(10)}
        after = {f"t{n}": f"t{chance.randrange(n)}" for n in range(1, 10) if chance.random() < 0.4}
        tasks = [f"{n}: {' '.join(files[n])}" + (f"; after {after[n]}" if n in after else "") for n in files]
        result = repo.ask("plan", tasks)
        wave, path = waves(result), result["critical_path"].split(" > ")
        assert all(wave[a] != wave[b] for a, b in combinations(files, 2) if files[a] & files[b])
        assert all(wave[name] > wave[earlier] for name, earlier in after.items())
        assert len(path) == result["waves"]
        assert all(files[a] & files[b] or after.get(b) == a for a, b in pairwise(path))
