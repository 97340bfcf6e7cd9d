"""The probability of a match, from the default weights and the classifiers that were fitted on folds of labels."""

from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints
from graphres.core.odds import sigmoid
from graphres.namesakes.learned import MERGES, PAIRS, Classifiers, Learned
from graphres.namesakes.levels import Level, matrix
from graphres.namesakes.retrieval.cosines import Overlap, overlap

#: A pair below this probability is all but ruled out.
HOPELESS = 0.02


@dataclass(frozen=True)
class PairScorer:
    """A pair that one fold's classifier did not see is scored by that one, and any other by the mean of all."""

    default: Classifiers
    learned: Learned
    #: Each reference's fold, or -1.
    folds: Ints

    def log_odds(self, stage: str, x: Floats, folds: Ints) -> Floats:
        fitted = [classifiers[stage] for classifiers in self.learned.folds if stage in classifiers]
        share = self.learned.default_share if fitted else 1.0
        odds = share * self.default[stage].log_odds(x) if share else np.zeros(len(x))
        for fold, classifier in enumerate(fitted if share < 1 else ()):
            rows = np.flatnonzero((folds == fold) | (folds < 0))
            odds[rows] += (1 - share) * classifier.log_odds(x[rows]) / np.where(folds[rows] < 0, len(fitted), 1)
        return odds

    def probability(self, level: Level, pairs: tuple[Ints, Ints] | None = None) -> Floats:
        """Of the level's candidates, or of other pairs of its nodes."""
        left, right = pairs or (level.left, level.right)
        shared = overlap(level.vectors, left, right) if pairs else level.overlap
        folds = node_folds(level, self.folds)
        x = matrix(level.features(left, right, shared))
        found = sigmoid(self.log_odds(MERGES if level.links else PAIRS, x, np.maximum(folds[left], folds[right])))
        return np.where(self.ruled_out(level, shared), found * HOPELESS, found)

    def ruled_out(self, level: Level, shared: Overlap) -> Bools:
        """The pairs that share nothing but the name. That a rare name is enough is for labels to show."""
        return level.unrelated(shared) & (self.learned.default_share == 1)


def node_folds(level: Level, folds: Ints) -> Ints:
    """The highest fold among each node's references."""
    found = np.full(len(level), -1)
    np.maximum.at(found, level.of, folds)
    return found
