"""The regressors and meta-classifiers that the paper's methods can be run with, each as plain data."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from graphres.core.arrays import Floats, Ints, Plain
from graphres.learning import classifiers

Fit = Callable[[Floats, Floats, Floats], Plain]


def linear(weights: Floats, bias: float) -> Plain:
    return {"kind": "linear", "weights": np.asarray(weights, np.float64), "bias": float(bias)}


def _fitted(estimator: Any, x: Floats, y: Floats, weight: Floats) -> Any:
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # liblinear's last digits do not change a decision
        return estimator.fit(x, y, sample_weight=weight)


def _support_vector_regression(x: Floats, y: Floats, weight: Floats) -> Plain:
    """With a linear kernel, like Weka's SMOreg."""
    from sklearn.svm import LinearSVR

    scale = max(float(np.average(y, weights=weight)), 1.0)
    fitted = _fitted(LinearSVR(epsilon=1e-3, max_iter=500, random_state=0), x / scale, y / scale, weight)
    return linear(fitted.coef_, fitted.intercept_[0] * scale)


def _least_squares(x: Floats, y: Floats, weight: Floats) -> Plain:
    from sklearn.linear_model import Ridge

    fitted = _fitted(Ridge(alpha=1e-3, solver="svd"), x, y, weight)
    return linear(fitted.coef_, fitted.intercept_)


def _regression_tree(x: Floats, y: Floats, weight: Floats) -> Plain:
    from sklearn.tree import DecisionTreeRegressor

    tree = _fitted(DecisionTreeRegressor(max_leaf_nodes=64, random_state=0), x, y, weight).tree_
    below, above = tree.children_left, tree.children_right
    nodes = np.column_stack([np.where(below < 0, -1, tree.feature), below, above, below]).astype(np.int32)
    values = np.where(below < 0, tree.value.ravel(), tree.threshold)
    return {"kind": "trees", "bias": 0.0, "roots": np.zeros(1, np.int32), "nodes": nodes, "values": values}


def _logistic(x: Floats, y: Ints, weight: Floats) -> Plain:
    return classifiers.fit_logistic(x, y, weight, C=10.0)


def small_trees(x: Floats, y: Ints, weight: Floats) -> Plain:
    leaf = int(np.clip(len(y) // 100, 1, 50))
    return classifiers.fit_trees(x, y, weight, max_iter=15, learning_rate=0.4, max_leaf_nodes=8, min_samples_leaf=leaf)


def _naive_bayes(x: Floats, y: Ints, weight: Floats) -> Plain:
    """Gaussian, with one variance for both classes, which makes it linear."""
    if y.min() == y.max():
        return _logistic(x, y, weight)
    means = np.array([np.average(x[y == side], axis=0, weights=weight[y == side]) for side in (0, 1)])
    variance = np.average((x - means[y]) ** 2, axis=0, weights=weight) + 1e-4
    weights = (means[1] - means[0]) / variance
    return linear(weights, np.log(weight[y == 1].sum() / weight[y == 0].sum()) - weights @ means.mean(axis=0))


def _support_vector_machine(x: Floats, y: Ints, weight: Floats) -> Plain:
    """Linear, with Platt's scaling of the margin to a probability."""
    if y.min() == y.max():
        return _logistic(x, y, weight)
    from sklearn.svm import LinearSVC

    direction = _fitted(LinearSVC(dual=False), x, y, weight).coef_[0]
    scaling = _logistic((x @ direction)[:, None], y, weight)
    return linear(direction * scaling["weights"][0], scaling["bias"])


REGRESSORS: dict[str, Fit] = {"svr": _support_vector_regression, "linear": _least_squares, "tree": _regression_tree}
CLASSIFIERS: dict[str, Fit] = {
    "logistic": _logistic,
    "trees": small_trees,
    "naive-bayes": _naive_bayes,
    "svm": _support_vector_machine,
}
