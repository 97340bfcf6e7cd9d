import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from graphres.core import folders
from graphres.core.errors import GraphresError, InputError
from graphres.store.server import configuration, control, jars, java
from graphres.store.server.configuration import Memory
from graphres.store.server.home import Home

ROOT = Path(__file__).parents[2]
posix = pytest.mark.skipif(os.name != "posix", reason="needs a shell script")


@pytest.mark.parametrize("gib", [2, 4, 8, 24, 64, 1024])
def test_the_server_leaves_room_for_graphres(gib):
    memory = Memory.share_of(gib * 1024)
    assert memory.heap >= (2048 if gib >= 4 else 1024)
    assert memory.page_cache >= (2048 if gib >= 8 else 64)
    assert memory.heap + memory.page_cache <= 0.55 * gib * 1024


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(configuration, "CONTAINER_LIMITS", [limit])
    limit.write_text(f"{2**30}\n")
    assert configuration.machine_memory() == 1024
    limit.write_text("max\n")
    assert configuration.machine_memory() > 1024


def test_a_free_port_is_kept_and_a_taken_one_replaced():
    [free] = configuration.free_ports([0])
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        kept, replaced = configuration.free_ports([free, taken])
    assert kept == free
    assert replaced not in (0, free, taken)


def fake_java(folder, release):
    (folder / "bin").mkdir(parents=True)
    shown = (
        f"  java.specification.version = {release}\n  java.runtime.version = {release}.0\n  sun.arch.data.model = 64"
    )
    (folder / "bin/java").write_text(f"#!/bin/sh\necho '{shown}' >&2\n")
    (folder / "bin/java").chmod(0o755)
    return folder


@posix
@pytest.mark.parametrize(
    ("in_java_home", "on_path", "chosen"),
    [("17", "25", "17.0"), ("1.8", "25", "25.0"), ("11", "99", "21.0"), ("", "", "21.0")],
)
def test_the_first_java_that_fits_is_used(tmp_path, monkeypatch, in_java_home, on_path, chosen):
    monkeypatch.setenv("JAVA_HOME", str(fake_java(tmp_path / "home", in_java_home)))
    monkeypatch.setenv("PATH", str(fake_java(tmp_path / "path", on_path) / "bin"))
    monkeypatch.setenv("GRAPHRES_CACHE", str(tmp_path))
    fake_java(tmp_path / "java-21/lib/jvm", "21")
    (tmp_path / "java-21/complete").touch()
    assert java.find_or_fetch().build == chosen


@posix
def test_without_a_java_the_installers_failure_is_explained(tmp_path, monkeypatch):
    (tmp_path / "uv").write_text('#!/bin/sh\necho "no index for $*" >&2\nexit 1\n')
    (tmp_path / "uv").chmod(0o755)
    for name in ("PATH", "JAVA_HOME", "GRAPHRES_CACHE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("UV", raising=False)
    monkeypatch.setitem(sys.modules, "pip", None)
    with pytest.raises(GraphresError, match="(?s)no index for pip install .*py-rattler.*or install Java 21"):
        java.find_or_fetch()
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_a_store_from_an_unfinished_first_start_is_set_aside(tmp_path):
    home = Home(tmp_path)
    home.prepare_data()
    home.write("data/databases/neo4j/neostore", "half made")
    home.prepare_data()
    assert not (tmp_path / "data/databases").exists()
    assert [path.read_text() for path in tmp_path.glob("unfinished-*/databases/neo4j/neostore")] == ["half made"]


def test_a_home_that_cannot_be_made_is_the_users_mistake(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GRAPHRES_HOME", str(tmp_path / "file"))
    with pytest.raises(InputError, match="GRAPHRES_HOME"):
        control.start()


@pytest.mark.parametrize(("variable", "value"), [("GRAPHRES_IDLE_MINUTES", "soon"), ("GRAPHRES_MEMORY_GB", "0")])
def test_a_setting_that_is_no_number_is_refused(tmp_path, monkeypatch, variable, value):
    monkeypatch.setenv("GRAPHRES_HOME", str(tmp_path))
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=variable):
        control.start()


def test_the_reserve_is_spent_only_on_a_full_disk(tmp_path, monkeypatch):
    home = Home(tmp_path)
    home.keep_reserve()
    home.spend_reserve_if_full()
    assert home.reserve.stat().st_size == 32 * 2**20
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    home.spend_reserve_if_full()
    home.keep_reserve()
    assert not home.reserve.exists()


def test_asking_and_stopping_create_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHRES_HOME", str(tmp_path / "unused"))
    assert control.status().pid is None
    assert not control.stop()
    assert not folders.home().exists()


def test_the_cache_is_apart_from_the_data(monkeypatch):
    monkeypatch.delenv("GRAPHRES_HOME")
    assert not folders.home().is_relative_to(folders.cache())
    assert not folders.cache().is_relative_to(folders.home())


def test_the_db_commands_load_nothing_heavy():
    script = "import sys, graphres.cli.db, graphres.store.server.control; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "polars", "neo4j", "pooch", "rattler"}.intersection(loaded)


@pytest.mark.parametrize("file", ["docker-compose.yml", "tests/conftest.py"])
def test_containers_run_the_locked_release(file):
    [release] = re.findall(r"neo4j:(.*)-community", (ROOT / file).read_text())
    assert f"neo4j-{release}.jar" in [jar.name for jar in jars.locked()]
