"""The logistic pair classifier of Stein and Meyer zu Eissen, on the meta-similarity vectors of all pairs of a name."""

from collections.abc import Sequence

import numpy as np

from graphres.clustering.majorclust import NEIGHBOURS
from graphres.core.arrays import Floats, Ints, distinct, mixed, pair_codes, pair_ends
from graphres.core.odds import sigmoid
from graphres.learning import classifiers
from graphres.namesakes.choice import Choice
from graphres.namesakes.classifier import Classifier, Examples
from graphres.namesakes.learned import Classifiers
from graphres.namesakes.reader import Described
from graphres.namesakes.retrieval.cosines import nearest, overlap
from graphres.namesakes.scorer import PairScorer
from graphres.namesakes.training import FOLDS, MOST_ROWS, TrainingBatch, thinned

#: Each labelled reference is paired with this many others of its name, at random.
PARTNERS = 20


def stage_of(views: Sequence[str]) -> str:
    return "experts:" + "+".join(views)


def view_sets(choice: Choice) -> list[tuple[str, ...]]:
    """The sets of retrieval models that need a classifier."""
    return list(dict.fromkeys([choice.experts, *((view,) for view in choice.experts)])) if choice.experts else []


def fit(batches: Sequence[TrainingBatch], sets: Sequence[tuple[str, ...]]) -> list[Classifiers]:
    """For each fold, a classifier for each set of retrieval models."""
    if not sets:
        return [{} for _ in range(FOLDS)]
    every = examples(batches)
    return [fit_sets(every.without(fold), sets) for fold in range(FOLDS)]


def fit_sets(rows: Examples, sets: Sequence[tuple[str, ...]]) -> Classifiers:
    columns = {stage_of(views): [rows.names.index(view) for view in views] for views in sets}
    same = rows.same.astype(np.int8)
    return {stage: Classifier(classifiers.fit_logistic(rows.x[:, at], same)) for stage, at in columns.items()}


def examples(batches: Sequence[TrainingBatch]) -> Examples:
    return thinned(Examples.joined([_examples(batch) for batch in batches]), MOST_ROWS)


def with_sets(default: Classifiers, sets: Sequence[tuple[str, ...]]) -> Classifiers:
    """The default weights hold each model alone and the usual sets. Any other set gets the mean of its models'."""
    means = {}
    for chosen in sets:
        alone = [default[stage_of([view])].linear for view in chosen]
        weights = np.concatenate([model["weights"] for model in alone]) / len(alone)
        bias = float(np.mean([model["bias"] for model in alone]))
        means[stage_of(chosen)] = Classifier({"kind": "linear", "bias": bias, "weights": weights})
    return means | default


def probability(scorer: PairScorer, views: Sequence[str], x: Floats, left: Ints, right: Ints) -> Floats:
    return sigmoid(scorer.log_odds(stage_of(views), x, np.maximum(scorer.folds[left], scorer.folds[right])))


def strongest(described: Described, scorer: PairScorer, views: Sequence[str]) -> tuple[Ints, Ints]:
    """Each reference's strongest pairs among all. The classifier is linear, so they are its nearest by its weights."""
    odds = scorer.log_odds(stage_of(views), np.eye(len(views) + 1, len(views)), np.full(len(views) + 1, -1))
    shares = described.vectors.weights(dict(zip(views, odds[:-1] - odds[-1], strict=True)))
    return nearest(described.vectors, shares, described.blocks, max(NEIGHBOURS))


def _examples(batch: TrainingBatch) -> Examples:
    labels, blocks, vectors = batch.labels, batch.described.blocks, batch.described.vectors
    labelled = np.flatnonzero(labels.entities >= 0)
    first = np.searchsorted(blocks[labelled], blocks[labelled]).repeat(PARTNERS)
    count = np.bincount(blocks[labelled])[blocks[labelled]].repeat(PARTNERS)
    draws = (mixed(np.arange(1, len(first) + 1, dtype=np.uint64)) >> np.uint64(1)).astype(np.int64)
    left, right = labelled.repeat(PARTNERS), labelled[first + draws % count]
    left, right = pair_ends(distinct(pair_codes(left, right)[left != right]))
    same = np.r_[labels.entities[left] == labels.entities[right], labels.same]
    left, right = np.r_[left, labels.left], np.r_[right, labels.right]
    folds = np.column_stack([batch.folds[left], batch.folds[right]])
    return Examples(vectors.views, overlap(vectors, left, right).cosine, same, np.ones(len(same)), folds)
