"""MajorClust, and the choice among its clusterings by expected density (Stein and Meyer zu Eissen, section 2)."""

from itertools import product

import numpy as np

from graphres.clustering.components import components
from graphres.clustering.neighbours import mutual_knn
from graphres.core.arrays import Floats, Ints, first_of, kernel

#: The alternatives: the k of the mutual k-nn graph, and the threshold as a multiple of the odds that were asked for.
#: At even odds the second is the paper's 0.725. Expected density favours fragments, so a smaller k does harm.
NEIGHBOURS = (20, 40)
ODDS = (1.0, 2.64)
MOST_PASSES = 50


def majorclust(size: int, left: Ints, right: Ints, weight: Floats, order: Ints) -> Ints:
    """Each node in `order` joins the cluster to which its edges weigh most, until none moves. O(m) for each pass.

    Returns each node's first cluster-mate. A tie keeps a node where it is, or else goes to its first neighbour.
    """
    ends, others = np.r_[left, right], np.r_[right, left]
    by_end = np.argsort(ends.astype(np.int64) << 32 | others)
    starts = np.searchsorted(ends[by_end], np.arange(size + 1))
    weights = np.r_[weight, weight][by_end].astype(np.float64)
    label = _settle(starts, others[by_end].astype(np.int32), weights, order.astype(np.int32))
    inside = label[left] == label[right]
    return components(size, left[inside], right[inside])


def expected_density(clusters: Ints, blocks: Ints, left: Ints, right: Ints, weight: Floats) -> Floats:
    """For each block, the sum over its clusters of |Vi| / |V| * w(Gi) / |Vi|^theta, where w(G) = |V|^theta."""
    clusters, nodes = first_of(clusters), np.bincount(blocks).clip(1)
    theta = np.log(nodes + np.bincount(blocks[left], weight, len(nodes))) / np.log(nodes.clip(2))
    inside = clusters[left] == clusters[right]
    sizes = np.bincount(clusters, minlength=len(clusters))
    weights = sizes + np.bincount(clusters[left[inside]], weight[inside], len(clusters))
    return np.bincount(blocks, sizes / nodes[blocks] * weights / sizes.clip(1) ** theta[blocks])


def densest_clustering(blocks: Ints, left: Ints, right: Ints, weight: Floats, threshold: float) -> Ints:
    """For each block, the best of MajorClust's clusterings for several k, thresholds and node orders."""
    size = len(blocks)
    mutual = [mutual_knn(size, left, right, weight, k) for k in NEIGHBOURS]
    strength = np.bincount(np.r_[left, right], np.r_[weight, weight], size)
    orders = [np.argsort(-strength, kind="stable"), np.argsort(strength, kind="stable")]
    best, density = np.arange(size, dtype=np.int32), np.zeros(blocks.max(initial=-1) + 1)
    judged = weight >= threshold
    for near, odds, order in product(mutual, ODDS, orders):
        kept = near & (weight >= odds * threshold / (odds * threshold + 1 - threshold))
        clusters = majorclust(size, left[kept], right[kept], weight[kept], order)
        score = expected_density(clusters, blocks, left[judged], right[judged], weight[judged])
        best = np.where((score > density + 1e-9)[blocks], clusters, best)
        density = np.maximum(score, density)
    return best


@kernel
def _settle(starts: Ints, others: Ints, weights: Floats, order: Ints) -> Ints:
    label, pull = np.arange(len(order)), np.zeros(len(order))
    for _ in range(MOST_PASSES):
        moved = False
        for node in order:
            best = label[node]
            for at in range(starts[node], starts[node + 1]):
                pull[label[others[at]]] += weights[at]
            for at in range(starts[node], starts[node + 1]):
                if pull[label[others[at]]] > pull[best]:
                    best = label[others[at]]
            for at in range(starts[node], starts[node + 1]):
                pull[label[others[at]]] = 0
            moved, label[node] = moved or best != label[node], best
        if not moved:
            break
    return label
