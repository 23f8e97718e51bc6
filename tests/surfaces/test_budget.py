import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lodemap.operations import envelope, omitted, text
from lodemap.operations.budget import fit
from lodemap.operations.reply import reply_of
from lodemap.operations.rows import Answer, CodeRow, LinkRow, SiteRow


class Mixed(Answer, kw_only=True):
    note: str = ""
    first: tuple[SiteRow, ...] = ()
    second: tuple[SiteRow, ...] = ()
    code: tuple[CodeRow, ...] = ()


def sites(count, words="text"):
    return tuple(SiteRow(path=f"f{line // 5}.py", line=line, text=words) for line in range(1, count + 1))


def code(lines):
    return CodeRow(path="a.py", line=1, last_line=len(lines), text="\n".join(lines))


def fitted(answer, form=text, limit=None, budget=4000):
    return fit(reply_of("test", answer, 1), form, limit, budget)


def reference_in(reply):
    found = re.search(r"read (omitted:\w+)\n\Z", reply)
    return found and found[1]


words = st.builds(str.__mul__, st.text('a "\\é語😀', max_size=8), st.integers(1, 60))
answers = st.builds(
    Mixed,
    note=words,
    first=st.builds(sites, st.integers(0, 400), words),
    second=st.builds(sites, st.integers(0, 5), words),
    code=st.lists(st.builds(code, st.lists(words, min_size=1, max_size=30)), max_size=3).map(tuple),
    limits=st.lists(words, max_size=3).map(tuple),
)


@given(answers, st.integers(100, 3000), st.none() | st.integers(1, 20))
@settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
def test_no_reply_exceeds_its_budget_and_every_row_is_accounted_for(answer, budget, limit):
    assert len(fitted(answer, text, limit, budget).encode()) <= 4 * budget
    sent = fitted(answer, envelope, limit, budget)
    assert len(sent.encode()) <= 4 * budget
    reply = json.loads(sent)
    left_out = reply["meta"].get("omitted", {}).get("rows", {})
    assert len(reply["result"].get("first", [])) + left_out.get("first", 0) == len(answer.first)


def test_sections_share_the_budget_and_use_it():
    reply = fitted(Mixed(first=sites(50_000), second=sites(3), code=(code(["x = 1"] * 9000),)))
    rows, rest = reply.split("second (3):\n")
    assert len(reply.encode()) > 15_000
    assert 0.8 < len(rows) / len(rest) < 1.25
    assert re.search(r"left out: first \(\d+ rows\), code \(\d+ lines\); read omitted:", reply)


def test_code_that_is_cut_keeps_true_line_numbers():
    reply = json.loads(fitted(Mixed(code=(code([f"v{n}" for n in range(1, 1001)]),)), envelope, budget=200))
    [row], left_out = reply["result"]["code"], reply["meta"]["omitted"]
    last = row["last_line"]
    assert row["text"].endswith(f"\nv{last}")
    assert left_out["lines"] == {"code": 1000 - last}
    assert f"a.py:{last + 1}-1000\n{last + 1}\tv{last + 1}\n" in omitted.recover(left_out["read"])


def test_a_long_line_is_clipped_only_if_the_budget_demands_it():
    line = "x" * 3000
    assert line in fitted(Mixed(code=(code([line, "after"]),)))
    reply = fitted(Mixed(code=(code([line, "after"]),)), budget=200)
    assert "x…\n2\tafter" in reply
    assert line in omitted.recover(reference_in(reply)).replace("↩\n", "")


def test_what_all_rows_share_is_said_once():
    def link(path, line, tier, rule):
        return LinkRow(
            path=path,
            line=line,
            within=f"{path}::f{line}",
            target="a.py::g",
            use="call",
            tier=tier,
            rule=rule,
        )

    rows = (
        link("b.py", 1, "proven", "import"),
        link("b.py", 2, "inferred", "assigned"),
        link("c.py", 3, "proven", "self"),
    )
    assert fitted(Mixed(first=rows)) == (
        "first (3) [call, to a.py::g, proven unless marked]:\n"
        "b.py:1 [in f1]\n"
        "  :2 [in f2, inferred: assigned]\n"
        "c.py:3 [in f3]\n"
    )


@pytest.mark.parametrize("cut", [["--budget", "150"], ["--limit", "2"]])
def test_reading_on_gives_every_row_once(cli, shop, cut):
    (shop / "many.py").write_text(
        "from shop.checkout import start\n" + "".join(f"v{n} = start()\n" for n in range(150))
    )
    pages = [cli("callers", "start", *cut).out]
    while reference := reference_in(pages[-1]):
        pages.append(cli("read", reference, "--budget", "400").out)
    assert len(pages) > 2
    assert re.findall(r"v(\d+) = ", "".join(pages)) == [str(n) for n in range(150)]


def test_json_has_no_budget_unless_given_one(cli, shop):
    (shop / "long.py").write_text("value = 'twenty characters'\n" * 2000)
    assert len(cli("read", "long.py").out) <= 16_000
    assert json.loads(cli("read", "long.py", "--json").out)["result"]["code"][0]["last_line"] == 2000


@pytest.mark.parametrize("reference", ["omitted:0123456789ab", "omitted:", "omitted:../notes"])
def test_an_unknown_reference_says_so(cli, reference):
    status, out, _ = cli("read", reference)
    assert status == 0
    assert "is not kept" in out


def test_the_oldest_omitted_parts_make_room(monkeypatch):
    monkeypatch.setattr(omitted, "MOST_FILES", 3)
    replies = [fitted(Mixed(first=sites(count)), limit=1) for count in range(2, 9)]
    assert len(list(Path(os.environ["LODEMAP_HOME"]).rglob("omitted/*"))) == 3
    assert "first (7)" in omitted.recover(reference_in(replies[-1]))
