"""From a dataset's labels to fitted classifiers: which references they are fitted on, and in which folds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.core.constraints import Constraints
from graphres.core.progress import stage
from graphres.core.references import Labels
from graphres.core.workers import spread
from graphres.learning.folds import deal, label_units
from graphres.learning.significance import standard_errors
from graphres.namesakes import stein, training
from graphres.namesakes.choice import Choice
from graphres.namesakes.learned import MERGES, Classifiers, Learned
from graphres.namesakes.levels import Level
from graphres.namesakes.merging import Hierarchy
from graphres.namesakes.reader import Batches, Reader
from graphres.namesakes.scorer import PairScorer
from graphres.namesakes.training import FOLDS, TrainingBatch

#: With fewer labelled references than this, the default weights serve alone.
LEAST_LABELS = 50
#: The default weights count as much as this many labelled references.
DEFAULT_WORTH = 2000
#: The leads, in standard errors, with which labels get their usual share, and with which they decide alone.
LIKELY_LEAD, SURE_LEAD = 1.0, 2.0
#: Blocks are used, the best labelled first, until they hold this many references.
MOST_REFERENCES = {"pages": 10_000, "papers": 40_000}


def assign_folds(blocks: Ints, labels: Labels, most: int) -> Ints:
    """The fold of each labelled reference that is fitted on, else -1."""
    units = label_units(labels, blocks)
    sizes, counts = np.bincount(blocks), np.bincount(blocks, units >= 0)
    order = np.argsort(-counts / sizes.clip(1), kind="stable")
    used = np.isin(blocks, order[np.cumsum(sizes[order]) - sizes[order] < most]) & (units >= 0)
    return deal(np.where(used & (used.sum() >= LEAST_LABELS), units, -1), FOLDS)


def training_batches(batches: Batches, reader: Reader, labels: Labels, folds: Ints) -> list[TrainingBatch]:
    cuts = list(batches.cut(np.flatnonzero(np.isin(batches.blocks, batches.blocks[folds >= 0]))))
    described = spread(reader.describe, map(batches.batch, cuts))
    return [TrainingBatch(batch, labels.take(cut), folds[cut]) for batch, cut in zip(described, cuts, strict=True)]


def fit(batches: Batches, reader: Reader, labels: Labels, folds: Ints, choice: Choice, default: Classifiers) -> Learned:
    if folds.max(initial=-1) < 0:
        return Learned(reader.profile)
    with stage("Learning from the labels"):
        labelled = training_batches(batches, reader, labels, folds)
        fitted = training.fit(labelled) if choice.fused else [{} for _ in range(FOLDS)]
        experts = stein.fit(labelled, stein.view_sets(choice))
        learned = Learned(reader.profile, tuple(one | other for one, other in zip(fitted, experts, strict=True)))
        return replace(learned, default_share=_default_share(labelled, learned, default))


def _default_share(labelled: Sequence[TrainingBatch], learned: Learned, default: Classifiers) -> float:
    """The share that the default weights keep: all, unless held-out labels are clustered better with less."""
    usual = DEFAULT_WORTH / (DEFAULT_WORTH + sum(int((batch.folds >= 0).sum()) for batch in labelled))
    if MERGES not in learned.folds[0]:
        return usual
    levels = [(batch, Level(batch.described)) for batch in labelled]

    def right_by_entity(share: float) -> Floats:
        scorers = [PairScorer(default, replace(learned, default_share=share), batch.folds) for batch in labelled]
        found = [
            Hierarchy(first, scorer, Constraints()).clusters for (_, first), scorer in zip(levels, scorers, strict=True)
        ]
        return np.concatenate([_correctness(batch, clusters) for batch, clusters in zip(labelled, found, strict=True)])

    share, best = 1.0, right_by_entity(1.0)
    for other, lead in ((usual, LIKELY_LEAD), (0.0, SURE_LEAD)):
        right = right_by_entity(other)
        if standard_errors(right - best) > lead:
            share, best = other, right
    return share


def _correctness(batch: TrainingBatch, clusters: Ints) -> Floats:
    """For each labelled entity, the sum of its references' B-cubed scores. Then whether each labelled pair is right."""
    labels = batch.labels
    known = labels.entities >= 0
    found, true = (np.unique(values[known], return_inverse=True)[1] for values in (clusters, labels.entities))
    cell = np.unique(found.astype(np.int64) << 32 | true, return_inverse=True)[1]
    both = np.bincount(cell)[cell]
    blocks = batch.described.blocks[known]
    right = (both / np.bincount(found)[found] + both / np.bincount(true)[true]) / 2
    # A large name counts for more than a small one, but not in proportion.
    by_entity = np.bincount(true, right / np.sqrt(np.bincount(blocks)[blocks]))
    return np.r_[by_entity, (clusters[labels.left] == clusters[labels.right]) == labels.same]
