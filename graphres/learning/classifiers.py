"""Binary classifiers as plain data. scikit-learn fits them; applying one needs only its arrays."""

from typing import Any

import numpy as np

from graphres.core.arrays import Floats, Ints, Plain, kernel
from graphres.core.errors import InputError
from graphres.core.odds import sigmoid

TREES = {"max_iter": 100, "learning_rate": 0.1, "max_leaf_nodes": 15, "min_samples_leaf": 20, "l2_regularization": 1.0}


def fit_trees(x: Floats, y: Ints, weight: Floats | None = None, **options: Any) -> Plain:
    """Boosted trees. NaN is a missing value. `options` go to scikit-learn's HistGradientBoostingClassifier."""
    if _one_class(y):
        return _constant(x, y)
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    blank = np.isnan(x).all(axis=0)
    fitted = HistGradientBoostingClassifier(**{**TREES, "early_stopping": False, "random_state": 0, **options})
    with threadpool_limits(1, "openmp"):  # sums would otherwise round by the number of cores
        fitted.fit(np.where(blank, 0, x) if blank.any() else x, y, sample_weight=weight)
    # These attributes are private, so pyproject.toml bounds the version, and a test compares with predict_proba.
    trees = [tree.nodes for (tree,) in fitted._predictors]
    roots = np.cumsum([0] + [len(tree) for tree in trees])
    nodes, offset = np.concatenate(trees), np.repeat(roots[:-1], np.diff(roots))
    leaf = nodes["is_leaf"].astype(bool)
    below, above = nodes["left"] + offset, nodes["right"] + offset
    missing = np.where(nodes["missing_go_to_left"], below, above)
    return {
        "kind": "trees",
        "bias": float(fitted._baseline_prediction.item()),
        "roots": roots[:-1].astype(np.int32),
        "nodes": np.column_stack([np.where(leaf, -1, nodes["feature_idx"]), below, above, missing]).astype(np.int32),
        "values": np.where(leaf, nodes["value"], nodes["num_threshold"]),
    }


def fit_logistic(x: Floats, y: Ints, weight: Floats | None = None, **options: Any) -> Plain:
    """Logistic regression on standardised features. NaN counts as 0. `options` go to LogisticRegression."""
    if _one_class(y):
        return _constant(x, y)
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    x = np.nan_to_num(np.asarray(x, np.float64))
    centre, spread = x.mean(axis=0), x.std(axis=0)
    spread[spread < 1e-9] = 1
    with threadpool_limits(1):
        fitted = LogisticRegression(**{"max_iter": 300, **options}).fit((x - centre) / spread, y, sample_weight=weight)
    weights = fitted.coef_[0] / spread
    return {"kind": "linear", "bias": float(fitted.intercept_[0] - (weights * centre).sum()), "weights": weights}


def fit_correction(x: Floats, y: Ints, weight: Floats, offset: Floats, ridge: Floats | float) -> Plain:
    """Logistic regression on top of the log odds `offset`, which scikit-learn lacks. It has no intercept of its own.

    `ridge` is the precision of the normal prior that holds each coefficient at zero.
    """
    from scipy.optimize import minimize
    from threadpoolctl import threadpool_limits

    x, ridges = np.asarray(x, np.float64), np.broadcast_to(ridge, x.shape[1])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = offset + x @ weights
        value = weight @ (np.logaddexp(0, odds) - y * odds) + ridges @ weights**2 / 2
        return value, x.T @ (weight * (sigmoid(odds) - y)) + ridges * weights

    def curvature(weights: Floats) -> Floats:
        chance = sigmoid(offset + x @ weights)
        scaled = x * np.sqrt(weight * chance * (1 - chance))[:, None]
        return scaled.T @ scaled + np.diag(ridges)

    with threadpool_limits(1):
        fitted = minimize(loss, np.zeros(x.shape[1]), jac=True, hess=curvature, method="trust-exact", tol=1e-2)
    return {"kind": "linear", "bias": 0.0, "weights": fitted.x}


def log_odds(model: Plain, x: Floats) -> Floats:
    """float64 (rows,). A row's result does not depend on the other rows."""
    x = np.ascontiguousarray(x, np.float32)
    if model["kind"] == "linear":
        if len(model["weights"]) != x.shape[1]:
            raise InputError("The model does not fit these features. Train it again.")
        return model["bias"] + _weighted_sums(x, np.array(model["weights"], np.float64))
    roots, nodes, values = np.array(model["roots"]), np.array(model["nodes"], order="C"), np.array(model["values"])
    _check_trees(roots, nodes, values, x.shape[1])
    return model["bias"] + _leaf_sums(x, roots, nodes, values)


def probability(model: Plain, x: Floats) -> Floats:
    return sigmoid(log_odds(model, x))


def _one_class(y: Ints) -> bool:
    return len(y) == 0 or bool(y.min() == y.max())


def _constant(x: Floats, y: Ints) -> Plain:
    matches = int((y > 0).sum())
    return {
        "kind": "linear",
        "bias": float(np.log((matches + 1) / (len(y) - matches + 1))),
        "weights": np.zeros(x.shape[1]),
    }


def _check_trees(roots: Ints, nodes: Ints, values: Floats, features: int) -> None:
    """The kernel checks no bounds, and a model may come from a file."""
    sound = nodes.shape == (len(values), 4) and ((roots >= 0) & (roots < len(nodes))).all()
    if sound:
        inner = np.flatnonzero(nodes[:, 0] >= 0)
        children = nodes[inner, 1:]
        sound = (nodes[:, 0] < features).all() and ((children > inner[:, None]) & (children < len(nodes))).all()
    if not sound:
        raise InputError("The model's trees do not fit these features. Train it again.")


@kernel
def _weighted_sums(x: Floats, weights: Floats) -> Floats:
    sums = np.zeros(len(x))
    for row in range(len(x)):
        for feature in range(len(weights)):
            if not np.isnan(x[row, feature]):
                sums[row] += x[row, feature] * weights[feature]
    return sums


@kernel
def _leaf_sums(x: Floats, roots: Ints, nodes: Ints, values: Floats) -> Floats:
    """A row of `nodes` is a feature (-1 at a leaf) and where to go when it is below, above and missing."""
    sums = np.zeros(len(x))
    for start in range(0, len(x), 256):  # one tree over a few rows at a time keeps both in the cache
        for top in roots:
            for row in range(start, min(start + 256, len(x))):
                node = top
                while nodes[node, 0] >= 0:
                    value = x[row, nodes[node, 0]]
                    node = nodes[node, 1 + (value > values[node]) + 2 * np.isnan(value)]
                sums[row] += values[node]
    return sums
