"""Where code reads and writes tables.

A finder is a module here with `find(code: Values, tables: list[Table], root: Node, found: Usage)`. It is
given the sketch of one file, and the tables that its framework describes.
"""

import re
from collections.abc import Iterable
from importlib import import_module
from typing import Final

from lodemap.frameworks.gaps import Gap
from lodemap.frameworks.inventory import schema_of
from lodemap.frameworks.schema.tables import Table
from lodemap.frameworks.usage import sql
from lodemap.frameworks.usage.found import Usage
from lodemap.frameworks.values import Values
from lodemap.index.view import Index
from lodemap.index.words import blanked

FINDERS: Final[dict[str, str]] = {
    "prisma": "prisma",
    "typeorm": "typeorm",
    "drizzle": "drizzle",
    "jpa": "jpa",
    "eloquent": "eloquent",
    "activerecord": "activerecord",
    "django": "django",
    "sqlalchemy": "sqlalchemy",
}
"""Each finder, with the `Table.framework` of its models. It only runs if there is such a model."""
_MAY_BE_SQL: Final = re.compile(
    rb"""(?:["'`(]|<<.*\n|\*/|--.*\n)\s*(?:SELECT|INSERT|REPLACE|UPDATE|DELETE|WITH|MERGE|CREATE|ALTER|DROP"""
    rb"|TRUNCATE|select|insert|update|delete|replace|with|merge|create|alter|drop|truncate)\s"
)


def accesses_to(index: Index, table: str) -> Usage:
    """Find the uses of one table. Only files that mention it or its models are read."""
    tables = schema_of(index).tables
    models = (one.model for one in tables if one.name.lower() == table.lower() and one.model)
    word = table.rpartition(".")[2]
    with Values(index) as code:
        files = code.files_with(word, *(model.replace("::", ".").rpartition(".")[2] for model in models))
        found = _found(code, tables, (file.path for file in files))
        for file in files:
            if file.path.lower().endswith(".sql") and "migrat" not in file.path.lower():
                sql.find_in_file(code, tables, file.path, word, found)
    return Usage([one for one in found.accesses if one.table.lower() == table.lower()], found.gaps)


def accesses_in(index: Index, paths: Iterable[str]) -> Usage:
    """Find the uses of any table in some files."""
    tables = schema_of(index).tables
    models = {one.model.replace("::", ".").rpartition(".")[2].encode() for one in tables if one.model}

    def may_use_one(path: str) -> bool:
        """Python's ORMs start each query at a model's name, which is far cheaper to seek than a sketch."""
        source = index.source(path)
        if models and not path.endswith(".py"):
            return True
        return bool(_MAY_BE_SQL.search(source)) or not models.isdisjoint(blanked(source).split())

    with Values(index) as code:
        return _found(code, tables, filter(may_use_one, paths))


def _found(code: Values, tables: list[Table], paths: Iterable[str]) -> Usage:
    found = Usage()
    models = {
        name: [one for one in tables if one.framework == own and one.model] for name, own in FINDERS.items()
    }
    for root in filter(None, map(code.sketch, paths)):
        try:
            sql.find(code, tables, root, found)
            for name in filter(models.get, models):
                import_module(f"{__name__}.{name}").find(code, models[name], root, found)
        except RecursionError:
            found.gaps.append(Gap(root.path, 1, "too deeply nested"))
    found.gaps.extend(Gap(path, 1, reason) for path, reason in code.unread.items())
    return Usage(list(dict.fromkeys(found.accesses)), list(dict.fromkeys(found.gaps)))
