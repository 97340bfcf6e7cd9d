"""Learned agglomeration. One classifier scores pairs of references, and a second one pairs of clusters.

The surest pairs merge first. Each round then compares whole clusters, so that a merge changes the evidence for the
next, and a large entity comes out whole though each reference has only a few candidates.
"""

from dataclasses import dataclass, field

import numpy as np

from graphres.clustering.components import components
from graphres.clustering.correlation import correlate
from graphres.core.arrays import Floats, Ints, Plain, pair_codes, pair_ends
from graphres.core.constraints import Constraints
from graphres.core.odds import sigmoid
from graphres.namesakes import classifier
from graphres.namesakes.levels import Level, Scored
from graphres.namesakes.reader import Described

#: The mean probability that a merge needs in the first rounds, and in the last, which is repeated. The default
#: weights were fitted on other data, so they must be surer than what the labels taught.
THRESHOLDS, LAST, LAST_BY_DEFAULT = (0.85, 0.8, 0.7, 0.6), 0.45, 0.55
MOST_ROUNDS = 12


@dataclass(frozen=True)
class Classifiers:
    """Classifiers fitted on folds. A pair that one of them did not see is scored by that one, any other by all."""

    #: For each of "pairs", "merges" and "experts", a classifier for each fold.
    models: Plain
    #: Each reference's fold, or -1.
    folds: Ints
    #: Classifiers that saw none of this data, and their share of the log odds.
    prior: Plain = field(default_factory=dict)
    trust: float = 0.0

    def log_odds(self, stage: str, x: Floats, folds: Ints) -> Floats:
        odds = np.zeros(len(x))
        models = self.models.get(stage, [])
        for fold, model in enumerate(models):
            rows = np.flatnonzero((folds == fold) | (folds < 0))
            odds[rows] += classifier.log_odds(model, x[rows]) / np.where(folds[rows] < 0, len(models), 1)
        trust = self.trust if models else 1.0
        return (1 - trust) * odds + trust * classifier.log_odds(self.prior[stage], x) if trust else odds

    def node_folds(self, level: Level) -> Ints:
        folds = np.full(len(level), -1)
        np.maximum.at(folds, level.of, self.folds)
        return folds

    def probability(self, level: Level, left: Ints | None = None, right: Ints | None = None) -> Floats:
        """Of the level's candidates, or of other pairs of its nodes."""
        folds = self.node_folds(level)
        pair_folds = np.maximum(
            folds[level.left if left is None else left], folds[level.right if right is None else right]
        )
        odds = self.log_odds("merges" if level.links else "pairs", level.features(left, right), pair_folds)
        return sigmoid(odds)


class Hierarchy:
    """The rounds of merging in one batch."""

    def __init__(self, described: Described, first: Level, judge: Classifiers, rules: Constraints) -> None:
        self.judge, self.scored = judge, Scored(first.left, first.right, judge.probability(first))
        self.rounds = [(first, self.scored.probability)]
        last = LAST + judge.trust * (LAST_BY_DEFAULT - LAST)
        for turn in range(MOST_ROUNDS):
            level, probability = self.rounds[-1]
            self.clusters = merge(level, probability, THRESHOLDS[turn] if turn < len(THRESHOLDS) else last, rules)
            if turn == 0 or len(np.unique(self.clusters)) < len(level):
                level = Level(described, self.clusters, self.scored)
                self.rounds.append((level, judge.probability(level)))
            elif turn >= len(THRESHOLDS):
                break

    def probability(self, left: Ints, right: Ints, rounds: int | None = None) -> Floats:
        """For pairs of references, that of their clusters in the last round in which they were apart."""
        found, open_ = np.ones(len(left)), np.ones(len(left), bool)
        for level, known in reversed(self.rounds[:rounds]):
            rows = np.flatnonzero(open_ & (level.of[left] != level.of[right]))
            codes, pair = np.unique(pair_codes(level.of[left[rows]], level.of[right[rows]]), return_inverse=True)
            candidates = np.r_[pair_codes(level.left, level.right), np.iinfo(np.int64).max]
            at = np.searchsorted(candidates, codes)
            values, new = np.r_[known, 0][at], candidates[at] != codes
            if new.any():
                values[new] = self.judge.probability(level, *pair_ends(codes[new]))
            found[rows], open_[rows] = values[pair], False
        return found

    def bridges(self, left: Ints, right: Ints) -> Ints:
        """The codes of further pairs that connect each cluster, so that every merge has a candidate to show for it."""
        inside = self.clusters[left] == self.clusters[right]
        pieces = components(len(self.clusters), left[inside], right[inside])
        heads = np.flatnonzero((pieces == np.arange(len(pieces))) & (pieces != self.clusters))
        return pair_codes(heads, self.clusters[heads])


def merge(level: Level, probability: Floats, threshold: float, rules: Constraints) -> Ints:
    """Average linkage of the level's nodes. For each reference, the first reference of its cluster."""
    kept = probability > 0.05
    left, right = level.left[kept], level.right[kept]
    gain = probability[kept] * level.sizes[left] * level.sizes[right]
    nodes = correlate(
        len(level),
        left,
        right,
        gain,
        repulsion=threshold,
        sizes=level.sizes,
        constraints=rules.renumbered(level.of),
        average=True,
        refine=False,
    )
    return np.unique(level.of, return_index=True)[1][nodes][level.of]
