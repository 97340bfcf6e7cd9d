"""What an earlier release stored opens whole. The samples in tests/formats never change."""

import gzip
import json
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest

import graphres

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.parametrize(
    "sample", sorted(Path(__file__).parents[1].glob("formats/[0-9]")), ids=lambda path: path.name
)


def assert_whole(sample, name):
    expected = pl.read_csv(sample / "result.csv", infer_schema=False).with_columns(pl.col("confidence").cast(float))
    assert graphres.export(dataset=name).equals(expected)
    assert graphres.export(dataset=name, decisions=True).select("left", "right", "by").rows() == [("c09", "c16", "Ada")]
    assert len(graphres.export(dataset=name, retired=True)) == 1
    added = graphres.add(EXAMPLES / "new-customers.csv", dataset=name)
    assert added.entities["c31"] == expected.filter(id="c12")["entity"].item()


def test_the_graph_opens(sample, name, cypher):
    nodes, links = json.loads(gzip.decompress((sample / "graph.json.gz").read_bytes()))
    for properties in (each["properties"] for each in nodes + links):
        properties |= {key: datetime.fromisoformat(properties[key]) for key in ("at", "updated") if key in properties}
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


def test_the_state_file_opens(sample, name):
    assert_whole(sample, graphres.import_state(sample / "state.zip", dataset=name))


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
