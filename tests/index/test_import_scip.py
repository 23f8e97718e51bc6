import shutil
from pathlib import Path

import pytest

from lodemap import UsageError

SAMPLE = Path(__file__).with_name("scip")
INDEX = str(SAMPLE / "shop.scip")
BY_COMPILER = [("shop/parts.ts", 2, "compiler")]


@pytest.fixture
def shop(repo):
    shutil.copytree(SAMPLE / "shop", repo.root / "shop")
    return repo


def totals(repo):
    calls = [call for call in repo.export("calls") if call["name"] == "total"]
    return [(call["target_file"], call["target_line"], call["rule"]) for call in calls]


def test_the_compiler_overrides_our_links_until_told_to_forget(shop):
    ours = totals(shop)
    assert shop.ask("import_scip", INDEX)["files"] == 2
    assert totals(shop) == BY_COMPILER != ours
    shop.ask("index", force=True)
    assert totals(shop) == BY_COMPILER
    shop.ask("import_scip", forget=True)
    assert totals(shop) == ours


def test_an_import_lapses_file_by_file_and_returns_with_the_content(shop):
    ours = totals(shop)
    shop.ask("import_scip", INDEX)
    shop.replace("shop/pay.ts", "1, 2", "1, 3")
    assert totals(shop) == ours
    status = shop.ask("status")
    assert (status["imported_files"], status["lapsed_imports"]) == (1, 1)
    shop.replace("shop/pay.ts", "1, 3", "1, 2")
    assert totals(shop) == BY_COMPILER


def test_a_link_follows_its_target_and_ends_with_it(shop):
    shop.ask("import_scip", INDEX)
    shop.replace("shop/parts.ts", "export class Cart", "\nexport class Cart")
    assert totals(shop) == [("shop/parts.ts", 3, "compiler")]
    shop.replace("shop/parts.ts", "Cart", "Basket")
    updated = totals(shop)
    assert "compiler" not in [rule for _, _, rule in updated]
    shop.ask("index", force=True)
    assert totals(shop) == updated


@pytest.mark.parametrize(("old", "new"), [("import", "\nimport"), ("note", "memo"), ("€ ", "€")])
def test_a_file_that_changed_before_the_import_is_left_out(shop, old, new):
    shop.replace("shop/pay.ts", old, new)
    assert [row["path"] for row in shop.ask("import_scip", INDEX)["skipped"]] == ["shop/pay.ts"]


def test_windows_line_ends_and_a_bom_match_too(shop):
    for path in ("shop/pay.ts", "shop/parts.ts"):
        shop.save(path, (shop.root / path).read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    shop.ask("import_scip", INDEX)
    assert totals(shop) == BY_COMPILER


@pytest.mark.parametrize("name", ["missing.scip", "shop/pay.ts", "empty.scip", ""])
def test_a_bad_file_is_refused_and_loses_nothing(shop, name):
    shop.save("empty.scip", b"")
    shop.ask("import_scip", INDEX)
    with pytest.raises(UsageError, match="file: "):
        shop.ask("import_scip", name, forget=bool(name))
    assert totals(shop) == BY_COMPILER
