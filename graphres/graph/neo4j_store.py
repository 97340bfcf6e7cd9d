"""Neo4j as the store that deciding reads from and writes to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from graphres.arrays import Floats, Ints, numbered
from graphres.evidence import Evidence
from graphres.graph import reading
from graphres.graph.layout import Layout
from graphres.graph.queries import CHUNK, Graph, chunks
from graphres.graph.store import evidence_from


@dataclass
class Neo4jPart:
    graph: Graph
    layout: Layout
    nodes: Ints
    blocks: Ints
    #: Whether these nodes may hold a result already. If so, `push` writes only what differs, and is safe to repeat.
    revisited: bool

    def pull(self) -> Evidence:
        vcs, clusters, fanouts = reading.derived(self.graph, self.nodes, len(self.layout.systems))
        found = self._candidates = reading.candidates(self.graph, self.nodes, len(self.layout.scorers), self.revisited)
        opinions = self.layout.opinions(clusters, found.left, found.right, found.scores)
        return evidence_from(opinions, vcs, fanouts, self.blocks)

    def push(self, probability: Floats, members: pl.DataFrame) -> None:
        self._push_candidates(probability, numbered(members["entity"]))
        members = members.with_columns(node=self.nodes, entity_node=pl.lit(None, pl.Int64))
        if self.revisited:
            members = self._changed(members)
            for chunk in chunks(len(members)):
                self.graph.rows("memberships_delete", nodes=members["node"][chunk].to_list())
        for (is_new,), some in members.group_by(pl.col("entity_node").is_null()):
            for statement in _statements(some):
                self.graph.rows("entities_create" if is_new else "entities_refill", **statement)

    def _push_candidates(self, probability: Floats, entities: Ints) -> None:
        found = self._candidates
        edges, same = found.edges, entities[found.left] == entities[found.right]
        if self.revisited:
            changed = (found.probability != probability) | (found.same != same)
            edges, probability, same = edges[changed], probability[changed], same[changed]
        for chunk in chunks(len(edges)):
            self.graph.rows("candidates_decide", edges=edges[chunk], probability=probability[chunk], same=same[chunk])

    def _changed(self, members: pl.DataFrame) -> pl.DataFrame:
        """The members of the entities that differ from the stored ones, with the node that each entity has."""
        old = reading.memberships(self.graph, self.nodes)
        members = members.with_columns(size=pl.len().over("entity").cast(pl.Int64))
        differs = pl.any_horizontal(
            pl.col(name).ne_missing(old[name]) for name in ("entity", "confidence", "name", "size")
        )
        changed = members.with_columns(differs=differs).filter(pl.col("differs").any().over("entity"))
        return changed.drop("entity_node").join(old.select("entity", "entity_node").unique(), on="entity", how="left")


@dataclass(frozen=True)
class Neo4jStore:
    graph: Graph
    layout: Layout
    nodes: Ints
    revisited: bool

    def part(self, positions: Ints, blocks: Ints) -> Neo4jPart:
        return Neo4jPart(self.graph, self.layout, self.nodes[positions], blocks, self.revisited)


def _statements(members: pl.DataFrame) -> list[dict[str, Any]]:
    """Parameters for whole entities, in the order of their nodes, which keeps the writes together on disk."""
    members = members.sort(pl.col("node").min().over("entity"), "node")
    starts = members["entity"].is_first_distinct().arg_true().to_numpy()
    statements = []
    cuts = np.r_[starts[np.unique(starts // CHUNK, return_index=True)[1]], len(members)]
    for low, high in zip(cuts, cuts[1:], strict=False):
        own = starts[(starts >= low) & (starts < high)]
        entities, some = members[own], members[low:high]
        statements.append(
            {
                "ids": entities["entity"].to_list(),
                "entities": entities["entity_node"].drop_nulls().to_list(),
                "names": entities["name"].to_list(),
                "starts": np.r_[own, high] - low,
                "nodes": some["node"].to_list(),
                "confidence": some["confidence"].to_list(),
            }
        )
    return statements
