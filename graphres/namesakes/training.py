"""Fit the classifiers of pairs and of merges, on folds, so that no pair's score has seen its own label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from graphres.core.arrays import Floats, Ints, Plain, mixed, pair_codes
from graphres.core.constraints import Constraints
from graphres.core.references import Labels
from graphres.namesakes import classifier
from graphres.namesakes.classifier import TrainingPairs
from graphres.namesakes.levels import Level, Scored
from graphres.namesakes.merging import Classifiers, Hierarchy, merge
from graphres.namesakes.reader import Described
from graphres.namesakes.retrieval.cosines import nearest

FOLDS = 4
#: The merge classifier first learns from the clusters that the pair classifier gives at these thresholds.
CUTS = (0.85, 0.5)
MOST_ROWS = 40_000
#: The shares of the log odds that the default weights may get beside what the labels teach.
TRUSTS = (0.0, 0.25, 0.5)


@dataclass(frozen=True)
class TrainingBatch:
    """A batch with its labels, and each reference's fold or -1."""

    described: Described
    labels: Labels
    folds: Ints

    @cached_property
    def stranger_weight(self) -> float:
        """The weight of a labelled non-match beside a match.

        When a share s of entities is labelled, labelled pairs hold s of the matches and s squared of the rest. When
        a share of references is, they hold s squared of both. Whether nearest neighbours are labelled tells which.
        """
        described, labelled = self.described, self.labels.entities >= 0
        if labelled.all() or not labelled.any():
            return 1.0
        left, right = nearest(described.vectors, described.shares, described.blocks, 1)
        share = np.bincount(described.blocks, labelled) / np.bincount(described.blocks)
        by_chance = (share[described.blocks[left]] * (1.0 * labelled[left] + labelled[right])).sum()
        return max(1.0, float(2 * (labelled[left] & labelled[right]).sum() / max(by_chance, 1)))


def teach(lessons: Sequence[TrainingBatch], most: int = MOST_ROWS) -> tuple[Plain, dict[str, TrainingPairs]]:
    """The pair classifiers of the folds, and the examples for both stages, all from held-out scores."""
    shown = [(lesson, Level(lesson.described)) for lesson in lessons]
    pairs = [_examples(lesson, first) for lesson, first in shown]
    models, merges = {"pairs": fit_folds(stacked(pairs))}, []
    for lesson, first in shown:
        scored = Scored(first.left, first.right, Classifiers(models, lesson.folds).probability(first))
        cuts = [merge(first, scored.probability, cut, Constraints()) for cut in CUTS]
        merges += [_examples(lesson, Level(lesson.described, clusters, scored)) for clusters in cuts]
    # The costly merges are the late ones, of large clusters, which only a rehearsal with a first classifier shows.
    rehearsal = models | {"merges": fit_folds(stacked(merges), classifier.fit_linear)}
    for lesson, first in shown:
        rounds = Hierarchy(lesson.described, first, Classifiers(rehearsal, lesson.folds), Constraints()).rounds
        merges += [_examples(lesson, level) for level, _ in rounds[3:7]]
    return models, {"pairs": stacked(pairs, most), "merges": stacked(merges, most)}


def train(lessons: Sequence[TrainingBatch], prior: Plain) -> tuple[Plain, float]:
    """A classifier for each stage and fold, and the share that the default weights earn beside them."""
    models, examples = teach(lessons)
    models["merges"] = fit_folds(examples["merges"])
    return models, _earned_trust(models["merges"], prior["merges"], examples["merges"])


def stacked(parts: Sequence[TrainingPairs], most: int = MOST_ROWS) -> TrainingPairs:
    """All the rows, or of too many a sample that favours the weighty."""
    every = TrainingPairs(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
    if len(every.same) <= most:
        return every
    chance = (every.weight * most / every.weight.sum()).clip(max=1)
    chosen = mixed(np.arange(len(chance), dtype=np.uint64)) < chance * 2.0**64
    return TrainingPairs(*(array[chosen] for array in every._replace(weight=every.weight / chance)))


def _earned_trust(models: list[Plain], prior: Plain, examples: TrainingPairs) -> float:
    """The share of the default weights that gives the held-out examples the least log loss."""
    own = Classifiers({"stage": models}, examples.folds).log_odds("stage", examples.x, examples.folds.max(axis=1))
    default, sign = classifier.log_odds(prior, examples.x), 1 - 2 * examples.same
    return min(TRUSTS, key=lambda t: (examples.weight * np.logaddexp(0, sign * (own + t * (default - own)))).sum())


def fit_folds(examples: TrainingPairs, fit: Callable[[TrainingPairs], Plain] = classifier.fit) -> list[Plain]:
    return [fit(examples.without(fold)) for fold in range(FOLDS)]


def _examples(lesson: TrainingBatch, level: Level) -> TrainingPairs:
    same, known = _verdicts(lesson.labels, level)
    rows = np.flatnonzero(known)
    left, right = level.left[rows], level.right[rows]
    # Names count about equally, and a wrong merge costs B-cubed about the harmonic mean of the two sizes.
    weight = (2 / (1 / level.sizes[left] + 1 / level.sizes[right])) ** 0.5 / (level.references[left] + 20) ** 0.5
    folds = Classifiers({}, lesson.folds).node_folds(level)
    is_match = (2 * same[rows] > known[rows]).astype(np.int8)
    weight *= np.where(is_match, 1, lesson.stranger_weight)
    return TrainingPairs(level.features()[rows], is_match, weight, np.column_stack([folds[left], folds[right]]))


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
