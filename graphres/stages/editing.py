"""What every edit of a stored dataset shares: it loads a region, and decides only that again, in one transaction."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, no_rows
from graphres.core.errors import InputError
from graphres.core.progress import stage
from graphres.core.protocol import System
from graphres.core.records import Records
from graphres.stages import deciding
from graphres.stages.bodies import with_bodies
from graphres.stages.changes import Changes
from graphres.stages.naming import inherited
from graphres.stages.proposing import Proposed, aligned, built_ins, propose, task_for
from graphres.stages.rules import all_constraints
from graphres.stages.search import Search
from graphres.stages.storing import retire
from graphres.store import dataset as datasets
from graphres.store import index, reading, writing
from graphres.store.dataset import Dataset, State
from graphres.store.neo4j_store import Neo4jStore
from graphres.store.queries import Graph
from graphres.store.reading import Stored


class Editor:
    """The dataset's lock must be held. `own` are the user's Python systems, which the graph cannot hold."""

    def __init__(self, dataset: Dataset, own: Sequence[System] = ()) -> None:
        self.dataset, self.graph, self.state, self.own = dataset, dataset.graph, dataset.state, own
        self.model, self.statistics = dataset.model()
        self.run = dataset.state.run + 1

    @cached_property
    def search(self) -> Search:
        systems = [*built_ins(self.state.owners), *self.own]
        return Search(self.state.settings, systems, self.model.learned, self.statistics)

    @cached_property
    def segments(self) -> list[str]:
        """The search index, rebuilt if this machine does not have it."""
        if index.is_whole(self.graph.generation, self.state.segments):
            return self.state.segments
        with stage("Rebuilding the search index"):
            stored = reading.load(self.dataset)
            return [self.search.index(self.graph, stored.records.references, stored.nodes)]

    def find(self, keys: Sequence[str]) -> Ints:
        """The nodes of these references, in no order. Each must exist."""
        nodes = self.graph.nodes("references_find", ids=list(set(keys)))
        if len(nodes) < len(set(keys)):
            missing = sorted(
                set(keys) - set(reading.properties(self.graph, nodes, pl.Schema({"id": pl.String()}))[1]["id"])
            )
            form = " Its references are named SOURCE:ID." if self.state.layout.qualified else ""
            raise InputError(f"The dataset {self.graph.dataset} has no reference {missing[0]!r}.{form}")
        return nodes

    def around(self, nodes: Ints) -> Stored:
        """The entities of these references, and their neighbours."""
        return reading.load(self.dataset, reading.surroundings(self.graph, nodes))

    def region(self, nodes: Ints) -> Stored:
        """As `around`, and all else that the base systems must see to judge these references again."""
        stored = self.around(nodes)
        if not self.search.whole_blocks:
            return stored
        blocks = self.search.neighbours(self.graph, self.segments, stored.records.references)
        return reading.load(self.dataset, reading.whole_entities(self.graph, np.r_[stored.nodes, blocks]))

    def proposed(self, records: Records, known: np.ndarray, pairs: tuple[Ints, Ints] | None = None) -> Records:
        """The records as the stored model's systems see them now. `known` tells which had their clusters before."""
        old, references = records.outputs, with_bodies(records, self.state)
        left, right = (no_rows(), no_rows()) if pairs is None else pairs
        task = replace(task_for(references, self.state.settings), left=left, right=right)
        earlier = Proposed(old, records.notes, self.state.owners)
        systems = self.search.systems if len(references) else []
        proposed = propose(task, systems, earlier, self.model.learned, self.statistics, self.run)
        outputs = aligned(proposed.outputs, self.model)
        # A cluster may reach out of the region, so it keeps its name.
        for new, names in zip(outputs.clusters.T, old.clusters.T, strict=True):
            kept = inherited(new, pl.Series(names).set(pl.Series(~known), None))
            new[:] = kept.fill_null(pl.Series(new)).to_numpy()
        return replace(records, outputs=outputs, notes=proposed.notes.select(*self.state.layout.notes))

    def rewrite(self, graph: Graph, state: State, records: Records, nodes: Ints, removed: Ints) -> Ints:
        properties = state.layout.properties(records).with_columns(_digest=None)
        return writing.revise(graph, properties, records.outputs, nodes, removed)

    def settle(
        self, graph: Graph, command: str, state: State, before: Stored, records: Records, nodes: Ints
    ) -> tuple[pl.DataFrame, Changes]:
        """Decide the records again and commit. Returns their members, as `deciding.decide` does, and the changes."""
        references, old = records.references, before.members.with_columns(id=before.records.references.keys)
        members = old.select("entity", "confidence", "name").clear()
        if len(references):
            decisions = reading.as_labels(reading.decisions(graph), references.keys)
            constraints = all_constraints(references, state.settings, records.labels, decisions)
            previous = reading.in_order(old, references.keys)["entity"]
            to_decide = deciding.DecideInput(
                references, constraints, state.settings.threshold, records.notes, previous, self.run
            )
            store = Neo4jStore(graph, state.layout, nodes)
            members = deciding.decide(store, deciding.plan(records.outputs, to_decide), to_decide, self.model.ensemble)
        after = members.with_columns(id=references.keys, node=nodes)
        changes = Changes.between(old, after)
        retire(graph, old, after, changes)
        state = replace(
            state,
            run=self.run,
            references=state.references + changes.added - changes.removed,
            entities=state.entities + changes.new - len(changes.retired),
        )
        datasets.commit(graph, state, changes.as_run(command), changes.retired)
        return members, changes


def remove(editor: Editor, keys: Sequence[str], confirm: Callable[[str], None]) -> Changes:
    removed = editor.find(keys)
    if links := len(writing.attachments(editor.graph, removed)):
        confirm(f"This would also discard {links:,} decisions or other relationships on these references.")
    before = editor.region(removed)
    kept = np.flatnonzero(~np.isin(before.nodes, removed))
    records = before.records.take(kept)
    records = editor.proposed(records, np.ones(len(kept), bool), (records.outputs.left, records.outputs.right))
    state = replace(
        editor.state,
        labelled_pairs=[pair for pair in editor.state.labelled_pairs if not {pair[0], pair[1]} & set(keys)],
        segments=index.compacted(editor.graph.generation, editor.segments, removed),
    )
    with editor.graph.transaction() as graph:
        nodes = editor.rewrite(graph, state, records, before.nodes[kept], removed)
        changes = editor.settle(graph, "remove", state, before, records, nodes)[1]
    index.keep_only(editor.graph.generation, state.segments)
    return changes
