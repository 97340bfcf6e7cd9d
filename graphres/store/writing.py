"""Records into the graph. Cypher then derives their VCSs and fanouts."""

from typing import Any

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.core.arrays import Ints
from graphres.core.errors import InputError
from graphres.core.system_outputs import SystemOutputs
from graphres.store import reading
from graphres.store.queries import CHUNK, Graph, chunks

#: The longest key that Neo4j's index holds.
ID_BYTES = 8_164


def check_ids(keys: pl.Series) -> None:
    for key in keys.filter(keys.str.len_bytes() > ID_BYTES).head(1):
        raise InputError(
            f"The id that starts with {key[:40]!r} has {len(key.encode()):,} bytes, and Neo4j indexes at most "
            f"{ID_BYTES:,}. Name another column with --id."
        )


def revise(graph: Graph, properties: pl.DataFrame, outputs: SystemOutputs, nodes: Ints, removed: Ints) -> Ints:
    """Rewrite some references and the candidates among them, and return their nodes. A node of -1 is a new one.

    The references that share a candidate with a removed node must be among them.
    """
    graph.rows("nodes_delete", nodes=removed)
    graph.rows("candidates_delete", edges=reading.candidates(graph, nodes[nodes >= 0], 0, decided=False).edges)
    return write(graph, properties, outputs, nodes.copy())


def move_attachments(graph: Graph, old: Ints, new: Ints) -> None:
    """Hand what people attached to each old node over to its new one. A new node of -1 takes nothing."""
    links = attachments(graph, old)
    if links:
        heirs = dict(zip(old.tolist(), new.tolist(), strict=True))
        moved = [[link, heirs.get(start, start), heirs.get(end, end)] for link, start, end in links]
        for link_type, of_type in graph.rows("attachments_types", links=[link for link in moved if min(link) >= 0]):
            graph.rows_of_type("attachments_move", link_type, links=of_type)


def attachments(graph: Graph, nodes: Ints) -> list[tuple[int, ...]]:
    """The id, start and end of each relationship that people made on these nodes."""
    return sorted(
        {tuple(row) for chunk in chunks(len(nodes)) for row in graph.rows("attachments_read", nodes=nodes[chunk])}
    )


def write(graph: Graph, properties: pl.DataFrame, outputs: SystemOutputs, nodes: Ints, step: int = CHUNK) -> Ints:
    """Create the references whose node is -1, update the others, and create the candidates. Returns the nodes."""

    def columns(rows: Ints, nulls: bool) -> dict[str, Any]:
        table = properties[rows]
        kept = [column for column in table.drop("id") if nulls or column.null_count() < len(table)]
        return {
            "ids": table["id"].to_list(),
            "names": [column.name for column in kept],
            "columns": [column.to_list() for column in kept],
            "clusters": outputs.clusters[rows].ravel(),
            "systems": len(outputs.systems),
        }

    check_ids(properties["id"])
    old, new = np.flatnonzero(nodes >= 0), np.flatnonzero(nodes < 0)
    for chunk in chunks(len(old), step):
        graph.rows("references_update", nodes=nodes[old[chunk]], **columns(old[chunk], nulls=True))
    for chunk in chunks(len(new), step):
        nodes[new[chunk]] = graph.nodes("references_create", **columns(new[chunk], nulls=False))
    for chunk in chunks(len(outputs.left), step):
        left, right, scores = nodes[outputs.left[chunk]], nodes[outputs.right[chunk]], outputs.scores[chunk]
        graph.rows("candidates_create", left=left, right=right, scores=scores.ravel(), scorers=len(outputs.scorers))
    # The search reaches a whole VCS from any of its references, so it need not start at each.
    starts = components(len(nodes), outputs.left, outputs.right) == np.arange(len(nodes))
    for chunk in chunks(len(nodes), step):
        graph.rows("derive", nodes=nodes[chunk][starts[chunk]], systems=len(outputs.systems))
    return nodes
