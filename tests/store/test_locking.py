import threading
import time
from dataclasses import replace

import polars as pl
import pytest
from kill_test import Relay

import graphres
from graphres.commands import cache
from graphres.core import progress
from graphres.store import dataset as datasets
from graphres.store import lock, reading, snapshot
from graphres.store.queries import Graph, opened


@pytest.fixture
def end_the_lock(cypher):
    def end():
        (holder,) = cypher("SHOW TRANSACTIONS YIELD * WHERE metaData.graphres IS NOT NULL RETURN transactionId AS id")
        cypher("TERMINATE TRANSACTION $id", **holder)

    return end


def sweep_as_another_command(name):
    with opened(None) as server, datasets.locked(graph := replace(server, dataset=name)):
        datasets.sweep(graph)


@pytest.mark.parametrize("large", [False, True])
def test_a_run_that_lost_its_lock_commits_nothing(stored, world, name, large, request, now, cypher, end_the_lock):
    if large:
        request.getfixturevalue("anew")
    fence = lock.fence

    def too_late(graph):
        end_the_lock()
        sweep_as_another_command(name)
        fence(graph)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(graphres.GraphresError, match="lock was cut"):
        patch.setattr(lock, "fence", too_late)
        graphres.resolve(world.people[:200], dataset=name)
    assert now() == stored.entities
    sweep_as_another_command(name)
    assert cypher("MATCH (r:Reference {graphres: $name}) RETURN count(r) AS n", name=name) == [{"n": 400}]


def test_a_command_that_lost_its_lock_sweeps_nothing(stored, name, end_the_lock, cypher):
    with datasets.existing(name, None) as first:
        end_the_lock()
        with datasets.existing(name, None) as second:
            token = datasets.new_generation(second.graph).generation
            with pytest.raises(graphres.GraphresError, match="lock was cut"):
                datasets.sweep(first.graph)
            assert cypher("MATCH (g:Generation {token: $token}) RETURN g.condemned AS c", token=token) == [{"c": None}]


def test_the_lock_s_connection_is_never_idle(shared, name, neo4j, monkeypatch):
    monkeypatch.setattr(lock, "SECONDS_BETWEEN_PINGS", 0.02)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j.password)
    with Relay(neo4j.uri) as relay, datasets.existing(name, relay.uri):
        before = relay.messages
        time.sleep(0.5)
        assert relay.messages > before + 2


def test_a_slow_server_is_not_taken_for_another_command(shared, name, monkeypatch):
    take = lock._take
    monkeypatch.setattr(lock, "SECONDS_BEFORE_NOTICE", 0.02)
    monkeypatch.setattr(lock, "_take", lambda holder: time.sleep(0.4) or take(holder))
    with progress.journal(quiet=True) as journal, datasets.existing(name, None):
        assert journal.notices == []


def test_readers_do_not_wait_for_a_writer(shared, name):
    with datasets.existing(name, None):
        assert snapshot.read(name, None, lambda dataset: len(reading.load(dataset).nodes)) == 400


def test_a_reader_that_a_commit_overtakes_reads_again(stored, name):
    seen = []

    def work(dataset):
        seen.append(len(reading.decisions(dataset.graph)))
        if len(seen) == 1:
            graphres.same("r1", "r2", dataset=name)
        return seen[-1]

    assert snapshot.read(name, None, work) == 1 and seen == [0, 1]


def test_a_reader_waits_for_a_commit_in_flight_and_not_for_a_dead_one(stored, name, cypher, monkeypatch):
    fenced, commit = threading.Event(), Graph.commit

    def slowly(graph):
        fenced.set()
        time.sleep(0.5)
        commit(graph)

    monkeypatch.setattr(Graph, "commit", slowly)
    writer = threading.Thread(target=graphres.same, args=["r1", "r2"], kwargs={"dataset": name})
    writer.start()
    fenced.wait()
    assert snapshot.read(name, None, lambda dataset: len(reading.decisions(dataset.graph))) == 1
    writer.join()
    cypher("MATCH (g:Generation {graphres: $name}) SET g.commits = 7", name=name)
    assert snapshot.read(name, None, lambda dataset: dataset.state.references) == 400


def test_the_opened_dataset_is_kept_until_another_command_changes_it(stored, name):
    first = cache.read(name, None, lambda editor: editor)
    assert cache.read(name, None, lambda editor: editor) is first
    graphres.remove("r1", dataset=name)
    assert cache.read(name, None, lambda editor: editor.state.references) == 399
    graphres.drop(name, yes=True)
    with pytest.raises(graphres.InputError, match="There is no dataset"):
        cache.read(name, None, lambda editor: editor)


def test_moved_relationships_keep_their_types(stored, world, name, cypher, anew):
    types = ["KNOWS", "a `b` $c", "Ünï \\ code"]
    for link in types:
        escaped = link.replace("`", "``")
        cypher(f"MATCH (r:Reference {{graphres: $name, id: 'r1'}}) CREATE (:Mine)-[:`{escaped}`]->(r)", name=name)
    graphres.same("r1", "r2", dataset=name)
    graphres.resolve(world.people, dataset=name)
    found = cypher("MATCH (:Mine)-[link]->({graphres: $name}) RETURN type(link) AS type ORDER BY type", name=name)
    assert [row["type"] for row in found] == types
    assert graphres.export(dataset=name, decisions=True).select("left", "right").rows() == [("r1", "r2")]


def test_the_longest_id_is_stored_and_a_longer_one_refused(name, cypher):
    def people(length):
        return pl.DataFrame({"id": ["é" * (length // 2), "b"], "name": ["Ada Quill", "Bo Marsh"]})

    with pytest.raises(graphres.InputError, match="9,000 bytes.*8,164"):
        graphres.resolve(people(9_000), dataset=name)
    assert cypher("MATCH (n {graphres: $name}) RETURN n", name=name) == []
    assert len(graphres.resolve(people(8_164), dataset=name).table) == 2
