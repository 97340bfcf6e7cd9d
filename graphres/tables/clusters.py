"""From scored candidates to clusters, and to the candidates that are worth storing."""

import numpy as np

from graphres.clustering.correlation import correlate
from graphres.core.arrays import Bools, Floats, Ints
from graphres.core.constraints import Constraints
from graphres.tables.graph import Adjacency, lowest_ranks

#: A pair that is no candidate counts this much against a merge, where a sure match counts 0.5 for it.
ABSENT = 0.04
#: A candidate between two clusters is kept as a near miss above a score that rises between these sizes of table.
#: In a large one, faint doubts would chain most references into one VCS.
NEAR_MISS, SIZES = (0.02, 0.25), (5_000, 20_000)
#: Each reference keeps its strongest few candidates: as many as make this number in all, within the bounds.
KEPT, FEWEST_KEPT, MOST_KEPT = 100_000, 2, 12


def by_probability(size: int, left: Ints, right: Ints, probability: Floats, rules: Constraints) -> Ints:
    return correlate(size, left, right, probability - 0.5 + ABSENT, repulsion=ABSENT, constraints=rules)


def by_linkage(size: int, left: Ints, right: Ints, score: Floats, threshold: float, rules: Constraints) -> Ints:
    """Average linkage down to the threshold. Pairs far below it count as zero."""
    near = score > threshold * 2 / 3
    edges = size, left[near], right[near], score[near]
    return correlate(*edges, repulsion=threshold, constraints=rules, average=True, refine=False)


def worth_keeping(graph: Adjacency, score: Floats, clusters: Ints, size: int) -> Bools:
    """Each reference's strongest candidates inside its cluster, and its nearest misses outside."""
    most = np.clip(KEPT // size, FEWEST_KEPT, MOST_KEPT)
    inside = clusters[graph.left] == clusters[graph.right]
    return (inside | (score > np.interp(size, SIZES, NEAR_MISS))) & (lowest_ranks(graph, score, inside) < most)
