"""StandERE, ExtendedERE and WeightedERE: Chen, Kalashnikov and Mehrotra, sections 4.3 and 5.1.3."""

from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, Plain
from graphres.core.references import Labels
from graphres.ensemble.context import Context, regress
from graphres.ensemble.examples import balanced, examples, units
from graphres.ensemble.graph import Scorer
from graphres.ensemble.groups import Groups
from graphres.learning import classifiers
from graphres.learning.estimators import CLASSIFIERS, REGRESSORS, Fit, small_trees
from graphres.learning.folds import deal
from graphres.learning.partial_labels import LabelledPairs

STAND, EXTENDED, WEIGHTED = METHODS = ("stand-ere", "extended-ere", "weighted-ere")
#: The weight of the number of clusters in equation 1, which is chosen by cross-validation. The paper uses these.
ALPHAS = (0.5, 0.2, 0.8)
#: The cuts to choose from, in log odds below even. The first whose F is nearly the best is taken.
LEANS, NEARLY = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0), 0.97
FOLDS = 3
MOST = 12_000


@dataclass(frozen=True)
class Edges:
    """The decision features and the two context features, each (edges, systems)."""

    joined: Bools
    clusters: Floats
    fanout: Floats

    @classmethod
    def of(cls, groups: Groups, context: Context, left: Ints, right: Ints) -> "Edges":
        return cls(groups.joined(left, right), *context.of_pairs(left, right))

    def overall(self, alpha: float) -> Floats:
        """Equation 1."""
        return alpha * self.clusters + (1 - alpha) * self.fanout

    def merge_confidence(self, alpha: float) -> Floats:
        """Equation 2."""
        overall = self.overall(alpha)
        return np.where(self.joined, overall, 1 - overall)

    def of_system(self, system: int, alpha: float) -> Floats:
        """The space in which a system's model is learned. A context whose weight is zero is left out."""
        return np.column_stack([self.clusters[:, system] * (alpha > 0), self.fanout[:, system] * (alpha < 1)])

    def correctness(self, models: list[Plain], alpha: float) -> Floats:
        """Each system's probability of being right, by its own model."""
        each = [classifiers.probability(model, self.of_system(system, alpha)) for system, model in enumerate(models)]
        return np.column_stack(each)


def adjusted(joined: Bools, correct: Floats) -> Floats:
    """Section 4.3.2: reverse a decision that is likely wrong, and weigh it by the confidence of that verdict."""
    return np.where(joined, 1, -1) * np.where(correct >= 0.5, correct, correct - 1)


def fit(groups: Groups, labels: Labels, method: str, regressor: str, classifier: str, without: str | None) -> Plain:
    """The groups must be `without_near_misses`."""
    pairs, crowd = groups.vcs_pairs, np.median(groups.fanouts, axis=1) + 1
    known = balanced(groups, pairs, examples(groups, pairs, labels), crowd).thinned(MOST)
    left, right = pairs.left[known.at], pairs.right[known.at]
    classify = CLASSIFIERS[classifier] if len(known) else classifiers.fit_logistic
    if method == STAND:
        return _meta_classifier(classify, groups.joined(left, right).astype(np.float32), known)
    regressions = regress(groups, labels, known.coverage, REGRESSORS[regressor])
    edges = Edges.of(groups, Context.estimated(groups, regressions), left, right)
    model: Plain = {"regressions": regressions, "alpha": {"clusters": 0.0, "fanout": 1.0, None: 0.5}[without]}
    if method == WEIGHTED:
        right_ones = (edges.joined == known.same[:, None]).astype(np.int8)
        model["correctness"] = [
            small_trees(edges.of_system(system, model["alpha"]), right_ones[:, system], known.weight)
            for system in range(right_ones.shape[1])
        ]
    elif without is None:
        fold = deal(units(groups, labels), FOLDS)
        model["alpha"] = min(ALPHAS, key=lambda a: _loss(classify, edges.merge_confidence(a), known, fold[left]))
    return model | _meta_classifier(classify, _meta_features(model, edges), known)


def scorer(groups: Groups, model: Plain) -> Scorer:
    context = Context.estimated(groups, model["regressions"]) if "regressions" in model else None

    def score(left: Ints, right: Ints, joined: Bools) -> Floats:
        x = joined if context is None else _meta_features(model, Edges(joined, *context.of_pairs(left, right)))
        is_edge = (groups.vcs[left] == groups.vcs[right]) | joined.any(axis=1)
        return classifiers.probability(model["meta"], x) * is_edge

    return score


def _meta_classifier(classify: Fit, x: Floats, known: LabelledPairs) -> Plain:
    """The classifier, and how far below even odds the cut lies that gives the examples the best F.

    Where every system errs more often than not when it joins a pair, a cut at even odds would join nothing.
    """
    model = classify(x, known.same.astype(np.int8), known.weight)
    joined = classifiers.log_odds(model, x) > -np.array(LEANS)[:, None]
    found, due = joined @ known.weight, known.weight @ known.same
    f_scores = joined @ (known.weight * known.same) / np.maximum(found + due, 1e-9)
    return {"meta": model, "lean": LEANS[int(np.argmax(f_scores >= NEARLY * f_scores.max()))]}


def _meta_features(model: Plain, edges: Edges) -> Floats:
    if "correctness" in model:
        return adjusted(edges.joined, edges.correctness(model["correctness"], model["alpha"]))
    return edges.merge_confidence(model["alpha"])


def _loss(classify: Fit, x: Floats, known: LabelledPairs, fold: Ints) -> float:
    """The squared error on held-out folds."""
    loss = 0.0
    for held in (fold == number for number in range(FOLDS)):
        if held.any() and not held.all():
            model = classify(x[~held], known.same[~held].astype(np.int8), known.weight[~held])
            loss += known.weight[held] @ (classifiers.probability(model, x[held]) - known.same[held]) ** 2
    return loss
