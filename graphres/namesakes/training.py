"""Fit the classifiers of pairs and of merges, on folds, so that no pair's score has seen its own label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphres.core.arrays import Ints
from graphres.core.constraints import Constraints
from graphres.core.references import Labels
from graphres.learning.partial_labels import LabelledPairs, labelled_pairs, reference_pairs
from graphres.namesakes import classifier
from graphres.namesakes.classifier import Classifier, Examples
from graphres.namesakes.learned import MERGES, PAIRS, Classifiers, Learned
from graphres.namesakes.levels import Level, Scored, matrix
from graphres.namesakes.merging import Hierarchy, merge
from graphres.namesakes.reader import Described
from graphres.namesakes.scorer import PairScorer, node_folds

FOLDS = 4
#: The merge classifier first learns from the clusters that the pair classifier gives at these thresholds...
CUTS = (0.85, 0.5)
#: ...and then from these rounds of a trial run, where the costly merges of large clusters are.
LATE_ROUNDS = slice(3, 7)
MOST_ROWS = 40_000
#: A name's examples weigh as if it had this many more references, so that a tiny name does not count for much.
SMALL_NAME = 20


@dataclass(frozen=True)
class TrainingBatch:
    """A batch with its labels, and each reference's fold or -1."""

    described: Described
    labels: Labels
    folds: Ints


def collect(batches: Sequence[TrainingBatch], most: int = MOST_ROWS) -> tuple[list[Classifier], dict[str, Examples]]:
    """The pair classifiers of the folds, and the examples for both stages, all from held-out scores."""
    levels = [(batch, Level(batch.described)) for batch in batches]
    pairs = Examples.joined([_examples(batch, first) for batch, first in levels])
    pair_classifiers = fit_folds(thinned(pairs, MOST_ROWS))
    folds: list[Classifiers] = [{PAIRS: fitted} for fitted in pair_classifiers]
    merges = []
    for batch, first in levels:
        scored = Scored(first.left, first.right, _scorer(folds, batch).probability(first))
        cuts = [merge(first, scored.probability, cut, Constraints()) for cut in CUTS]
        merges += [_examples(batch, Level(batch.described, clusters, scored)) for clusters in cuts]
    trial = fit_folds(thinned(Examples.joined(merges), MOST_ROWS), classifier.fit_linear)
    folds = [fold | {MERGES: fitted} for fold, fitted in zip(folds, trial, strict=True)]
    for batch, first in levels:
        rounds = Hierarchy(first, _scorer(folds, batch), Constraints()).rounds
        merges += [_examples(batch, level) for level, _ in rounds[LATE_ROUNDS]]
    return pair_classifiers, {PAIRS: thinned(pairs, most), MERGES: thinned(Examples.joined(merges), most)}


def fit(batches: Sequence[TrainingBatch]) -> list[Classifiers]:
    """For each fold, a classifier for each stage."""
    pairs, examples = collect(batches)
    return [{PAIRS: one, MERGES: other} for one, other in zip(pairs, fit_folds(examples[MERGES]), strict=True)]


def fit_folds(examples: Examples, fit: Callable[[Examples], Classifier] = classifier.fit) -> list[Classifier]:
    return [fit(examples.without(fold)) for fold in range(FOLDS)]


def thinned(examples: Examples, most: int) -> Examples:
    rows = LabelledPairs(np.arange(len(examples.same)), examples.same, examples.weight, 1.0, 1.0).thinned(most)
    return replace(examples.where(rows.at), weight=rows.weight)


def _scorer(folds: list[Classifiers], batch: TrainingBatch) -> PairScorer:
    return PairScorer({}, Learned("", tuple(folds), default_share=0.0), batch.folds)


def _examples(batch: TrainingBatch, level: Level) -> Examples:
    belief = np.sqrt(level.mean(level.overlap.cosine)).clip(max=1)
    known = labelled_pairs(batch.labels, level.left, level.right, belief, level.of)
    left, right = level.left[known.at], level.right[known.at]
    # Names count about equally, and a wrong merge costs B-cubed about the harmonic mean of the two sizes.
    stake = np.sqrt(2 / (1 / level.sizes[left] + 1 / level.sizes[right]) / (level.block_sizes[left] + SMALL_NAME))
    weight = stake * known.weight / reference_pairs(level.sizes, left, right)
    features, folds = level.features(level.left, level.right, level.overlap), node_folds(level, batch.folds)
    ends = np.column_stack([folds[left], folds[right]])
    return Examples(tuple(features), matrix(features)[known.at], known.same, weight, ends)
