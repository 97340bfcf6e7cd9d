"""Boosted trees and a logistic regression, averaged in their log odds. Each errs on other names than the other."""

from typing import NamedTuple

import numpy as np

from graphres.core.arrays import Floats, Ints, Plain
from graphres.learning import classifiers

TREES = {
    "max_iter": 100,
    "learning_rate": 0.09,
    "max_leaf_nodes": 12,
    "min_samples_leaf": 40,
    "max_features": 0.2,
    "max_bins": 63,
    "l2_regularization": 10.0,
}
#: The first features are the views' cosines, where a missing value says something of its own.
FLAGGED = 13


class TrainingPairs(NamedTuple):
    x: Floats
    same: Ints
    weight: Floats
    #: (rows, 2): the folds of both ends.
    folds: Ints

    def without(self, fold: int) -> "TrainingPairs":
        seen = (self.folds != fold).all(axis=1)
        return TrainingPairs(*(array[seen] for array in self))


def fit(examples: TrainingPairs) -> Plain:
    return fit_linear(examples) | {
        "trees": classifiers.fit_trees(examples.x, examples.same, _weights(examples), **TREES)
    }


def fit_linear(examples: TrainingPairs) -> Plain:
    x = _straightened(examples.x)
    return {"kind": "blend", "linear": classifiers.fit_logistic(x, examples.same, _weights(examples), C=0.01, tol=1e-3)}


def log_odds(model: Plain, x: Floats) -> Floats:
    if model["kind"] != "blend":
        return classifiers.log_odds(model, x)
    linear = classifiers.log_odds(model["linear"], _straightened(x))
    return (linear + classifiers.log_odds(model["trees"], x)) / 2 if "trees" in model else linear


def _weights(examples: TrainingPairs) -> Floats:
    return examples.weight * len(examples.weight) / max(examples.weight.sum(), 1e-9)


def _straightened(x: Floats) -> Floats:
    """Roots of shares and logarithms of counts, which are nearer to linear in the log odds."""
    return np.hstack([np.sqrt(x.clip(0, 1)) + np.log(x.clip(1)), np.isnan(x[:, :FLAGGED])])
