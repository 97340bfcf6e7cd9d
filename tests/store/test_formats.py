"""What an earlier release stored opens whole. The samples in tests/formats never change."""

import base64
import gzip
import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest

import graphres
from graphres.ensemble import versions
from graphres.tables.matcher import Tables

EXAMPLES = Path(__file__).parents[2] / "examples"
each_format = pytest.mark.parametrize(
    "sample", sorted(Path(__file__).parents[1].glob("formats/[0-9]")), ids=lambda path: path.name
)


def assert_whole(sample, name):
    expected = pl.read_csv(sample / "result.csv", infer_schema=False).with_columns(pl.col("confidence").cast(float))
    assert graphres.export(dataset=name).equals(expected)
    assert graphres.export(dataset=name, decisions=True).select("left", "right", "by").rows() == [("c09", "c16", "Ada")]
    assert len(graphres.export(dataset=name, retired=True)) == 1
    assert graphres.explain("c02", "c10", dataset=name).together
    assert not graphres.explain("c02", "c04", dataset=name).together
    assert graphres.same("c04", "c05", dataset=name).merged == 1 == graphres.undo("c04", "c05", dataset=name).split
    assert 0 < len(graphres.export(dataset=name, changes=True)) < 4
    before = graphres.export(dataset=name)
    assert graphres.match(EXAMPLES / "new-customers.csv", dataset=name)["reference"].count()
    assert graphres.export(dataset=name).equals(before)
    assert len(graphres.export(dataset=name, decisions=True)) == 1
    added = graphres.add(EXAMPLES / "new-customers.csv", dataset=name)
    assert added.entities["c31"] == expected.filter(id="c12")["entity"].item()
    assert graphres.resolve(dataset=name).entities["c09"] == expected.filter(id="c16")["entity"].item()


@each_format
def test_the_graph_opens(sample, name, cypher):
    nodes, links = json.loads(gzip.decompress((sample / "graph.json.gz").read_bytes()))
    for properties in (each["properties"] for each in nodes + links):
        times = [key for key in ("at", "updated") if isinstance(properties.get(key), str)]
        properties |= {key: datetime.fromisoformat(properties[key]) for key in times}
    for moves in (node["properties"] for node in nodes if node["labels"] == ["Moves"]):
        moves["table"] = base64.b64decode(moves["table"])
    cypher(
        """UNWIND $nodes AS node CREATE (n:$(node.labels)) SET n = node.properties, n.graphres = $name
        WITH collect(n) AS made, collect(node.key) AS keys
        UNWIND $links AS link
        WITH link, [at IN range(0, size(keys) - 1) WHERE keys[at] = link.start | made[at]][0] AS a,
                   [at IN range(0, size(keys) - 1) WHERE keys[at] = link.end | made[at]][0] AS b
        CREATE (a)-[r:$(link.type)]->(b) SET r = link.properties""",
        nodes=nodes,
        links=links,
        name=name,
    )
    assert_whole(sample, name)


@each_format
def test_the_state_file_opens(sample, name):
    assert_whole(sample, graphres.import_state(sample / "state.zip", dataset=name))


@each_format
def test_the_models_apply(sample):
    customers = EXAMPLES / "customers.csv"
    table = graphres.resolve(customers, model=sample / "table-model.json", in_memory=True).entities
    systems = sorted(EXAMPLES.glob("systems/*.csv"))
    combined = graphres.resolve(
        customers, systems=systems, model=sample / "systems-model.json", in_memory=True
    ).entities
    assert all(found["c02"] == found["c10"] != found["c04"] for found in (table, combined))
    pages = graphres.resolve(EXAMPLES / "pages", model=sample / "pages-model.json", in_memory=True).table
    assert 1 < pages["entity"].n_unique() < len(pages)


@pytest.fixture
def new_weights(monkeypatch):
    """From when it is called, the table matcher is of another version, and refuses what the last one learned."""

    def propose(self, task, original=Tables.propose):
        assert task.learned is None or task.learned["new"]
        proposal = original(self, task)
        return replace(proposal, learned=proposal.learned | {"new": True})

    def change():
        monkeypatch.setattr(Tables, "version", graphres.Version("other", 99), raising=False)
        monkeypatch.setattr(Tables, "propose", propose)

    return change


@pytest.mark.parametrize("part", ["system", "ensemble"])
def test_other_weights_keep_all_until_a_resolve(part, world, name, now, cypher, new_weights, monkeypatch):
    labels = world.ids.with_columns(entity=world.truth).filter(pl.col("entity") < 20)
    graphres.resolve(world.people, labels=labels, threshold=0.6, dataset=name)
    link = "MATCH (r:Reference {graphres: $name, id: 'r1'})"
    cypher(link + " CREATE (:Note {of: $name})-[:ABOUT]->(r)", name=name)
    if part == "system":
        new_weights()
    else:
        monkeypatch.setattr(versions, "current", lambda: graphres.Version("other", 99))
        monkeypatch.setattr(versions, "carried_over", lambda model, old: model if old == versions.current() else None)
    (a,), (b,) = world.mates(1)[-2:]
    graphres.same(a, b, dataset=name)
    assert graphres.explain(a, b, dataset=name).together
    runs = "MATCH (run:Run {graphres: $name}) RETURN run.name AS name ORDER BY run.number"
    before, stranger = now(), pl.DataFrame({"id": ["new"], "given": ["zzyzx"]})
    assert "proposed again" in graphres.add(stranger, dataset=name).notices[0]
    assert now() == before | {"new": now()["new"]} and not graphres.add(stranger, dataset=name).notices
    assert [run["name"] for run in cypher(runs, name=name)] == ["resolve", "same", "upgrade", "add", "add"]
    assert cypher(link + " MATCH (:Note {of: $name})-[:ABOUT]->(r) RETURN r.id AS id", name=name) == [{"id": "r1"}]
    (stored,) = cypher(link + "<-[:ABOUT]-() MATCH (d:Dataset {graphres: $name}) RETURN d.state AS state", name=name)
    assert json.loads(stored["state"])["settings"]["threshold"] == 0.6
    with pytest.raises(graphres.InputError, match="the labels"):
        graphres.different(*labels.filter(pl.col("entity").is_duplicated()).sort("entity")["id"][:2], dataset=name)


def test_a_model_of_other_weights_names_what_is_lost(world, tmp_path, new_weights):
    model = tmp_path / "model.json"
    first = graphres.resolve(world.people, in_memory=True, save_model=model)
    assert not any(
        "carry over" in notice for notice in graphres.resolve(world.people, in_memory=True, model=model).notices
    )
    new_weights()
    again = graphres.resolve(world.people, in_memory=True, model=model)
    assert again.entities == first.entities and "'tables' and the ensemble cannot carry over" in again.notices[0]


def test_a_model_with_a_part_missing_is_refused(world, tmp_path):
    model = tmp_path / "model.json"
    graphres.resolve(world.ids, systems=world.systems, in_memory=True, save_model=model)
    saved = json.loads(model.read_text())
    saved["ensemble"].popitem()
    model.write_text(json.dumps(saved))
    with pytest.raises(graphres.InputError, match="damaged"):
        graphres.resolve(world.ids, systems=world.systems, in_memory=True, model=model)
