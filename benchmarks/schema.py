"""Score each source's columns, their nullability and the primary keys against a migrated database."""

import argparse

from checkout import checkout
from sqlalchemy import create_engine, inspect

BOOKKEEPING = {"alembic_version", "django_migrations", "_prisma_migrations", "schema_migrations"}
EVERYTHING = "--budget", "100000"


def read_database(url):
    """Give whether each column is nullable, and each table's key."""
    inspector = inspect(create_engine(url))
    names = set(inspector.get_table_names()) - BOOKKEEPING
    keys = {name: set(inspector.get_pk_constraint(name)["constrained_columns"]) for name in names}
    # SQLite calls a key nullable unless it is declared otherwise.
    nullable = {
        (name, column["name"]): column["nullable"] and column["name"] not in keys[name]
        for name in names
        for column in inspector.get_columns(name)
    }
    return nullable, keys


def read_sources(folder):
    """Give the same for each source and framework."""
    sources = {}
    with checkout(folder) as repo:
        answer = repo.ask("schema", *EVERYTHING)
        names = sorted({table["name"] for table in answer["tables"]})
        details = {name: repo.ask("schema", name, *EVERYTHING).get("columns", []) for name in names}
    for table in answer["tables"]:
        name = table["name"]
        nullable, keys = sources.setdefault((table["source"], table["framework"]), ({}, {}))
        said = {one["name"]: one.get("nullable") for one in details[name] if one["source"] == table["source"]}
        nullable.update({(name, column): said.get(column) for column in table.get("columns", ())})
        keys[name] = set(table.get("key", ()))
    return sources, answer.get("gaps", [])


def agreement(what, found, truth):
    shared = found.keys() & truth.keys()
    wrong = sorted(one for one in shared if found[one] != truth[one])
    print(f"  {what} {len(shared) - len(wrong)}/{len(shared)}", *wrong)


def score(sources, url, installed):
    nullable, keys = read_database(url)
    apart = {name for name in keys if name.startswith(installed)}
    truth = {column for column in nullable if column[0] not in apart}
    print(f"{url}\nof installed packages: {len(apart)} tables, {len(nullable) - len(truth)} columns")
    for source, (found_nullable, found_keys) in sorted(sources.items()):
        found = {column for column in found_nullable if column[0] not in apart}
        right = len(found & truth)
        print(*source, f"precision {right}/{len(found)}, recall {right}/{len(truth)}")
        print("  wrong:", sorted(found - truth), "\n  missed:", sorted(truth - found))
        agreement("nullability", {column: found_nullable[column] for column in found}, nullable)
        agreement("primary keys", {name: key for name, key in found_keys.items() if name not in apart}, keys)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout")
    parser.add_argument("urls", nargs="+", metavar="database_url")
    parser.add_argument(
        "--installed", nargs="+", default=[], metavar="PREFIX", help="of the tables of installed packages"
    )
    arguments = parser.parse_args()
    sources, gaps = read_sources(arguments.checkout)
    print("gaps:", len(gaps), *gaps, sep="\n  ")
    for url in arguments.urls:
        score(sources, url, tuple(arguments.installed))


if __name__ == "__main__":
    main()
