"""Tables in SQLite, DuckDB and PostgreSQL, through ADBC. Reading changes nothing, and a name is never taken for SQL."""

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from graphres.core.errors import GraphresError, InputError
from graphres.inputs import frames, limits
from graphres.inputs.content import chosen
from graphres.inputs.sources import origin_of, path_of, url_of

SQLITE, DUCKDB, POSTGRESQL = "sqlite", "duckdb", "postgresql"
SCHEMES = {"sqlite": SQLITE, "duckdb": DUCKDB, "postgresql": POSTGRESQL, "postgres": POSTGRESQL}
#: For a file that does not exist yet.
SUFFIXES = {".db": SQLITE, ".sqlite": SQLITE, ".sqlite3": SQLITE, ".duckdb": DUCKDB, ".ddb": DUCKDB}
#: The comment on each table that graphres made. Only such a table is ever replaced.
MARK = "Made by graphres, which may replace it."
#: PostgreSQL cuts a longer name short.
NAME_BYTES = 63

_OWN_SCHEMAS = "('information_schema', 'pg_catalog')"
#: Each table and view: its schema and name, whether the name alone finds it, and whether graphres made it.
_CATALOGUE = {
    SQLITE: f"""SELECT 'main', name, 1, type = 'table' AND instr(sql, '(/* {MARK} */') > 0 FROM sqlite_master
        WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'""",
    DUCKDB: f"""SELECT table_schema, table_name, table_schema = current_schema(),
        table_type = 'BASE TABLE' AND table_comment = '{MARK}' FROM information_schema.tables
        WHERE table_catalog = current_database()""",
    POSTGRESQL: f"""SELECT nspname::text, relname::text, pg_table_is_visible(c.oid),
        relkind = 'r' AND obj_description(c.oid, 'pg_class') = '{MARK}'
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname NOT IN {_OWN_SCHEMAS}""",
}
#: A column of SQLite may mix types, and the driver would take the first rows' type for all.
_SQLITE_MIXED = """CASE typeof({0}) WHEN 'text' THEN {0} WHEN 'null' THEN '' WHEN 'blob' THEN hex({0})
    ELSE CAST(CASE WHEN {0} = CAST({0} AS INTEGER) THEN CAST({0} AS INTEGER) ELSE {0} END AS TEXT) END"""
#: Quicker, for the declared types under which SQLite keeps no whole number as 7.0.
_SQLITE_PLAIN = "ifnull(CAST({0} AS TEXT), '')"
#: It tells the declared types of a query's columns, and is no part of the file.
_VIEW = "graphres_query"
_SQLITE_BATCH = {"adbc.sqlite.query.batch_rows": "65536"}
_DRIVER_PREFIX = r"^([A-Z_]+: )?(\[\w+\] )?(Failed to \w+ query: )?(ERROR: +)?"
#: The types that come as they are, so that they give the same text as in Parquet. The database spells any other.
_NATIVE = (
    r"(?i)(text|character|varchar|(tiny|small|big)?int(eger)?|double|real|float|boolean|date|timestamp( without.*)?$)"
    r"( varying| precision)?(\(\d+\))?(\[\])?$|struct\(.*\)$"
)


@dataclass(frozen=True)
class Database:
    kind: str
    #: A path or a URL, as the user gave it.
    source: Any

    def __repr__(self) -> str:
        return origin_of(self.source)


@dataclass(frozen=True)
class _Table:
    schema: str
    name: str
    is_ours: bool

    @property
    def sql(self) -> str:
        return f"{_quoted(self.schema)}.{_quoted(self.name)}"


def kind_of(start: bytes) -> str | None:
    if start.startswith(b"SQLite format 3\0"):
        return SQLITE
    return DUCKDB if start[8:12] + start[14:16] == b"DUCK\0\0" else None


def database_at(source: object, may_be_new: bool = False) -> Database | None:
    """The database that a URL or a file is, if it is one."""
    url, path = url_of(source), path_of(source)
    if url and url.scheme not in SCHEMES:
        raise InputError(
            f"{url}: the URLs that are read begin with postgresql://, sqlite:/// or duckdb:///. "
            "Save other data as a file, or in Python pass a frame."
        )
    kind = SCHEMES[url.scheme] if url else None
    if path is not None and not url:
        try:
            if path.is_file() and path.stat().st_size:
                with path.open("rb") as file:
                    kind = kind_of(file.read(16))
            elif may_be_new:
                kind = SUFFIXES.get(path.suffix.lower())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if kind and path is not None and not may_be_new and not path.is_file():
        raise InputError(f"{path} does not exist.")
    return None if kind is None else Database(kind, source)


def read(database: Database, table: str | None, sql: str | None) -> pl.DataFrame:
    """A table or view, the rows of a query, or else the one table that graphres did not make."""
    origin = str(database)
    if table is not None and sql is not None:
        raise InputError(f"Give either --table or --sql for {origin}, not both.")
    with _connected(database, writing=False) as cursor:
        if sql is None:
            tables = _tables(database, cursor)
            theirs = [name for name, found in tables.items() if not found.is_ours]
            names = list(tables) if table is not None or not theirs else theirs
            full = {f"{found.schema}.{found.name}": name for name, found in tables.items()}
            wanted = table if table in tables else full.get(table or "", table)
            sql = f"SELECT * FROM {tables[chosen(names, wanted, origin, 'table')].sql}"
        # As a subquery it can only be one statement that returns rows.
        names, query = _as_text(database, cursor, sql.strip().rstrip("; \t\r\n"))
        limits.check_shape(1, len(names), origin)
        size = _size(database)
        rows = _fetched(cursor, f"{query} LIMIT {limits.most_cells(size) // max(1, len(names)) + 1}")
    limits.check_shape(rows.height, rows.width, origin, size)
    if database.kind == SQLITE:
        # SQLite keeps whatever bytes it was given.
        rows = rows.cast(pl.String).cast(pl.Binary)
    return frames.from_columns([column.alias(name) for name, column in zip(names, rows, strict=True)], origin)


def check_target(database: Database, table: str) -> None:
    """Refuse, before any work is done, a table that could not be written."""
    if not table or "\0" in table or (database.kind == POSTGRESQL and len(table.encode()) > NAME_BYTES):
        raise InputError(f"{table!r} cannot be the name of a table in {database}.")
    _driver(database)
    path = path_of(database.source)
    if path is None or (path.exists() and path.stat().st_size):
        with _connected(database, writing=False) as cursor:
            _target(database, cursor, table)


def write(frame: pl.DataFrame, database: Database, table: str) -> None:
    """In one transaction, so a failure leaves the old table. The frame has no nested columns."""
    path = path_of(database.source)
    is_new = path is not None and not path.exists()
    try:
        with _connected(database, writing=True) as cursor:
            target, exists = _target(database, cursor, table)
            if exists:
                cursor.execute(f"DROP TABLE {target.sql}")
            typed = [_typed(column) for column in frame]
            columns = ", ".join(f"{_quoted(column.name)} {kind}" for column, kind in typed)
            # SQLite has no comments on tables, but keeps the statement.
            cursor.execute(f"CREATE TABLE {target.sql} (/* {MARK} */ {columns})")
            if database.kind != SQLITE:
                cursor.execute(f"COMMENT ON TABLE {target.sql} IS '{MARK}'")
            rows = pl.DataFrame([column for column, _ in typed])
            schema = None if database.kind == SQLITE else target.schema
            if rows.height:
                cursor.adbc_ingest(target.name, rows, "append", db_schema_name=schema)
            cursor.connection.commit()
    except BaseException:
        if is_new and path is not None:
            path.unlink(missing_ok=True)
        raise


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _driver(database: Database) -> Any:
    try:
        return importlib.import_module(f"adbc_driver_{database.kind}.dbapi")
    except ImportError:
        raise InputError(
            f"{database} needs a driver. Install it with `pip install 'graphres[{database.kind}]'`, "
            f"or in a clone run `uv run --extra {database.kind} graphres ...`."
        ) from None


@contextmanager
def _connected(database: Database, writing: bool) -> Iterator[Any]:
    """A cursor in a transaction, which is rolled back unless it is committed."""
    import adbc_driver_manager

    try:
        with _connect(database, writing) as connection, connection.cursor() as cursor:
            if database.kind == SQLITE:
                cursor.adbc_statement.set_options(**_SQLITE_BATCH)
            if database.kind == POSTGRESQL:
                cursor.execute("SET client_encoding = 'UTF8'")
                if not writing:
                    cursor.execute("SET TRANSACTION READ ONLY")
            yield cursor
    except (adbc_driver_manager.Error, pl.exceptions.ComputeError) as error:
        raise _failure(database, error, writing) from None


def _connect(database: Database, writing: bool) -> Any:
    from adbc_driver_manager import dbapi

    driver, url, path = _driver(database), url_of(database.source), path_of(database.source)
    if path is None:
        return driver.connect(url and url.secret)
    if database.kind == SQLITE:
        return driver.connect(f"{path.absolute().as_uri()}?mode={'rwc' if writing else 'ro'}")
    options = {
        "path": str(path.absolute()),
        "access_mode": "READ_WRITE" if writing else "READ_ONLY",
        # Or a view in someone's file could read other files and fetch extensions.
        "enable_external_access": "false",
    }
    library = importlib.import_module("adbc_driver_duckdb").driver_path()
    return dbapi.connect(driver=library, entrypoint="duckdb_adbc_init", db_kwargs=options)


def _failure(database: Database, error: Exception, writing: bool) -> GraphresError:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    cause = re.sub(_DRIVER_PREFIX, "", lines[0]).rstrip(".") if lines else type(error).__name__
    if url := url_of(database.source):
        cause = cause.replace(url.secret, str(url))
    hint = " The password is taken from PGPASSWORD or ~/.pgpass." if "password" in cause else ""
    if "syntax error" in cause and not writing:
        hint = " --sql takes one query that returns rows, such as a SELECT."
    return InputError(f"Cannot {'write to' if writing else 'read'} {database}: {cause}.{hint}")


def _fetched(cursor: Any, query: str) -> pl.DataFrame:
    cursor.execute(query)
    return pl.DataFrame(cursor.fetch_arrow())


def _tables(database: Database, cursor: Any) -> dict[str, _Table]:
    """By name, with the schema in front where the name alone would not find it."""
    rows = sorted(_fetched(cursor, _CATALOGUE[database.kind]).rows(), key=lambda row: row[:2])
    return {
        name if is_near else f"{schema}.{name}": _Table(schema, name, bool(is_ours))
        for schema, name, is_near, is_ours in rows
    }


def _target(database: Database, cursor: Any, name: str) -> tuple[_Table, bool]:
    """The table to write, and whether it is there already. `a.b` is in the schema `a`, if there is one."""
    schema = "main"
    if database.kind != SQLITE:
        schema = _fetched(cursor, "SELECT current_schema()::text").item() or "public"
        schemas = _fetched(cursor, "SELECT schema_name::text FROM information_schema.schemata").to_series()
        if "." in name and name.partition(".")[0] in schemas:
            schema, _, name = name.partition(".")
    spelled = str if database.kind == POSTGRESQL else str.lower
    for table in _tables(database, cursor).values():
        if (table.schema, spelled(table.name)) == (schema, spelled(name)):
            if not table.is_ours:
                raise InputError(
                    f"{database} has a table {table.name!r} that graphres did not make, and will not replace. "
                    "Choose another name with --output-table."
                )
            return table, True
    return _Table(schema, name, True), False


def _as_text(database: Database, cursor: Any, sql: str) -> tuple[list[str], str]:
    """The names of a query's columns, and the query with each value in a type that can be fetched."""
    given = f"(\n{sql}\n)"
    if database.kind == SQLITE:
        cursor.execute(f"CREATE TEMP VIEW {_VIEW} AS SELECT * FROM {given}")
        described = _fetched(cursor, f"SELECT name, type FROM pragma_table_info('{_VIEW}', 'temp')")
        names, given = described["name"].to_list(), f"temp.{_VIEW}"
        values = [
            (_SQLITE_PLAIN if re.search("(?i)INT|CHAR|CLOB|TEXT", kind) else _SQLITE_MIXED).format(_quoted(name))
            for name, kind in described.rows()
        ]
    else:
        if database.kind == DUCKDB:
            described = _fetched(cursor, f"DESCRIBE SELECT * FROM {given}")
            names, types = described["column_name"].to_list(), described["column_type"].to_list()
        else:
            names, types = _postgresql_columns(cursor, given)
        given += f" given({', '.join(f'c{at}' for at in range(len(names)))})"
        values = [f"c{at}" if re.match(_NATIVE, kind) else f"c{at}::text" for at, kind in enumerate(types)]
    return names, f"SELECT {', '.join(f'{value} AS v{at}' for at, value in enumerate(values))} FROM {given}"


def _postgresql_columns(cursor: Any, given: str) -> tuple[list[str], list[str]]:
    """Names and types, from one row of nulls, so that the query is not run."""
    nulls = f"FROM (SELECT 1) one LEFT JOIN {given} given"
    row = f"SELECT given.* {nulls} ON false"
    names = _fetched(cursor, f"SELECT json_object_keys(row_to_json(nulls.*)) FROM ({row}) nulls").to_series().to_list()
    numbered = [f"c{at}" for at in range(len(names))]
    types = ", ".join(f"pg_typeof({column})::text AS {column}" for column in numbered)
    return names, list(_fetched(cursor, f"SELECT {types} {nulls}({', '.join(numbered)}) ON false").row(0))


def _size(database: Database) -> int:
    """Of a file, with the changes that wait beside it."""
    path = path_of(database.source)
    if path is None:
        return limits.FILE_BYTES
    files = (path, Path(f"{path}-wal"), Path(f"{path}.wal"))
    return sum(file.stat().st_size for file in files if file.exists())


def _typed(column: pl.Series) -> tuple[pl.Series, str]:
    """The column in one of four types that all the databases have, and that type."""
    if column.dtype.is_float():
        # 0.9928 in single precision would otherwise become 0.9927999973297119.
        return column.cast(pl.String).cast(pl.Float64), "DOUBLE PRECISION"
    if column.dtype.is_integer():
        return column.cast(pl.Int64), "BIGINT"
    return (column, "BOOLEAN") if column.dtype == pl.Boolean else (column.cast(pl.String), "TEXT")
