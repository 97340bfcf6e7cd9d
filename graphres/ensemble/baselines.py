"""The baselines of Chen, Kalashnikov and Mehrotra, section 5.1.3: two votes, and the aggregations of Gionis, Mannila
and Tsaparas. A pair's probability is the share of the vote that joins it, which is one less its distance."""

import numpy as np

from graphres.core.arrays import Floats, Ints, Plain, kernel
from graphres.core.references import Labels
from graphres.ensemble.examples import examples
from graphres.ensemble.graph import ScoredGraph, Scorer
from graphres.ensemble.groups import Groups, alike
from graphres.learning import classifiers
from graphres.learning.estimators import linear

METHODS = ("majority-vote", "weighted-vote", "best-clustering", "balls", "agglomerative")
MAJORITY, WEIGHTED, BEST, BALLS, AGGLOMERATIVE = METHODS
#: A ball holds together if its mean distance from the centre is at most this.
ALPHA = 0.4
#: Stands in for the strict inequalities of the linear program.
MARGIN = 0.01
#: A tie is a match, however the shares round.
TIE = 1e-9


def fit(groups: Groups, labels: Labels, method: str) -> Plain:
    systems = groups.clusters.shape[1]
    shares = _learned_shares(groups, labels) if method == WEIGHTED else np.ones(systems) / systems
    return {"shares": shares} | ({"best": _least_disagreeing(groups)} if method == BEST else {})


def scorer(groups: Groups, model: Plain) -> Scorer:
    vote = linear(model["shares"], 0)
    return lambda left, right, joined: classifiers.log_odds(vote, joined).clip(0, 1)


def cluster(groups: Groups, graph: ScoredGraph, model: Plain, threshold: float) -> Ints:
    method, left, right = model["method"], graph.pairs.left, graph.pairs.right
    if method == AGGLOMERATIVE:
        return graph.correlated(threshold, average=True)
    if method == BALLS:
        found = _balls(graph, threshold)
        return graph.closed(found[left] == found[right])
    if method == BEST:
        found = groups.clusters[graph.groups, model["best"]]
        return graph.closed((found[left] == found[right]) & (graph.probability >= 2 * threshold - 1 - TIE))
    return graph.closed(graph.probability >= threshold - TIE)


def _learned_shares(groups: Groups, labels: Labels) -> Floats:
    """The linear program of footnote 7, with one slack for each distinct row of decisions. The weights sum to 1."""
    from scipy import sparse
    from scipy.optimize import linprog

    pairs, systems = groups.pairs, groups.clusters.shape[1]
    known = examples(groups, pairs, labels).thinned()
    if not len(known):
        return np.ones(systems) / systems
    right = groups.joined(pairs.left[known.at], pairs.right[known.at]) == known.same[:, None]
    row, firsts = alike(*right.T)
    slacks = len(firsts)
    solved = linprog(
        np.r_[np.zeros(systems), np.bincount(row, known.weight)],
        A_ub=-sparse.hstack([sparse.coo_array(2.0 * right[firsts] - 1), sparse.eye_array(slacks)]),
        b_ub=np.full(slacks, -MARGIN),
        A_eq=[np.r_[np.ones(systems), np.zeros(slacks)]],
        b_eq=[1],
    )
    return solved.x[:systems]


def _least_disagreeing(groups: Groups) -> int:
    """The system with the fewest pairs on which it differs from another, counted exactly from cluster sizes."""

    def together(*columns: Ints) -> float:
        return float((np.bincount(alike(*columns)[0], groups.sizes) ** 2).sum())

    columns = groups.clusters.T
    own = np.array([together(column) for column in columns])
    shared = np.array([sum(together(column, other) for other in columns) for column in columns])
    return int(np.argmin(len(columns) * own - 2 * shared))


def _balls(graph: ScoredGraph, threshold: float) -> Ints:
    near = graph.pairs.matrix(graph.probability, len(graph.sizes))
    closeness = graph.pairs.matrix(graph.probability * graph.pairs.multiplicity, len(graph.sizes)) @ graph.sizes
    order = np.argsort(-closeness.round(6), kind="stable")
    bounds = threshold - TIE, threshold + (1 - threshold) * (1 - 2 * ALPHA) - TIE
    return _take_balls(order, near.indptr, near.indices, near.data, graph.sizes, *bounds)


@kernel
def _take_balls(order: Ints, starts: Ints, others: Ints, near: Floats, sizes: Ints, least: float, mean: float) -> Ints:
    """Nodes by rising total distance: each takes the free nodes near it if their mean is close, or stays alone."""
    found = np.full(len(order), -1)
    for centre in order:
        if found[centre] >= 0:
            continue
        found[centre] = centre
        count = total = sizes[centre] - 1.0
        for at in range(starts[centre], starts[centre + 1]):
            if found[others[at]] < 0 and near[at] >= least:
                count += sizes[others[at]]
                total += sizes[others[at]] * near[at]
        if total >= mean * count:
            for at in range(starts[centre], starts[centre + 1]):
                if found[others[at]] < 0 and near[at] >= least:
                    found[others[at]] = centre
    return found
