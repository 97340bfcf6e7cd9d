"""The probability that a reference belongs with most of its entity or, alone, that it has no match."""

import numpy as np

from graphres.arrays import Floats, Ints
from graphres.ensemble.graph import Graph


def confidence(graph: Graph, clusters: Ints) -> Floats:
    left, right, p = graph.pairs.left, graph.pairs.right, graph.probability
    inside, size = clusters[left] == clusters[right], len(clusters)
    best, rival = np.zeros(size), np.zeros(size)
    for end in (left, right):
        np.maximum.at(best, end[inside], p[inside])
        np.maximum.at(rival, end[~inside], p[~inside])
    return np.where(np.bincount(clusters, graph.sizes)[clusters] > 1, best, 1 - rival)
