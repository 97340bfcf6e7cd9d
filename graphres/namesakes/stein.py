"""The logistic pair classifier of Stein and Meyer zu Eissen, on the meta-similarity vectors of all pairs of a name."""

from collections.abc import Sequence

import numpy as np

from graphres.clustering.majorclust import NEIGHBOURS
from graphres.core.arrays import Floats, Ints, Plain, distinct, mixed, pair_codes, pair_ends
from graphres.core.odds import sigmoid
from graphres.learning import classifiers
from graphres.namesakes.choice import Choice
from graphres.namesakes.classifier import TrainingPairs
from graphres.namesakes.merging import Classifiers
from graphres.namesakes.reader import Described
from graphres.namesakes.retrieval.cosines import nearest, overlap
from graphres.namesakes.training import FOLDS, TrainingBatch, stacked

#: Each labelled reference is paired with this many others of its name, at random.
PARTNERS = 20


def stage_of(views: Sequence[str]) -> str:
    return "experts:" + "+".join(views)


def view_sets(choice: Choice) -> list[tuple[str, ...]]:
    """The sets of retrieval models that need a classifier."""
    return list(dict.fromkeys([choice.experts, *((view,) for view in choice.experts)])) if choice.experts else []


def train(lessons: Sequence[TrainingBatch], sets: Sequence[tuple[str, ...]]) -> Plain:
    """For each set of retrieval models, a classifier for each fold."""
    examples, views = stacked([_examples(lesson) for lesson in lessons]), lessons[0].described.vectors.views
    models = {}
    for chosen in sets:
        x = examples.x[:, [views.index(view) for view in chosen]]
        seen = [(examples.folds != fold).all(axis=1) for fold in range(FOLDS)]
        models[stage_of(chosen)] = [classifiers.fit_logistic(x[rows], examples.same[rows]) for rows in seen]
    return models


def with_prior(prior: Plain, sets: Sequence[tuple[str, ...]]) -> Plain:
    """The default weights hold each model alone and the usual sets. Any other set gets the mean of its models'."""
    prior = dict(prior)
    for chosen in sets:
        alone = [prior[stage_of([view])] for view in chosen]
        weights = np.concatenate([model["weights"] for model in alone]) / len(alone)
        mean = {"kind": "linear", "bias": float(np.mean([model["bias"] for model in alone])), "weights": weights}
        prior.setdefault(stage_of(chosen), mean)
    return prior


def probability(judge: Classifiers, views: Sequence[str], x: Floats, left: Ints, right: Ints) -> Floats:
    odds = judge.log_odds(stage_of(views), x, np.maximum(judge.folds[left], judge.folds[right]))
    return sigmoid(odds)


def strongest(described: Described, judge: Classifiers, views: Sequence[str]) -> tuple[Ints, Ints]:
    """Each reference's strongest pairs among all. The classifier is linear, so they are its nearest by its weights."""
    odds = judge.log_odds(stage_of(views), np.eye(len(views) + 1, len(views)), np.full(len(views) + 1, -1))
    shares = np.zeros(len(described.shares), np.float32)
    shares[[described.vectors.views.index(view) for view in views]] = odds[:-1] - odds[-1]
    return nearest(described.vectors, shares, described.blocks, max(NEIGHBOURS))


def _examples(lesson: TrainingBatch) -> TrainingPairs:
    labels, blocks = lesson.labels, lesson.described.blocks
    labelled = np.flatnonzero(labels.entities >= 0)
    first = np.searchsorted(blocks[labelled], blocks[labelled]).repeat(PARTNERS)
    count = np.bincount(blocks[labelled])[blocks[labelled]].repeat(PARTNERS)
    draws = (mixed(np.arange(1, len(first) + 1, dtype=np.uint64)) >> np.uint64(1)).astype(np.int64)
    left, right = labelled.repeat(PARTNERS), labelled[first + draws % count]
    left, right = pair_ends(distinct(pair_codes(left, right)[left != right]))
    same = np.r_[labels.entities[left] == labels.entities[right], labels.same].astype(np.int8)
    left, right = np.r_[left, labels.left], np.r_[right, labels.right]
    x = overlap(lesson.described.vectors, left, right).cosine
    return TrainingPairs(x, same, np.ones(len(same)), np.column_stack([lesson.folds[left], lesson.folds[right]]))
