"""Stored references, with their candidates and entities, as arrays in key order."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Floats, Ints, distinct, numbered, pair_codes
from graphres.core.records import Records
from graphres.core.references import Labels, References
from graphres.core.system_outputs import SystemOutputs
from graphres.core.workers import threaded
from graphres.store.dataset import Dataset
from graphres.store.queries import Graph, chunks

MEMBERSHIP = {
    "node": pl.Int64,
    "entity_node": pl.Int64,
    "entity": pl.String,
    "confidence": pl.Float64,
    "name": pl.String,
    "size": pl.Int64,
}
DECISION = {
    "left": pl.String,
    "right": pl.String,
    "same": pl.Boolean,
    "by": pl.String,
    "at": pl.String,
    "note": pl.String,
}


@dataclass(frozen=True)
class Candidates:
    """The candidates among some nodes, sorted, with their ends as places among those nodes."""

    edges: Ints
    left: Ints
    right: Ints
    scores: Floats
    #: Empty unless asked for. A probability of -1 has not been decided.
    probability: Floats
    same: Bools


@dataclass(frozen=True)
class Stored:
    """Some or all of a dataset."""

    records: Records
    nodes: Ints
    #: The columns of MEMBERSHIP, a row for each reference.
    members: pl.DataFrame
    #: For each candidate.
    probability: Floats
    vcs: Ints
    fanouts: Ints


def matrix(rows: list[list[Any]], count: int, width: int, dtype: Any) -> Ints:
    return np.fromiter(chain.from_iterable(rows), dtype, count * width).reshape(count, width)


def places_of(nodes: Ints, wanted: Any) -> Ints:
    """The place of each wanted node among `nodes`, or -1."""
    found = pl.Series(wanted, dtype=pl.Int64)
    return found.replace_strict(nodes, np.arange(len(nodes)), default=-1, return_dtype=pl.Int32).to_numpy()


def in_order(table: pl.DataFrame, keys: pl.Series) -> pl.DataFrame:
    """The table's row for each key, by its `id`, or nulls."""
    return pl.DataFrame({"id": keys}).join(table, on="id", how="left", maintain_order="left")


def candidates(graph: Graph, nodes: Ints, scorers: int, decided: bool) -> Candidates:
    parts = []
    for chunk in chunks(len(nodes)) or [slice(0)]:
        found = graph.one("candidates_read", nodes=nodes[chunk], decided=decided)
        ends = [np.array(found[column], np.int64) for column in ("edges", "left", "right")]
        scores = matrix(found["scores"], len(found["edges"]), scorers, np.float32)
        parts.append((*ends, scores, np.array(found["probability"]), np.array(found["same"], bool)))
    edges, left, right, scores, probability, same = (np.concatenate(column) for column in zip(*parts, strict=True))
    left, right = places_of(nodes, left), places_of(nodes, right)
    inside = np.flatnonzero(right >= 0)
    order = inside[np.argsort(pair_codes(left[inside], right[inside]))]
    verdicts = (probability[order], same[order]) if decided else (probability, same)
    return Candidates(edges[order], left[order], right[order], scores[order], *verdicts)


def derived(graph: Graph, nodes: Ints, systems: int) -> tuple[Ints, Ints, Ints]:
    """Each node's VCS as a number, its clusters and its fanouts."""
    parts = []
    for chunk in chunks(len(nodes)) or [slice(0)]:
        found = graph.one("evidence_read", nodes=nodes[chunk])
        order = np.argsort(places_of(nodes[chunk], found["nodes"]))
        clusters, fanouts = (
            matrix(found[name], len(order), systems, np.int64)[order] for name in ("clusters", "fanouts")
        )
        parts.append((pl.Series(found["vcs"], dtype=pl.String)[order], clusters, fanouts))
    names, *matrices = zip(*parts, strict=True)
    return numbered(pl.concat(names)), np.concatenate(matrices[0]), np.concatenate(matrices[1])


def memberships(graph: Graph, nodes: Ints) -> pl.DataFrame:
    """A row for each node, in their order. One that is in no entity yet has nulls."""

    def read(chunk: slice) -> pl.DataFrame:
        return pl.DataFrame(dict(graph.one("memberships_read", nodes=nodes[chunk])), MEMBERSHIP)

    found = pl.concat([pl.DataFrame(schema=MEMBERSHIP), *threaded(read, chunks(len(nodes)))])
    return pl.DataFrame({"node": nodes}).join(found, on="node", how="left", maintain_order="left")


def entities(graph: Graph, nodes: Ints, named: bool) -> pl.DataFrame:
    """Each node's `entity` and `confidence`, and its entity's `name`, which is null unless `named`."""
    schema = {column: MEMBERSHIP[column] for column in ("node", "entity", "confidence", "name")}

    def read(chunk: slice) -> pl.DataFrame:
        found = dict(graph.one("entities_read", nodes=nodes[chunk], named=named))
        return pl.DataFrame(found if named else found | {"name": [None] * len(found["node"])}, schema)

    found = pl.concat([pl.DataFrame(schema=schema), *threaded(read, chunks(len(nodes)))])
    return pl.DataFrame({"node": nodes}).join(found, on="node", how="left", maintain_order="left").drop("node")


def properties(graph: Graph, nodes: Ints, schema: pl.Schema) -> tuple[Ints, pl.DataFrame]:
    """The nodes in the order of their keys, and these properties of them. `id` must be one."""

    def read(chunk: slice) -> pl.DataFrame:
        found = graph.one("references_read", nodes=nodes[chunk], names=schema.names())
        table = pl.DataFrame(dict(zip(schema, found["columns"], strict=True)), schema)
        return table.with_columns(vcs=pl.Series(found["nodes"], dtype=pl.Int64))  # a name that no property read has

    table = pl.concat(threaded(read, chunks(len(nodes)) or [slice(0)])).sort("id")
    return table["vcs"].to_numpy(), table.drop("vcs")


def load(dataset: Dataset, nodes: Ints | None = None) -> Stored:
    """These references, or all."""
    graph, layout = dataset.graph, dataset.state.layout
    nodes, table = properties(graph, graph.nodes("references_all") if nodes is None else distinct(nodes), layout.schema)
    vcs, clusters, fanouts = derived(graph, nodes, len(layout.systems))
    found = candidates(graph, nodes, len(layout.scorers), decided=True)
    records = layout.records(table, layout.outputs(clusters, found.left, found.right, found.scores))
    pairs = pl.DataFrame(dataset.state.labelled_pairs, dict(list(DECISION.items())[:3]), orient="row")
    records = replace(records, labels=records.labels.with_pairs(as_labels(pairs, table["id"])))
    return Stored(records, nodes, memberships(graph, nodes), found.probability, vcs, fanouts)


def references(dataset: Dataset, nodes: Ints) -> References:
    """These references, without their candidates and entities."""
    return nodes_and_references(dataset, nodes)[1]


def result(dataset: Dataset) -> tuple[References, pl.DataFrame]:
    """All references, and their `entities`."""
    nodes, found = nodes_and_references(dataset, dataset.graph.nodes("references_all"))
    return found, entities(dataset.graph, nodes, named="traits" in dataset.state.layout.notes)


def nodes_and_references(dataset: Dataset, nodes: Ints) -> tuple[Ints, References]:
    layout = replace(dataset.state.layout, notes={})
    nodes, table = properties(dataset.graph, nodes, layout.schema)
    return nodes, layout.records(table, SystemOutputs.none(len(nodes))).references


def inventory(graph: Graph) -> pl.DataFrame:
    """What a new run must know of the last: each reference's `id`, `_digest`, `_added` and membership."""
    schema = pl.Schema({"id": pl.String(), "_digest": pl.Int64(), "_added": pl.Boolean()})
    nodes, table = properties(graph, graph.nodes("references_all"), schema)
    return table.hstack(memberships(graph, nodes).select("node", "entity_node", "entity"))


def decisions(graph: Graph) -> pl.DataFrame:
    """The columns of DECISION, oldest first."""
    return pl.DataFrame([tuple(row) for row in graph.rows("decisions_read")], DECISION, orient="row")


def as_labels(pairs: pl.DataFrame, keys: pl.Series) -> Labels:
    """The verdicts on `left` and `right` keys, where both are among these sorted keys."""
    pairs = (
        pairs.filter(pl.col("left").is_in(keys.implode()), pl.col("right").is_in(keys.implode()))
        if len(pairs)
        else pairs
    )
    left, right = (keys.search_sorted(pairs[end]).to_numpy().astype(np.int32) for end in ("left", "right"))
    return Labels(np.full(len(keys), -1, np.int32), left, right, pairs["same"].to_numpy())


def successors(graph: Graph) -> dict[str, list[str]]:
    """For each retired entity id, the ids of today that its references went to."""
    steps = {row["id"]: row["successors"] for row in graph.rows("retired_read")}
    found = {}
    for gone in steps:
        reached = dict.fromkeys(steps[gone])
        queue = list(reached)
        for entity in queue:
            fresh = [later for later in steps.get(entity, []) if later not in reached]
            reached |= dict.fromkeys(fresh)
            queue += fresh
        found[gone] = sorted(entity for entity in reached if entity not in steps)
    return found


def whole_entities(graph: Graph, nodes: Ints) -> Ints:
    return graph.nodes("references_mates", nodes=nodes)


def surroundings(graph: Graph, nodes: Ints) -> Ints:
    """The references of these nodes' entities, and of the entities that a candidate joins to those."""
    touched = whole_entities(graph, nodes)
    return whole_entities(graph, np.r_[touched, graph.nodes("references_beside", nodes=touched)])
