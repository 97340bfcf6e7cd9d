"""Train the ensemble on a sample of VCSs, then decide all of them, a batch at a time, from the store alone."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.clustering.components import batches, components
from graphres.core.arrays import Ints, Plain, mixed, numbered, places
from graphres.core.constraints import Constraints
from graphres.core.progress import stage
from graphres.core.protocol import Task
from graphres.core.references import Labels, References
from graphres.core.system_outputs import SystemOutputs
from graphres.core.workers import spread
from graphres.ensemble import methods
from graphres.stages.naming import entity_ids, entity_names
from graphres.stages.rules import block_numbers
from graphres.store.store import Store, StoredBatch

#: References that the ensemble trains on; twice as many if they are in VCSs with labels.
SAMPLE = 100_000
#: ...and where it only applies the shipped meta-classifier, and needs no more than the trust in each system.
GLANCE = 4_000
#: Decimals kept of a probability.
DECIMALS = 4


@dataclass(frozen=True)
class DecideInput:
    """References to decide, with all that their result must respect."""

    references: References
    constraints: Constraints
    threshold: float
    #: `caption` and perhaps `traits`, to name entities by. None where nothing needs the names.
    notes: pl.DataFrame | None
    #: Each reference's entity id before this run, or null.
    previous: pl.Series | None = None
    run: int = 0


def plan(outputs: SystemOutputs, to_decide: DecideInput) -> list[Ints]:
    """Batches that can be decided apart: no candidate, must-link or earlier entity reaches from one to another."""
    links = to_decide.constraints
    if to_decide.previous is not None:
        links += Constraints.equal_match(numbered(to_decide.previous))
    return batches(components(len(outputs), np.r_[outputs.left, links.left], np.r_[outputs.right, links.right]))


def train(store: Store, outputs: SystemOutputs, task: Task, voters: list[str]) -> Plain:
    with stage("Training the ensemble") as training:
        blocks = block_numbers(task.references)
        learns = task.labels or voters or not outputs.calibrated
        sample = training_sample(outputs, blocks, task.labels, SAMPLE if learns else GLANCE)
        with store.part(sample, blocks[sample]) as part:
            candidates = part.pull()
        rules = task.rules.take(sample, len(outputs))
        labels, method = task.labels.take(sample), task.settings.method
        sources = None if task.references.sources is None else numbered(task.references.sources[sample])
        ensemble = methods.train(candidates, labels, method, rules=rules, voters=voters, whole=outputs, sources=sources)
        training.summary = methods.describe(ensemble)
    return ensemble


def decide(store: Store, parts: list[Ints], to_decide: DecideInput, ensemble: Plain) -> pl.DataFrame:
    """Each reference's `entity`, `confidence` and, given notes, its entity's `name`. The store gets them too."""
    size, blocks = len(to_decide.references), block_numbers(to_decide.references)
    work = (
        _Batch(
            store.part(positions, blocks[positions]),
            to_decide.references.keys[positions],
            constraints,
            None if to_decide.notes is None else to_decide.notes[positions],
            None if to_decide.previous is None else to_decide.previous[positions],
            ensemble,
            to_decide.threshold,
            to_decide.run,
        )
        for positions, constraints in zip(parts, to_decide.constraints.split(parts), strict=True)
    )
    decided = []
    with stage(store.doing, size) as deciding:
        for members in spread(_settle, work):
            decided.append(members)
            deciding.advance(len(members))
        deciding.summary = f"{size:,} references"
        return pl.concat(decided)[places(np.concatenate(parts), size)]


@dataclass(frozen=True)
class _Batch:
    part: AbstractContextManager[StoredBatch]
    keys: pl.Series
    constraints: Constraints
    notes: pl.DataFrame | None
    previous: pl.Series | None
    ensemble: Plain
    threshold: float
    run: int


def _settle(batch: _Batch) -> pl.DataFrame:
    with batch.part as part:
        outcome = methods.decide(part.pull(), batch.ensemble, batch.constraints, batch.threshold)
        entities = entity_ids(batch.keys, outcome.entities, batch.previous, batch.run)
        members = pl.DataFrame(
            {"entity": entities, "confidence": outcome.confidence.astype(np.float64).round(DECIMALS)}
        )
        if batch.notes is not None:
            members = members.with_columns(name=entity_names(outcome.entities, batch.notes))
        part.push(outcome.probability.astype(np.float64).round(DECIMALS), members)
    return members


def training_sample(outputs: SystemOutputs, blocks: Ints, labels: Labels, wanted: int = SAMPLE) -> Ints:
    """Whole VCSs: first those with labels, and block by block, so that a block is rarely cut."""
    size = len(outputs)
    if size <= wanted:
        return np.arange(size)
    vcs = components(size, outputs.left, outputs.right)
    sizes, labelled = np.bincount(vcs, minlength=size), np.zeros(size, bool)
    labelled[vcs[np.r_[np.flatnonzero(labels.entities >= 0), labels.left, labels.right]]] = True
    heads = np.flatnonzero(sizes)
    too_large = (sizes[heads] > wanted) & (wanted == GLANCE)
    heads = heads[np.lexsort((mixed(heads.astype(np.uint64)), blocks[heads], too_large, ~labelled[heads]))]
    chosen = np.zeros(size, bool)
    chosen[heads] = np.cumsum(sizes[heads]) - sizes[heads] < wanted * (1 + labelled[heads])
    return np.flatnonzero(chosen[vcs])
