"""A classifier of pairs: boosted trees and a logistic regression, averaged in their log odds.

Each errs on other names than the other.
"""

from dataclasses import dataclass, replace

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, Plain
from graphres.learning import classifiers

BINS = 63
#: Small trees on few features each, since a set has few names, and those to come are unlike them.
TREES = {
    "max_iter": 100,
    "learning_rate": 0.09,
    "max_leaf_nodes": 12,
    "min_samples_leaf": 40,
    "max_features": 0.2,
    "max_bins": BINS,
    "l2_regularization": 10.0,
}
LOGISTIC = {"C": 0.01, "tol": 1e-3}


@dataclass(frozen=True)
class Examples:
    #: The features' names, and a row of them for each example.
    names: tuple[str, ...]
    x: Floats
    same: Bools
    weight: Floats
    #: (rows, 2): the folds of both ends.
    folds: Ints

    def where(self, rows: Bools | Ints) -> "Examples":
        return Examples(self.names, self.x[rows], self.same[rows], self.weight[rows], self.folds[rows])

    def without(self, fold: int) -> "Examples":
        return self.where((self.folds != fold).all(axis=1))

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        arrays = (np.concatenate([getattr(part, name) for part in parts]) for name in ("x", "same", "weight", "folds"))
        return cls(parts[0].names, *arrays)


@dataclass(frozen=True)
class Classifier:
    #: Estimators of `graphres.learning.classifiers`.
    linear: Plain
    trees: Plain | None = None
    #: The first so many features are cosines, and the regression reads them `straightened`. With 0 it reads raw ones.
    cosines: int = 0

    def log_odds(self, x: Floats) -> Floats:
        linear = classifiers.log_odds(self.linear, straightened(x, self.cosines) if self.cosines else x)
        return linear if self.trees is None else (linear + classifiers.log_odds(self.trees, x)) / 2


def fit(examples: Examples, **options: object) -> Classifier:
    """`options` replace those in TREES."""
    trees = classifiers.fit_trees(
        _binned(examples.x), examples.same.astype(np.int8), _weights(examples), **TREES | options
    )
    return replace(fit_linear(examples), trees=trees)


def fit_linear(examples: Examples) -> Classifier:
    cosines = sum(name.startswith("cosine: ") for name in examples.names)
    x, same = straightened(examples.x, cosines), examples.same.astype(np.int8)
    return Classifier(classifiers.fit_logistic(x, same, _weights(examples), **LOGISTIC), cosines=cosines)


def straightened(x: Floats, cosines: int) -> Floats:
    """Roots of shares and logarithms of counts, which are nearer to linear in the log odds, and the missing views."""
    return np.hstack([np.sqrt(x.clip(0, 1)) + np.log(x.clip(1)), np.isnan(x[:, :cosines])])


def _binned(x: Floats) -> Floats:
    """Each value as the nearest of its column's quantiles, so the trees split halfway between two of those.

    scikit-learn would find weighted quantiles, which takes five times as long as growing the trees.
    """
    binned = np.array(x, order="F")
    for column in binned.T:
        known = ~np.isnan(column)
        values = np.unique(column[known])
        if len(values) > BINS:
            values = np.unique(np.quantile(column[known], (np.arange(BINS) + 0.5) / BINS, method="nearest"))
            column[known] = values[np.searchsorted((values[1:] + values[:-1]) / 2, column[known])]
    return binned


def _weights(examples: Examples) -> Floats:
    return examples.weight * len(examples.weight) / max(examples.weight.sum(), 1e-9)
