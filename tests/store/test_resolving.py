import made_up
import numpy as np
import polars as pl
import py2neo
import pytest
from polars.testing import assert_frame_equal

import graphres
from graphres.store import rehearsal
from graphres.store.queries import opened, query_text

ELEMENTS = "MATCH (n:Reference|Entity {graphres: $name})-[r]->() RETURN elementId(n), elementId(r), properties(r)"


@pytest.mark.parametrize("seed", range(4))
def test_both_stores_give_the_same_result_in_any_row_order(name, seed, monkeypatch):
    monkeypatch.setattr("graphres.clustering.components.BATCH", 50)
    truth = made_up.truth(300, seed)
    table = made_up.people(truth, seed).with_columns(zone=pl.Series(truth % 3))
    table = table if seed % 2 else table.select("id", "zone")
    options = {
        "systems": {f"tool-{n}": made_up.system(truth, n) for n in range(3)},
        "labels": pl.DataFrame({"id": table["id"], "entity": truth}).filter(pl.col("entity") < 40)
        if seed > 1
        else None,
        "block": "zone",
    }
    ours = graphres.resolve(table, dataset=name, **options).table
    monkeypatch.undo()
    shuffled = graphres.resolve(table.sample(fraction=1, shuffle=True, seed=seed), in_memory=True, **options).table
    assert_frame_equal(ours.sort("id"), shuffled.sort("id"))
    assert ours["id"].equals(table["id"])
    assert made_up.pairwise_f1(ours["entity"], truth) > 0.9
    assert_frame_equal(graphres.export(dataset=name), ours)


def test_cypher_derives_the_papers_vcss_and_fanouts(name, cypher):
    ids = list("ABCDEFG")
    systems = {
        "s1": pl.DataFrame({"id": ids, "cluster": list("1112333")}),
        "s2": pl.DataFrame({"id": ids, "cluster": list("1222345")}),
    }
    graphres.resolve(pl.DataFrame({"id": ids}), systems=systems, dataset=name)
    found = cypher(
        "MATCH (r:Reference {graphres: $name}) RETURN r.vcs AS vcs, r.fanouts AS fanouts ORDER BY r.id", name=name
    )
    assert [row["vcs"] for row in found] == list("AAAAEEE")
    assert [row["fanouts"] for row in found] == [[2, 0], [2, 2], [2, 2], [0, 2], [2, 0], [2, 0], [2, 0]]


def test_the_search_for_components_is_breadth_first(neo4j):
    from graphres.store.connection import connect

    with connect(neo4j) as driver:
        plan = driver.execute_query("EXPLAIN " + query_text("derive", "0"), nodes=[0], systems=1).summary.plan
    assert "VarLengthExpand(Pruning,BFS" in str(plan)


def test_py2neo_reads_back_what_the_driver_wrote(shared, name, neo4j):
    graph = py2neo.Graph(neo4j.uri, auth=(neo4j.username, neo4j.password))
    query = """MATCH (r:Reference {graphres: $name})-[m:REFERS_TO]->(e:Entity)
    RETURN r.id, e.id, m.confidence, r.given, e.size"""
    expected = shared.table.select("id", "entity", "confidence", "given", pl.len().over("entity"))
    assert sorted(map(tuple, graph.run(query, name=name))) == sorted(expected.rows())
    query = "MATCH (a {graphres: $name})-[c:CANDIDATE]->(b) RETURN a.id, b.id, c.same, c.probability"
    edges = list(graph.run(query, name=name))
    assert edges and all(same == (shared.entities[a] == shared.entities[b]) and 0 <= p <= 1 for a, b, same, p in edges)


def test_unchanged_input_rewrites_nothing(stored, world, name, cypher):
    before = cypher(ELEMENTS, name=name)
    again = graphres.resolve(world.people, dataset=name)
    assert str(again.changes) == "nothing"
    assert cypher(ELEMENTS, name=name) == before
    assert_frame_equal(again.table, stored.table)
    assert "Deciding" not in again.seconds and graphres.export(dataset=name, changes=True).is_empty()


def test_any_change_of_input_settings_or_decisions_is_run(world, name):
    def is_run(ids=world.ids, systems=world.systems, **options):
        return "Deciding" in graphres.resolve(ids, systems=systems, dataset=name, **options).seconds

    graphres.resolve(world.ids, systems=world.systems, dataset=name)
    graphres.same("r1", "r2", dataset=name)
    assert is_run() and not is_run()
    changes = {
        "threshold": 0.6,
        "ids": world.ids.reverse(),
        "labels": world.ids[:1].with_columns(entity=1),
        "systems": world.systems | {"tool-0": world.systems["tool-1"]},
    }
    for count in range(len(changes)):
        assert is_run(**dict(list(changes.items())[: count + 1]))


@pytest.mark.parametrize("large", [False, True])
def test_a_changed_input_ends_as_a_first_run_would_but_keeps_ids(stored, world, name, cypher, large, request):
    if large:
        request.getfixturevalue("anew")
    kept, dropped = world.mates(4)[0], world.mates(1)[0]
    changed = world.people.filter(~pl.col("id").is_in([min(kept), *dropped])).drop("town").reverse()
    result = graphres.resolve(changed, dataset=name)
    fresh = graphres.resolve(changed, in_memory=True).table
    assert made_up.wrong_pairs(result.table["entity"], fresh["entity"]) == 0
    assert result.entities[max(kept)] == stored.entities[max(kept)]
    assert (stored.entities[dropped[0]], []) in result.changes.retired
    assert_frame_equal(graphres.export(dataset=name), result.table)
    counts = "MATCH (n:Reference|Entity {graphres: $name}) RETURN count(n) AS nodes, count(n.town) AS towns"
    assert cypher(counts, name=name) == [{"nodes": len(changed) + fresh["entity"].n_unique(), "towns": 0}]


def test_a_transaction_that_grows_too_large_becomes_a_new_generation(stored, world, name, monkeypatch, now):
    monkeypatch.setattr("graphres.stages.storing.REVISED_PROPERTIES", 10)
    assert graphres.resolve(world.people.reverse(), dataset=name).entities == stored.entities == now()


def test_deciding_again_needs_only_the_graph(world, name):
    first = graphres.resolve(world.ids, systems=world.systems, dataset=name)
    assert_frame_equal(graphres.resolve(dataset=name).table, first.table)
    strict = graphres.resolve(dataset=name, threshold=0.999)
    fresh = graphres.resolve(world.ids, systems=world.systems, threshold=0.999, in_memory=True)
    assert strict.changes.split and made_up.wrong_pairs(strict.table["entity"], fresh.table["entity"]) == 0
    with pytest.raises(graphres.InputError, match="needs the references"):
        graphres.resolve(dataset=name, block="id")


def test_any_header_value_and_dataset_name_stay_text(name, cypher):
    nasty = "x`}) DETACH DELETE r //\\u0060'\" $dataset GENERATION"
    headers = ["vcs", "entity", "graphres", "clusters", "_row", "name", nasty]
    table = pl.DataFrame(
        {"id": ["007", nasty], **{header: [header, nasty] for header in headers}, "tags": [["a", "b"], []]}
    )
    result = graphres.resolve(table, dataset=name + nasty, base_systems=[])
    assert result.table.drop("entity", "confidence").rename({"entity_input": "entity"}).equals(table)
    assert_frame_equal(graphres.export(dataset=name + nasty), result.table)
    assert cypher(graphres.browse(nasty, dataset=name + nasty, show=False).query)


@pytest.mark.parametrize("large", [False, True])
def test_the_users_own_nodes_and_links_survive(stored, world, name, cypher, large, request):
    if large:
        request.getfixturevalue("anew")
    cypher(
        """MATCH (r:Reference {graphres: $name, id: 'r1'})-[:REFERS_TO]->(e)
        CREATE (own:Entity:Reference:Dataset {owner: $name, id: 'r1'})-[:KNOWS {since: 1}]->(r), (e)-[:ABOUT]->(own)""",
        name=name,
    )
    graphres.resolve(world.people.reverse(), dataset=name)
    loop = "MATCH (own {owner: $name})-[k:KNOWS]->({id: 'r1'})-[:REFERS_TO]->()-[:ABOUT]->(own) RETURN k.since AS since"
    assert cypher(loop, name=name) == [{"since": 1}]
    graphres.drop(name, yes=True)
    assert cypher("MATCH (n {graphres: $name}) RETURN n", name=name) == []
    assert cypher("MATCH (n {owner: $name}) RETURN n", name=name) == [{"n": {"owner": name, "id": "r1"}}]


def test_a_name_that_other_files_have_is_refused(world, name, tmp_path):
    for file in ("a.csv", "b.csv"):
        world.ids.write_csv(tmp_path / file)
    graphres.resolve(tmp_path / "a.csv", dataset=name)
    with pytest.raises(graphres.InputError, match="--replace"):
        graphres.resolve(tmp_path / "b.csv", dataset=name)
    graphres.resolve(tmp_path / "b.csv", dataset=name, replace=True)
    assert graphres.datasets().filter(name=name).select("references", "entities").rows() == [(400, 400)]


def test_drop_asks_first(shared, name, now):
    with pytest.raises(graphres.InputError, match="400 references"):
        graphres.drop(name)
    assert now() == shared.entities


def test_bad_input_writes_nothing(world, name, cypher):
    stranger = pl.DataFrame({"id": ["nobody"], "cluster": [1]})
    with pytest.raises(graphres.InputError, match="nobody"):
        graphres.resolve(world.ids, systems=[stranger], dataset=name)
    with pytest.raises(graphres.InputError, match="method"):
        graphres.resolve(world.ids, systems=world.systems, dataset=name, method="guess")
    assert cypher("MATCH (n {graphres: $name}) RETURN n", name=name) == []


def test_a_newer_format_is_refused(stored, name, cypher):
    cypher("MATCH (d:Dataset {graphres: $name}) SET d.format = 99", name=name)
    with pytest.raises(graphres.InputError, match="Upgrade"):
        graphres.export(dataset=name)
    cypher("MATCH (n {graphres: $name}) DETACH DELETE n", name=name)


def test_one_huge_cluster_stays_sparse(name, cypher):
    ids = made_up.ids(3000).to_frame()
    graphres.resolve(ids, systems={"all": ids.with_columns(cluster=np.ones(3000))}, dataset=name)
    query = (
        "MATCH (r:Reference {graphres: $name})-[c:CANDIDATE]->() RETURN count(c) AS edges, min(r.fanouts[0]) AS fanout"
    )
    assert cypher(query, name=name) == [{"edges": 2999, "fanout": 2999}]


def test_a_rehearsal_leaves_nothing_behind(neo4j, cypher):
    before = cypher("MATCH (n) RETURN count(n)")
    with opened(None) as server:
        rehearsal.rehearse(server, 31)
    assert cypher("MATCH (n) RETURN count(n)") == before
