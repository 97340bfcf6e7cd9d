"""Learned agglomeration. One classifier scores pairs of references, and a second one pairs of clusters.

The surest pairs merge first. Each round then compares whole clusters, so that a merge changes the evidence for the
next, and a large entity comes out whole though each reference has only a few candidates.
"""

import numpy as np

from graphres.clustering.correlation import correlate
from graphres.core.arrays import Bools, Floats, Ints, pair_codes, pair_ends
from graphres.core.constraints import Constraints
from graphres.learning.partial_labels import find_codes
from graphres.namesakes.levels import Level, Scored
from graphres.namesakes.retrieval.cosines import overlap
from graphres.namesakes.scorer import PairScorer

#: The mean probability that a merge needs in the first rounds, and in the last, which is repeated. The default
#: weights were fitted on other data, so they must be surer than classifiers that were fitted on labels.
THRESHOLDS, LAST, LAST_BY_DEFAULT = (0.85, 0.8, 0.7, 0.6), 0.45, 0.55
MOST_ROUNDS = 12
#: A candidate below this probability counts as no edge, which keeps the graph sparse.
NEGLIGIBLE = 0.05
#: The ensemble may still merge two clusters above this probability, so it needs a candidate between them.
NEAR_MISS = 0.2


class Hierarchy:
    """The rounds of merging in one batch."""

    def __init__(self, first: Level, scorer: PairScorer, rules: Constraints) -> None:
        self.scorer, self.scored = scorer, Scored(first.left, first.right, scorer.probability(first))
        #: Each level, and the probabilities of its candidates.
        self.rounds = [(first, self.scored.probability)]
        last = LAST + scorer.learned.default_share * (LAST_BY_DEFAULT - LAST)
        for turn in range(MOST_ROUNDS):
            level, probability = self.rounds[-1]
            self.clusters = merge(level, probability, THRESHOLDS[turn] if turn < len(THRESHOLDS) else last, rules)
            if turn == 0 or len(np.unique(self.clusters)) < len(level):
                level = Level(first.described, self.clusters, self.scored)
                self.rounds.append((level, scorer.probability(level)))
            elif turn >= len(THRESHOLDS):
                break

    def probability(self, left: Ints, right: Ints, rounds: int | None = None) -> Floats:
        """For pairs of references, that of their clusters in the last round in which they were apart."""
        found, open_ = np.ones(len(left)), np.ones(len(left), bool)
        for level, known in reversed(self.rounds[:rounds]):
            rows = np.flatnonzero(open_ & (level.of[left] != level.of[right]))
            codes, pair = np.unique(pair_codes(level.of[left[rows]], level.of[right[rows]]), return_inverse=True)
            at, scored = find_codes(pair_codes(level.left, level.right), codes)
            values, new = np.r_[known, 0][at], ~scored
            if new.any():
                values[new] = self.scorer.probability(level, pair_ends(codes[new]))
            found[rows], open_[rows] = values[pair], False
        return found

    def unrelated(self, left: Ints, right: Ints) -> Bools:
        """The pairs of references whose clusters were kept apart for sharing nothing."""
        level = self.rounds[-1][0]
        return self.scorer.ruled_out(level, overlap(level.vectors, level.of[left], level.of[right])) & (
            level.of[left] != level.of[right]
        )

    def near_misses(self, left: Ints, right: Ints) -> Ints:
        """The codes of a pair for each two clusters that came near to merging, and have none of these between them."""
        level, probability = self.rounds[-1]
        near = pair_codes(level.left, level.right)[probability > NEAR_MISS]
        one, other = pair_ends(np.setdiff1d(near, pair_codes(level.of[left], level.of[right])))
        return pair_codes(level.firsts[one], level.firsts[other])


def merge(level: Level, probability: Floats, threshold: float, rules: Constraints) -> Ints:
    """Average linkage of the level's nodes. For each reference, the first reference of its cluster."""
    kept = probability > NEGLIGIBLE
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
    return level.firsts[nodes][level.of]
