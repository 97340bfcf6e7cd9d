"""The probability that a reference belongs with most of its entity or, alone, that it has no match."""

import numpy as np

from graphres.clustering.components import components
from graphres.core.arrays import Bools, Floats, Ints, first_of
from graphres.core.constraints import Constraints
from graphres.core.odds import sigmoid
from graphres.ensemble.graph import ScoredGraph

#: Logistic weights of the `signs` of a member and of a lone reference, by where the pairs' probabilities come from.
#: `scripts/calibration.py --fit` prints them.
WEIGHTS = {
    "leader": ((-0.91, 0.72, 0.28, -0.11, 0.17), (-1.45, 0, 0, 0, 0.96)),
    "vote": ((-0.04, 0.99, 0.04, -0.03, 0.01), (-0.92, 0, 0, 0, 0.49)),
    "learned": ((-0.56, 1.17, -0.14, 0.2, 0.13), (-0.84, 0, 0, 0, 0.35)),
}


def confidence(graph: ScoredGraph, clusters: Ints, source: str) -> Floats:
    """For each node. It is 1 where must-links alone tie it to most of its entity."""
    members, rules = np.bincount(clusters, graph.sizes)[clusters], graph.constraints
    weights = np.array(WEIGHTS[source], np.float64)[(members == 1).astype(np.int8)]
    chance = sigmoid((signs(graph, clusters) * weights).sum(axis=1))
    linked = components(len(clusters), rules.left, rules.right)
    settled = np.isin(linked, linked[rules.left]) & (2 * np.bincount(linked, graph.sizes)[linked] > members)
    return np.where(settled, 1.0, chance)


def signs(graph: ScoredGraph, clusters: Ints) -> Floats:
    """(nodes, 5): one; the log odds of a node's mean pair in its entity, and of the entity's mean pair; the entity's
    log size; and the log odds against the node's best pair outside."""
    pairs, size, chance = graph.pairs, len(clusters), graph.probability
    members = np.bincount(clusters, graph.sizes, size)[clusters]
    inside = clusters[pairs.left] == clusters[pairs.right]
    ends, weight = (
        np.r_[pairs.left[inside], pairs.right[inside]],
        np.tile((pairs.counts * pairs.multiplicity)[inside], 2),
    )
    total, count = np.bincount(ends, weight * np.tile(chance[inside], 2), size), np.bincount(ends, weight, size)
    if graph.complete:
        count = np.maximum(count, graph.sizes * (members - 1))
    whole = np.bincount(clusters, total, size) / np.bincount(clusters, count, size).clip(1e-9)

    outside = np.flatnonzero(~inside)
    outside = outside[~_forbidden(graph.constraints, clusters, pairs.left[outside], pairs.right[outside])]
    rival = np.zeros(size)
    np.maximum.at(rival, np.r_[pairs.left[outside], pairs.right[outside]], np.tile(chance[outside], 2).astype(float))
    own = total / count.clip(1e-9)
    return np.column_stack([np.ones(size), _odds(own), _odds(whole[clusters]), np.log(members), -_odds(rival)])


def _odds(chance: Floats) -> Floats:
    chance = chance.clip(0.005, 0.995)
    return np.log(chance / (1 - chance))


def _forbidden(constraints: Constraints, clusters: Ints, left: Ints, right: Ints) -> Bools:
    """The pairs whose clusters hold different values of a tag."""
    if not len(constraints.tags) or not len(left):
        return np.zeros(len(left), bool)
    from scipy.sparse import csr_array

    def in_common(keys: Ints) -> Ints:
        entries = np.ones(len(keys), bool), (clusters[constraints.holders], first_of(keys))
        held = csr_array(entries, (len(clusters), len(keys)))
        return (held[clusters[left]] * held[clusters[right]]).sum(axis=1)

    return in_common(constraints.tags) > in_common(constraints.tags.astype(np.int64) << 32 | constraints.values)
