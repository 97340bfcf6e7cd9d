"""Neo4j as the store that deciding reads from and writes to."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl

from graphres.clustering.components import batches, components
from graphres.core import workers
from graphres.core.arrays import Floats, Ints, numbered
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.system_outputs import SystemOutputs
from graphres.store import reading, writing
from graphres.store.layout import Layout
from graphres.store.queries import CHUNK, Graph, chunks
from graphres.store.store import evidence_from

#: A batch with more references than this, which a large VCS makes, is written in many transactions.
ONE_TRANSACTION = 50_000


@dataclass
class Neo4jBatch:
    graph: Graph
    layout: Layout
    nodes: Ints
    blocks: Ints
    #: Whether these nodes may hold a result already. If so, `push` writes only what differs, and is safe to repeat.
    revisited: bool

    def pull(self) -> CandidateGraph:
        vcs, clusters, fanouts = reading.derived(self.graph, self.nodes, len(self.layout.systems))
        found = self._candidates = reading.candidates(self.graph, self.nodes, len(self.layout.scorers), self.revisited)
        outputs = self.layout.outputs(clusters, found.left, found.right, found.scores)
        return evidence_from(outputs, vcs, fanouts, self.blocks)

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
    """References that are in the graph already."""

    doing: ClassVar[str] = "Deciding"
    graph: Graph
    layout: Layout
    nodes: Ints

    def part(self, positions: Ints, blocks: Ints) -> nullcontext[Neo4jBatch]:
        return nullcontext(Neo4jBatch(self.graph, self.layout, self.nodes[positions], blocks, revisited=True))


class NewGeneration:
    """References that are yet to be written.

    A batch is written, derived, pulled and pushed in one transaction, so that Neo4j stores each record once.
    """

    doing: ClassVar[str] = "Writing to Neo4j and deciding"

    def __init__(self, graph: Graph, layout: Layout, properties: pl.DataFrame, outputs: SystemOutputs) -> None:
        self.graph, self.layout, self.properties, self.outputs = graph, layout, properties, outputs
        #: -1 until the reference is written.
        self.nodes = np.full(len(properties), -1, np.int64)

    def part(self, positions: Ints, blocks: Ints) -> AbstractContextManager[Neo4jBatch]:
        if not workers.clustered():
            return self._part(positions, blocks)
        self._commit(positions)
        return Neo4jStore(self.graph, self.layout, self.nodes).part(positions, blocks)

    @contextmanager
    def _part(self, positions: Ints, blocks: Ints) -> Iterator[Neo4jBatch]:
        if len(positions) > ONE_TRANSACTION:
            self._commit(positions)
        with self._writing(positions) as graph:
            yield Neo4jBatch(graph, self.layout, self.nodes[positions], blocks, revisited=False)

    def _commit(self, positions: Ints) -> None:
        """Write many VCSs ahead. Batches share no candidate, so the writers never wait for each other."""

        def write(batch: Ints) -> None:
            with self._writing(positions[batch]):
                pass

        _, left, right = self.outputs.edges_among(positions)
        list(workers.threaded(write, batches(components(len(positions), left, right))))

    @contextmanager
    def _writing(self, positions: Ints) -> Iterator[Graph]:
        with self.graph.transaction() if len(positions) <= ONE_TRANSACTION else nullcontext(self.graph) as graph:
            new = positions[self.nodes[positions] < 0]
            self.nodes[new] = writing.write(graph, self.properties[new], self.outputs.take(new), self.nodes[new])
            yield graph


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
