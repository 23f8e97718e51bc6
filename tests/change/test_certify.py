import pytest

SHOP = """
    #- .lodemap/config.toml
    [[certify.surfaces]]
    name = "payments"
    paths = ["pay/"]
    severity = "error"
    #- pay/card.py
    def charge(amount): ...
    #- orders.py
    from pay.card import charge
    def checkout(amount):
        charge(amount)
    #- web.py
    import orders
    from pay import card
    def buy():
        orders.checkout(1)
    def preview():
        return 0
    def page():
        preview()
"""
FORMAT_1 = b"""{"format": 1, "name": "old", "base": "0123",
"paths": [{"surface": "payments", "through": ["web.py::gone", "pay/card.py::charge"]}],
"anchors": [{"target": "web.py::gone", "commit": "0123", "code": "1-00", "signature": "00"}]}"""


@pytest.fixture
def shop(repo):
    repo.git("init", "-q")
    return repo.write(SHOP).commit()


def found(repo):
    rows = repo.ask("certify").get("findings", [])
    return [(row["code"], row["severity"], row["subject"]) for row in rows]


def test_a_new_path_is_named_where_it_opens(shop):
    shop.replace("web.py", "return 0", "orders.checkout(0)")
    result = shop.ask("certify")
    [row] = result["findings"]
    assert not result["passed"]
    assert (row["subject"], row["line"]) == ("web.py::preview -> payments", 6)
    assert [one["text"] for one in row["evidence"]] == [
        "calls orders.py::checkout",
        "calls pay/card.py::charge",
    ]
    assert "users (1)" in row["message"]


def test_new_code_and_a_shortcut_open_paths(shop):
    shop.replace("web.py", "orders.checkout(1)", "card.charge(1)\ndef retry():\n    retry(), buy()")
    assert [subject for *_, subject in found(shop)] == [
        "web.py::buy -> payments",
        "web.py::retry -> payments",
    ]


def test_a_helper_a_rename_and_a_test_open_nothing(shop):
    shop.replace("orders.py", "    charge(amount)", "    bill(amount)\ndef bill(it):\n    charge(it + 0)")
    shop.replace("web.py", "def buy", "def purchase")
    shop.save("tests/test_pay.py", b"from pay.card import charge\ndef test_it():\n    charge(1)\n")
    assert found(shop) == []


def test_a_certificate_accepts_a_path_until_its_code_changes(shop):
    shop.replace("web.py", "return 0", "orders.checkout(0)")
    path = shop.ask("certify_save", "preview")["path"]
    assert path == ".lodemap/certificates/preview.json"
    shop.replace("web.py", "checkout(0)", "checkout( 0 )  # Free.")
    assert found(shop) == [("surface-opened", "info", "web.py::preview -> payments")]
    shop.replace("web.py", "( 0 )", "(99)")
    assert found(shop) == [
        ("surface-opened", "error", "web.py::preview -> payments"),
        ("certificate-stale", "warning", path),
    ]


def test_stored_certificates_are_read_or_reported(shop):
    shop.save(".lodemap/certificates/a.json", b"\xef\xbb\xbf" + FORMAT_1)
    shop.save(".lodemap/certificates/b.json", FORMAT_1.replace(b": 1,", b": 2,"))
    shop.save(".lodemap/certificates/c.json", b"<<<<<<<")
    assert [row["state"] for row in shop.ask("certify")["certificates"]] == ["stale", *["unreadable"] * 2]


def test_a_surface_that_guards_nothing_says_so(shop):
    shop.replace(".lodemap/config.toml", 'paths = ["pay/"]', 'symbols = ["charge", "refund"]')
    assert found(shop) == [("surface-unmatched", "warning", "payments: refund")]
    shop.replace(".lodemap/config.toml", 'symbols = ["charge", "refund"]', "")
    assert "needs symbols" in shop.run("certify")
    shop.save(".lodemap/config.toml", b"")
    assert "Not assessed" in shop.run("certify")
    assert not shop.ask("certify_save")["saved"]
