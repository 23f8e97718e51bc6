"""Score each source's columns against a migrated database. Usage: schema.py CHECKOUT DATABASE_URL"""

import sys

from checkout import checkout
from sqlalchemy import create_engine, inspect

BOOKKEEPING = {"alembic_version", "django_migrations", "_prisma_migrations", "schema_migrations"}


def main(folder, url):
    inspector = inspect(create_engine(url))
    names = set(inspector.get_table_names()) - BOOKKEEPING
    truth = {(name, column["name"]) for name in names for column in inspector.get_columns(name)}
    with checkout(folder) as repo:
        tables = repo.ask("schema", "--budget", "100000")["tables"]
    for source in sorted({(table["source"], table["framework"]) for table in tables}):
        own = [table for table in tables if (table["source"], table["framework"]) == source]
        found = {(table["name"], name) for table in own for name in table.get("columns", ())}
        right = len(found & truth)
        print(*source, f"precision {right}/{len(found)}, recall {right}/{len(truth)}")
        print("  wrong:", sorted(found - truth), "\n  missed:", sorted(truth - found))


if __name__ == "__main__":
    main(*sys.argv[1:])
