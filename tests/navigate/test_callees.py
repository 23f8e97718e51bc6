APP = """
    #- app.py
    import json
    class Tax:
        def __init__(self):
            load()
        def rate(self): ...
    class Reduced(Tax):
        def rate(self): ...
    class Printer:
        def emit(self): ...
    def load(): ...
    def checkout(tax: Tax, out, name):
        def later():
            Tax()
        json.dumps(tax.rate())
        out.emit()
        getattr(out, name)()
"""


def targets(answer, section):
    return [(row["target"].removeprefix("app.py::"), row["line"]) for row in answer.get(section, [])]


def test_calls_are_listed_by_tier(repo):
    repo.write(APP)
    answer = repo.ask("callees", target="checkout")
    assert targets(answer, "calls") == [("Tax", 13), ("Tax.rate", 14)]
    assert targets(answer, "possible") == [("Reduced.rate", 14), ("Printer.emit", 15)]
    assert [(row["line"], row.get("computed", False)) for row in answer["unknown"]] == [
        (15, False),
        (16, True),
    ]
    assert "dumps" in answer["external"]


def test_depth_goes_on_through_a_constructor(repo):
    repo.write(APP)
    assert targets(repo.ask("callees", target="checkout", depth=2), "calls")[-1] == ("load", 4)


def test_proven_only_drops_the_possible(repo):
    repo.write(APP)
    assert targets(repo.ask("callees", target="checkout", proven_only=True), "possible") == []
