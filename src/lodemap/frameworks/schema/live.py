"""The tables of a running database. Only its catalog is read, and only if the user's own settings name it."""

from pathlib import Path
from typing import Any, Final
from urllib.parse import quote

from sqlalchemy import URL, create_engine, inspect, make_url
from sqlalchemy.engine import Inspector
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.types import NullType

from lodemap.frameworks.schema.tables import Column, Schema, Table, qualified
from lodemap.model.errors import UnavailableError

_POSTGRES: Final = ("postgres", "postgresql")


def read(url: str, root: Path, timeout: float) -> Schema:
    try:
        address, options = _read_only(make_url(url), root, timeout)
        engine = create_engine(address, connect_args=options)
        try:
            with engine.connect() as connection:
                if engine.name == "mysql":
                    connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
                return _catalog(inspect(connection))
        finally:
            engine.dispose()
    except ImportError as error:
        raise UnavailableError(f"its driver {error.name} is not installed") from None
    except (SQLAlchemyError, ValueError, TypeError) as error:
        # A driver's own message may quote the URL, and so the password.
        raise UnavailableError(f"{type(error).__name__}. Check the URL, and that the server runs") from None


def _read_only(url: URL, root: Path, timeout: float) -> tuple[URL, dict[str, Any]]:
    backend, seconds = url.get_backend_name(), max(1, round(timeout))
    if backend == "sqlite":
        file = f"file:{quote((root / (url.database or '')).as_posix(), safe='/:')}"
        return URL.create("sqlite", database=file, query={"mode": "ro", "uri": "true"}), {"timeout": timeout}
    if backend in _POSTGRES:
        options = f"-c default_transaction_read_only=on -c statement_timeout={seconds * 1000}"
        driver = url.drivername.partition("+")[2] or "psycopg"
        return url.set(drivername=f"postgresql+{driver}"), {"connect_timeout": seconds, "options": options}
    if backend == "mysql":
        return url, {"connect_timeout": seconds, "read_timeout": seconds}
    raise UnavailableError("its URL must start with sqlite, postgresql or mysql")


def _catalog(inspector: Inspector) -> Schema:
    found, schemas = Schema(), list[str | None]([None])
    # What MySQL calls schemas are the other databases of the server.
    is_postgres = inspector.dialect.name == "postgresql"
    if is_postgres:
        skipped = "information_schema", inspector.default_schema_name
        schemas += [one for one in inspector.get_schema_names() if one not in skipped]
    for schema in schemas:
        found.tables.extend(_table(inspector, name, schema) for name in inspector.get_table_names(schema))
        found.views.extend(inspector.get_view_names(schema))
        found.views.extend(inspector.get_materialized_view_names(schema) if is_postgres else ())
    return found


def _table(inspector: Inspector, name: str, schema: str | None) -> Table:
    dialect, key = inspector.dialect.name, inspector.get_pk_constraint(name, schema)["constrained_columns"]
    references = {
        column: f"{qualified(foreign['referred_schema'], foreign['referred_table'])}.{target}"
        for foreign in inspector.get_foreign_keys(name, schema)
        for column, target in zip(foreign["constrained_columns"], foreign["referred_columns"], strict=False)
    }
    columns = [
        Column(
            name=one["name"],
            type="" if isinstance(one["type"], NullType) else one["type"].compile(inspector.dialect),
            nullable=one["nullable"] and one["name"] not in key,
            has_default=one.get("default") is not None
            or any(one.get(how) for how in ("identity", "computed", "autoincrement"))
            or (dialect == "sqlite" and key == [one["name"]] and str(one["type"]) == "INTEGER"),
            references=references.get(one["name"], ""),
        )
        for one in inspector.get_columns(name, schema)
    ]
    unique = [one["column_names"] for one in inspector.get_unique_constraints(name, schema)]
    name = qualified(schema, name)
    return Table(name=name, source="database", framework=dialect, columns=columns, key=key, unique=unique)
