"""Runs on the references that are stored, without their input."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from graphres.core import progress
from graphres.core.protocol import System
from graphres.ensemble import methods
from graphres.inputs.references import blocks_of
from graphres.stages import versions
from graphres.stages.bodies import with_bodies
from graphres.stages.carrying_over import carry_over
from graphres.stages.changes import Changes
from graphres.stages.proposing import Proposals, built_ins
from graphres.stages.rekeying import give_sources
from graphres.stages.rules import with_blocks
from graphres.stages.run import Run
from graphres.stages.storing import write
from graphres.store import dataset as datasets
from graphres.store import reading
from graphres.store.dataset import Dataset


def stored_run(dataset: Dataset, stored: reading.Stored, propose: bool, own: Sequence[System] = ()) -> Run:
    """A run on the stored references. The built-in systems run again if `propose` says so, or if they have changed.

    A model that came from a file stays, as far as it holds.
    """
    state, records, (model, statistics) = dataset.state, stored.records, dataset.model()
    systems = [*built_ins(state.owners), *(system for system in own if system.name in state.owners)]
    if not (propose or versions.outdated(model, systems)):
        systems = []
    proposals = Proposals(records.outputs, records.notes, state.owners, model.learned, statistics, model.versions)
    if not systems:
        proposals = replace(proposals, kinds=state.kinds, roles=state.roles, attributes=state.attributes)
    references = with_bodies(records, state) if systems else records.references
    if (propose or systems) and state.settings.block is not None and state.settings.mentions is None:
        references = replace(references, blocks=blocks_of(references.fields[state.settings.block]))  # as `add` would
        references = with_blocks(references, state.settings)
    run = Run(references, state.settings, records.labels, systems, proposals, state.inputs, state.nodes)
    run.added = records.added
    if state.pretrained:
        run.apply(model, f"The model of {dataset.graph.dataset}")
    return run


def relearn(dataset: Dataset) -> Changes:
    """Fit the built-in systems and the ensemble again, with the decisions as labels, and decide everything again."""
    run = stored_run(dataset, reading.load(dataset), propose=True)
    before = carry_over(run, dataset)
    run.propose()
    return write(run, dataset.graph, dataset, before, "review")


def propose_again(dataset: Dataset, own: Sequence[System] = ()) -> Dataset:
    """Replace the candidates, scores and model by those of today's systems, in one commit. The entities stay."""
    progress.say(
        f"The dataset {dataset.graph.dataset} was scored by another release or with other weights, so it "
        "is proposed again from its stored fields, once. Its entities, ids and decisions stay as they are, until "
        "`graphres resolve` decides them anew."
    )
    stored = reading.load(dataset)
    return _keeping_entities(stored_run(dataset, stored, propose=True, own=own), dataset, stored.members, "upgrade")


def make_room_for_source(dataset: Dataset, own: Sequence[System], qualified: bool) -> Dataset:
    """Give the dataset sources if it has none and, if `qualified`, the keys SOURCE:ID. The entities stay."""
    stored = reading.load(dataset)
    run = stored_run(dataset, stored, propose=True, own=own)
    order = give_sources(run, qualified)
    return _keeping_entities(run, dataset, stored.members[order], "new source")


def _keeping_entities(run: Run, dataset: Dataset, members: pl.DataFrame, command: str) -> Dataset:
    before = carry_over(run, dataset)
    if run.pretrained is None and run.settings.method in methods.NEED_LABELS and not (run.labels or run.decisions):
        run.settings = replace(run.settings, method=methods.AUTO)
    run.propose()
    write(run, dataset.graph, dataset, before, command, members.select("entity", "confidence", "name"))
    return datasets.current(dataset.graph)
