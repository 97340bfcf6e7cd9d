"""The probability that a reference belongs with most of its entity or, alone, that it has no match."""

import numpy as np

from graphres.clustering.components import components
from graphres.core.arrays import Bools, Floats, Ints, first_of
from graphres.core.constraints import Constraints
from graphres.core.odds import logit, sigmoid
from graphres.ensemble.graph import ScoredGraph
from graphres.ensemble.meta_classifier import shipped_weights

#: In a sign, a probability counts as no nearer to 0 or 1 than this.
MARGIN = 0.002
#: No sign shows a match that no system proposed, and some tables have many. So a lone reference is never surer.
MOST_ALONE = 0.98
#: The weights for a primary system that has none of its own.
USUAL = "pair_model"


def confidence(graph: ScoredGraph, clusters: Ints, source: str) -> Floats:
    """For each node. It is 1 where must-links alone tie it to most of its entity.

    A member and a lone reference each have logistic weights of their `signs`, for each `source` of probabilities.
    """
    members, rules = np.bincount(clusters, graph.sizes)[clusters], graph.constraints
    known = shipped_weights()["confidence"]
    chance = from_signs(signs(graph, clusters), members == 1, known.get(source, known[USUAL]))
    linked = components(len(clusters), rules.left, rules.right)
    settled = np.isin(linked, linked[rules.left]) & (2 * np.bincount(linked, graph.sizes)[linked] > members)
    return np.where(settled, 1.0, chance)


def from_signs(x: Floats, alone: Bools, weights: list[list[float]]) -> Floats:
    count = min(x.shape[1], len(weights[0]))
    chance = sigmoid((x[:, :count] * np.array(weights)[alone.astype(np.int8), :count]).sum(axis=1))
    return np.where(alone, chance.clip(max=MOST_ALONE), chance)


def signs(graph: ScoredGraph, clusters: Ints) -> Floats:
    """(nodes, signs): one; the log odds of a node's mean pair in its entity, and of the entity's mean pair; the
    entity's log size; the log odds against the node's best pair outside; and the dataset's profile."""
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
    return np.column_stack(
        [np.ones(size), logit(own, MARGIN), logit(whole[clusters], MARGIN), np.log(members), -logit(rival, MARGIN)]
        + [np.full(size, figure) for figure in graph.profile]
    )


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
