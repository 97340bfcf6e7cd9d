"""A real Dask scheduler and two worker processes on 127.0.0.1."""

import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import made_up
import pytest
from distributed import Client
from polars.testing import assert_frame_equal

import graphres


@pytest.fixture
def cluster(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        log = stack.enter_context((tmp_path / "dask.log").open("w"))

        def start(*words):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *local], stdout=log, stderr=log, cwd=tmp_path
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny", "--name", str(n)) for n in range(2)]
        client = stack.enter_context(Client(address, timeout=90, set_as_default=False))
        client.wait_for_workers(2, timeout=90)
        yield address, client, workers


def test_a_cluster_gives_the_same_entities_though_a_worker_dies(
    cluster, name, neo4j, cypher, tmp_path, monkeypatch, request
):
    address, client, workers = cluster
    pages = request.config.rootpath / "examples/pages"
    assert_frame_equal(
        graphres.resolve(pages, in_memory=True, scheduler=address).table, graphres.resolve(pages, in_memory=True).table
    )

    monkeypatch.setattr("graphres.clustering.components.BATCH", 100)
    people, finished = made_up.people(made_up.truth(3000)), threading.Event()

    def kill_once_entities_are_being_written():
        while not finished.wait(0.02):
            if cypher("MATCH (e:Entity {graphres: $name}) RETURN e LIMIT 1", name=name):
                return workers[0].kill()
        return None

    threading.Thread(target=kill_once_entities_are_being_written).start()
    try:
        result = graphres.resolve(people, dataset=name, scheduler=address)
    finally:
        finished.set()
    assert workers[0].poll() is not None
    assert_frame_equal(result.table, graphres.resolve(people, in_memory=True).table)
    assert_frame_equal(graphres.export(dataset=name), result.table)
    entities = cypher("MATCH (e:Entity {graphres: $name}) RETURN count(e) AS n", name=name)
    assert entities == [{"n": result.table["entity"].n_unique()}]
    history = client.run_on_scheduler(lambda dask_scheduler: repr(list(dask_scheduler.transition_log)))
    assert "graphres" in history and neo4j.password not in history + (tmp_path / "dask.log").read_text()


def test_a_missing_scheduler_is_named(world, monkeypatch):
    monkeypatch.setattr("graphres.core.workers.SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed, pytest.raises(graphres.InputError, match="No Dask scheduler"):
        closed.bind(("127.0.0.1", 0))
        graphres.resolve(world.ids, in_memory=True, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
