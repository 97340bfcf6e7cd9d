"""The real local server. A start takes seconds, so the tests share one home and each leaves its graph intact."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from java_for_tests import short_lived
from neo4j.exceptions import DatabaseError
from typer.testing import CliRunner

from graphres.cli.db import app
from graphres.core.errors import GraphresError, InputError
from graphres.store.connection import connect
from graphres.store.server import configuration, control
from graphres.store.server.home import Home

DB = [sys.executable, "-c", "from graphres.cli.db import app; app()"]


@pytest.fixture(scope="module")
def first_start(tmp_path_factory):
    """What two commands printed that both found no server. Their pipes close only if the server does not hold them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHRES_HOME", str(tmp_path_factory.mktemp("server") / "Zoë's home"))
        starters = [subprocess.Popen([*DB, "env"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(2)]
        printed = [starter.communicate(timeout=900) for starter in starters]
        with connect(control.start()) as driver:
            driver.execute_query("CREATE (:Kept)")
        patch.setattr(configuration, "java_options", short_lived)
        yield printed
        control.stop()


@pytest.fixture
def home(first_start):
    return Home.current()


def kept():
    with connect(control.start()) as driver:
        return driver.execute_query("MATCH (n:Kept) RETURN count(n)").records[0][0]


def server_process():
    control.start()
    return psutil.Process(control.status().pid)


def ends(process):
    return not psutil.wait_procs([process], timeout=120)[1]


def pretend_unused(home, minutes):
    then = time.time() - 60 * minutes
    os.utime(home.lease, (then, then))


def test_two_starters_get_one_server(first_start):
    expected = [f"{name}={value}" for name, value in control.environment().items()]
    assert [out.decode().splitlines() for out, _ in first_start] == [expected, expected]
    assert sum(b"start Neo4j" in err for _, err in first_start) == 1


def test_it_listens_on_loopback_only(home):
    sockets = server_process().net_connections("inet")
    assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets} == {"127.0.0.1"}
    assert sorted(s.laddr.port for s in sockets if s.status == psutil.CONN_LISTEN) == sorted(home.ports())


def test_it_reports_to_nobody(home):
    address = control.start()
    query = "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(telemetry|usage_report).*' RETURN collect(value)"
    with connect(address) as driver:
        assert set(driver.execute_query(query).records[0][0]) == {"false"}
    page = requests.get(address.browser, timeout=60)
    assert "Neo4j Browser" in page.text
    assert f"connect-src 'self' ws://{urlsplit(address.uri).netloc};" in page.headers["Content-Security-Policy"]


def test_the_password_is_in_one_private_file_only(home):
    address, server = control.start(), server_process()
    shown = [CliRunner().invoke(app, [command]).output for command in ("start", "status")]
    assert all(address.browser in output for output in shown)
    processes = [(process.cmdline(), process.environ()) for process in (server, server.parent())]
    assert address.password not in repr([address, shown, processes])
    files = [path for path in home.root.rglob("*") if path.is_file() and "lock" not in path.name]
    assert [path for path in files if address.password.encode() in path.read_bytes()] == [home.password_file]
    if os.name == "posix":
        assert (home.root.stat().st_mode | home.password_file.stat().st_mode) & 0o077 == 0


def test_neo4js_default_password_does_not_work(home):
    with pytest.raises(InputError, match="refused the password"):
        connect(replace(control.start(), password="neo4j", browser=None))


def test_the_browsers_port_is_named_as_the_wrong_one(home):
    address = control.start()
    with pytest.raises(InputError, match="looks like HTTP"):
        connect(replace(address, uri=f"bolt://{urlsplit(address.browser).netloc}", browser=None))


def test_a_copy_of_a_running_home_is_not_mistaken_for_it(home, tmp_path, monkeypatch):
    control.start()
    shutil.copytree(home.root, tmp_path / "neo4j", ignore=shutil.ignore_patterns("data"))
    monkeypatch.setenv("GRAPHRES_HOME", str(tmp_path))
    assert control.status().pid is None
    assert not control.stop()


def test_it_stops_when_idle_but_not_under_a_client(home):
    server, address = server_process(), control.start()
    pretend_unused(home, 29)
    time.sleep(2.5)
    with connect(address):
        pretend_unused(home, 31)
        time.sleep(2.5)
        assert control.status().address == address
    time.sleep(0.5)
    pretend_unused(home, 31)
    assert ends(server)
    assert "Stopped." in home.console.read_text()
    assert CliRunner().invoke(app, ["status"]).output.startswith("Not running.")


def test_a_port_taken_during_the_start_is_given_up(home, monkeypatch):
    control.stop()
    choose = configuration.free_ports
    with socket.create_server(("127.0.0.1", 0)) as other:
        raced = [[other.getsockname()[1], choose([0])[0]]]
        monkeypatch.setattr(configuration, "free_ports", lambda ports: raced.pop() if raced else choose(ports))
        assert kept() == 1
        assert other.getsockname()[1] not in home.ports()


def test_it_survives_a_power_cut_a_reused_pid_and_a_taken_port(home):
    server, address = server_process(), control.start()
    with connect(address) as driver:
        driver.execute_query("MATCH (n:Kept) SET n.written = 'just before'")
    for process in (server.parent(), server):
        process.kill()
    with suppress(psutil.NoSuchProcess):
        while server.status() != psutil.STATUS_ZOMBIE or server.num_threads() > 1:
            time.sleep(0.05)
    home.write("run/neo4j.pid", str(os.getpid()))
    assert control.status().pid is None
    with socket.create_server(("127.0.0.1", urlsplit(address.uri).port)):
        moved = control.start()
    assert moved.uri != address.uri
    with connect(moved) as driver:
        assert driver.execute_query("MATCH (n:Kept) RETURN n.written").records[0][0] == "just before"


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process")
def test_it_recovers_from_a_write_that_the_disk_refused(home):
    server, address = server_process(), control.start()
    unlimited = server.rlimit(psutil.RLIMIT_FSIZE)
    with connect(control.start()) as driver, driver.session() as session:
        server.rlimit(psutil.RLIMIT_FSIZE, (2**20, unlimited[1]))
        with pytest.raises(DatabaseError):
            session.run("UNWIND range(1, 20000) AS i CREATE (:Kept {text: 'number ' + i})").consume()
    server.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    assert kept() == 1
    assert not control.stop(only_pid=server.pid)
    assert control.start() == address, "a restart keeps the ports and the password"


def test_a_lost_password_is_replaced_and_the_graph_stays(home):
    old = control.start().password
    home.password_file.write_text("mistyped")
    with pytest.raises(GraphresError, match="Delete that file"):
        kept()
    home.password_file.unlink()
    assert kept() == 1
    assert control.start().password != old


def test_a_failed_start_shows_the_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHRES_HOME", str(tmp_path))
    monkeypatch.setattr(configuration, "neo4j_conf", lambda *_: "server.memory.pagecache.size=plenty\n")
    with pytest.raises(GraphresError, match="(?s)did not start.*plenty.*logs") as raised:
        control.start()
    assert "\tat " not in str(raised.value)
    assert control.status().pid is None


def test_it_stops_when_its_home_is_deleted(home):
    server = server_process()
    watchdog = server.parent()
    assert watchdog.memory_info().rss < 40 * 2**20
    shutil.rmtree(home.root.parent)
    assert ends(server)
    assert ends(watchdog)
    assert not home.root.parent.exists()
