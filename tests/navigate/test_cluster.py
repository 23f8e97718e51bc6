def write_group(repo, folder, names):
    for name in names:
        others = [other for other in names if other < name]
        imports = "".join(f"from {folder}.{other} import {other}\n" for other in others)
        calls = "".join(f"    {other}()\n" for other in others)
        repo.write(f"#- {folder}/{name}.py\n{imports}def {name}():\n{calls}    return 1\n")


def two_groups(repo):
    write_group(repo, "billing", ["amount", "invoice", "tax", "vat"])
    write_group(repo, "mail", ["address", "letter", "send", "stamp"])
    repo.replace("billing/vat.py", "return 1", "from mail.send import send\n    send()")
    return repo


def paths(result):
    return {row["path"] for row in result["files"]}


def test_a_cluster_is_named_after_its_contents_and_knows_its_neighbours(repo):
    result = two_groups(repo).ask("cluster", "tax")
    assert paths(result) == {f"billing/{name}.py" for name in ("amount", "invoice", "tax", "vat")}
    assert result["name"].startswith("billing: amount")
    assert [row["cluster"] for row in result["uses"]] == [repo.ask("cluster", "mail/send.py")["name"]]
    assert "used_by" not in result


def test_clusters_follow_links_and_not_folders(repo):
    two_groups(repo).write("""
        #- mail/refund.py
        from billing.tax import tax
        def refund():
            tax()
    """)
    assert "billing/tax.py" in paths(repo.ask("cluster", "refund"))


def test_a_small_edit_moves_no_file(repo):
    before = paths(two_groups(repo).ask("cluster", "tax"))
    repo.replace("mail/stamp.py", "return 1", "from billing.tax import tax\n    tax()")
    after = repo.ask("cluster", "tax")
    assert paths(after) == before
    assert after["used_by"]


def test_the_history_of_the_index_changes_nothing(repo):
    write_group(repo, "mail", ["address", "letter", "send", "stamp"])
    repo.ask("map")
    two_groups(repo)

    def answers():
        return repo.ask("cluster", "tax"), repo.ask("map"), repo.ask("overview")

    updated = answers()
    repo.ask("index", force=True)
    assert answers() == updated


def test_a_test_has_no_cluster_and_an_unknown_name_has_candidates(repo):
    two_groups(repo).write("#- tests/test_tax.py\ndef test_tax(): ...\n")
    assert "Only source code is clustered" in repo.run("cluster", "test_tax")
    assert repo.ask("cluster", "invoce")["candidates"][0]["id"] == "billing/invoice.py::invoice"
