"""Neo4j as the store that deciding reads from and writes to."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np
import polars as pl
from neo4j.exceptions import TransientError

from graphres.clustering.components import batches, components
from graphres.core import workers
from graphres.core.arrays import Floats, Ints, numbered
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.errors import GraphresError
from graphres.core.system_outputs import SystemOutputs
from graphres.store import reading, writing
from graphres.store.budget import Budget
from graphres.store.layout import Layout
from graphres.store.queries import CHUNK, Graph, chunks, is_out_of_memory, retried
from graphres.store.store import StoredBatch, evidence_from

#: A batch with more references than this, which a large VCS makes, is written in many transactions.
ONE_TRANSACTION = 50_000
#: What a transaction holds of the server's memory: so many values besides the fields, each at a fixed cost, and
#: the data as parameter, as property and as record.
VALUES_OF_A_REFERENCE, VALUES_OF_A_CANDIDATE, BYTES_OF_A_VALUE, COPIES_OF_DATA = 12, 6, 180, 4
#: Bytes for which the server's limit is not asked.
SURELY_FITS = 32 * 2**20

Result = TypeVar("Result")


@dataclass
class Neo4jBatch:
    graph: Graph
    layout: Layout
    nodes: Ints
    blocks: Ints
    #: Whether these nodes may hold a result already. If so, `push` writes only what differs, and is safe to repeat.
    revisited: bool

    @cached_property
    def _candidates(self) -> reading.Candidates:
        return reading.candidates(self.graph, self.nodes, len(self.layout.scorers), self.revisited)

    def pull(self) -> CandidateGraph:
        vcs, clusters, fanouts = reading.derived(self.graph, self.nodes, len(self.layout.systems))
        found = self._candidates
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
        writing.check_ids(properties["id"])
        self.graph, self.layout, self.properties, self.outputs = graph, layout, properties, outputs
        #: -1 until the reference is written.
        self.nodes = np.full(len(properties), -1, np.int64)
        size = max(len(properties), 1)
        values = size * (properties.width + VALUES_OF_A_REFERENCE) + len(outputs.left) * VALUES_OF_A_CANDIDATE
        data = properties.estimated_size() + outputs.clusters.nbytes + outputs.scores.nbytes
        #: The bytes that the mean reference takes in the server's transaction.
        self.weight = (values * BYTES_OF_A_VALUE + data * COPIES_OF_DATA) / size
        self.budget = Budget.of(graph) if self.weight * size > SURELY_FITS else Budget(SURELY_FITS)

    def part(self, positions: Ints, blocks: Ints) -> AbstractContextManager[StoredBatch]:
        if not workers.clustered():
            return _NewBatch(self, positions, blocks)
        self.write_ahead(positions)
        return Neo4jStore(self.graph, self.layout, self.nodes).part(positions, blocks)

    def room(self) -> int:
        """The references that one transaction may hold."""
        return max(min(ONE_TRANSACTION, int(self.budget.total / self.weight)), 1)

    def write_ahead(self, positions: Ints) -> None:
        """Write and commit many VCSs. Batches share no candidate, so the writers never wait for each other."""

        def write(batch: Ints) -> None:
            with _NewBatch(self, positions[batch], batch, divisible=False):
                pass

        _, left, right = self.outputs.edges_among(positions)
        list(workers.threaded(write, batches(components(len(positions), left, right))))

    def write(self, graph: Graph, positions: Ints) -> None:
        new = positions[self.nodes[positions] < 0]
        step = min(CHUNK, self.room())
        self.nodes[new] = writing.write(graph, self.properties[new], self.outputs.take(new), self.nodes[new], step)


class _NewBatch(AbstractContextManager["_NewBatch"]):
    """One transaction, begun again after a transient error; or many, if the server cannot hold it as one."""

    def __init__(self, store: NewGeneration, positions: Ints, blocks: Ints, divisible: bool = True) -> None:
        self.store, self.positions, self.blocks, self.divisible = store, positions, blocks, divisible
        self._open = ExitStack()
        self._batch: Neo4jBatch | None = None
        self._committed = False

    def pull(self) -> CandidateGraph:
        return self._attempt(Neo4jBatch.pull)

    def push(self, probability: Floats, members: pl.DataFrame) -> None:
        self._finish(lambda batch: batch.push(probability, members))

    def __exit__(self, *failure: Any) -> None:
        try:
            if failure[0] is None and not self._committed:
                self._finish(lambda batch: None)
        finally:
            self._open.close()

    def _finish(self, last_step: Callable[[Neo4jBatch], None]) -> None:
        def finish(batch: Neo4jBatch) -> None:
            last_step(batch)
            batch.graph.commit()

        self._attempt(finish)
        self._committed = True

    def _attempt(self, step: Callable[[Neo4jBatch], Result]) -> Result:
        store = self.store

        def attempt() -> Result:
            try:
                return step(self._batch or self._begin())
            except TransientError as error:
                if self._before is None:
                    raise GraphresError(f"Neo4j kept failing. The last result stands: {error.message}") from error
                if is_out_of_memory(error):
                    store.budget.halve(self._allowed)
                self._open.close()
                store.nodes[self.positions], self._batch = self._before, None
                raise

        return retried(attempt)

    def _begin(self) -> Neo4jBatch:
        store, positions, graph = self.store, self.positions, self.store.graph
        #: The nodes to go back to after a rollback. None where each statement commits, and is retried, alone.
        self._before: Ints | None = None
        if len(positions) > store.room() and self.divisible:
            store.write_ahead(positions)
        self._open.enter_context(store.budget.reserved(min(len(positions), store.room()) * store.weight))
        self._allowed = store.budget.total
        if len(positions) <= store.room():
            self._before = store.nodes[positions]
            graph = self._open.enter_context(graph.transaction(keep=False))
        store.write(graph, positions)
        self._batch = Neo4jBatch(graph, store.layout, store.nodes[positions], self.blocks, revisited=False)
        return self._batch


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
