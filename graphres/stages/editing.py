"""What every edit of a stored dataset shares: it loads a region, and decides only that again, in one transaction."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, no_rows
from graphres.core.errors import InputError
from graphres.core.model import Model
from graphres.core.progress import stage
from graphres.core.protocol import System
from graphres.core.records import Records
from graphres.inputs.headers import find
from graphres.stages import deciding, versions
from graphres.stages.bodies import with_bodies
from graphres.stages.changes import Changes
from graphres.stages.naming import inherited
from graphres.stages.proposing import Proposals, aligned, built_ins, propose, task_for
from graphres.stages.rekeying import only_source
from graphres.stages.rerunning import propose_again
from graphres.stages.rules import all_constraints
from graphres.stages.search import Search
from graphres.stages.storing import retire
from graphres.store import dataset as datasets
from graphres.store import history, index, reading, writing
from graphres.store.dataset import Dataset, State
from graphres.store.memory import MemoryStore
from graphres.store.neo4j_store import Neo4jStore
from graphres.store.queries import Graph
from graphres.store.reading import Stored

#: References on which an ensemble is trained that stands in for an outdated one.
STAND_IN_SAMPLE = 2_000


class Editor:
    """The dataset's lock must be held. `own` are the user's Python systems, which the graph cannot hold."""

    def __init__(self, dataset: Dataset, own: Sequence[System] = ()) -> None:
        self.dataset, self.graph, self.state, self.own = dataset, dataset.graph, dataset.state, own
        self._stored_model, self.statistics = dataset.model()
        self.run = dataset.state.run + 1

    @classmethod
    def for_scoring(cls, dataset: Dataset, own: Sequence[System] = ()) -> "Editor":
        """An editor whose stored scores are those that today's systems give. If not, the dataset is proposed again."""
        editor = cls(dataset, own)
        return cls(propose_again(dataset, own), own) if editor.is_outdated else editor

    @cached_property
    def is_outdated(self) -> bool:
        model = self._stored_model
        if model.ensemble_version is None:  # format 1
            return True
        changed = versions.outdated(model, [system for system in self._systems if system.name in model.learned])
        return bool(changed) or versions.with_current_ensemble(model) is None

    @cached_property
    def model(self) -> Model:
        """The stored model. An ensemble that no longer applies gives way to one of the stored outputs alone."""
        if current := versions.with_current_ensemble(self._stored_model):
            return current
        sample = self.around(self.graph.nodes("references_all")[:STAND_IN_SAMPLE]).records
        task = task_for(sample.references, replace(self.state.settings, method="auto"), sample.labels)
        voters = Proposals(sample.outputs, sample.notes, self.state.owners).voters
        ensemble = deciding.train(MemoryStore(sample.outputs), sample.outputs, task, voters)
        return replace(self._stored_model, ensemble=ensemble)

    @cached_property
    def search(self) -> Search:
        """The systems that can apply what is stored for them."""
        model = self._stored_model
        changed = set(versions.outdated(model, self._systems)) & set(model.learned)
        systems = [system for system in self._systems if system.name not in changed]
        return Search(self.state.settings, systems, model.learned, self.statistics)

    @cached_property
    def _systems(self) -> list[System]:
        return [*built_ins(self.state.owners), *self.own]

    @cached_property
    def segments(self) -> list[str]:
        """The search index, rebuilt if this machine does not have it, or other systems made it."""
        state = self.state
        if state.index_version == self.search.version and index.is_whole(self.graph.generation, state.segments):
            return self.state.segments
        with stage("Rebuilding the search index"):
            stored = reading.load(self.dataset)
            return [self.search.index(self.graph, stored.records.references, stored.nodes)]

    @cached_property
    def sources(self) -> list[str]:
        if self.state.settings.source is None:
            return [only_source(self.state.inputs)]
        return sorted(self.graph.one("sources_read")["sources"])

    def source_called(self, name: str) -> str | None:
        """The stored source of this name, in any letter case."""
        if self.state.settings.source is not None and self.graph.rows("source_find", source=name):
            return name  # found early, where the list of all takes a whole scan
        return find(self.sources, name)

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
        task = task if known.all() else replace(task, arrivals=~known)
        earlier = Proposals(old, records.notes, self.state.owners)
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
        self, graph: Graph, command: str, state: State, before: Stored, records: Records, nodes: Ints, updated: int = 0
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
        changes = Changes.between(old, after, updated)
        retire(graph, old, after, changes)
        history.record(graph, self.run, old, after)
        state = replace(
            state,
            run=self.run,
            fingerprint=None,
            references=state.references + changes.added - changes.removed,
            entities=state.entities + changes.new - len(changes.retired),
        )
        datasets.commit(graph, state, changes.as_run(command), changes.retired)
        return members, changes
