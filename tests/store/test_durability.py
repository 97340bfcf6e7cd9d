import signal
import subprocess
import sys
import threading
import time

import pytest
from kill_test import Trial

import graphres
from graphres.store import dataset as datasets
from graphres.store.server import control


@pytest.fixture(scope="module")
def trial(neo4j, tmp_path_factory):
    return Trial(tmp_path_factory.mktemp("trial"), "trial", 200)


@pytest.mark.parametrize(
    ("command", "moment", "fault"),
    [("add", 0.5, "cut all"), ("resolve anew", 0.5, "kill graphres"), ("resolve anew", 0.4, "cut the lock")],
)
def test_a_broken_command_leaves_the_last_result(trial, command, moment, fault):
    assert trial.strike(command, moment, fault) == "old"


def test_a_killed_server_leaves_one_whole_result(trial, neo4j):
    if not control.status().pid:
        pytest.skip("the server is not the local one")
    assert trial.strike("resolve anew", 0.5, "kill the server") == "old"


def test_the_command_succeeds_on_what_the_broken_ones_left(trial):
    assert trial.strike("resolve anew", 0.6, "cut one connection") in ("old", "new")
    trial.repeat("resolve anew")


@pytest.mark.parametrize("large", [False, True])
def test_a_run_that_fails_just_before_its_commit_changes_nothing(stored, world, name, large, request, now, cypher):
    if large:
        request.getfixturevalue("anew")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(datasets, "commit", lambda *_: 1 / 0)
        graphres.resolve(world.people[:200], dataset=name)
    assert now() == stored.entities
    graphres.resolve(world.people[:200], dataset=name)
    assert cypher("MATCH (r:Reference {graphres: $name}) RETURN count(r) AS n", name=name) == [{"n": 200}]


def test_an_interrupted_drop_is_finished_by_the_next(stored, name, cypher):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(datasets, "sweep", lambda *_: 1 / 0)
        graphres.drop(name, yes=True)
    assert name not in graphres.datasets()["name"]
    graphres.drop(name)
    assert cypher("MATCH (n {graphres: $name}) RETURN n", name=name) == []


def test_several_sweepers_leave_nothing(stored, name, cypher, monkeypatch):
    monkeypatch.setattr(datasets, "ONE_SWEEPER", 0)
    graphres.drop(name, yes=True)
    assert cypher("MATCH (n {graphres: $name}) RETURN n", name=name) == []


def test_first_runs_at_once_take_turns(world, name, cypher):
    results = []

    def run():
        results.append(graphres.resolve(world.ids, systems=world.systems, dataset=name))

    threads = [threading.Thread(target=run) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(result.changes.added for result in results) == [0, 0, 400]
    assert cypher("MATCH (r:Reference {graphres: $name}) RETURN count(r) AS n", name=name) == [{"n": 400}]


def test_a_second_command_is_told_to_wait_and_ctrl_c_stops_it(shared, name):
    with datasets.existing(name, None):
        command = [sys.executable, "-m", "graphres", "same", "r1", "r2", "--dataset", name]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert "Waiting for another command" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            started = time.monotonic()
            assert process.wait(20) == 130 and time.monotonic() - started < 10
    assert graphres.export(dataset=name, decisions=True).is_empty()
