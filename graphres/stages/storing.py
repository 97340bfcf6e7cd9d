"""A run through Neo4j. The dataset comes out equal to the input; entity ids and decisions carry over."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from graphres.core import progress, workers
from graphres.core.arrays import Floats, Ints
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.references import Labels
from graphres.stages.changes import Changes
from graphres.stages.proposing import built_ins
from graphres.stages.run import Run
from graphres.stages.search import Search
from graphres.store import dataset as datasets
from graphres.store import history, index, reading, writing
from graphres.store.dataset import Dataset, State
from graphres.store.layout import Layout, digests
from graphres.store.neo4j_store import Neo4jStore, NewGeneration
from graphres.store.queries import Graph, TooLarge
from graphres.store.store import Store, StoredBatch

#: A run that changes more references, or more properties, than this is written as a new generation.
REVISED_REFERENCES, REVISED_PROPERTIES = 30_000, 1_000_000


def write(
    run: Run,
    graph: Graph,
    old: Dataset | None,
    before: pl.DataFrame | None,
    command: str = "resolve",
    members: pl.DataFrame | None = None,
) -> Changes:
    """Store a proposed run, decide it from the graph, and commit. The dataset's lock must be held.

    Given `members`, those are stored in place of the entities that the run finds.
    """
    writer = _Writer(run, old, before, command, members)
    datasets.sweep(graph)
    changes = None
    if old is not None and before is not None and before["id"].equals(before["stored_id"]) and not workers.clustered():
        with suppress(TooLarge):
            changes = writer.in_place(old)
    changes = changes or writer.anew(graph)
    datasets.sweep(graph)
    return changes


def retire(graph: Graph, before: pl.DataFrame, after: pl.DataFrame, changes: Changes) -> None:
    """Delete the nodes of retired entities. What people attached to one goes to its main successor."""
    if changes.retired:
        gone = _entity_nodes(before, pl.Series([entity for entity, _ in changes.retired]))
        heirs = pl.Series([successors[0] if successors else None for _, successors in changes.retired], dtype=pl.String)
        nodes = after.filter(pl.col("entity").is_in(heirs.implode())).unique("entity")["node"].to_numpy()
        writing.move_attachments(graph, gone, _entity_nodes(reading.memberships(graph, nodes), heirs))
        graph.rows("nodes_delete", nodes=gone)


def labelled_pairs(labels: Labels, keys: pl.Series) -> list[list[str | bool]]:
    return [list(pair) for pair in zip(keys[labels.left], keys[labels.right], labels.same.tolist(), strict=True)]


@dataclass(frozen=True)
class _KeepingEntities:
    """A store that takes a run's probabilities, but these members in place of the run's."""

    doing: ClassVar[str] = "Writing the new scores"
    store: Store
    members: pl.DataFrame

    @contextmanager
    def part(self, positions: Ints, blocks: Ints) -> Iterator[StoredBatch]:
        with self.store.part(positions, blocks) as batch:
            yield _KeptBatch(batch, self.members[positions])


@dataclass(frozen=True)
class _KeptBatch:
    batch: StoredBatch
    members: pl.DataFrame

    def pull(self) -> CandidateGraph:
        return self.batch.pull()

    def push(self, probability: Floats, members: pl.DataFrame) -> None:
        self.batch.push(probability, self.members)


class _Writer:
    def __init__(
        self, run: Run, old: Dataset | None, before: pl.DataFrame | None, command: str, members: pl.DataFrame | None
    ) -> None:
        self.run, self.old, self.before, self.command, self.kept_members = run, old, before, command, members
        self.keys, self.outputs = run.references.keys, run.proposals.outputs
        self.layout = Layout.of(run.records)
        properties = self.layout.properties(run.records)
        self.properties = properties.with_columns(_digest=digests(run.references, properties, self.outputs))

    def in_place(self, old: Dataset) -> Changes:
        """Write what differs, in one transaction."""
        assert self.before is not None
        stored = reading.in_order(self.before, self.keys)
        nodes = stored["node"].fill_null(-1).to_numpy(writable=True)
        changed = stored["_digest"].ne_missing(self.properties["_digest"]).arg_true().to_numpy()
        removed = self.before.filter(~pl.col("id").is_in(self.keys.implode()))["node"].to_numpy()
        if len(changed) + len(removed) > REVISED_REFERENCES:
            raise TooLarge
        dropped = [pl.lit(None).alias(name) for name in old.state.layout.schema if name not in self.properties.columns]
        with old.graph.transaction(REVISED_PROPERTIES) as graph:
            with progress.stage("Writing to Neo4j") as stage:
                properties = self.properties[changed].with_columns(dropped)
                nodes[changed] = writing.revise(graph, properties, self.outputs.take(changed), nodes[changed], removed)
                stage.summary = f"{len(changed):,} references changed"
            changes = self._decide(Neo4jStore(graph, self.layout, nodes))
            retire(graph, self.before, self.run.members.with_columns(node=nodes), changes)
            current = self.search is not None and self.search.version == old.state.index_version
            unchanged = (
                current and not len(changed) + len(removed) and index.is_whole(graph.generation, old.state.segments)
            )
            segments = old.state.segments if unchanged else self._index(graph, nodes)
            self._commit(graph, segments, changes)
        index.keep_only(old.graph.generation, segments)
        return changes

    def anew(self, graph: Graph) -> Changes:
        """Write everything beside the current result, then switch over."""
        graph = datasets.new_generation(graph)
        store = NewGeneration(graph, self.layout, self.properties, self.outputs)
        changes, nodes = self._decide(store), store.nodes
        graph.rows("index_create")
        segments = self._index(graph, nodes)
        graph.rows("index_await")
        with graph.transaction() as committing:
            if self.before is not None:
                writing.move_attachments(committing, *_heirs(committing, self.before, self.keys, nodes, changes))
            self._commit(committing, segments, changes)
        return changes

    def _decide(self, store: Store) -> Changes:
        if self.kept_members is None:
            self.run.decide(store)
        else:
            self.run.decide(_KeepingEntities(store, self.kept_members), named=False)
            self.run.members = self.kept_members
        updated = 0 if self.before is None else int(self.before["updated"].sum())
        return Changes.between(self.before, self.run.members.with_columns(id=self.keys), updated)

    @cached_property
    def search(self) -> Search | None:
        """None without the user's own System objects. The index is then left for `add` to build."""
        run, proposals = self.run, self.run.proposals
        systems = {system.name: system for system in [*built_ins(proposals.owners), *run.systems]}
        if systems.keys() != proposals.owners.keys():
            return None
        return Search(run.settings, list(systems.values()), proposals.learned, proposals.statistics)

    def _index(self, graph: Graph, nodes: Ints) -> list[str]:
        """The search index's segments."""
        if self.search is None:
            return []
        with progress.stage("Indexing for `add` and `match`"), progress.journal(quiet=True):
            return [self.search.index(graph, self.run.references, nodes)]

    def _commit(self, graph: Graph, segments: list[str], changes: Changes) -> None:
        run, proposals = self.run, self.run.proposals
        state = State(
            settings=run.settings,
            layout=self.layout,
            inputs=run.inputs,
            run=run.number,
            references=len(self.keys),
            entities=self.run.members["entity"].n_unique(),
            next_row=int(run.references.rows.max(initial=-1)) + 1,
            labelled_pairs=labelled_pairs(run.labels, self.keys),
            owners=proposals.owners,
            kinds=proposals.kinds,
            roles=proposals.roles,
            attributes=proposals.attributes,
            pretrained=run.pretrained is not None,
            nodes=run.nodes,
            fingerprint=run.fingerprint,
            segments=segments,
            index_version="" if self.search is None else self.search.version,
        )
        if self.old is not None and self.before is not None:
            old = self.old.state
            state = replace(state, history_from=old.history_from)
            if run.added is not None:  # the references are the stored ones, with all edits
                state = replace(
                    state, later_inputs=old.later_inputs, later_sources=old.later_sources, removed=old.removed
                )
            before = self.before.select("entity", id="stored_id")
            history.record(graph, run.number, before, run.members.with_columns(id=self.keys))
        summary = changes.as_run(self.command) | {"seconds": json.dumps(progress.seconds())}
        datasets.commit(graph, state, summary, changes.retired, (run.model, proposals.statistics))


def _entity_nodes(members: pl.DataFrame, entities: pl.Series) -> Ints:
    known = members.select("entity", "entity_node").unique()
    found = pl.DataFrame({"entity": entities}).join(known, on="entity", how="left", maintain_order="left")
    return found["entity_node"].fill_null(-1).to_numpy()


def _heirs(graph: Graph, before: pl.DataFrame, keys: pl.Series, nodes: Ints, changes: Changes) -> tuple[Ints, Ints]:
    """The last generation's nodes, and the node that stands for each in this one, or -1."""
    references = (
        reading.in_order(pl.DataFrame({"id": keys, "node": nodes}), before["id"])["node"].fill_null(-1).to_numpy()
    )
    entities = before.select("entity", "entity_node").unique()
    heirs = entities["entity"].replace({gone: next(iter(successors), None) for gone, successors in changes.retired})
    new = _entity_nodes(reading.memberships(graph, nodes), heirs)
    return np.r_[before["node"].to_numpy(), entities["entity_node"].to_numpy()], np.r_[references, new]
