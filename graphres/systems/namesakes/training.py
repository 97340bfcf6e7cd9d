"""Fit the classifiers of pairs and of merges, on folds, so that no pair's score has seen its own label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphres import learners
from graphres.arrays import Floats, Ints, Plain, mixed, pair_codes
from graphres.clustering.constraints import Constraints
from graphres.references import Labels
from graphres.systems.namesakes.levels import Level, Scored
from graphres.systems.namesakes.merging import Judge, merge
from graphres.systems.namesakes.reader import Described
from graphres.workers import threaded

#: The merge classifier learns from the clusters that the pair classifier gives at these thresholds.
CUTS = (0.9, 0.7, 0.45, 0.2)
MOST_ROWS = 60_000
TREES = {
    "max_iter": 120,
    "learning_rate": 0.08,
    "max_leaf_nodes": 12,
    "min_samples_leaf": 40,
    "max_features": 0.2,
    "max_bins": 63,
    "l2_regularization": 10.0,
}


@dataclass(frozen=True)
class Lesson:
    """A batch with its labels, and each reference's fold or -1."""

    described: Described
    labels: Labels
    folds: Ints


class Examples(NamedTuple):
    x: Floats
    same: Ints
    weight: Floats
    #: (rows, 2): the folds of both ends.
    folds: Ints


def train(lessons: Sequence[Lesson], prior: Plain, trust: float) -> tuple[Plain, dict[str, Examples]]:
    """A classifier for each stage and fold, and what they learned from."""
    count = 1 + max(int(lesson.folds.max()) for lesson in lessons)
    firsts = [Level(lesson.described) for lesson in lessons]
    shown = list(zip(lessons, firsts, strict=True))
    examples = {"pairs": stacked([_examples(lesson, first) for lesson, first in shown])}
    models = {"pairs": _fit_folds(examples["pairs"], count)}
    parts = []
    for lesson, first in shown:
        scored = Scored(first.left, first.right, Judge(models, lesson.folds, prior, trust).probability(first))
        for cut in CUTS:
            level = Level(lesson.described, merge(first, scored.probability, cut, Constraints()), scored)
            parts.append(_examples(lesson, level))
    examples["merges"] = stacked(parts)
    return models | {"merges": _fit_folds(examples["merges"], count)}, examples


def stacked(parts: Sequence[Examples]) -> Examples:
    """All the rows, or an even sample of too many."""
    every = Examples(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
    if len(every.same) <= MOST_ROWS:
        return every
    chosen = np.sort(np.argsort(mixed(np.arange(len(every.same), dtype=np.uint64)))[:MOST_ROWS])
    return Examples(*(array[chosen] for array in every))


def fit(examples: Examples, without: int = -2) -> Plain:
    x, same, weight, _ = (array[(examples.folds != without).all(axis=1)] for array in examples)
    return learners.fit_trees(x, same, weight * len(weight) / max(weight.sum(), 1e-9), **TREES)


def _fit_folds(examples: Examples, count: int) -> list[Plain]:
    return list(threaded(lambda fold: fit(examples, fold), range(count)))


def _examples(lesson: Lesson, level: Level) -> Examples:
    same, known = _verdicts(lesson.labels, level)
    rows = np.flatnonzero(known)
    left, right = level.left[rows], level.right[rows]
    # Names count about equally, and a wrong merge costs B-cubed about the harmonic mean of the two sizes.
    weight = (2 / (1 / level.sizes[left] + 1 / level.sizes[right])) ** 0.5 / (level.references[left] + 20) ** 0.5
    folds = Judge({}, lesson.folds).node_folds(level)
    is_match = (2 * same[rows] > known[rows]).astype(np.int8)
    return Examples(level.features()[rows], is_match, weight, np.column_stack([folds[left], folds[right]]))


def _verdicts(labels: Labels, level: Level) -> tuple[Floats, Floats]:
    """For each candidate, how many pairs of references between its nodes are known to match, and known at all."""
    labelled = np.flatnonzero(labels.entities >= 0)
    entities = np.unique(labels.entities[labelled], return_inverse=True)[1]
    held = sparse.csr_array(
        (np.ones(len(labelled)), (level.of[labelled], entities)), shape=(len(level), len(labelled) + 1)
    )
    same, counts = held[level.left].multiply(held[level.right]).sum(axis=1), held.sum(axis=1)
    known = counts[level.left] * counts[level.right]
    codes, given = pair_codes(level.left, level.right), pair_codes(level.of[labels.left], level.of[labels.right])
    at = np.searchsorted(codes, given)
    found = np.r_[codes, -1][at] == given
    return (
        same + np.bincount(at[found], labels.same[found], len(codes)),
        known + np.bincount(at[found], minlength=len(codes)),
    )
