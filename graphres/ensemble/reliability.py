"""How far to trust each system when there are no labels: a vote weighted by their agreement."""

import numpy as np
from scipy.special import expit

from graphres import learners
from graphres.arrays import Bools, Floats, Ints, Plain
from graphres.clustering.constraints import Constraints
from graphres.ensemble.graph import build, in_chunks
from graphres.ensemble.groups import Groups

ROUNDS = 3


def fit(groups: Groups) -> Plain:
    """A linear model of the decisions, by Dawid and Skene's EM, in which copies of a system share one voice."""
    pairs = groups.pairs
    joined, weight = groups.joined(pairs.left, pairs.right), pairs.counts * pairs.stands
    voice = _voices(joined, weight)
    match = expit(8 * (joined @ voice / max(voice.sum(), 1e-9) - 0.49))
    for _ in range(ROUNDS):
        hit = ((weight * match) @ joined + 2) / (weight @ match + 3)
        slip = ((weight * (1 - match)) @ joined + 1) / (weight @ (1 - match) + 3)
        weights = voice * np.log(hit / slip * (1 - slip) / (1 - hit)).clip(0.1)
        bias = -0.49 * weights.sum()
        match = expit(joined @ weights + bias)
    return {"kind": "linear", "weights": weights, "bias": float(bias)}


def consensus(groups: Groups) -> Ints:
    """Each reference's cluster by this vote."""
    vote = fit(groups)
    predict = in_chunks(lambda left, right: learners.probability(vote, groups.joined(left, right)))
    graph = build(groups, predict, Constraints(), 0.0)
    return graph.entities(graph.correlated(0.5))


def _voices(joined: Bools, weight: Floats) -> Floats:
    both = (joined.T * weight) @ joined
    distance = 1 - (2 * both + 1e-9) / (both.diagonal() + both.diagonal()[:, None] + 1e-9)
    return 1 / np.exp(-distance / 0.03).sum(axis=1)
