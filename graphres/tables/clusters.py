"""From scored candidates to each system's clusters, and to the candidates that are worth storing."""

import numpy as np

from graphres.clustering.correlation import correlate
from graphres.core.arrays import Bools, Floats, Ints, pair_codes, pair_ends
from graphres.core.constraints import Constraints
from graphres.tables.context import Graph, lowest_ranks

#: A pair that is no candidate counts this much against a merge, where a sure match counts 0.5 for it...
ABSENT = 0.04
#: ...but only for this many pairs of this many references: in a larger entity, most pairs are never candidates.
REACH, CROWD = 12, 40
#: A candidate between two clusters is kept as a near miss above a score that rises between these sizes of table.
#: In a large one, faint doubts would chain most references into one VCS.
NEAR_MISS, SIZES = (0.02, 0.25), (5_000, 20_000)
#: Each reference keeps its strongest few candidates: as many as make this number in all, within the bounds.
KEPT, FEWEST_KEPT, MOST_KEPT = 100_000, 2, 12


def by_probability(graph: Graph, probability: Floats, rules: Constraints) -> Ints:
    """Correlation clustering, and then again on the clusters, so that a large entity comes out whole."""
    size, left, right, gain = len(graph.apart), graph.left, graph.right, probability - 0.5
    clusters = correlate(size, left, right, gain + ABSENT, repulsion=ABSENT, constraints=rules)
    while True:
        sizes, a, b = np.bincount(clusters, minlength=size), clusters[left], clusters[right]
        between = np.flatnonzero((a != b) & (np.maximum(sizes[a], sizes[b]) > REACH))
        codes, pair = np.unique(pair_codes(a[between], b[between]), return_inverse=True)
        a, b = pair_ends(codes)
        absent = REACH * np.minimum(sizes[a], sizes[b]).clip(max=CROWD)
        total = np.bincount(pair, gain[between], len(codes)) - ABSENT * absent
        if not (total > 0).any():
            return clusters
        merged = correlate(size, a, b, total, constraints=rules.renumbered(clusters))[clusters]
        if (merged == clusters).all():
            return clusters
        clusters = merged


def by_linkage(graph: Graph, score: Floats, threshold: float, rules: Constraints) -> Ints:
    """Average linkage down to the threshold. Pairs far below it count as zero."""
    near = score > threshold * 2 / 3
    edges = len(graph.apart), graph.left[near], graph.right[near], score[near]
    return correlate(*edges, repulsion=threshold, constraints=rules, average=True, refine=False)


def worth_keeping(graph: Graph, score: Floats, clusters: Ints, size: int) -> Bools:
    """Each reference's strongest candidates inside its cluster, and its nearest misses outside."""
    most = np.clip(KEPT // size, FEWEST_KEPT, MOST_KEPT)
    inside = clusters[graph.left] == clusters[graph.right]
    return (inside | (score > np.interp(size, SIZES, NEAR_MISS))) & (lowest_ranks(graph, score, inside) < most)
