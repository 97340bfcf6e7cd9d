"""Real SQLite, DuckDB and PostgreSQL. Without PostgreSQL's programs, its tests are skipped."""

import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing, nullcontext
from pathlib import Path

import adbc_driver_postgresql.dbapi
import duckdb
import polars as pl
import pytest

import graphres
from graphres.core.errors import InputError
from graphres.core.settings import Settings, SourceSettings
from graphres.inputs import limits, writers
from graphres.inputs.references import read_references
from graphres.inputs.sources import addresses, name_of, origin_of
from graphres.inputs.tables import read_table

PASSWORD = f"{secrets.token_hex(8)}@/?x"
ODD_NAME = 'it\'s "odd"; DROP TABLE people; --'
RESULT = pl.DataFrame(
    {"id": ["007", "x"], "confidence": pl.Series([0.9928, None], dtype=pl.Float32), ODD_NAME: [["a"], None], "n": 3}
)


@pytest.fixture(scope="module")
def postgresql():
    """The port of a server that asks for a password."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:

        def run(program, *words):
            command = [Path(initdb).with_name(program), "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(PASSWORD)
        run("initdb", "--no-sync", "-E", "UTF8", "--locale=C", "-U", "ada", "-A", "scram-sha-256", "--pwfile=password")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -F -c unix_socket_directories=")
        yield port
        run("pg_ctl", "stop", "-m", "immediate")


class Database:
    def __init__(self, kind, place):
        self.kind, self.place = kind, place

    def run(self, *statements):
        connect = {
            "sqlite": lambda: sqlite3.connect(self.place, isolation_level=None),
            "duckdb": lambda: duckdb.connect(self.place),
            "postgresql": lambda: adbc_driver_postgresql.dbapi.connect(self.place, autocommit=True),
        }[self.kind]
        with closing(connect()) as connection, closing(connection.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)

    def read(self, table=None, sql=None):
        return read_table(self.place, SourceSettings(table=table, sql=sql))

    def write(self, frame, table):
        target = writers.destination(self.place, table)
        writers.check_outputs(target, inputs=[self.place])
        writers.write_table(frame, target)


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def database(request, tmp_path, monkeypatch):
    place = str(tmp_path / "crm #1?.db")
    if request.param == "postgresql":
        monkeypatch.setenv("PGPASSWORD", PASSWORD)
        place = f"postgresql://ada@127.0.0.1:{request.getfixturevalue('postgresql')}/postgres"
        Database("postgresql", place).run("DROP SCHEMA IF EXISTS public, sales CASCADE", "CREATE SCHEMA public")
    database = Database(request.param, place.replace("?", "") if request.param == "duckdb" else place)
    database.run(
        'CREATE TABLE people (id BIGINT, "Full Name" TEXT, born DATE, score DOUBLE PRECISION)',
        "INSERT INTO people VALUES (9007199254740993, NULL, NULL, 7.0), (2, 'Zoë', '1980-03-14', 0.25)",
    )
    return database


PEOPLE = [("9007199254740993", None, None, "7"), ("2", "Zoë", "1980-03-14", "0.25")]


def test_the_only_table_a_named_one_a_view_and_a_query(database):
    assert database.read().rows() == PEOPLE and database.read().columns == ["id", "Full Name", "born", "score"]
    database.run("""CREATE VIEW "it's ""odd""; DROP TABLE people; --" AS SELECT id FROM people WHERE id = 2""")
    with pytest.raises(InputError, match="Choose with --table"):
        database.read()
    with pytest.raises(InputError, match="has no table 'people; SELECT 1'"):
        database.read("people; SELECT 1")
    assert database.read(ODD_NAME).rows() == [("2",)] and database.read("PEOPLE").rows() == PEOPLE
    query = "WITH p AS (SELECT * FROM people) SELECT a.id, b.id FROM p a, p b WHERE a.id = b.id ORDER BY a.id; "
    assert database.read(sql=query).rows() == [("2", "2"), (PEOPLE[0][0],) * 2]
    assert database.read(sql="SELECT born FROM people WHERE id < 0 -- none").shape == (0, 1)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM people",
        "SELECT 1; DELETE FROM people",
        "WITH gone AS (DELETE FROM people RETURNING id) SELECT * FROM gone",
        "SELECT 1) a; COMMIT; DELETE FROM people; SELECT * FROM (SELECT 1",
        "SELECT nothing FROM people",
    ],
)
def test_a_query_changes_nothing(database, sql):
    # SQLite runs only the first of several statements.
    with (
        nullcontext()
        if database.kind == "sqlite" and "COMMIT" in sql
        else pytest.raises(InputError, match="Cannot read")
    ):
        database.read(sql=sql)
    assert database.read().rows() == PEOPLE


def test_each_database_s_own_types_are_text(database):
    if database.kind == "sqlite":
        database.run(
            "CREATE TABLE odd (a)",
            "INSERT INTO odd WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 3000) SELECT i FROM n",
            "INSERT INTO odd VALUES ('007'), (x'00ff'), (1.5)",
        )
        assert database.read("odd")["a"][-4:].to_list() == ["3000", "007", "00FF", "1.5"]
        with pytest.raises(InputError, match="not UTF-8"):
            database.read(sql="SELECT CAST(x'5a6feb' AS TEXT) AS name")
        return
    code = "6f1c1b1e-0000-4000-8000-000000000001"
    sql = f"""SELECT 12.50::numeric(6, 2) a, '{code}'::uuid b, ARRAY['x', 'y'] c, '3 days'::interval d, true e,
        '2020-01-02 03:04:05'::timestamp f, '04:07:00'::time g, '{{"a":1}}'::json h, 0.1::real i, NULL j"""
    expected = ("12.50", code, ["x", "y"], "3 days", "true", "2020-01-02 03:04:05", "04:07:00", '{"a":1}', "0.1", None)
    assert database.read(sql=sql).row(0) == expected


def test_a_result_goes_back_and_replaces_only_its_like(database):
    for rows in (2, 0, 1):
        database.write(RESULT.head(rows), ODD_NAME)
        assert database.read(ODD_NAME).rows() == [("007", "0.9928", ["a"], "3"), ("x", None, None, "3")][:rows]
    with pytest.raises(InputError, match="did not make"):
        database.write(RESULT, "people")
    with pytest.raises(InputError, match="did not make"):
        writers.write_table(RESULT, writers.destination(database.place, "people"))
    assert database.read().rows() == PEOPLE


def test_a_failed_write_leaves_the_old_table(database):
    database.write(RESULT, None)
    impossible = pl.DataFrame({"a": ["\0"]} if database.kind == "postgresql" else {"a": ["x"], "A": ["y"]})
    with pytest.raises(InputError, match="Cannot write"):
        database.write(impossible, None)
    assert database.read("graphres_result")["id"].to_list() == ["007", "x"]


@pytest.mark.parametrize("database", ["duckdb", "postgresql"], indirect=True)
def test_schemas(database):
    database.run("CREATE SCHEMA sales", "CREATE TABLE sales.people AS SELECT 5 AS id")
    database.write(RESULT, "sales.result")
    assert database.read("sales.people").item() == "5" and database.read("people").rows() == PEOPLE
    assert database.read(sql="SELECT count(*) FROM sales.result").item() == "2"


def test_several_tables_are_a_source_each(database):
    database.run("CREATE TABLE leads AS SELECT * FROM people WHERE id = 2")
    found = read_references(database.place, Settings(table=("people", "leads")))
    assert found.keys.to_list() == ["leads:2", "people:2", "people:9007199254740993"]


def test_a_query_without_end_is_refused(database, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 1000)
    with pytest.raises(InputError, match="1,000 cells"):
        database.read(sql="WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n")


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_no_password_is_shown_or_kept(database, monkeypatch):
    database.run("CREATE SEQUENCE numbers")
    with pytest.raises(InputError, match="read-only"):
        database.read(sql="SELECT nextval('numbers')")
    monkeypatch.delenv("PGPASSWORD")
    with pytest.raises(InputError, match="PGPASSWORD"):
        database.read()
    url = database.place.replace("ada@", f"ada:{PASSWORD}@").replace("postgresql:", "postgresql+psycopg:")
    assert read_table(url).rows() == PEOPLE
    assert addresses([url], Settings(table=("people",))) == [database.place, "table people"]
    for wrong in (url.replace("?x", "?y"), f"{database.place}?password={PASSWORD}y", url + "?odd=1"):
        with pytest.raises(InputError) as refusal:
            read_table(wrong)
        assert (
            PASSWORD[:16] not in f"{refusal.value} {origin_of(wrong)} {name_of(wrong)} {writers.destination(wrong)!r}"
        )


@pytest.mark.parametrize("name", ["new.sqlite", "new.duckdb"])
def test_a_new_file_is_made_by_its_name_or_url(tmp_path, name):
    url = f"{Path(name).suffix[1:]}:///{tmp_path / 'other'}"
    with pytest.raises(InputError, match="does not exist"):
        read_table(url)
    for place in (tmp_path / name, url):
        writers.check_outputs(place)
        writers.write_table(RESULT, place)
        assert read_table(place).height == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == [name, "other"]


def test_what_is_no_database_is_said_to_be_none(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("id\n1\n")
    with pytest.raises(InputError, match="--sql needs a database"):
        read_references(tmp_path / "a.csv", Settings(sql="SELECT 1"))
    with pytest.raises(InputError, match="--output-table needs a database"):
        writers.destination(tmp_path / "a.csv", "result")
    for given in (str, Path):
        with pytest.raises(InputError, match="^other://ada@host/crm: the URLs that are read"):
            read_table(given("other://ada:secret@host/crm"))
    monkeypatch.setitem(sys.modules, "adbc_driver_duckdb.dbapi", None)
    with pytest.raises(InputError, match=r"graphres\[duckdb\]"):
        writers.check_outputs(tmp_path / "new.duckdb")


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_dataset_comes_from_a_database_and_goes_back_to_it(database, neo4j, tmp_path, monkeypatch):
    database.run('CREATE TABLE leads AS SELECT id + 1 AS no, "Full Name", born, score FROM people WHERE id = 2')
    monkeypatch.delenv("PGPASSWORD")
    url, on = database.place.replace("ada@", f"ada:{PASSWORD}@"), {"dataset": "from-postgresql"}
    graphres.resolve(url, table="people", sources={"postgres": {"id": "id"}}, output=url, quiet=True, **on)
    with pytest.raises(InputError, match=f"loaded from {database.place}, table people"):
        graphres.resolve(url, table="leads", quiet=True, **on)
    graphres.add(url, sql='SELECT no AS id, "Full Name" FROM leads', quiet=True, **on)
    graphres.export(url, output_table="everyone", **on)
    heights = [read_table(url, SourceSettings(table=name)).height for name in ("graphres_result", "everyone")]
    assert heights == [2, 3]
    graphres.export_state(tmp_path / "state.zip", **on)
    with zipfile.ZipFile(tmp_path / "state.zip") as state:
        stored = b"".join(map(state.read, state.namelist()))
    assert database.place.encode() in stored and PASSWORD[:16].encode() not in stored
    graphres.drop(on["dataset"], yes=True)
