"""A run through Neo4j. The dataset comes out equal to the input; entity ids and decisions carry over."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from graphres.core import progress, workers
from graphres.core.arrays import Ints
from graphres.core.references import Labels
from graphres.stages import resolving
from graphres.stages.bodies import with_bodies
from graphres.stages.changes import Changes
from graphres.stages.proposing import Proposed, built_ins
from graphres.stages.resolving import PendingRun, Request, Result
from graphres.stages.search import Search
from graphres.store import dataset as datasets
from graphres.store import index, reading, writing
from graphres.store.dataset import Dataset, State
from graphres.store.layout import Layout, digests
from graphres.store.neo4j_store import Neo4jStore, NewGeneration
from graphres.store.queries import Graph, TooLarge
from graphres.store.store import Store

#: A run that changes more references, or more properties, than this is written as a new generation.
REVISED_REFERENCES, REVISED_PROPERTIES = 30_000, 1_000_000


@dataclass(frozen=True)
class Origin:
    inputs: list[str]
    nodes: dict[str, Any] | None = None
    command: str = "resolve"


def store(
    graph: Graph, old: Dataset | None, request: Request, origin: Origin, confirm: Callable[[str], None] | None = None
) -> Result:
    """The dataset's lock must be held. `confirm` raises unless the user agrees to the loss that it is told of."""
    keys = request.references.keys
    if old is None:
        run = _Run(resolving.pending(request), origin, None, None)
    else:
        before = reading.inventory(old.graph)
        if confirm is not None:
            _ask(old.graph, before.filter(~pl.col("id").is_in(keys.implode())), confirm)
        decisions = reading.as_labels(reading.decisions(old.graph), keys)
        previous = reading.in_order(before, keys)["entity"]
        run = _Run(resolving.pending(request, decisions, previous, old.state.run + 1), origin, old, before)
    datasets.sweep(graph)
    result = None
    if old is not None and not workers.clustered():
        with suppress(TooLarge):
            result = run.in_place(old)
    result = result or run.anew(graph)
    datasets.sweep(graph)
    return result


def stored_request(dataset: Dataset, propose: bool) -> Request:
    """A request to decide the dataset again, and perhaps to run its built-in systems first. A given model stays."""
    state, records, (model, statistics) = dataset.state, reading.load(dataset).records, dataset.model()
    earlier = Proposed(records.outputs, records.notes, state.owners, model.learned, statistics, state.kinds)
    references, systems = (
        (with_bodies(records, state), built_ins(state.owners)) if propose else (records.references, [])
    )
    kept = model if state.pretrained else None
    return Request(references, state.settings, records.labels, systems, earlier, kept, records.added)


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


class _Run:
    def __init__(self, pending: PendingRun, origin: Origin, old: Dataset | None, before: pl.DataFrame | None) -> None:
        self.pending, self.origin, self.old, self.before = pending, origin, old, before
        self.keys, self.outputs = pending.request.references.keys, pending.proposed.outputs
        self.layout = Layout.of(pending.records)
        properties = self.layout.properties(pending.records)
        self.properties = properties.with_columns(_digest=digests(properties, self.outputs))

    def in_place(self, old: Dataset) -> Result:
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
            result, changes = self._decide(Neo4jStore(graph, self.layout, nodes))
            retire(graph, self.before, result.members.with_columns(node=nodes), changes)
            unchanged = not len(changed) + len(removed) and index.is_whole(graph.generation, old.state.segments)
            segments = old.state.segments if unchanged else self._index(graph, nodes)
            self._commit(graph, segments, result, changes)
        index.keep_only(old.graph.generation, segments)
        return result

    def anew(self, graph: Graph) -> Result:
        """Write everything beside the current result, then switch over."""
        graph = datasets.new_generation(graph)
        store = NewGeneration(graph, self.layout, self.properties, self.outputs)
        (result, changes), nodes = self._decide(store), store.nodes
        graph.rows("index_create")
        segments = self._index(graph, nodes)
        graph.rows("index_await")
        with graph.transaction() as committing:
            if self.before is not None:
                writing.move_attachments(committing, *_heirs(committing, self.before, self.keys, nodes, changes))
            self._commit(committing, segments, result, changes)
        return result

    def _decide(self, store: Store) -> tuple[Result, Changes]:
        result = self.pending.settle(store)
        changes = Changes.between(self.before, result.members.with_columns(id=self.keys))
        return replace(result, changes=changes), changes

    def _index(self, graph: Graph, nodes: Ints) -> list[str]:
        """The search index's segments. Without the user's own System objects it is left for `add` to build."""
        request, proposed = self.pending.request, self.pending.proposed
        systems = {system.name: system for system in [*built_ins(proposed.owners), *request.systems]}
        if systems.keys() != proposed.owners.keys():
            return []
        with progress.stage("Indexing for `add` and `match`"), progress.journal(quiet=True):
            search = Search(request.settings, list(systems.values()), proposed.learned, proposed.statistics)
            return [search.index(graph, request.references, nodes)]

    def _commit(self, graph: Graph, segments: list[str], result: Result, changes: Changes) -> None:
        request, proposed = self.pending.request, self.pending.proposed
        state = State(
            settings=request.settings,
            layout=self.layout,
            inputs=self.origin.inputs,
            run=self.pending.to_decide.run,
            references=len(self.keys),
            entities=result.members["entity"].n_unique(),
            next_row=int(request.references.rows.max(initial=-1)) + 1,
            labelled_pairs=labelled_pairs(request.labels, self.keys),
            owners=proposed.owners,
            kinds=proposed.kinds,
            pretrained=request.model is not None,
            nodes=self.origin.nodes,
            later_inputs=[] if self.old is None or request.added is None else self.old.state.later_inputs,
            segments=segments,
        )
        run = changes.as_run(self.origin.command) | {"seconds": json.dumps(progress.seconds())}
        datasets.commit(graph, state, run, changes.retired, (result.model, proposed.statistics))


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


def _ask(graph: Graph, dropped: pl.DataFrame, confirm: Callable[[str], None]) -> None:
    links, added = len(writing.attachments(graph, dropped["node"].to_numpy())), dropped["_added"].sum()
    losses = [f"{added:,} references that came by `add`"] * bool(added)
    losses += [f"{links:,} decisions or other relationships on references that the input lacks"] * bool(links)
    if losses:
        confirm(f"This run would discard {' and '.join(losses)} from the dataset {graph.dataset}.")
