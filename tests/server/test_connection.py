import socket
import time
from dataclasses import replace

import pytest

from graphres.core.errors import InputError
from graphres.store import connection
from graphres.store.connection import Address, connect, is_recent_enough, locate


@pytest.fixture
def remote(neo4j):
    """The test server as --uri would give it."""
    return replace(neo4j, browser=None)


def test_the_option_comes_before_the_variable(monkeypatch):
    monkeypatch.setenv("GRAPHRES_URI", "neo4j+s://127.0.0.1:1")
    monkeypatch.setenv("NEO4J_USERNAME", "ada")
    monkeypatch.setenv("NEO4J_PASSWORD", "s3cret")
    monkeypatch.setenv("NEO4J_DATABASE", "people")
    assert locate("bolt://[::1]:2") == Address("bolt://[::1]:2", "ada", "s3cret", "people")
    assert locate(None).uri == "neo4j+s://127.0.0.1:1"
    assert "s3cret" not in repr(locate(None))


def test_another_tools_uri_is_not_followed(neo4j, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
    assert locate(None) == neo4j


@pytest.mark.parametrize(
    "uri",
    [
        "bolt://neo4j:s3cret@localhost:7687",
        "bolt://neo4j:s3cret/#?@localhost",
        "neo4j:s3cret@localhost",
        "bolt://neo4j:s3cret",
        "bolt://localhost?password=s3cret",
        "bolt://localhost/s3cret",
        "bolt://[s3cret",
        "http://localhost:7474",
        "localhost:7687",
        "bolt://",
    ],
)
def test_a_malformed_address_is_refused_and_not_repeated(uri):
    with pytest.raises(InputError, match="NEO4J_PASSWORD") as raised:
        locate(uri)
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_closed_port(scheme):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        uri = f"{scheme}://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach Neo4j at {uri}: .*refused"):
            connect(locate(uri))


@pytest.mark.parametrize("scheme", ["bolt", "neo4j", "bolt+s"])
def test_a_port_that_never_answers(scheme, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_TO_ANSWER", 0.3)
    started = time.monotonic()
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(InputError, match="no answer|timed out"):
        connect(locate(f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"))
    assert time.monotonic() - started < 10


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"password": "s3cret"}, "refused the password of 'neo4j'"),
        ({"password": ""}, "Set NEO4J_PASSWORD"),
        ({"database": "elsewhere"}, "no database 'elsewhere'"),
        ({"database": "system"}, "refused a query"),
    ],
)
def test_a_wrong_login_or_database(remote, mistake, message):
    with pytest.raises(InputError, match=message) as raised:
        connect(replace(remote, **mistake))
    assert "s3cret" not in str(raised.value)
    # A good login clears the count of failures, which would otherwise lock out later tests.
    connect(remote).close()


def test_an_old_server_is_refused(remote, monkeypatch):
    monkeypatch.setattr(connection, "OLDEST_SERVER", (5, 27))
    with pytest.raises(InputError, match=r"is Neo4j/5\.26\.\d+, and graphres needs"):
        connect(remote)


def test_versions_compare_as_numbers():
    assert all(map(is_recent_enough, ["Neo4j/5.26.0", "Neo4j/5.27-aura", "Neo4j/2025.01.0"]))
    assert not any(map(is_recent_enough, ["Neo4j/5.9.0", "Neo4j/4.4.40", "Memgraph"]))


def test_the_driver_asks_for_no_notifications(neo4j):
    with connect(neo4j) as driver:
        summary = driver.execute_query("MATCH (n:NoSuchLabel) RETURN id(n)", database_=neo4j.database).summary
    assert not any(status.is_notification for status in summary.gql_status_objects)
