"""Iterative relational clustering (Bhattacharya and Getoor 2004; Algo 9).

A cluster's group is everyone whom its members occur with. Clusters merge by their attributes and their groups, the most
alike first, and each merge widens a group, which can bring about the next.
"""

import numpy as np

from graphres.clustering.correlation import correlate
from graphres.core.arrays import Ints, distinct, pair_codes, pair_ends
from graphres.namesakes.chen.similarities import ATTRIBUTES, RELATIONS, weighted
from graphres.namesakes.levels import Level, membership
from graphres.namesakes.retrieval.cosines import overlap

#: The share of the groups in the similarity, and the similarity that a merge needs.
GROUP_SHARE, THRESHOLD = 0.6, 0.12
MOST_ROUNDS = 6


def relational(level: Level) -> Ints:
    vectors = level.vectors.only([*RELATIONS])
    attributes = weighted(level.overlap.cosine, level.vectors.weights(ATTRIBUTES))
    clusters = np.arange(len(level))
    for _ in range(MOST_ROUNDS):
        firsts, node = np.unique(clusters, return_inverse=True)
        across = node[level.left] != node[level.right]
        codes = pair_codes(node[level.left[across]], node[level.right[across]])
        pairs = distinct(codes)
        left, right = pair_ends(pairs)
        alike = np.zeros(len(pairs))
        np.maximum.at(alike, np.searchsorted(pairs, codes), attributes[across])
        # How much of the smaller group the larger holds. A cosine would fall as a cluster grows.
        shared = overlap(vectors.summed(membership(node)), left, right)
        groups = weighted(np.fmax(shared.left, shared.right), vectors.weights(RELATIONS))
        gain = (1 - GROUP_SHARE) * alike + GROUP_SHARE * groups - THRESHOLD
        if not (gain > 0).any():
            break
        clusters = firsts[correlate(len(firsts), left, right, gain, refine=False)][node]
    return clusters
