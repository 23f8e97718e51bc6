import sys
from types import ModuleType
from typing import NamedTuple

import pytest

from lodemap.operations import registry, signatures
from lodemap.surfaces import progress
from lodemap.surfaces.cli import main

SHOP = {
    "key.jsonl": '{"file": "shop/checkout.py", "line": 5, "name": "total", "targets": []}\n',
    "schema.sql": "CREATE TABLE orders (id INTEGER PRIMARY KEY, total INT, customer_id INT);\n",
    "shop/__init__.py": "",
    "shop/cart.py": '''\
class Cart:
    """What a customer is about to buy."""

    def __init__(self):
        self.items = []

    def total(self):
        """Add up the prices."""
        return sum(self.items)
''',
    "shop/checkout.py": """\
from shop.cart import Cart


def checkout(cart: Cart):
    return cart.total()


def start():
    return checkout(Cart())
""",
    "tests/test_cart.py": """\
from shop.cart import Cart


def test_total():
    assert Cart().total() == 0
""",
}


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def write_shop():
    def write(root):
        for path, text in SHOP.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        return root

    return write


@pytest.fixture
def shop(tmp_path, write_shop):
    return write_shop(tmp_path / "store")


@pytest.fixture
def cli(shop, capsys, monkeypatch):
    # However slow the machine is, stderr then holds no progress.
    monkeypatch.setattr(progress, "_SILENCE", float("inf"))

    def run(*words):
        return Ran(main(["-C", str(shop), *words]), *capsys.readouterr())

    return run


@pytest.fixture
def register(monkeypatch):
    """Add a test's own operation to the table, for behaviour that no real one has yet."""

    def add(function):
        name = function.__name__
        module = ModuleType(f"lodemap.operations.index.{name}")
        setattr(module, name, function)
        monkeypatch.setitem(sys.modules, module.__name__, module)
        monkeypatch.setitem(registry.FAMILY_OF, name, "index")
        return function

    yield add
    signatures.load.cache_clear()
